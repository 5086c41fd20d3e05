"""The question that a selector is asked."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import numpy as np

from featsift_sdk import views
from featsift_sdk.arrays import Bools, Floats, Ints, no_columns, read_only
from featsift_sdk.folds import Folds, make_folds
from featsift_sdk.target import Target

Value = TypeVar("Value")


@dataclass(frozen=True)
class Previous:
    """What a series retained from its last period, matched to this period's columns by name."""

    picks: Ints  # those that are still there, in their order
    size: int  # how many there were, vanished ones included
    carry: Floats  # (columns,), NaN for a new column
    details: Mapping[str, Any] = field(default_factory=dict)  # of last period's Selection


@dataclass(frozen=True)
class Problem:
    """Read-only. Its views are fitted on its own rows, and cached so that the selectors on one fold share them."""

    names: Sequence[str]
    # (rows, columns), float32 or float64, in any memory order. NaN is missing; a category holds codes from 0.
    # A column may be constant, or all missing, within a fold.
    values: Floats
    levels: Ints  # (columns,): how many codes a category has; 0 for a number
    targets: tuple[Target, ...]
    k: int | None = None  # how many columns to select, forced ones included; at most the number of columns
    forced: Ints = field(default_factory=no_columns)
    weights: Floats | None = None  # (rows,), positive
    groups: Ints | None = None  # (rows,): rows of one group stay in one fold
    times: Floats | None = None  # (rows,): folds run forward in time
    previous: Previous | None = None
    # `dataclasses.replace` hands it on, which is right as long as `values` stay the same.
    cache: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", read_only(self.values))

    @property
    def row_count(self) -> int:
        return int(self.values.shape[0])

    @property
    def effective_rows(self) -> float:
        """How many rows of equal weight would measure as precisely."""
        return self.row_count if self.weights is None else float(self.weights.sum() ** 2 / (self.weights**2).sum())

    @property
    def column_count(self) -> int:
        return int(self.values.shape[1])

    @property
    def is_category(self) -> Bools:
        return self.levels > 0

    @property
    def target(self) -> Target:
        """The only target, unless the selector accepts several."""
        (target,) = self.targets
        return target

    def extremes(self) -> views.Extremes:
        """Each column's least and greatest value, and whether it has gaps."""
        return self.cached("extremes", lambda: views.Extremes.of(self.values))

    def imputed(self) -> views.View:
        """A missing number becomes its column's median; a missing category, one more code."""
        return self.cached("imputed", lambda: views.impute(self.values, self.levels, self.extremes().has_gaps))

    def standardised(self) -> views.View:
        """Imputed, then numbers scaled to mean 0 and deviation 1, as float32. Categories keep their codes."""
        return self.cached("standardised", lambda: views.standardise(self.imputed(), self.levels))

    def ranked(self) -> views.View:
        """Numbers as their mean rank, from 0 to 1. Missing stays missing, and categories keep their codes."""
        return self.cached("ranked", lambda: views.rank(self.values, self.levels))

    def binned(self, bins: int = 10, binning: views.Binning = "quantile", few: int = 0) -> views.Binned:
        """Every column as whole codes; missing is one of its own. Quantile bins keep `bins`, or `few`, values apart."""
        key = bins, binning, few
        return self.cached(key, lambda: views.cut(self.values, self.levels, self.extremes(), *key))

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Share something that depends on `values` alone, not on the target, with other selectors on these rows."""
        if key not in self.cache:
            self.cache[key] = compute()
        return cast(Value, self.cache[key])

    def folds(self, rng: np.random.Generator, count: int = 5) -> Folds:
        """Splits that honour classes, groups and time."""
        return make_folds(self, count, rng)

    def groups_apart(self, distances: Floats, rows: slice, others: Ints | slice = slice(None)) -> Floats:
        """`distances` from `rows` to `others`, made infinite within a group, where nearness only shows the subject."""
        if self.groups is None:
            return distances
        return np.where(self.groups[rows, None] == self.groups[others], np.inf, distances)

    def take_rows(self, rows: Ints) -> "Problem":
        return replace(
            self,
            values=self.values[rows],
            targets=tuple(target.take(rows) for target in self.targets),
            weights=None if self.weights is None else self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
            cache={},
        )

    def take_columns(self, columns: Ints) -> "Problem":
        """Column i of the answer is `columns[i]`. Forced columns and earlier picks outside them are forgotten."""
        if len(columns) == self.column_count and (columns == np.arange(len(columns))).all():
            return self
        place = np.full(self.column_count, -1)
        place[columns] = np.arange(len(columns))

        def moved(old: Ints) -> Ints:
            return place[old][place[old] >= 0]

        before = self.previous
        return replace(
            self,
            names=[self.names[column] for column in columns.tolist()],
            values=self.values[:, columns],
            levels=self.levels[columns],
            k=None if self.k is None else min(self.k, len(columns)),
            forced=moved(self.forced),
            previous=before and replace(before, picks=moved(before.picks), carry=before.carry[columns]),
            cache={},
        )

    def sample(self, rng: np.random.Generator, row_count: int) -> "Problem":
        """About `row_count` rows, or all if there are no more. Classes keep their shares, but small ones get more."""
        if self.row_count <= row_count:
            return self
        target = self.targets[0].as_classes()
        sizes = target.class_sizes
        quotas = np.maximum(sizes * row_count // self.row_count, np.clip(row_count // (4 * len(sizes)), 1, 50))
        shuffled = rng.permutation(self.row_count)
        by_class = shuffled[np.argsort(target.values[shuffled], kind="stable")]
        place_in_class = np.arange(self.row_count) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return self.take_rows(np.sort(by_class[place_in_class < np.repeat(quotas, sizes)]))
