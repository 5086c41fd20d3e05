"""The engine's side of the SDK's Context."""

import hashlib
import os
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from featsift_engine.monitor import Monitor, Progress
from featsift_engine.params import resolve_params
from featsift_engine.registry import Registry, installed
from featsift_engine.selecting import run_selector
from featsift_engine.settings import Judge
from featsift_sdk import Distance, Ints, Predictor, Problem, Selection, Sensitivity, Stopped


@dataclass
class RunState:
    """What all the calls of one run share."""

    registry: Registry = field(default_factory=installed)
    monitor: Monitor = field(default_factory=Monitor)
    seed: int = 0
    deadline: float | None = None  # by `time.monotonic`; it takes effect once there is an answer to give
    names: Sequence[str] = ()  # of the columns that `best` counts in
    best: Selection | None = None
    fraction: float = 0.0
    cluster: str = field(default_factory=lambda: os.environ.get("FEATSIFT_DASK", ""))  # a Dask scheduler's address
    showing: threading.Lock = field(default_factory=threading.Lock)  # so that no thread shows a stale fraction

    @property
    def out_of_time(self) -> bool:
        return self.deadline is not None and self.best is not None and time.monotonic() > self.deadline


@dataclass(frozen=True)
class RunContext:
    run: RunState = field(default_factory=RunState)
    path: tuple[str, ...] = ()
    start: float = 0.0
    stop: float = 1.0
    is_top: bool = True  # only the top call sets the run's best so far
    judge: Judge = field(default_factory=Judge)

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng([self.run.seed, *hashlib.sha256(self.scope.encode()).digest()[:8]])

    @property
    def scope(self) -> str:
        return "/".join(self.path)

    def report(
        self,
        fraction: float,
        phase: str = "",
        *,
        best: Selection | None = None,
        best_score: float | None = None,
        curves: Mapping[str, tuple[float, float]] | None = None,
        leaderboard: Sequence[Any] | None = None,
    ) -> None:
        run = self.run
        progress = Progress(self._overall(fraction), phase, self.scope, curves or {}, leaderboard=leaderboard)
        if best is not None and self.is_top:
            run.best = best
            shown = [run.names[column] for column in best.selected[:100]] if run.names else []
            progress = replace(progress, best=shown, best_score=best_score)
        self.relay(progress)

    def relay(self, progress: Progress) -> None:
        """Show progress that is counted over the whole run already, as another process's is."""
        with self.run.showing:
            self.run.fraction = max(self.run.fraction, progress.fraction)
            self.run.monitor.show(replace(progress, fraction=self.run.fraction))
        self.stop_if_asked()

    def stop_if_asked(self) -> None:
        if self.run.monitor.should_stop() or self.run.out_of_time:
            raise Stopped

    def save(self, state: Mapping[str, Any]) -> None:
        self.run.monitor.save(self.scope, state)

    def load(self) -> dict[str, Any] | None:
        return self.run.monitor.load(self.scope)

    def part(self, name: str, start: float = 0.0, stop: float = 1.0) -> "RunContext":
        return replace(self.stretch(start, stop), path=(*self.path, name), is_top=False)

    def stretch(self, start: float, stop: float) -> "RunContext":
        """The same call, with its progress squeezed into a part of this one's."""
        return replace(self, start=self._overall(start), stop=self._overall(stop))

    def select(self, selector: str, problem: Problem, params: Mapping[str, Any] | None = None) -> Selection:
        plugin = self.run.registry.selector(selector)
        return run_selector(plugin, problem, resolve_params(plugin, params), self)

    def fit(self, model: str, problem: Problem, columns: Ints, params: Mapping[str, Any] | None = None) -> Predictor:
        plugin = self.run.registry.find("model", model).plugin
        predictor: Predictor = plugin.fit(problem, columns, resolve_params(plugin, params), self)
        return predictor

    def distance(self, name: str) -> Distance:
        distance: Distance = self.run.registry.find("distance", name).plugin
        return distance

    def sensitivity(self, name: str) -> Sensitivity:
        sensitivity: Sensitivity = self.run.registry.find("sensitivity", name).plugin
        return sensitivity

    def _overall(self, fraction: float) -> float:
        return self.start + (self.stop - self.start) * min(max(0.0, float(fraction)), 1.0)
