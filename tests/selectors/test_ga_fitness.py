import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from featsift_engine.context import RunContext
from featsift_selectors.ga.chromosome import Chromosome
from featsift_selectors.ga.fitness import Fitness
from featsift_selectors.ga.params import Params
from featsift_selectors.kernels.retrieval import retrieval_scores
from tests.fixtures.problems import make_problem

DISTANCES = ["euclidean", "manhattan", "cosine"]


def plain_scores(distances, classes, depth):
    scores = np.zeros(len(classes))
    for query, own in enumerate(classes):
        others, mates = np.delete(distances[query], query), np.delete(classes, query) == own
        if k := min(depth or len(classes), mates.sum()):
            weights, ordered = np.maximum(k - np.arange(len(others)), 0), np.sort(others)
            scores[query] = sum(weights[ordered == each].mean() for each in others[mates]) / weights.sum()
    return scores


def plain_distances(name, rows, mismatch):
    """Categories spelled out as one column a code."""
    length = 0.5 if name == "manhattan" else 0.5**0.5
    parts = [
        (column[:, None] == np.unique(column)) * cost * length if cost else column[:, None]
        for column, cost in zip(rows.T, mismatch, strict=True)
    ]
    spelled = np.hstack(parts)
    return np.nan_to_num(cdist(spelled, spelled, name.replace("manhattan", "cityblock")), nan=1)


def kernel_scores(distances, classes, depth, first=0):
    depths = np.minimum(np.bincount(classes)[classes] - 1, depth or len(classes)).astype(np.int32)
    return retrieval_scores(distances[first:].copy(), first, classes.astype(np.int32), depths)


def fitness_of(problem, genes=None, distance="euclidean", **params):
    chromosome = Chromosome.of(distance, genes or dict.fromkeys(range(problem.column_count), 99))
    return Fitness(problem, Params(**params), RunContext()).score([chromosome])[0].fitness


@pytest.mark.parametrize("rows", [20, 100])
def test_classmates_at_ranks_1_2_4_and_7_of_8_score_22_of_36(rows):
    classes = np.ones(rows, int)
    classes[[0, 1, 2, 4, 7, 11, 12, 13, 14]] = 0
    distances = np.abs(np.subtract.outer(np.arange(rows), np.arange(rows))).astype(float)
    assert kernel_scores(distances, classes, 20)[0] == pytest.approx(22 / 36)


@given(
    seed=st.integers(0, 999),
    rows=st.integers(2, 150),
    distinct=st.sampled_from([1, 2, 7, 40, 3000]),
    depth=st.sampled_from([0, 1, 5, 20, 28, 29]),
)
def test_the_scores_follow_the_formula_with_any_ties_and_signs(seed, rows, distinct, depth):
    rng = np.random.default_rng(seed)
    distances = (rng.integers(0, distinct, (rows, rows)) - distinct // 3).astype(float)
    classes, first = rng.integers(0, rng.integers(1, 9), rows), int(rng.integers(rows))
    expected = plain_scores(distances, classes, depth)[first:]
    np.testing.assert_allclose(kernel_scores(distances, classes, depth, first), expected, atol=1e-6)


@pytest.mark.parametrize("depth", [5, 0])
def test_a_query_retrieves_only_rows_of_other_groups(depth, rng):
    values, classes, groups = rng.normal(size=(60, 3)), rng.integers(3, size=60), rng.integers(4, size=60)

    def score(query):
        rows = np.append(query, np.flatnonzero(groups != groups[query]))
        return plain_scores(cdist(values[rows], values[rows]), classes[rows], depth)[0]

    found = fitness_of(make_problem(values, classes, groups=groups), depth=depth, balance=False, standardise=False)
    assert found == pytest.approx(np.mean([score(query) for query in range(60)]))


@given(seed=st.integers(0, 999), rows=st.integers(1, 80), name=st.sampled_from(DISTANCES))
def test_each_distance_follows_its_formula_on_numbers_and_categories(seed, rows, name):
    rng = np.random.default_rng(seed)
    mismatch = rng.choice([0, 0, 1, 0.5], rng.integers(1, 7))
    values = np.where(mismatch > 0, rng.integers(0, 4, (rows, len(mismatch))), rng.normal(size=(rows, len(mismatch))))
    values[0] = 0
    found = RunContext().distance(name).between(values[:11], values, mismatch)
    np.testing.assert_allclose(found, plain_distances(name, values, mismatch)[:11], atol=1e-5)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("preset", ["classic", "default"])
def test_a_constant_column_scores_chance_even_with_rows_sorted_by_class(distance, preset):
    problem = make_problem(np.full((60, 1), 0.1), np.repeat([0, 1, 2], 20))
    assert fitness_of(problem, distance=distance, preset=preset, distances=DISTANCES) == pytest.approx(19 / 59)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
@pytest.mark.parametrize("depth", [0, 20])
def test_rounding_does_not_split_ties_between_standardised_whole_numbers(rng, distance, depth):
    values, classes = rng.integers(0, 30, (90, 1)), rng.integers(0, 2, 90)
    expected = plain_scores(cdist(values, values), classes, depth).mean()
    found = fitness_of(make_problem(values, classes), distance=distance, depth=depth, balance=False)
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("distance", DISTANCES)
def test_classic_fitness_is_the_plain_mean_over_weighted_columns_as_given(rng, distance):
    values = np.column_stack([rng.normal(3, [1, 5], (400, 2)), rng.integers(0, 5, 400)])
    classes = (values[:, 0] + values[:, 2] % 2 > 4).astype(int)
    distances = plain_distances(distance, values * [1, 1 / 9, 1], [0, 0, 2 / 3])
    problem = make_problem(values, classes, levels=[0, 0, 5])
    found = fitness_of(problem, {0: 99, 1: 11, 2: 66}, distance, preset="classic", distances=DISTANCES)
    assert found == pytest.approx(plain_scores(distances, classes, 0).mean(), abs=1e-5)


def test_by_default_classes_weigh_the_same_and_a_class_of_one_asks_for_nothing(rng):
    values, classes, weights = rng.normal(0, [1, 50], (81, 2)), np.repeat([0, 1, 2], [70, 10, 1]), rng.random(81) + 0.1
    scaled = values / values.std(axis=0)
    scores = plain_scores(cdist(scaled, scaled), classes, 20)
    assert fitness_of(make_problem(values, classes)) == pytest.approx((scores[:70].mean() + scores[70:80].mean()) / 2)
    weighted = np.mean([np.average(scores[rows], weights=weights[rows]) for rows in (slice(70), slice(70, 80))])
    assert fitness_of(make_problem(values, classes, weights=weights)) == pytest.approx(weighted)


def test_a_column_far_from_zero_keeps_its_small_differences():
    classes = np.arange(40) % 2
    assert fitness_of(make_problem(1.7e9 + classes[:, None], classes), preset="classic") == 1


def test_outliers_do_not_flatten_a_column(rng):
    classes = np.arange(300) % 2
    values = np.column_stack([rng.normal(3 * classes), rng.normal(size=300)])
    clean = fitness_of(make_problem(values, classes))
    values[[7, 8], 0] = 1e9, -1e4
    assert fitness_of(make_problem(values, classes)) == pytest.approx(clean, abs=0.02)


def test_a_rare_value_is_not_taken_for_an_outlier():
    classes = (np.arange(300) < 3).astype(int)
    assert fitness_of(make_problem(0.1 + classes[:, None], classes)) > 0.99
