"""Prepared values, and the same preparation for other rows."""

from collections.abc import Callable
from dataclasses import dataclass

from featsift_sdk.arrays import Floats, Ints, read_only


@dataclass(frozen=True)
class View:
    values: Floats  # (rows, columns), read-only
    apply: Callable[[Floats, Ints], Floats]  # (new rows of some columns, which columns those are) to prepared rows

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", read_only(self.values))
