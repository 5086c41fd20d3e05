import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from featsift_selectors.kernels.forest import add_gains
from tests.fixtures.problems import make_problem, select


@pytest.mark.parametrize(
    ("load", "forest"),
    [
        (load_wine, RandomForestClassifier(random_state=0)),
        (load_diabetes, RandomForestRegressor(max_features=0.6, random_state=0)),
    ],
)
def test_classic_importances_are_close_to_those_of_scikit_learn(load, forest):
    values, y = load(return_X_y=True)
    scores = select("importance", make_problem(values, y, k=3), preset="classic", trees=400).scores
    assert scores.sum() == pytest.approx(1)
    assert np.corrcoef(scores, forest.fit(values, y).feature_importances_)[0, 1] > 0.93


def test_a_tree_that_ends_in_pure_leaves_gains_all_of_ginis_impurity(rng):
    y, weights = np.arange(90) % 3, rng.random(90) + 0.5
    binned, gains = make_problem(y[:, None], y).binned(), np.zeros(1)
    drawn, judges = (
        (np.arange(90, dtype=np.uint32), y.astype(np.uint32), weights.copy(), weights.copy()) for _ in "ab"
    )
    add_gains((binned.codes, binned.levels, np.zeros(1, bool)), drawn, judges, np.zeros((8, 4)), 1, np.uint64(0), gains)
    shares = np.bincount(y, weights) / weights.sum()
    assert gains[0] == pytest.approx(weights.sum() * (1 - shares @ shares))


@pytest.mark.parametrize("numeric", [False, True])
def test_without_k_it_keeps_the_columns_that_beat_shuffled_copies(rng, numeric):
    values = rng.normal(size=(800, 15))
    y = values[:, 2] * values[:, 5] + values[:, 9]
    found = select("importance", make_problem(values, y if numeric else y > 0))
    assert set(found.selected) == {2, 5, 9}


def test_few_noise_columns_beat_the_copies(rng):
    problems = [make_problem(rng.normal(size=(150, 20)), np.arange(150) % 2) for _ in range(10)]
    assert np.mean([select("importance", problem).size / 20 for problem in problems]) < 0.02


def test_out_of_bag_many_random_levels_do_not_outrank_a_weak_flag(rng):
    y = rng.integers(2, size=1000)
    values = np.column_stack([rng.integers(200, size=1000), rng.normal(size=1000), rng.random(1000) < 0.4 + 0.2 * y])
    problem = make_problem(values, y, levels=[200, 0, 0], k=1)
    assert select("importance", problem).order[0] == 2
    assert select("importance", problem, preset="classic").order[-1] == 2


def test_weights_decide_which_rows_matter(rng):
    values, first_half = rng.normal(size=(400, 4)), np.arange(400) < 200
    y = np.where(first_half, values[:, 1], values[:, 3]) > 0
    for heavy, best in (first_half, 1), (~first_half, 3):
        assert select("importance", make_problem(values, y, k=1, weights=np.where(heavy, 20.0, 1.0))).order[0] == best
