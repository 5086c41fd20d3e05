"""One run's progress: a bar in a notebook or on a terminal, else plain lines."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from featsift.run import ACTIVE
from featsift.views.notebook import in_notebook, notebook_bar
from featsift.views.tracker import Tracker
from featsift.views.words import printable
from featsift_api.v1.run_pb2 import STATE_RUNNING, Event


@contextmanager
def showing_progress(wanted: bool | None) -> Iterator[Callable[[Event], None]]:
    """Gives the function that shows an event. With `wanted` None, progress shows only where someone is looking."""
    if wanted is False or not (wanted or in_notebook() or sys.stderr.isatty()):
        yield lambda event: None
        return
    tracker, display = Tracker(), _plain_lines
    if in_notebook():
        display = notebook_bar
    elif sys.stderr.isatty():
        from featsift.views.live import terminal_bar

        display = terminal_bar
    with display(tracker) as draw:

        def show(event: Event) -> None:
            tracker.take_event(event)
            draw()

        yield show


@contextmanager
def _plain_lines(tracker: Tracker) -> Iterator[Callable[[], None]]:
    """A line when the state changes, and ever less often in between: a log should stay short."""
    began = due = time.monotonic()
    said = None

    def draw() -> None:
        nonlocal due, said
        now = time.monotonic()
        if tracker.state in ACTIVE and (tracker.state != said or (now >= due and tracker.state == STATE_RUNNING)):
            best = tracker.best() and f"; best so far: {tracker.best()}"
            print(printable(tracker.status() + best), file=sys.stderr, flush=True)
            due = now + min(max(1, (now - began) / 5), 600)
        said = tracker.state

    yield draw
