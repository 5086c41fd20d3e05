"""What the client raises. Every message is one line that a person can act on."""

import sys
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from featsift.views.words import printable

if TYPE_CHECKING:
    from featsift.run import Run
    from featsift_api.v1.common_pb2 import Warning


class FeatsiftError(Exception):
    """Something failed that was not the caller's mistake; the base of all our errors."""

    exit_status = 1

    def __init__(self, message: str, *, reason: str = "", run: "Run | None" = None) -> None:
        super().__init__(message)
        self.message = message
        #: A stable name for programs to test, such as ``UNKNOWN_COLUMN``; may be empty.
        self.reason = reason
        #: The run that failed, if one had started.
        self.run = run


class InputError(FeatsiftError, ValueError):
    """The request cannot work as it stands: a wrong name, a bad file, a missing token."""

    exit_status = 2


class NotFoundError(InputError):
    """No such file, dataset, run or series."""


class UnavailableError(FeatsiftError):
    """The server cannot be reached."""


class FeatsiftWarning(UserWarning):
    """A run's or a dataset's warning, such as a suspected leak, so that a script which only takes the result hears."""

    #: A stable name for programs to test, such as ``SUSPECTED_LEAK``; may be empty.
    code = ""


class RunStopped(KeyboardInterrupt):
    """Ctrl-C, once it has cancelled the run that was being waited for. `run` holds the best so far."""

    def __init__(self, run: "Run") -> None:
        super().__init__(f"run {run.id} was stopped; client.resume({run.id!r}) goes on from here")
        self.run = run


def issue_warnings(given: "Iterable[Warning]") -> None:
    for warning in given:
        issue_warning(warning.message, warning.code)


def issue_warning(message: str, code: str = "") -> None:
    """Python shows it at the caller's own line, the first outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__", "") in ("featsift", "featsift.services"):
        level, frame = level + 1, frame.f_back
    warning = FeatsiftWarning(printable(message))
    warning.code = code
    warnings.warn(warning, stacklevel=level)
