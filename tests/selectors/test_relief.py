import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featsift_selectors.relief import space
from tests.fixtures.problems import make_problem, select

BOTH = ["relieff", "multisurf"]


def by_formula(selector, values, y, levels, weights, subjects, neighbors=10):
    scores, weights = np.zeros(values.shape[1]), weights / weights.sum()
    priors = np.bincount(y, weights)
    for row, own in enumerate(y):
        gaps = np.where(levels > 0, values != values[row], np.abs(values - values[row]) / np.ptp(values, axis=0))
        distances, others = gaps.sum(axis=1), np.flatnonzero(subjects != subjects[row])
        if selector == "relieff":
            ranked = others[np.argsort(distances[others], kind="stable")]
            pulls = np.where(np.arange(len(priors)) == own, -1, priors / (1 - priors[own]))
            groups = [(pull, ranked[y[ranked] == label][:neighbors]) for label, pull in enumerate(pulls)]
        else:
            mean = np.average(distances[others], weights=weights[others])
            deviation = np.sqrt(np.average((distances[others] - mean) ** 2, weights=weights[others]))
            near = others[distances[others] < mean - deviation / 2]
            groups = [(-1, near[y[near] == own]), (1, near[y[near] != own])]
        for pull, rows in groups:
            scores += weights[row] * pull * np.average(gaps[rows], 0, weights[rows]) if len(rows) else 0
    return scores


def assert_follows_formula(selector, rng, rows, numbers, categories, weighted=False, grouped=False):
    levels = rng.permutation([0] * numbers + [3] * categories)
    values = np.where(levels > 0, rng.integers(3, size=(rows, len(levels))), rng.normal(size=(rows, len(levels))))
    values[0, levels > 0], values[1, levels > 0] = 0, 1
    y = np.append(np.arange(rows - 1) % 3, 3)  # with a class of one
    weights = rng.random(rows) + 0.1 if weighted else None
    subjects = np.arange(rows) % (rows // 2 if grouped else rows)
    problem = make_problem(values, y, levels=levels, weights=weights, groups=subjects if grouped else None)
    found = select(selector, problem, preset="classic").scores
    expected = by_formula(selector, values, y, levels, weights if weighted else np.ones(rows), subjects)
    np.testing.assert_allclose(found, expected, atol=2e-6)


@pytest.mark.parametrize("selector", BOTH)
@given(st.integers(0, 999), st.integers(5, 70), st.sampled_from([(3, 0), (20, 4), (0, 19), (600, 1)]), st.booleans())
def test_scores_follow_the_formula(selector, seed, rows, kinds, weighted):
    assert_follows_formula(selector, np.random.default_rng(seed), rows, *kinds, weighted)


@pytest.mark.parametrize("selector", BOTH)
@pytest.mark.parametrize("grouped", [False, True])
def test_rows_taken_in_several_panels_score_the_same(selector, grouped, rng, monkeypatch):
    monkeypatch.setattr(space, "PANEL_CELLS", 20_000)
    assert_follows_formula(selector, rng, 301, 5, 2, grouped=grouped)


@pytest.mark.parametrize("selector", BOTH)
def test_columns_that_matter_only_together_rank_first(selector, rng):
    values = rng.normal(size=(600, 12))
    assert set(select(selector, make_problem(values, values[:, 3] * values[:, 8] > 0, k=2)).selected) == {3, 8}


def test_gaps_score_as_the_imputed_view_does(rng):
    values = np.column_stack([rng.normal(size=(80, 3)), rng.integers(3, size=80), np.full(80, np.nan)])
    values[rng.random(values.shape) < 0.2] = np.nan
    gappy = make_problem(values, np.arange(80) % 2, levels=[0, 0, 0, 3, 0])
    filled = make_problem(gappy.imputed().values, np.arange(80) % 2, levels=[0, 0, 0, 4, 0])
    assert np.array_equal(select("relieff", gappy).scores, select("relieff", filled).scores)


def test_shared_ties_make_the_order_of_rows_irrelevant(rng):
    values, y, shuffle = rng.integers(2, size=(200, 4)), rng.integers(2, size=200), rng.permutation(200)

    def change(**params):
        before, after = (make_problem(values[rows], y[rows]) for rows in (slice(None), shuffle))
        return np.abs(select("relieff", before, **params).scores - select("relieff", after, **params).scores).max()

    assert change() < 1e-6 < change(ties="first")


def test_a_large_table_is_sampled_unless_classic(rng):
    values = rng.normal(size=(5200, 3))
    problem = make_problem(values, values[:, 1] > 0, k=1)
    sampled, whole = select("relieff", problem), select("relieff", problem, preset="classic")
    assert sampled.selected == whole.selected == [1]
    assert "sample" in sampled.notes[0]
    assert not whole.notes
