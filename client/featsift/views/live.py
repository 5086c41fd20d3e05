"""What moves on a terminal: one run's bar, and the board of all runs."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from featsift.run import ACTIVE
from featsift.views import catalog, result
from featsift.views.terminal import console_for, renderable, text
from featsift.views.tracker import Tracker
from featsift.views.words import optional, sparkline
from featsift_api.v1 import run_pb2

STATE_TONES = {run_pb2.STATE_RUNNING: "", run_pb2.STATE_SUCCEEDED: "good", run_pb2.STATE_FAILED: "error"}

# The board's columns: their width, and the narrowest terminal that has room for them.
COLUMNS = {
    "run": (8, 0),
    "dataset": (16, 76),
    "selector": (11, 58),
    "progress": (15, 0),
    "left": (7, 46),
    "best so far": (18, 98),
    "trend": (12, 114),
    "status": (None, 0),
}


@contextmanager
def terminal_bar(tracker: Tracker) -> Iterator[Callable[[], None]]:
    console, spinner = console_for(sys.stderr), Spinner("dots")

    def frame() -> RenderableType:
        line = Table.grid(padding=(0, 1))
        name = [text(tracker.run_id[:8], "faint")] if console.width >= 80 else []
        bar: list[RenderableType] = [*name, _bar(tracker, min(30, console.width // 5))] if tracker.state else []
        for _ in (spinner, *bar):
            line.add_column(no_wrap=True)
        line.add_row(spinner, *bar, _one_line(tracker.status()))
        return Group(line, renderable(tracker.so_far()))

    # The display redraws itself by the clock, so a burst of events costs nothing.
    with Live(console=console, get_renderable=frame, refresh_per_second=8, transient=True, redirect_stdout=False):
        yield lambda: None


class Board:
    def __init__(self) -> None:
        self._runs: dict[str, tuple[run_pb2.Run, Tracker]] = {}

    def take(self, run: run_pb2.Run) -> None:
        tracker = self._runs[run.id][1] if run.id in self._runs else Tracker()
        tracker.take_run(run)
        self._runs[run.id] = (run, tracker)

    def frame(self, width: int, height: int, connected: bool = True) -> RenderableType:
        runs = sorted(self._runs.copy().values(), key=lambda each: _place(each[0]))
        shown = [name for name, (_, needs) in COLUMNS.items() if width >= needs]
        table = Table(box=None, header_style="dim", pad_edge=False, expand=True)
        for name in shown:
            table.add_column(name, width=COLUMNS[name][0], ratio=1 if name == "status" else None, no_wrap=True)
        for run, tracker in runs[: max(height - 3, 1)]:
            cells = _cells(run, tracker)
            table.add_row(*(cells[name] for name in shown))
        states = [run.state for run, _ in runs]
        title = f"{states.count(run_pb2.STATE_RUNNING)} running, {states.count(run_pb2.STATE_QUEUED)} queued"
        heading = text(title, "strong") if connected else text("Lost the server; reconnecting", "error")
        return Group(Text.assemble(heading, text("  Ctrl-C leaves", "faint")), "", table)


def show_board(changes: Iterable[Iterable[run_pb2.Run]], connected: Callable[[], bool]) -> None:
    board, console = Board(), console_for(sys.stdout)

    def frame() -> RenderableType:
        return board.frame(*console.size, connected())

    with Live(console=console, get_renderable=frame, refresh_per_second=4, screen=True):
        for runs in changes:
            for run in runs:
                board.take(run)


def _place(run: run_pb2.Run) -> tuple[int, int]:
    """Running, then queued, each the oldest first; then the ended, the latest first."""
    if run.state in ACTIVE:
        return -run.state, run.create_time.ToNanoseconds()
    return 0, -run.end_time.ToNanoseconds()


def _cells(run: run_pb2.Run, tracker: Tracker) -> dict[str, RenderableType]:
    progress: RenderableType = text(tracker.doing, STATE_TONES.get(run.state, "warning"))
    phase, best = "" if run.state in ACTIVE else catalog.outcome(run), ""
    if run.state == run_pb2.STATE_RUNNING:
        progress, phase = Table.grid(padding=(0, 1)), tracker.doing
        progress.add_row(_bar(tracker, 10), f"{run.progress.fraction:4.0%}")
        best = f"{optional(run.progress, 'best_score')} {', '.join(run.progress.best)}".strip()
    return {
        "run": text(run.id[:8], "faint"),
        "dataset": text(run.dataset_name),
        "selector": text(result.selector_name(run)),
        "progress": progress,
        "left": text(tracker.time_left()),
        "best so far": text(best),
        "trend": text(sparkline(tracker.best_scores, 12), "good"),
        "status": text(phase),
    }


def _bar(tracker: Tracker, width: int) -> ProgressBar:
    return ProgressBar(total=1, completed=tracker.progress.fraction, width=width, complete_style="cyan")


def _one_line(words: str) -> Text:
    line = text(words)
    line.no_wrap, line.overflow = True, "ellipsis"
    return line
