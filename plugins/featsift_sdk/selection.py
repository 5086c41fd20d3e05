"""A selector's answer. It holds arrays, never an object for each column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from featsift_sdk.arrays import Floats, Ints


@dataclass(frozen=True)
class Notice:
    """A warning: a stable UPPER_CASE code, and plain words."""

    code: str
    message: str


@dataclass(frozen=True)
class Reason:
    """Why some columns were, or were not, selected. `text` becomes a sentence only when it is shown.

    >>> reason = Reason("REDUNDANT", "relevant, but it repeats {related} (correlation {r:.2f})",
    ...                 columns=np.array([4]), related=np.array([2]), figures={"r": np.array([0.97])})
    """

    code: str
    text: str
    columns: Ints
    related: Ints | None = None  # one for each of `columns`
    figures: Mapping[str, Floats] = field(default_factory=dict)  # likewise
    # Whether it explains a pick or a column left out. It is dropped for a column that ends up on the other side.
    selected: bool = False


@dataclass(frozen=True)
class Selection:
    """Only `order` is needed. The engine puts forced columns first, ranks the rest by score, and cuts or fills to k."""

    order: Ints  # best first; it may stop early
    scores: Floats | None = None  # (columns,), higher is better
    size: int | None = None  # how many of `order` to keep; None if the selector only ranks
    score_name: str = "score"  # what `scores` measure, such as "information (bits)"
    step_scores: Floats | None = None  # the criterion when each of the first columns of `order` was picked
    subsets: Mapping[int, Ints] = field(default_factory=dict)  # the best columns by size, where not a prefix of `order`
    reasons: Sequence[Reason] = ()  # a later one overrides an earlier; other columns get a general reason
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON
    carry: Floats | None = None  # (columns,), handed to the next period of a series; NaN for none
    may_fall_short: bool = False  # k is a ceiling: do not fill up to it
    notes: Sequence[str] = ()  # sentences on how the answer was reached
    warnings: Sequence[Notice] = ()

    @property
    def selected(self) -> Ints:
        return self.order[: self.size]

    def at_size(self, size: int) -> Ints:
        return self.subsets.get(size, self.order[:size])


def best_first(scores: Floats) -> Ints:
    """Columns by falling score; a tie goes to the earlier column."""
    # Two vectorised sorts take a quarter of the time of one stable sort.
    order = np.argsort(-scores)
    ordered, ties = scores[order], np.zeros(len(order), np.intp)
    np.cumsum((ordered[1:] != ordered[:-1]) & ~np.isnan(ordered[:-1]), out=ties[1:])
    ties *= len(order)
    return np.sort(ties + order) - ties
