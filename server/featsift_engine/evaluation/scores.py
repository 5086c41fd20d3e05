"""The scores. Higher is always better, and each scores many sets of predictions under many weightings at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from featsift_engine.names import no_such
from featsift_sdk import Floats, Refusal, Target

# truth (rows,), predictions (sets, rows, 1 + classes) and weights (draws, rows) to (draws, sets).
# A prediction is the guess, then each class's score if those are needed. The first draw is the rows as they are.
Measure: TypeAlias = Callable[[NDArray[Any], Floats, Floats], Floats]


@dataclass(frozen=True)
class Score:
    name: str
    measure: Measure
    numeric: bool = False
    needs_class_scores: bool = False
    balanced: bool = True  # whether a model should weigh the classes equally for it


def find_score(name: str) -> Score:
    if name not in SCORES:
        raise Refusal("UNKNOWN_SCORE", no_such("score", name, list(SCORES)))
    return SCORES[name]


def score_for(target: Target, name: str) -> Score:
    score = find_score(name or ("r2" if target.is_numeric else "balanced_accuracy"))
    if score.numeric != target.is_numeric:
        fitting = ", ".join(other.name for other in SCORES.values() if other.numeric == target.is_numeric)
        holds = "numbers" if target.is_numeric else "classes"
        message = f'the score {name} does not suit the target "{target.name}", which holds {holds}; use {fitting}'
        raise Refusal("BAD_SCORE", f"{message}, or see --task")
    return score


def _mean(of_rows: NDArray[Any], weights: Floats) -> Floats:
    means: Floats = weights @ of_rows.T.astype(np.float64) / weights.sum(axis=1, keepdims=True)
    return means


def _over_classes(each: list[Floats]) -> Floats:
    """A class that a draw lacks is left out of its mean."""
    means: Floats = np.nansum(each, axis=0) / np.isfinite(each).sum(axis=0)
    return means


def _accuracy(truth: NDArray[Any], predictions: Floats, weights: Floats) -> Floats:
    return _mean(predictions[..., 0] == truth, weights)


def _balanced_accuracy(truth: NDArray[Any], predictions: Floats, weights: Floats) -> Floats:
    hits = predictions[..., 0] == truth
    return _over_classes([_mean(hits[:, truth == label], weights[:, truth == label]) for label in np.unique(truth)])


def _f1_macro(truth: NDArray[Any], predictions: Floats, weights: Floats) -> Floats:
    def f1(actual: NDArray[Any], guessed: NDArray[Any]) -> Floats:
        return 2 * _mean(guessed & actual, weights) / _mean(guessed + actual.astype(np.float64), weights)

    return _over_classes([f1(truth == label, predictions[..., 0] == label) for label in np.unique(truth)])


def _roc_auc(truth: NDArray[Any], predictions: Floats, weights: Floats) -> Floats:
    """Each class against the rest; with two classes the second says it all."""

    def area(actual: NDArray[Any], scores: Floats) -> Floats:
        others = np.flatnonzero(~actual)[np.argsort(scores[~actual])]
        below = np.cumulative_sum(weights[:, others], axis=1, include_initial=True)
        under, up_to = (np.searchsorted(scores[others], scores[actual], side) for side in ("left", "right"))
        wins: Floats = (weights[:, actual] * (below[:, under] + below[:, up_to])).sum(axis=1)
        pairs: Floats = weights[:, actual].sum(axis=1) * below[:, -1]
        return wins / (2 * pairs)

    labels = np.unique(truth)
    return _over_classes(
        [
            np.column_stack([area(truth == label, scores) for scores in predictions[..., 1 + label]])
            for label in (labels[1:] if len(labels) == 2 else labels)
        ]
    )


def _neg_log_loss(truth: NDArray[Any], predictions: Floats, weights: Floats) -> Floats:
    return _mean(np.log(np.maximum(predictions[:, np.arange(len(truth)), 1 + truth], 1e-6)), weights)


def _r2(truth: NDArray[Any], predictions: Floats, weights: Floats) -> Floats:
    """Against the variance of all the rows, as a draw of a few groups may have next to none."""
    variance = float(np.cov(truth, aweights=weights[0], ddof=0)) or 1.0
    return 1 - _mean((predictions[..., 0] - truth) ** 2, weights) / variance


def _neg_mean_absolute_error(truth: NDArray[Any], predictions: Floats, weights: Floats) -> Floats:
    return -_mean(np.abs(predictions[..., 0] - truth), weights)


def _neg_root_mean_squared_error(truth: NDArray[Any], predictions: Floats, weights: Floats) -> Floats:
    return -np.sqrt(_mean((predictions[..., 0] - truth) ** 2, weights))


SCORES = {
    score.name: score
    for score in (
        Score("balanced_accuracy", _balanced_accuracy),
        Score("accuracy", _accuracy, balanced=False),
        Score("f1_macro", _f1_macro, balanced=False),
        Score("roc_auc", _roc_auc, needs_class_scores=True),
        Score("neg_log_loss", _neg_log_loss, needs_class_scores=True, balanced=False),
        Score("r2", _r2, numeric=True),
        Score("neg_mean_absolute_error", _neg_mean_absolute_error, numeric=True),
        Score("neg_root_mean_squared_error", _neg_root_mean_squared_error, numeric=True),
    )
}
