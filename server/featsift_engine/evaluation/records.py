"""What evaluation reports. The names are those of result.proto."""

from collections.abc import Sequence
from dataclasses import dataclass

from featsift_sdk import Floats, Selection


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


@dataclass(frozen=True)
class Findings:
    evaluation: Evaluation | None = None
    leaderboard: Sequence[Standing] = ()
    pick_rates: Floats | None = None  # (columns,): the share of folds that picked each
    worths: Floats | None = None  # (columns,): the score lost when a pick is dropped; NaN for other columns


@dataclass(frozen=True)
class JudgedSelection(Selection):
    """A selection that comes with its evaluation."""

    findings: Findings = Findings()
