"""What a user asks of a run. The names are those of settings.proto."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

DEFAULT_SELECTOR = "auto"
SERIES_SELECTOR = "periodic"
DEFAULT_MODEL = "default"
USUAL_FOLDS, MOST_FOLDS = 5, 50


@dataclass(frozen=True)
class Settings:
    targets: Sequence[str] = ()
    selector: str = DEFAULT_SELECTOR
    params: Mapping[str, Any] = field(default_factory=dict)  # in a comparison, a mapping for each selector
    k: int | None = None
    seed: int = 0
    keep: Sequence[str] = ()
    exclude: Sequence[str] = ()
    task: str = ""  # classification or regression; empty to decide from the target
    weight: str = ""
    group: str = ""
    time: str = ""
    evaluate: bool = False
    score: str = ""
    model: str = ""
    folds: int | None = None
    time_limit_seconds: float = 0.0
    compare: bool = False  # race `contestants` to the end, in place of running `selector`
    contestants: Sequence[str] = ()  # empty for the usual ones
    series: str = ""
    period: str = ""
    period_column: str = ""
    from_run: str = ""


@dataclass(frozen=True)
class Judge:
    """What scores a set of columns."""

    score: str = ""  # empty for the usual one of each target
    model: str = DEFAULT_MODEL
    params: Mapping[str, Any] = field(default_factory=dict)  # the model's
    folds: int = USUAL_FOLDS
