"""What evaluation reports. The names are those of result.proto."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class SizeScore:
    size: int
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Evaluation:
    score_name: str
    score: float
    low: float
    high: float
    all_features_score: float
    baseline_score: float
    stability: float | None
    model: str
    folds: str  # in words, such as "5 stratified folds"
    by_size: Sequence[SizeScore] = ()


@dataclass(frozen=True)
class Standing:
    selector: str
    score: float | None = None
    low: float | None = None
    high: float | None = None
    size: int | None = None
    stability: float | None = None
    seconds: float = 0.0
    folds_done: int = 0
    winner: bool = False
    remark: str = ""  # why it was dropped, or how it failed
