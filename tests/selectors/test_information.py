from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer

from featsift_selectors.information.partition import Partition
from featsift_selectors.information.tables import Tables
from featsift_selectors.kernels.expected_information import expected_by_size
from tests.fixtures.problems import make_problem, run_on, select

GREEDY = ["mrmr", "jmi", "cmim"]


def entropy(*columns, weights=None):
    shares = np.bincount(np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1], weights)
    return -np.sum(shares / shares.sum() * np.log2(shares / shares.sum()))


def criterion(selector, x, picks, y, weights=None):
    def information(a, b):
        return entropy(*a, weights=weights) + entropy(*b, weights=weights) - entropy(*a, *b, weights=weights)

    relevance = information([x], [y])
    if selector == "mi" or not picks:
        return relevance
    if selector == "mrmr":
        return relevance - np.mean([information([x], [w]) for w in picks])
    if selector == "jmi":
        return sum(information([x, w], [y]) for w in picks)
    return min(relevance, *(information([x, w], [y]) - information([w], [y]) for w in picks))


def assert_greedy(selector, codes, y, forced=(), weights=None):
    count = codes.shape[1]
    levels = codes.max(axis=0) + 1
    problem = make_problem(codes, y, levels=levels, k=count, forced=np.array(forced, int), weights=weights)
    found = select(selector, problem, preset="classic")
    order = found.order.tolist()
    assert order[: len(forced)] == list(forced)
    for step in range(len(forced), count):
        picks = list(codes.T[order[:step]])
        each = [criterion(selector, codes[:, column], picks, y, weights) for column in order[step:]]
        assert found.step_scores[step] == pytest.approx(each[0], abs=1e-9)
        assert each[0] >= max(each) - 1e-9


@pytest.mark.parametrize("selector", ["mi", *GREEDY])
@given(seed=st.integers(0, 10_000), weighted=st.booleans(), forced=st.sampled_from([(), (3, 1)]))
def test_each_step_takes_the_best_column_by_the_formula(selector, seed, weighted, forced):
    rng = np.random.default_rng(seed)
    rows = rng.choice([12, 150])
    codes, y = rng.integers(rng.integers(2, 7, 5), size=(rows, 5)), rng.integers(rng.integers(2, 5), size=rows)
    codes[0], codes[1] = 0, 1
    assert_greedy(selector, codes, y, forced, rng.random(rows) + 0.1 if weighted else None)


@pytest.mark.parametrize("selector", GREEDY)
def test_categories_with_too_many_pairs_for_a_table_are_still_counted_exactly(selector, rng):
    assert_greedy(selector, rng.integers([1500, 1400, 3, 1300], size=(4000, 4)), rng.integers(3, size=4000))


@pytest.mark.parametrize(("rows", "cells", "classes"), [(64, 2, 1), (1001, 7, 3), (1001, 20, 2)])
@pytest.mark.parametrize("stratified", [False, True])
def test_bit_planes_count_exactly_what_rows_do(rng, rows, cells, classes, stratified):
    levels = rng.integers(2, 20, 77)
    binned = make_problem(rng.integers(levels, size=(rows, 77)), np.arange(rows) % 2, levels=levels).binned()
    partition, strata = (Partition.of(rng.integers(count, size=rows), count) for count in (cells, classes))
    packed, plain = Tables(binned, None, 10**6, strata if stratified else None), Tables(binned, None, 0)
    assert packed.planes.repay(partition, stratified)
    assert plain.planes is None
    found, split = packed.against(partition), partition.split_by(strata)
    assert np.array_equal(found, plain.against(partition))
    assert np.array_equal(packed.change(partition, split), plain.change(partition, split))
    assert np.log2(rows) - found / rows == pytest.approx([entropy(codes, partition.cells) for codes in binned.codes])


