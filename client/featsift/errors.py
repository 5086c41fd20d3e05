"""What the client raises. Every message is one line that a person can act on."""


class FeatsiftError(Exception):
    """Something failed that was not the caller's mistake; the base of all our errors."""

    exit_status = 1

    def __init__(self, message: str, *, reason: str = "") -> None:
        super().__init__(message)
        self.message = message
        #: A stable name for programs to test, such as ``UNKNOWN_COLUMN``; may be empty.
        self.reason = reason


class InputError(FeatsiftError, ValueError):
    """The request cannot work as it stands: a wrong name, a bad file, a missing token."""

    exit_status = 2


class NotFoundError(InputError):
    """No such file, dataset, run or series."""


class UnavailableError(FeatsiftError):
    """The server cannot be reached."""
