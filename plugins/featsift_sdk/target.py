"""What the columns should predict."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featsift_sdk.arrays import Ints


@dataclass(frozen=True)
class Target:
    name: str
    values: NDArray[Any]  # (rows,), none missing: intp codes into `labels`, or float64 numbers
    labels: tuple[Any, ...] = ()  # the classes as the user gave them; none for a numeric target

    @property
    def is_numeric(self) -> bool:
        return not self.labels

    @property
    def class_count(self) -> int:
        """Of the whole table: within a fold, a class may have no rows."""
        return len(self.labels)

    @property
    def class_sizes(self) -> Ints:
        return np.bincount(self.values, minlength=self.class_count)

    def take(self, rows: Ints) -> "Target":
        return replace(self, values=self.values[rows])

    def as_classes(self, effective_rows: float | None = None) -> "Target":
        """Classes as they are; numbers cut at their quantiles, into more classes as there are more rows."""
        if not self.is_numeric:
            return self
        count = int(np.clip(np.cbrt(effective_rows or len(self.values)), 2, 10))
        cuts = np.quantile(self.values, np.arange(1, count) / count, method="lower")
        # A value that fills several quantiles, such as a mass of zeros, gets a class of its own.
        crowded = cuts[np.diff(cuts, append=np.inf) == 0]
        below = np.nextafter(np.append(crowded, cuts[cuts == self.values.max()]), -np.inf)
        used, codes = np.unique(np.searchsorted(np.union1d(cuts, below), self.values), return_inverse=True)
        return Target(self.name, codes, tuple(range(len(used))))
