"""All that a run gives back. The names are those of result.proto and series.proto."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from featsift_engine.evaluation.records import Evaluation, Standing
from featsift_engine.features import Feature
from featsift_sdk import Notice


@dataclass(frozen=True)
class Result:
    selected: Sequence[str]
    task: str = ""
    row_count: int = 0
    usable_count: int = 0
    score_name: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    evaluation: Evaluation | None = None
    leaderboard: Sequence[Standing] = ()
    period: str = ""


@dataclass(frozen=True)
class Change:
    name: str
    entered: bool  # else it left
    reason: str


@dataclass(frozen=True)
class Period:
    label: str
    fingerprint: str  # of its rows, to tell a period that is sent again from another under the same label
    selected: Sequence[str]
    carry: Mapping[str, float] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    row_count: int = 0
    changes: Sequence[Change] = ()
    turnover: float | None = None
    previous_picks_score: float | None = None
    remark: str = ""


@dataclass(frozen=True)
class Outcome:
    result: Result | None  # none if it was stopped before there was any answer
    features: Sequence[Feature] = ()
    warnings: Sequence[Notice] = ()
    carry: Mapping[str, float] = field(default_factory=dict)  # the Selection's, by name
    stopped: bool = False  # asked to stop, so that the result is the best so far
    out_of_time: bool = False
    periods: Sequence[Period] = ()  # to add to the series
