"""What can be wrong with a request. `rpc` turns each class into a status code."""


class RequestError(Exception):
    """A stable UPPER_CASE reason for programs, and a message that says what was wrong, where, and what to do."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Invalid(RequestError):
    """The request or its file is wrong, and would be on any server."""


class NotFound(RequestError):
    """It names something that is not stored."""


class Conflict(RequestError):
    """It is at odds with what is stored now."""


class OverLimit(RequestError):
    """It is past one of this server's limits."""


class Unavailable(RequestError):
    """It is sound, but the server cannot serve it now."""


class Exhausted(RequestError):
    """The server has no room for it: the disk or the queue is full."""


class Unauthenticated(RequestError):
    """It carries no token that this server knows."""


class Forbidden(RequestError):
    """Its token does not allow it."""
