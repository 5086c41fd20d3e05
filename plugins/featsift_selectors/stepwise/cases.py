"""The rows as the search sees them: every column, a category too, is one standardised number."""

from dataclasses import dataclass

import numpy as np

from featsift_sdk import Bools, Floats, Ints, Problem
from featsift_selectors.models.encoding import Encoding

FARTHEST = 6  # deviations
ROWS_A_LEVEL = 50  # with fewer, a level's number must not come from the row's own class


@dataclass(frozen=True)
class Cases:
    values: Floats  # (rows, columns) float32
    classes: Ints  # (rows,), with no code unused
    shares: Floats  # (rows,) float32: they sum to 1, and to the same in each class
    means: Floats  # (classes, columns) float32
    is_constant: Bools

    @classmethod
    def of(cls, problem: Problem) -> "Cases":
        labels, classes = np.unique(problem.target.as_classes().values, return_inverse=True)
        members = np.eye(len(labels), dtype=np.float32)[classes]
        weights = np.ones(len(classes)) if problem.weights is None else problem.weights
        shares = (weights / np.bincount(classes, weights)[classes] / len(labels)).astype(np.float32)
        values = Encoding.fit(problem.values, problem.levels).apply(problem.values).plain
        for column in np.flatnonzero(problem.is_category):
            values[:, column] = _as_number(values[:, column].astype(np.intp), members - members.mean(axis=0))
        np.clip(values, -FARTHEST, FARTHEST, out=values)
        return cls(values, classes, shares, len(labels) * (members.T * shares) @ values, np.ptp(values, axis=0) == 0)


def _as_number(codes: Ints, leanings: Floats) -> Floats:
    """A level's mean leaning, along the direction among the classes in which the levels differ most."""
    counts = np.bincount(codes)
    sums = np.column_stack([np.bincount(codes, leaning) for leaning in leanings.T])
    direction = np.linalg.svd(sums / np.sqrt(counts + 10)[:, None], full_matrices=False)[2][0]
    along, totals = leanings @ direction, sums @ direction
    if np.count_nonzero(counts) <= 2:
        numbers = (codes == codes[0]).astype(np.float64)
    elif np.count_nonzero(counts) * ROWS_A_LEVEL <= len(codes):
        numbers = (totals / (counts + 10))[codes]
    else:
        cells = codes * 5 + np.arange(len(codes)) % 5
        numbers = (totals[codes] - np.bincount(cells, along)[cells]) / (counts[codes] - np.bincount(cells)[cells] + 10)
        numbers *= numbers @ along > 0  # leaving rows out makes a useless column lean the wrong way
    standard: Floats = (numbers - numbers.mean()) / (numbers.std() or 1)
    return standard
