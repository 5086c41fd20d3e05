"""The two ways in which a selection ends early on purpose."""


class Refusal(ValueError):
    """The user's table or settings cannot work. Say what is wrong and what to do; no traceback is shown."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class Stopped(BaseException):
    """Raised by `Context.report` when the run must stop. It is no `Exception`, so `except Exception` lets it by."""
