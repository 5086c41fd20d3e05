"""How a command that waits for a run ends."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from featsift.cli import INTERRUPTED
from featsift.cli.session import Session, print_json, say, warn
from featsift.errors import FeatsiftError, RunStopped

if TYPE_CHECKING:
    from featsift.run import Run


def conclude(session: Session, wait: Callable[[], "Run"]) -> "Run":
    """Waits for a run and prints it. Returns only if it succeeded."""
    try:
        run = wait()
    except RunStopped as stop:
        present(session, stop.run)
        sys.exit(INTERRUPTED)
    except FeatsiftError as error:
        if error.run and session.as_json:
            print_json(error.run.message, indent=2)
        if error.run and error.run.error.traceback:
            error.message += f" (`{session.command('show', error.run.id)}` has the traceback)"
        raise
    present(session, run)
    if not run.succeeded:
        sys.exit(INTERRUPTED)
    return run


def present(session: Session, run: "Run", *, whole: bool = False) -> None:
    """Warnings, the result, and how to go on if there is more to do."""
    from featsift.views import result
    from featsift_api.v1.run_pb2 import STATE_CANCELLED, STATE_INTERRUPTED

    warn(run.message.warnings)
    session.answer(run.message, lambda: result.describe(run.message, whole=whole))
    if run.state in (STATE_CANCELLED, STATE_INTERRUPTED):
        say("", aside=True)
        say(f"To go on from here: {session.command('resume', run.id)}", aside=True)
