"""Jobs that a call waits for, such as checking settings or predicting. They never queue behind runs."""

import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from featsift_server.errors import Conflict, Invalid, Unavailable
from featsift_server.records import Record
from featsift_server.runs.pool import JobFailed, Pool, Worker, WorkerLost
from featsift_server.storage import datasets
from featsift_server.storage.database import Database

PROMPT_SECONDS = 120
LOOK_SECONDS = 0.25


@dataclass(frozen=True)
class Errands:
    database: Database
    pool: Pool
    is_given_up: Callable[[], bool] = lambda: False  # then the job's worker is killed

    def stream(self, job: str, **arguments: Any) -> Generator[Any]:
        try:
            with self.pool.borrow() as worker, _killing(worker, self.is_given_up):
                yield from worker.do(job, self.chunks, **arguments)
        except WorkerLost as lost:
            if self.is_given_up():
                message = "no worker answered; a plugin may hang on import or on its parameters: see the server's log"
                raise Conflict("WORKER_HANGS", message) from None
            raise Unavailable("WORKER_LOST", f"the worker {lost}; try again") from None
        except JobFailed as failed:
            error = Invalid if failed.failure["refused"] else Conflict
            raise error(failed.failure["reason"], failed.failure["message"]) from None

    def ask(self, job: str, **arguments: Any) -> Any:
        *_, answer = self.stream(job, **arguments)
        return answer

    def ask_promptly(self, job: str, **arguments: Any) -> Any:
        """For a job that reads no table, so that only a hang makes it slow."""
        deadline = time.monotonic() + PROMPT_SECONDS
        return replace(self, is_given_up=lambda: time.monotonic() > deadline).ask(job, **arguments)

    def chunks(self, dataset_id: str) -> Iterable[bytes]:
        return datasets.chunks(self.database, datasets.find(self.database, dataset_id))

    def dataset_of(self, run: Record) -> Record:
        """A run's dataset, as jobs take it."""
        stored = datasets.find(self.database, run["dataset_id"])
        declared = list(stored["reading"]["kinds"])
        return {"id": stored["id"], "name": run["dataset_name"], "declared": declared, "warnings": stored["warnings"]}


@contextmanager
def _killing(worker: Worker, when: Callable[[], bool]) -> Generator[None]:
    def look() -> None:
        while not done.wait(LOOK_SECONDS):
            if when():
                worker.kill()

    done, looking = threading.Event(), threading.Thread(target=look, daemon=True)
    looking.start()
    try:
        yield
    finally:
        done.set()
        looking.join()
