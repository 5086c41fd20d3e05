"""What the rules work with: a small table, a selector to run on it, and a monitor that can stop the run."""

import threading
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from featsift_engine import checkpoints
from featsift_engine.context import RunContext, RunState
from featsift_engine.monitor import Monitor, Progress
from featsift_engine.params import resolve_params
from featsift_engine.selecting import run_selector
from featsift_sdk import Problem, Selection, Selector, Target

ROWS, COLUMNS, CATEGORY = 120, 12, 2


def small_problem(seed: int = 0, **fields: Any) -> Problem:
    """Three classes. The first five columns, of which one is a category, tell less and less about them."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.arange(ROWS) % 3)
    values = rng.normal(size=(ROWS, COLUMNS))
    values[:, :5] += classes[:, None] * [2.0, -1.2, 1.0, 0.6, -0.4]
    values[:, CATEGORY] = np.digitize(values[:, CATEGORY], [0, 1, 2])
    levels = np.where(np.arange(COLUMNS) == CATEGORY, 4, 0)
    names = [f"column_{place + 1}" for place in range(COLUMNS)]
    return replace(Problem(names, values, levels, (Target("class", classes, ("a", "b", "c")),)), **fields)


class Interrupter(Monitor):
    """Cancels the run at its n-th report. Checkpoints are kept as bytes, as a server keeps them."""

    def __init__(self, stop_at: int | None = None, saved: Mapping[str, bytes] | None = None) -> None:
        self.stop_at, self.saved = stop_at, dict(saved or {})
        self.reports = 0
        self.after_saves: list[int] = []  # the number of the first report after each save
        self._lock = threading.Lock()

    def show(self, progress: Progress) -> None:
        with self._lock:
            self.reports += 1

    def should_stop(self) -> bool:
        return self.stop_at is not None and self.reports >= self.stop_at

    def save(self, path: str, state: Mapping[str, Any]) -> None:
        self.saved[path] = checkpoints.encode(state)
        self.after_saves.append(self.reports + 1)

    def load(self, path: str) -> dict[str, Any] | None:
        return checkpoints.decode(self.saved[path]) if path in self.saved else None


class Trial:
    def __init__(self, selector: Selector[Any], params: Mapping[str, Any]) -> None:
        self.selector, self.params = selector, resolve_params(selector, params)

    def run(
        self, case: str, problem: Problem, state: RunState | None = None, selector: Selector[Any] | None = None
    ) -> Selection:
        """The settled answer of an unused copy of the selector, unless one is given. `case` describes it in errors."""
        state = state or RunState()
        state.names = problem.names
        try:
            return run_selector(selector or deepcopy(self.selector), problem, self.params, RunContext(state))
        except Exception as error:
            error.add_note(f"({case})")
            raise
