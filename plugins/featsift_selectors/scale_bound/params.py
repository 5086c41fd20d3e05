"""What can be set for `scale-bound`, as a selector and as a model."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from featsift_sdk import Floats, PresetParams


class Params(PresetParams):
    classic: ClassVar[Mapping[str, Any]] = {
        "start": "range",
        "cap": 0.25,
        "discount": False,
        "log_scale": False,
        "stop": False,
    }

    power: float = Field(2.0, ge=1, le=8, description="p, the power of the mean deviation and of the distance.")
    start: Literal["pooled", "range"] = Field(
        "pooled", description="A floor starts at `multiple` × the pooled within-class deviation, or `alpha` × its cap."
    )
    multiple: float | None = Field(None, gt=0, description="See `start`. Unset: chosen by leave-one-out margin.")
    alpha: float = Field(0.05, ge=1e-6, le=1, description="See `start`.")
    cap: float | None = Field(
        None, ge=1e-6, description="U, the highest floor as a share of the column's range. Unset: chosen likewise."
    )
    caps: dict[str, Annotated[float, Field(ge=1e-6)]] = Field({}, description="U for some columns, by name or pattern.")
    discount: bool = Field(
        True, description="With `cap` unset, raise the start and cap of a column whose classes differ by chance alone."
    )
    min_range: float = Field(0.0, ge=0, description="δ: a column whose range is no more than this is not used.")
    min_ranges: dict[str, Annotated[float, Field(ge=0)]] = Field({}, description="δ for some columns, likewise.")
    log_scale: bool | None = Field(
        None, description="Charge a class for its width, so that wide ones do not attract rows. Unset: chosen likewise."
    )
    near_rows: int = Field(100, ge=1, description="How many near rows of other classes guard each class's distance.")
    shared_floors: list[list[str]] = Field(
        [], description="Groups of columns of one kind, by name or pattern. Each group shares one floor."
    )
    shared_by: Literal["mean", "median"] = Field("mean", description="How a group's floors become one.")
    stop: bool = Field(True, description="Without k, stop when the margin does; else select every valid column.")

    def unmatched(self, names: Sequence[str]) -> list[str]:
        given = [*self.caps, *self.min_ranges, *(pattern for group in self.shared_floors for pattern in group)]
        return [pattern for pattern in given if not matching(pattern, names)]


def matching(pattern: str, names: Sequence[str]) -> list[int]:
    """The column of that very name, or else those that fit it as a pattern."""
    if pattern in names:
        return [names.index(pattern)]
    return [column for column, name in enumerate(names) if fnmatchcase(name, pattern)]


def by_column(given: Mapping[str, float], names: Sequence[str], others: float | Floats) -> Floats:
    numbers = np.full(len(names), others)
    for pattern, number in given.items():
        numbers[matching(pattern, names)] = number
    return numbers
