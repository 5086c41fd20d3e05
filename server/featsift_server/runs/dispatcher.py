"""Claiming queued runs for this server's workers, and watching over those that it holds."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from featsift_server.config import Config
from featsift_server.errors import RequestError
from featsift_server.runs.attempt import Attempt, Halt
from featsift_server.runs.errands import Errands
from featsift_server.storage import queue

log = logging.getLogger(__name__)
TICK_SECONDS = 0.25
RENEWALS_A_LEASE = 4


class Listener(Protocol):
    def changed(self) -> None:
        """Some run has a new event."""

    def stuck(self, run_key: int, error: RequestError) -> None:
        """Not even this run's failure could be stored."""


class Dispatcher:
    """Beside `workers`, one more is kept for quick runs: a run that stays long on it makes way for the next."""

    def __init__(self, config: Config, errands: Errands, owner: queue.Owner, listener: Listener) -> None:
        self._config, self._errands, self._owner, self._listener = config, errands, owner, listener
        self._database = errands.database
        self._attempts: dict[Attempt, threading.Thread] = {}
        self._quick: Attempt | None = None
        self._renewed = 0.0
        self._stopping = False
        self._claim_now, self._look_now = threading.Event(), threading.Event()
        # Apart, so that a claim that waits for the database delays no kill.
        self._loops = [
            threading.Thread(target=self._repeat, args=each, daemon=True)
            for each in ((self._claim, self._claim_now), (self._look, self._look_now))
        ]

    @property
    def busy_workers(self) -> int:
        return len(self._attempts)

    def start(self) -> None:
        queue.release_lapsed(self._database)
        for loop in self._loops:
            loop.start()

    def queue_changed(self) -> None:
        self._claim_now.set()
        self._listener.changed()

    def run_cancelled(self) -> None:
        self._look_now.set()
        self.queue_changed()

    def stop(self) -> None:
        """Hand every run back, with its checkpoint if its worker stops in time."""
        self._stopping = True
        self._claim_now.set()
        self._look_now.set()
        for loop in self._loops:
            loop.join()
        while held := self._attempts.copy():
            for attempt in held:
                attempt.halt(Halt.SHUTDOWN)
            next(iter(held.values())).join(0.05)
        with suppress(RequestError):
            queue.release_lapsed(self._database, leaving=self._owner)
        self._listener.changed()

    def _repeat(self, step: Callable[[], None], wake: threading.Event) -> None:
        trouble = ""
        while not self._stopping:
            try:
                step()
                trouble = ""
            except Exception as error:
                if trouble != (trouble := str(error)):
                    log.warning(trouble, exc_info=not isinstance(error, RequestError))
            wake.wait(TICK_SECONDS)
            wake.clear()

    def _claim(self) -> None:
        while not self._stopping:
            quick_is_out = self._quick in self._attempts
            is_full = len(self._attempts) - quick_is_out >= self._config.workers
            if quick_is_out and not is_full:
                self._quick = None  # an ordinary worker is free, so the run takes its place
                continue
            if quick_is_out or not (claim := queue.claim(self._database, self._owner, quick_only=is_full)):
                return
            attempt = Attempt(self._errands, claim, self._listener.changed)
            self._quick = attempt if is_full else None
            self._attempts[attempt] = thread = threading.Thread(target=self._see_through, args=[attempt], daemon=True)
            thread.start()
            self._listener.changed()

    def _see_through(self, attempt: Attempt) -> None:
        about = {"run": attempt.claim["id"], "attempt": attempt.claim["attempt"]}
        log.info("attempt started", extra=about)
        try:
            attempt.run()
        except RequestError as error:
            log.error(str(error), extra=about)
            self._listener.stuck(attempt.claim["key"], error)
        finally:
            log.info("attempt ended", extra=about | {"seconds": round(time.monotonic() - attempt.started, 3)})
            del self._attempts[attempt]
            self._claim_now.set()

    def _look(self) -> None:
        attempts = list(self._attempts.copy())
        for attempt in attempts:
            attempt.enforce()
            if self._uses_too_much_memory(attempt):
                attempt.halt(Halt.MEMORY)
            if attempt.is_overdue:
                attempt.halt(Halt.OVERTIME)
        if time.monotonic() - self._renewed > self._owner.lease_seconds / RENEWALS_A_LEASE:
            queue.renew(self._database, self._owner, [attempt.claim["key"] for attempt in attempts])
            self._renewed = time.monotonic()
            queue.release_lapsed(self._database)
        held = queue.holdings(self._database, self._owner) if attempts else {}
        for attempt in attempts:
            cancelled = held.get((attempt.claim["key"], attempt.claim["attempt"]))
            if cancelled is not False:
                attempt.halt(Halt.CANCEL if cancelled else Halt.LEASE_LOST)
        quick = self._quick
        overstays = quick in attempts and quick and time.monotonic() - quick.started > self._config.quick_seconds
        if quick and overstays and queue.quick_run_waits(self._database, self._owner):
            quick.halt(Halt.MAKE_WAY)

    def _uses_too_much_memory(self, attempt: Attempt) -> bool:
        import psutil

        most = self._config.worker_memory or 0.8 * psutil.virtual_memory().total
        with suppress(psutil.Error):
            return bool((worker := attempt.worker) and psutil.Process(worker.process.pid).memory_info().rss > most)
        return False
