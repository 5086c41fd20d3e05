import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from featsift_engine.context import RunContext
from featsift_engine.evaluation.bootstrap import Bootstrap, Draws
from featsift_engine.evaluation.course import lay_out
from featsift_engine.evaluation.scores import SCORES
from featsift_engine.evaluation.stability import stability
from tests.fixtures.races import noise


def one_against_the_rest(truth, row, weights):
    areas = [metrics.roc_auc_score(truth == at, row[:, 1 + at], sample_weight=weights) for at in range(3)]
    return np.mean(areas)


REFERENCES = {
    "balanced_accuracy": lambda y, row, w: metrics.balanced_accuracy_score(y, row[:, 0], sample_weight=w),
    "accuracy": lambda y, row, w: metrics.accuracy_score(y, row[:, 0], sample_weight=w),
    "f1_macro": lambda y, row, w: metrics.f1_score(y, row[:, 0], average="macro", sample_weight=w),
    "roc_auc": one_against_the_rest,
    "neg_log_loss": lambda y, row, w: -metrics.log_loss(y, row[:, 1:], sample_weight=w),
    "r2": lambda y, row, w: metrics.r2_score(y, row[:, 0], sample_weight=w),
    "neg_mean_absolute_error": lambda y, row, w: -metrics.mean_absolute_error(y, row[:, 0], sample_weight=w),
    "neg_root_mean_squared_error": lambda y, row, w: -metrics.root_mean_squared_error(y, row[:, 0], sample_weight=w),
}


@given(st.sampled_from(sorted(SCORES)), st.integers(0, 99))
def test_each_score_is_scikit_learns(name, seed):
    rng = np.random.default_rng(seed)
    truth, weights = np.arange(30) % 3, rng.random((1, 30)) + 0.1
    votes = rng.integers(1, 4, size=(2, 30, 3))  # with ties
    predictions = np.concatenate([rng.integers(3, size=(2, 30, 1)), votes / votes.sum(axis=2, keepdims=True)], axis=2)
    expected = [REFERENCES[name](truth, each, weights[0]) for each in predictions]
    assert SCORES[name].measure(truth, predictions, weights)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("picks", "expected"),
    [([[0, 1]] * 3, 1.0), ([[0, 1], [1, 2], [0, 2]], -0.5), ([[]] * 3, None), ([[0, 1, 2]] * 3, None)],
)
def test_stability_is_nogueiras(picks, expected):
    assert stability([np.array(each, int) for each in picks], 3) == pytest.approx(expected)


@pytest.mark.parametrize(("lead", "winner"), [(0.03, 0), (0.05, 1)])
def test_a_rival_must_beat_the_favourite_by_two_standard_errors(lead, winner):
    whole = np.array([0.8, 0.8 + lead])
    spread = whole + np.array([[0, -0.02], [0, 0.02]])
    assert Draws(whole, spread, spread, to_beat=np.array([0, 0])).choice(np.ones(2)) == winner


def test_choosing_among_many_guessers_earns_no_score(rng):
    course = lay_out(noise(rows=200, columns=2), RunContext())
    guesses = rng.integers(2, size=(2000, 1, 200, 1)).astype(float)
    draws = Bootstrap(course, range(5), rng).draws(list(guesses))
    assert draws.whole.max() > 0.6
    assert draws.estimate(np.ones(2000)).score == pytest.approx(0.5, abs=0.04)


def test_the_rule_takes_the_best_of_the_smallest_size_within_one_standard_error():
    whole, sizes = np.array([0.80, 0.885, 0.89, 0.90]), np.array([1, 2, 2, 8])
    spread = whole + np.array([[-0.02], [0.02]]) * [1, 1, 1, -1]
    assert Draws(whole, spread, spread).choice(sizes) == 2
    narrow = whole + np.array([[-0.002], [0.002]])
    assert Draws(whole, narrow, narrow).choice(sizes) == 3


def test_a_size_that_is_steadily_behind_is_not_taken_however_wide_the_error():
    whole = np.array([0.7, 0.8])
    together = whole + np.array([[-0.3, -0.29], [0.3, 0.29]])
    assert Draws(whole, together, together).choice(np.array([1, 2])) == 1
