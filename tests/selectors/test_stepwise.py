import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featsift_sdk import Refusal
from featsift_sdk.testing import check_selector
from featsift_selectors.kernels.one_more_column import odds_against, votes
from featsift_selectors.stepwise import Stepwise
from tests.fixtures.problems import make_problem, select


def test_it_keeps_the_rules_of_any_selector():
    check_selector(Stepwise())


@given(st.integers(0, 99))
def test_the_odds_are_those_of_one_more_gaussian_term(seed):
    rng = np.random.default_rng(seed)
    residuals, means, logits = (rng.normal(size=shape).astype(np.float32) / 3 for shape in [(9, 21), (3, 21), (9, 3)])
    precisions, classes, odds = rng.random(21, np.float32), rng.integers(3, size=9), np.zeros((9, 21), np.float32)
    odds_against(residuals, means, precisions, logits, classes, odds)
    terms = -((residuals[:, None] - means) ** 2) * precisions / 2
    each = np.exp(logits[:, :, None] + terms - terms[np.arange(9), classes][:, None])
    assert odds == pytest.approx((each * (classes[:, None] != np.arange(3))[:, :, None]).sum(axis=1), rel=0.04)


@given(st.integers(0, 99))
def test_the_votes_are_those_of_the_formula(seed):
    rng = np.random.default_rng(seed)
    values, gaps, widths, weights = (rng.random(shape, np.float32) + 0.1 for shape in [(9, 21), (9, 4), 9, 9])
    pools, classes, tallies = rng.integers(9, size=(9, 4)), rng.integers(2, size=9), np.zeros((2, 9, 21), np.float32)
    votes(values, pools, gaps, widths, classes, weights, tallies)
    distances = gaps[:, :, None] + (values[:, None] - values[pools]) ** 2
    each = (1 + distances / (8 * widths[:, None, None])) ** -8 * weights[pools][:, :, None]
    same = (classes[pools] == classes[:, None])[:, :, None]
    assert tallies == pytest.approx(np.array([(each * ~same).sum(axis=1), (each * same).sum(axis=1)]), rel=1e-4)


def test_it_passes_over_a_repeat_for_a_column_that_matters_only_beside_a_pick(rng):
    values = rng.normal(size=(600, 20))
    y = values[:, 0] * (1 + 2 * np.sign(values[:, 2])) > 0.3
    y |= values[:, 0] > 1.2
    values[:, 1] = values[:, 0] + rng.normal(size=600) / 20
    picks = set(select("stepwise", make_problem(values, y, k=2)).selected)
    assert picks in ({0, 2}, {1, 2})


def test_it_finds_a_faint_linear_effect_on_a_number(rng):
    values = rng.normal(size=(300, 40))
    y = values[:, :3] @ [5, 1, 0.2] + rng.normal(size=300) / 10
    assert select("stepwise", make_problem(values, y, k=3)).selected.tolist() == [0, 1, 2]


def test_many_levels_count_only_if_they_tell(rng):
    useless, useful, weak = rng.integers(200, size=1000), rng.integers(100, size=1000), rng.normal(size=1000)
    y = (useful % 2) * 3 + weak + rng.normal(size=1000) > 1.5
    problem = make_problem(np.column_stack([useless, useful, weak]), y, levels=[200, 100, 0], k=2)
    assert select("stepwise", problem).selected.tolist() == [1, 2]


def test_only_the_columns_that_it_starts_from_are_tried(rng):
    values = rng.normal(size=(100, 6))
    problem = make_problem(values, values[:, 0] > 0, k=2)
    assert sorted(select("stepwise", problem, start_from=[["x3"], ["x5", "x3"]]).selected) == [3, 5]
    with pytest.raises(Refusal, match='"x9"'):
        select("stepwise", problem, start_from=[["x9"]])
