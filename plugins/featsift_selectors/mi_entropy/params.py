"""What can be set for `mi-entropy`."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from featsift_sdk import PresetParams

WIDEST_WINDOW = 0.25


class Params(PresetParams):
    classic: ClassVar[Mapping[str, Any]] = {
        "scaling": "range",
        "window": WIDEST_WINDOW,
        "corrected": False,
        "targets": "exact",
        "test": "entropy",
        "significance": 1.0,
    }

    scaling: Literal["rank", "range"] = Field(
        "rank", description="How numbers are put between 0 and 1: by rank, or from minimum to maximum."
    )
    window: float | None = Field(
        None, ge=1e-4, le=1, description="Scaled values this far apart are not alike. Unset: narrower as classes grow."
    )
    corrected: bool = Field(True, description="Subtract what a column scores, on average, against shuffled targets.")
    targets: Literal["classes", "exact"] = Field(
        "classes", description="`exact` compares a numeric target by the triangle, and several targets by the minimum."
    )
    test: Literal["rank", "entropy"] = Field(
        "rank", description="What a column must raise to be kept: the effective rank, or the correlation entropy."
    )
    rise: float = Field(0.5, ge=0, lt=1, description="By how much the effective rank must rise.")
    significance: float = Field(
        0.05, ge=1e-9, le=1, description="The chance that any irrelevant column passes as relevant; 1 lets all pass."
    )
    relevance: Literal["single", "joint"] = Field(
        "single", description="Order columns by their own information, or by that of the kept columns with them."
    )
    joint_rows: int = Field(1000, ge=10, description="How many rows `relevance=joint` samples.")
