"""Values as points on a line, where two rows are alike by max(0, 1 − distance)."""

from dataclasses import dataclass

import numpy as np

from featsift_sdk import Bools, Floats, Problem
from featsift_selectors.mi_entropy.params import WIDEST_WINDOW, Params

FEWEST_NEIGHBOURS = 4


@dataclass(frozen=True)
class Triangle:
    on_ranks: bool
    window: float

    @classmethod
    def of(cls, problem: Problem, params: Params) -> "Triangle":
        """The default window is about one class wide, so that a number column can tell every class apart."""
        classes = np.count_nonzero(problem.targets[0].as_classes().class_sizes)
        window = min(WIDEST_WINDOW, max(0.5 / classes, FEWEST_NEIGHBOURS / problem.row_count))
        return cls(params.scaling == "rank", params.window or window)

    def points(self, scaled: Floats, values: Floats, is_category: Bools) -> Floats:
        """Turns (columns, rows) of `scaled` values, NaN for missing, into points, in place.

        Categories lie a whole step apart, and so does a gap from all else. The order of a sorted line is kept.
        """
        scaled /= self.window
        scaled[is_category] = values[is_category]
        if not np.isfinite(scaled.sum()):
            gaps = ~np.isfinite(scaled)
            beyond = np.ceil(scaled.max(axis=1, where=~gaps, initial=0, keepdims=True)) + 1
            np.copyto(scaled, beyond, where=gaps)
        return scaled


def by_range(values: Floats) -> Floats:
    """(columns, rows) from each column's minimum to its maximum. What is not finite stays so."""
    present = np.isfinite(values)
    low = values.min(axis=1, where=present, initial=np.finfo(float).max, keepdims=True)
    shifted = values - low
    spans = shifted.max(axis=1, where=present, initial=0, keepdims=True)
    return np.asarray(shifted / np.where(spans > 0, spans, 1))