@pytest.mark.parametrize(
    ("selector", "published"), [("jmi", [28, 21, 8, 27, 23]), ("mrmr", [28, 24, 22, 8, 27, 21, 29, 4, 7, 25])]
)
def test_the_lists_that_feast_publishes_hold(selector, published):
    problem = make_problem(*load_breast_cancer(return_X_y=True), k=len(published))
    assert (select(selector, problem, preset="classic", bins=5).selected + 1).tolist() == published


def test_expected_information_is_the_mean_over_every_shuffle():
    x, y = np.array([0, 0, 0, 0, 1, 2]), [0, 0, 1, 1, 1, 1]
    mean = np.mean([criterion("mi", x, [], np.array(shuffled)) for shuffled in set(permutations(y))])
    assert expected_by_size(np.bincount(x), np.array([2, 4]), np.array([1, 1]), 6).sum() / 6 == pytest.approx(mean)


def test_expected_information_of_large_cells_is_that_of_chi_squared():
    found = expected_by_size(np.full(10, 1000), np.array([2500]), np.array([4]), 10_000).sum()
    assert 2 * np.log(2) * found == pytest.approx(9 * 3, rel=0.01)


def test_lazy_cmim_subtracts_the_same_chance_as_jmi(rng):
    values = rng.normal(size=(500, 2))
    problem = make_problem(values @ [[1, 1], [0, 0.3]], values[:, 0] + rng.normal(size=500) > 0, k=2)
    joint, worst = select("jmi", problem).step_scores, select("cmim", problem).step_scores
    assert worst[1] == pytest.approx(joint[1] - joint[0])


@pytest.mark.parametrize("selector", ["mi", *GREEDY])
def test_a_column_that_is_constant_in_these_rows_comes_last(selector, rng):
    values = rng.normal(size=(200, 1)) + 0.1 * rng.normal(size=(200, 4))
    y, values[:, 0] = values[:, 1] > 0, 7
    assert select(selector, make_problem(values, y)).order[-1] == 0


@pytest.mark.parametrize("selector", ["mi", *GREEDY])
def test_a_number_for_each_of_many_classes_beats_a_category_that_is_mostly_right(selector, rng):
    y = np.arange(2600) % 26
    guess = np.where(rng.random(2600) < 0.95, y, rng.integers(26, size=2600))
    assert select(selector, make_problem(np.column_stack([guess, y * 1.5]), y, levels=[26, 0], k=1)).order[0] == 1


def test_being_missing_is_information(rng):
    y, values = np.arange(300) % 2, rng.normal(size=(300, 3))
    values[y == 1, 2] = np.nan
    assert select("mi", make_problem(values, y)).scores[2] == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("selector", GREEDY)
def test_a_near_copy_is_passed_over_and_said_to_repeat_its_original(selector, rng):
    a, b = rng.normal(size=(2, 3000))
    columns = {"a": a, "twin": a + 0.05 * rng.normal(size=3000), "b": b, "y": a + 0.7 * b > 0}
    outcome = run_on(columns, selector=selector, k=2)
    (left,) = (feature for feature in outcome.features if feature.status == "not_selected")
    assert (left.reason_code, {left.name, left.related}) == ("REDUNDANT", {"a", "twin"})


@pytest.mark.parametrize("selector", GREEDY)
def test_weak_independent_columns_are_not_said_to_repeat_each_other(selector, rng):
    values = rng.normal(size=(600, 8))
    found = select(selector, make_problem(values, values.sum(axis=1) + rng.normal(size=600), k=3))
    assert not any(len(reason.columns) for reason in found.reasons)


@pytest.mark.parametrize("selector", GREEDY)
def test_without_k_a_wide_table_takes_a_hundred_steps_and_the_rest_go_by_score(selector, rng):
    found = select(selector, make_problem(rng.normal(size=(60, 400)), np.arange(60) % 2))
    assert np.isfinite(found.step_scores).sum() == 100
    assert (np.diff(found.scores[found.order[100:]]) <= 0).all()
