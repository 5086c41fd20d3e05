"""What can be set for `periodic`."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import Field

from featsift_sdk import PresetParams


class Params(PresetParams):
    classic: ClassVar[Mapping[str, Any]] = {
        "smoothing": 0.0,
        "adaptive": False,
        "significance": 1.0,
        "shrink": True,
        "advantage": None,
        "rise": None,
    }

    sensitivity: str = Field("mi-entropy", description="The installed sensitivity that measures each column.")
    threshold: float = Field(
        -0.2, ge=-1, description="An incumbent is demoted when (now − before) / before falls below this."
    )
    smoothing: float = Field(
        0.5, ge=0, lt=1, description="The weight of the running value against this period's; more for a small period."
    )
    adaptive: bool = Field(True, description="Smooth less when sensitivities move by more than sampling error.")
    significance: float = Field(
        0.05, ge=1e-9, le=1, description="The chance that sampling error alone moves any column; 1 asks for no margin."
    )
    shrink: bool = Field(False, description="When too few qualify, shrink, rather than keep the best of the demoted.")
    advantage: float | None = Field(
        0.25, ge=0, description="A candidate better by this share replaces the weakest incumbent. Unset: never."
    )
    rise: float | None = Field(
        0.25, ge=0, lt=1, description="By how much an entrant must raise the effective rank. Unset: no such test."
    )
