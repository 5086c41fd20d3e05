"""The engine's window on whoever runs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Progress:
    fraction: float  # of the whole run; it never falls
    phase: str
    scope: str  # the path of the call that reported, such as "fold 2/ga"
    curves: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    best: Sequence[str] | None = None
    best_score: float | None = None
    leaderboard: Sequence[Any] | None = None  # of `Standing`, when it has changed


class Monitor:
    """Shows nothing, keeps nothing and never stops a run. A worker's subclass does all three, from many threads."""

    def show(self, progress: Progress) -> None:
        pass

    def should_stop(self) -> bool:
        return False

    def save(self, path: str, state: Mapping[str, Any]) -> None:
        pass

    def load(self, path: str) -> dict[str, Any] | None:
        return None
