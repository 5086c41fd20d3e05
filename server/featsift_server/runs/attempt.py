"""One claimed run, seen through one worker."""

import logging
import time
from collections.abc import Callable
from enum import Enum
from typing import Any

from featsift_server.errors import Exhausted, RequestError, Unavailable
from featsift_server.records import Record, State, failure
from featsift_server.runs import series
from featsift_server.runs.errands import Errands
from featsift_server.runs.pool import JobFailed, Worker, WorkerLost
from featsift_server.storage import attempts
from featsift_server.storage.endings import ON_REQUEST

log = logging.getLogger(__name__)
RETRY_SECONDS = 0.5
SILENT_SECONDS = 60  # that a plugin may go without reporting, once its time limit has passed


class Halt(Enum):
    """Why an attempt is being stopped, and how many seconds its worker gets to stop by itself."""

    CANCEL = (ON_REQUEST, 4.0)
    SHUTDOWN = ("its server stopped", 2.0)
    MAKE_WAY = ("it made way for a quick run", 2.0)
    MEMORY = ("it used more memory than a worker may (serve --worker-memory)", 0.0)
    OVERTIME = ("it reached its time limit, and its selector did not stop", 0.0)
    LEASE_LOST = ("it passed to another server", 0.0)


class Attempt:
    def __init__(self, errands: Errands, claim: Record, changed: Callable[[], None]) -> None:
        self.claim, self.started = claim, time.monotonic()
        self.worker: Worker | None = None
        self._errands, self._changed = errands, changed
        self._job = 0
        self._halt: Halt | None = None
        self._kill_at, self._heard_at = 0.0, self.started
        self._may_wait = not claim["pinned"]  # for the database

    @property
    def is_overdue(self) -> bool:
        """The engine applies the time limit when a plugin reports, which some never do."""
        limit = self.claim["settings"]["time_limit_seconds"]
        return bool(limit and time.monotonic() > max(self.started + limit, self._heard_at) + SILENT_SECONDS)

    def halt(self, why: Halt) -> None:
        self._may_wait &= why is not Halt.SHUTDOWN
        if self._halt is None:
            self._halt, self._kill_at = why, time.monotonic() + why.value[1]
        self.enforce()

    def enforce(self) -> None:
        """Called again and again: a plugin that never reports has to be killed."""
        if self._halt and (worker := self.worker):
            worker.ask_to_stop(self._job)
            if time.monotonic() >= self._kill_at:
                worker.kill()

    def run(self) -> None:
        """If it raises, nothing could be stored, and the run's lease lapses."""
        try:
            self._select()
        except attempts.LeaseLost:
            log.warning("lease lost", extra={"run": self.claim["id"]})
        except JobFailed as failed:
            self._store(attempts.fail, failed.failure)
        except WorkerLost as lost:
            self._without_outcome(str(lost))
        except Unavailable:
            raise
        except RequestError as error:
            self._store(attempts.fail, failure(error.reason, str(error), refused=not isinstance(error, Exhausted)))
        except Exception as error:
            log.exception("run failed in the server", extra={"run": self.claim["id"]})
            self._store(
                attempts.fail, failure("INTERNAL", f"the server could not store the run: {type(error).__name__}")
            )

    def _select(self) -> None:
        errands, claim = self._errands, self.claim
        state, last = series.state_for(errands.database, claim) if claim["series"] else (None, None)
        follows = last["key"] if last else None
        job = {"dataset": errands.dataset_of(claim), "settings": claim["settings"], "series": state}
        saved, sequence = attempts.saved(errands.database, claim, follows), claim["last_sequence"]
        with errands.pool.borrow() as worker:
            self._job, self.worker = worker.job + 1, worker
            try:
                for part in worker.do("select", errands.chunks, saved=saved, **job):
                    if worker.is_busy:
                        body, states = part
                        sequence += bool(body)
                        self._store(attempts.advance, sequence, body, states, follows)
                        self._heard_at = time.monotonic()
            finally:
                self.worker = None
        if not part["stopped"]:
            outcome = series.with_settings(part, claim, last) if claim["series"] else part
            why = "it reached its time limit" if part["out_of_time"] else ""
            self._store(attempts.finish, State.SUCCEEDED, why, outcome, follows)
        elif self._halt and (ending := self._ending()) != State.QUEUED and part["result"]:
            self._store(attempts.finish, ending, self._halt.value[0], part, None)
        else:
            self._without_outcome("stopped")

    def _without_outcome(self, how: str) -> None:
        if self._halt is None:
            self._store(attempts.lose_worker, how)
        elif self._halt is Halt.MEMORY:
            self._store(attempts.fail, failure("OUT_OF_MEMORY", self._halt.value[0]))
        else:
            is_long = self.claim["is_long"] or self._halt is Halt.MAKE_WAY
            self._store(attempts.leave, self._ending(), self._halt.value[0], is_long=is_long)

    def _ending(self) -> State:
        if self._halt is Halt.CANCEL:
            return State.CANCELLED
        if self._halt is Halt.OVERTIME or (self._halt is Halt.SHUTDOWN and self.claim["pinned"]):
            return State.INTERRUPTED
        return State.QUEUED

    def _store(self, write: Callable[..., None], *arguments: Any, **changes: Any) -> None:
        """It waits out a database that is restarting, so that the worker's work is not lost."""
        while True:
            try:
                write(self._errands.database, self.claim, *arguments, **changes)
                return self._changed()
            except attempts.LeaseLost:
                if write is attempts.advance:
                    raise
                return None
            except Unavailable:
                if not self._may_wait:
                    raise
                time.sleep(RETRY_SECONDS)
