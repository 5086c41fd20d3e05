"""Running a race's units on a `dask.distributed` cluster. Only a run that is given one imports this module."""

import os
import pickle
import queue
import time
import uuid
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from distributed import Client, Event, get_worker
from threadpoolctl import threadpool_limits

from featsift_engine.context import RunContext, RunState
from featsift_engine.evaluation.course import Course
from featsift_engine.evaluation.dispatch import Dispatcher, State, Unit
from featsift_engine.monitor import Monitor, Progress
from featsift_sdk import Stopped

TOPIC = "featsift"
PULSE_SECONDS = 0.1


class ClusterDispatcher(Dispatcher):
    def __init__(self, course: Course, context: RunContext) -> None:
        super().__init__(course)
        self.context, self.race = context, f"featsift-{uuid.uuid4().hex}"
        self.inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()  # of finished futures, and of progress

    def __enter__(self) -> "ClusterDispatcher":
        self.client = Client(self.context.run.cluster, set_as_default=False, timeout=10)
        self.client.subscribe_topic(TOPIC, self._overhear)
        # A task, not a scatter: the scheduler can then make it again if the workers that hold it are lost.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            self.shared_course = self.client.submit(pickle.loads, pickle.dumps(self.course), key=self.race)
        super().__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        with self.client:
            if any(error) and self.client.status == "running":
                Event(self.race, self.client).set()  # cancelling a future does not stop a task that has begun

    def _run(self, units: Mapping[int, Unit], finish: Callable[[int, State], None]) -> None:
        places = {}
        for place, (work, context) in units.items():
            bare = Unit(work, replace(context, run=None))  # type: ignore[arg-type]
            # As bytes, since Dask would search the unit for futures.
            job = pickle.dumps((bare, context.run.seed, self.race))
            future = self.client.submit(run_unit, self.shared_course, job, pure=False, priority=-place)
            future.add_done_callback(self.inbox.put)
            places[future] = place
        while places:
            try:
                news = self.inbox.get(timeout=PULSE_SECONDS)
            except queue.Empty:
                self.context.stop_if_asked()
                continue
            if isinstance(news, Progress):
                self.context.relay(news)
            else:
                finish(places.pop(news), news.result())

    def _overhear(self, event: tuple[float, dict[str, Any]]) -> None:
        if (message := event[1])["race"] == self.race:
            self.inbox.put(Progress(message["fraction"], message["phase"], message["scope"]))


class _Relay(Monitor):
    """On a Dask worker: passes progress back, and asks whether the race is over, a few times a second."""

    def __init__(self, race: str) -> None:
        self.race, self.worker, self.over = race, get_worker(), Event(race)
        self.due, self.stopped = 0.0, False

    def show(self, progress: Progress) -> None:
        if time.monotonic() > self.due:
            self.due = time.monotonic() + PULSE_SECONDS
            message = {"fraction": progress.fraction, "phase": progress.phase, "scope": progress.scope}
            self.worker.log_event(TOPIC, {"race": self.race, **message})
            self.stopped = self.over.is_set()

    def should_stop(self) -> bool:
        return self.stopped


def run_unit(course: Course, job: bytes) -> State | None:
    (work, context), seed, race = pickle.loads(job)
    os.environ.setdefault("FEATSIFT_THREADS", "1")  # Dask's own threads are the parallel work
    with threadpool_limits(1, "blas"), suppress(Stopped):
        state: State = work(course, replace(context, run=RunState(monitor=_Relay(race), seed=seed, cluster="")))
        return state
    return None
