"""Warm worker processes. It imports little, so that a command can start one before it loads anything else."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO, Any, cast

from featsift_server.records import Record
from featsift_server.worker.pipe import Kind, Pipe

SECRETS = ("FEATSIFT_TOKEN", "FEATSIFT_READ_TOKEN", "FEATSIFT_DATABASE_URL")


class WorkerLost(Exception):
    """The process ended in the middle of a job. The text says how, such as "exited with status 3"."""


class JobFailed(Exception):
    def __init__(self, failure: Record) -> None:
        self.failure = failure


class Worker:
    def __init__(self, environment: Mapping[str, str]) -> None:
        # A session of its own keeps a terminal's Ctrl-C from it: the server decides how a run stops.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "featsift_server.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self._streams = cast(tuple[IO[bytes], IO[bytes]], (self.process.stdout, self.process.stdin))
        self._pipe = Pipe(*self._streams)
        self.job = 0
        self.is_busy = self.is_killed = False

    def do(self, name: str, datasets: Callable[[str], Iterable[bytes]], /, **arguments: Any) -> Iterator[Any]:
        """The parts of a job's answer, and last what the job returned. `datasets` feeds it the tables it asks for."""
        self.job += 1
        self.is_busy = True
        try:
            self._pipe.send(Kind.JOB, (self.job, name, arguments))
            while self.is_busy:
                kind, payload = self._pipe.receive()
                self.is_busy = kind in (Kind.NEED, Kind.PART)
                if kind is Kind.FAILED:
                    raise JobFailed(payload)
                if kind is Kind.NEED:
                    for chunk in datasets(payload):
                        self._pipe.send(Kind.CHUNK, chunk)
                    self._pipe.send(Kind.CHUNK, b"")
                else:
                    yield payload
        except (EOFError, OSError):
            raise WorkerLost(self._how_it_ended()) from None

    def ask_to_stop(self, job: int) -> None:
        """It never waits, even for a worker that has stopped reading."""

        def send() -> None:
            with suppress(OSError, ValueError):
                self._pipe.send(Kind.STOP, job)

        threading.Thread(target=send, daemon=True).start()

    def kill(self) -> None:
        """With whatever processes a plugin started."""
        self.is_killed = True
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()

    def close(self) -> None:
        self.kill()
        self.process.wait()
        for stream in self._streams:
            with suppress(OSError):
                stream.close()

    def _how_it_ended(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.kill()
        status = self.process.wait()
        return f"exited with status {status}" if status >= 0 else f"was ended by signal {-status}"


class Pool:
    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        self._environment = {name: value for name, value in os.environ.items() if name not in SECRETS}
        self._environment |= environment or {}
        self._idle: list[Worker] = []
        self._lent: set[Worker] = set()
        self._lock = threading.Lock()
        # Linux ends a worker when the thread that started it ends, so one lasting thread starts them all.
        self._starter = ThreadPoolExecutor(1, "featsift-starter")

    def warm(self, count: int) -> None:
        self._idle += [self._start() for _ in range(count - len(self._idle))]

    @contextmanager
    def borrow(self) -> Generator[Worker]:
        """The worker that was used last, whose caches are warmest, or a new one. Callers bound how many are out."""
        with self._lock:
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle else self._start()
            self._lent.add(worker)
        try:
            yield worker
        finally:
            with self._lock:
                if is_reusable := not (worker.is_busy or worker.is_killed):
                    self._idle.append(worker)
                self._lent.discard(worker)
            if not is_reusable:
                worker.close()

    def close(self) -> None:
        with self._lock:
            for worker in self._lent:
                worker.kill()
            for worker in self._idle:
                worker.close()
            self._idle, self._lent = [], set()
            self._starter.shutdown()

    def _start(self) -> Worker:
        return self._starter.submit(Worker, self._environment).result()
