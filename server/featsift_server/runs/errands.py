"""Jobs that a call waits for, such as checking settings or predicting. They never queue behind runs."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any

from featsift_server.errors import Conflict, Invalid, Unavailable
from featsift_server.records import Record
from featsift_server.runs.pool import JobFailed, Pool, WorkerLost
from featsift_server.storage import datasets
from featsift_server.storage.database import Database


@dataclass(frozen=True)
class Errands:
    database: Database
    pool: Pool

    def stream(self, job: str, **arguments: Any) -> Generator[Any]:
        try:
            with self.pool.borrow() as worker:
                yield from worker.do(job, self.chunks, **arguments)
        except WorkerLost as lost:
            raise Unavailable("WORKER_LOST", f"the worker {lost}; try again") from None
        except JobFailed as failed:
            error = Invalid if failed.failure["refused"] else Conflict
            raise error(failed.failure["reason"], failed.failure["message"]) from None

    def ask(self, job: str, **arguments: Any) -> Any:
        *_, answer = self.stream(job, **arguments)
        return answer

    def chunks(self, dataset_id: str) -> Iterable[bytes]:
        return datasets.chunks(self.database, datasets.find(self.database, dataset_id))

    def dataset_of(self, run: Record) -> Record:
        """A run's dataset, as jobs take it."""
        declared = list(datasets.find(self.database, run["dataset_id"])["reading"]["kinds"])
        return {"id": run["dataset_id"], "name": run["dataset_name"], "declared": declared}
