"""One run's progress: a bar in a notebook or on a terminal, else plain lines."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from featsift.views.notebook import in_notebook, notebook_bar
from featsift.views.tracker import Tracker
from featsift.views.words import printable
from featsift_api.v1.run_pb2 import STATE_QUEUED, STATE_RUNNING


@contextmanager
def showing_progress(wanted: bool | None, doing: str = "") -> Iterator[Tracker]:
    """A tracker that shows what it is told. With `wanted` None, it does so only where someone is looking."""
    tracker, display = Tracker(), _plain_lines
    if wanted is False or not (wanted or in_notebook() or sys.stderr.isatty()):
        yield tracker
        return
    if in_notebook():
        display = notebook_bar
    elif sys.stderr.isatty():
        from featsift.views.live import terminal_bar

        display = terminal_bar
    with display(tracker) as tracker.redraw:
        tracker.announce(doing)
        yield tracker


@contextmanager
def _plain_lines(tracker: Tracker) -> Iterator[Callable[[], None]]:
    """A line when the run is queued and when it starts, then ever less often: a log should stay short."""
    ended, said = threading.Event(), ""

    def say() -> None:
        nonlocal said
        best = tracker.best() and f"; best so far: {tracker.best()}"
        if tracker.state == STATE_RUNNING and tracker.progress.phase and (line := tracker.status() + best) != said:
            said = line
            print(printable(line), file=sys.stderr, flush=True)

    def draw() -> None:
        if tracker.state == STATE_QUEUED and not tracker.announced:
            print(f"run {tracker.run_id} is queued", file=sys.stderr, flush=True)
        elif not said:
            say()

    def tick() -> None:
        began = time.monotonic()
        while not ended.wait(min(max(1, (time.monotonic() - began) / 5), 600)):
            say()

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield draw
    finally:
        ended.set()
        clock.join()
