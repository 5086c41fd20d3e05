"""What a watcher knows of a run, gathered from its events."""

import time
from collections.abc import Callable, Sequence

from featsift.messages import word
from featsift.views import result
from featsift.views.blocks import Block, Line
from featsift.views.words import count, duration, figure, listing, seconds, sparkline
from featsift_api.v1 import common_pb2
from featsift_api.v1.result_pb2 import Standing
from featsift_api.v1.run_pb2 import STATE_RUNNING, STATE_UNSPECIFIED, Event, Progress, Run, State


class Tracker:
    def __init__(self) -> None:
        self.redraw: Callable[[], None] = lambda: None
        self.run_id = self.announced = ""
        self.state = STATE_UNSPECIFIED
        self.progress = Progress()
        self.leaderboard: Sequence[Standing] = ()
        self.warnings: list[common_pb2.Warning] = []
        self.best_scores: list[float] = []
        # Times and fractions, by the server's clock: where this attempt began, and where it was last seen.
        self._first = self._last = (0.0, 0.0)
        self._heard = time.monotonic()

    def announce(self, doing: str) -> None:
        """What the client itself is busy with, until the next event."""
        self.announced = doing
        self.redraw()

    def take_event(self, event: Event) -> None:
        self.run_id, self.announced = event.run_id, ""
        self._advance(event.state, event.progress if event.HasField("progress") else self.progress, seconds(event.time))
        self.leaderboard = event.leaderboard or self.leaderboard
        self.warnings += [warning for warning in event.warnings if warning not in self.warnings]
        self.redraw()

    def take_run(self, run: Run) -> None:
        if run.attempt == 1 and run.state == STATE_RUNNING != self.state:
            self._advance(run.state, Progress(), seconds(run.start_time))
        self._advance(run.state, run.progress, time.time())

    @property
    def doing(self) -> str:
        if self.announced or not self.state:
            return self.announced
        if self.state != STATE_RUNNING:
            return word(State, self.state)
        scope = "/".join(self.progress.scope.split("/")[:2])  # deeper parts change too fast to read
        return ": ".join(filter(None, (scope, self.progress.phase))) or "starting"

    def time_left(self) -> str:
        """At this attempt's mean pace, once there is enough to go by."""
        spent, done = self._last[0] - self._first[0], self._last[1] - self._first[1]
        if self.state != STATE_RUNNING or spent < 1 or done < 0.01:
            return ""
        left = spent * (1 - self._last[1]) / done - (time.monotonic() - self._heard)
        return duration(left) if left >= 10 else f"{left:.0f} s" if left >= 1 else ""

    def status(self) -> str:
        if self.announced or not self.state:
            return self.announced
        left = self.time_left()
        return f"{self.progress.fraction:4.0%}  {self.doing}" + (f" (about {left} left)" if left else "")

    def best(self) -> str:
        """The best selection so far in a few words, without its names."""
        size = count(len(self.progress.best), "column") if len(self.progress.best) < 100 else "100+ columns"
        score = f", score {figure(self.progress.best_score)}" if self.progress.HasField("best_score") else ""
        return size + score if self.progress.best else ""

    def so_far(self) -> list[Block]:
        blocks: list[Block] = [Line(f"warning: {warning.message}", "warning") for warning in self.warnings[:3]]
        if best := self.best():
            blocks.append(Line(f"best so far: {best} {sparkline(self.best_scores, 16)}"))
            blocks.append(Line(listing(self.progress.best, 8), "faint"))
        return [*blocks, result.leaderboard(self.leaderboard, running=True)] if self.leaderboard else blocks

    def _advance(self, state: "State.ValueType", progress: Progress, now: float) -> None:
        if state != self.state:
            self._first = (now, progress.fraction)
        if progress.HasField("best_score") and progress != self.progress:
            self.best_scores.append(progress.best_score)
        self.state, self.progress = state, progress
        self._last, self._heard = (now, progress.fraction), time.monotonic()
