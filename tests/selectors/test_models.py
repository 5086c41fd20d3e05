import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score, r2_score

from featsift_engine.context import RunContext
from featsift_sdk import Problem, Target
from featsift_selectors.kernels.near_votes import LANES, add_votes
from featsift_selectors.kernels.random_trees import LEAF, descend, grow
from tests.fixtures.problems import make_problem

MODELS = ["default", "linear", "forest", "knn"]


def fit(model, values, y, params=None, **fields):
    problem = make_problem(values, y, **fields)
    return RunContext().fit(model, problem, np.arange(problem.column_count), params)


def held_out(model, values, y, **fields):
    half = len(y) // 2
    guesses = fit(model, values[:half], y[:half], **fields).predict(values[half:])
    return (r2_score if y.dtype.kind == "f" else balanced_accuracy_score)(y[half:], guesses)


def test_the_default_sees_an_interaction(rng):
    values = rng.normal(size=(800, 3))
    assert held_out("default", values, (values[:, 0] * values[:, 1] > 0).astype(int)) > 0.9
    assert held_out("default", values, values[:, 0] * values[:, 1]) > 0.75


def test_the_default_sees_many_small_linear_effects(rng):
    values = rng.normal(size=(600, 20))
    assert held_out("default", values, (values.sum(axis=1) > 0).astype(int)) > 0.88
    assert held_out("default", values, 1.7e9 + values.sum(axis=1)) > 0.98


@pytest.mark.parametrize("model", MODELS)
def test_categories_gaps_and_a_wild_value_are_no_obstacle(model, rng):
    codes, amount = rng.integers(6, size=600), rng.normal(size=600)
    absent = rng.random(600) < 0.3
    values = np.column_stack([codes, np.where(absent, np.nan, amount), np.full(600, np.nan)])
    y = np.where(absent, 2, (codes % 2) + amount / 4 > 0.5)
    values[np.flatnonzero(~absent)[0], 1] = 1e9
    assert held_out(model, values, y, levels=[6, 0, 0]) > 0.85


@pytest.mark.parametrize("model", MODELS)
def test_probabilities_cover_every_class_and_agree_with_the_guess(model, rng):
    target = Target("y", np.arange(60) % 2 * 2, ("a", "has no rows", "c", "nor this"))
    problem = Problem(
        ["code", "x"], np.column_stack([np.arange(60) % 3, rng.normal(size=60)]), np.array([3, 0]), (target,)
    )
    predictor = RunContext().fit(model, problem, np.arange(2))
    rows = np.array([[np.nan, 0.3], [1, np.nan], [2, 1e12]])
    chances = predictor.class_scores(rows)
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (chances[:, [1, 3]] == 0).all()
    assert (chances.argmax(axis=1) == predictor.predict(rows)).all()


@pytest.mark.parametrize("model", MODELS)
def test_classes_weigh_the_same_unless_asked_otherwise(model, rng):
    values, y = (np.arange(1000) % 2)[:, None], (np.arange(1000) < 100).astype(int)
    assert fit(model, values, y).class_scores(values[:1])[0, 1] == pytest.approx(0.5, abs=0.02)
    assert fit(model, values, y, {"balanced": False}).class_scores(values[:1])[0, 1] == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("model", MODELS)
def test_heavy_rows_outvote_light_ones(model, rng):
    values, trusted = rng.normal(size=(600, 1)), np.arange(600) % 3 == 0
    y = ((values[:, 0] > 0) == trusted).astype(int)
    predictor = fit(model, values, y, weights=np.where(trusted, 100.0, 1.0))
    rows = rng.normal(size=(200, 1))
    assert np.mean(predictor.predict(rows) == (rows[:, 0] > 0)) > 0.7


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("numeric", [False, True])
def test_more_columns_than_rows(model, numeric, rng):
    y = np.arange(60) % 2
    assert held_out(model, rng.normal(size=(60, 200)) + y[:, None], y.astype(float) if numeric else y) > 0.6


def test_linear_is_discriminant_analysis_when_rows_are_plenty(rng):
    y = np.arange(6000) % 3
    values = rng.normal(size=(6000, 3)) @ np.triu(np.ones((3, 3))) + np.eye(3)[y]
    expected = LinearDiscriminantAnalysis().fit(values, y).predict_proba(values)
    assert fit("linear", values, y).class_scores(values) == pytest.approx(expected, abs=0.02)


@given(st.integers(0, 999), st.sampled_from([1, 9, 256, 257, 1500]), st.sampled_from([1, 4, 100, 10**6]))
def test_the_nearest_rows_vote_by_the_formula_with_any_ties(seed, rows, distinct):
    rng = np.random.default_rng(seed)
    distances, lengths = rng.integers(distinct, size=(3, rows)).astype(np.float32) - 2, np.full(3, 2, np.float32)
    slots, amounts, neighbours = rng.integers(4, size=rows).astype(np.uint32), rng.random((rows, 2)), min(rows, 21)
    scratch, out = (np.empty(size, np.float32) for size in (neighbours, min(rows, LANES))), np.zeros((3, 5))
    add_votes(distances, lengths, slots, amounts, *scratch, out)
    squared = distances.astype(float) + 2
    says = np.maximum(1.02 * np.sort(squared)[:, [neighbours - 1]] + 3e-4 - squared, 0)
    expected = says @ np.column_stack([np.eye(4)[slots] * amounts[:, :1], amounts[:, 1]])
    assert out == pytest.approx(expected, rel=1e-3)


def test_a_leaf_holds_the_mean_of_the_rows_that_reach_it(rng):
    rows = np.column_stack([rng.integers(4, size=200), rng.normal(size=200).round(1)]).astype(np.float32)
    is_category, slots, weights = np.array([True, False]), rng.integers(3, size=200).astype(np.uint32), rng.random(200)
    nodes, cuts, leaves = np.empty((400, 2), np.int32), np.empty(400, np.float32), np.empty((200, 4), np.float32)
    scratch = np.empty((2, 200), np.uint32), np.empty((2, 3)), np.empty((400, 3), np.int64)
    targets = np.column_stack([weights, weights])
    grow(rows.T.copy(), is_category, slots, targets, 1, 3, 10, np.uint64(7), nodes, cuts, leaves, *scratch)

    def leaf_of(row, node=0):
        column, child = nodes[node]
        if column == LEAF:
            return child
        goes_left = row[column] == cuts[node] if is_category[column] else row[column] <= cuts[node]
        return leaf_of(row, child + (not goes_left))

    reached, out = np.array([leaf_of(row) for row in rows]), np.zeros((200, 4))
    descend(rows, is_category, 1, nodes, cuts, leaves, out)
    weighted = np.column_stack([np.eye(3)[slots] * weights[:, None], weights])
    assert len(set(reached)) > 15
    assert out == pytest.approx(np.array([weighted[reached == leaf].mean(axis=0) for leaf in reached]), abs=1e-6)
