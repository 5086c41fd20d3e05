"""Running a race's units: on this process's threads, or on a Dask cluster."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from threadpoolctl import threadpool_limits

from featsift_engine.context import RunContext
from featsift_engine.evaluation.course import Course
from featsift_sdk import in_parallel

State: TypeAlias = Mapping[str, Any]


class Unit(NamedTuple):
    work: Callable[[Course, RunContext], State]
    context: RunContext


class Dispatcher:
    """Runs units on threads. A subclass runs them elsewhere."""

    def __init__(self, course: Course) -> None:
        self.course = course

    def __enter__(self) -> "Dispatcher":
        # The units are the parallel work; a matrix product that also spread out would only get in their way.
        self._limits = threadpool_limits(1, "blas")
        return self

    def __exit__(self, *error: object) -> None:
        self._limits.restore_original_limits()

    def run(self, units: Sequence[Unit], on_done: Callable[[int, State], None]) -> None:
        """`on_done` gets each unit's place and result, one at a time. What an earlier attempt finished is skipped."""
        lock, todo = threading.Lock(), {}
        for place, unit in enumerate(units):
            if (state := unit.context.part("done").load()) is None:
                todo[place] = unit
            else:
                on_done(place, state)

        def finish(place: int, state: State) -> None:
            units[place].context.part("done").save(state)
            with lock:
                on_done(place, state)

        self._run(todo, finish)

    def _run(self, units: Mapping[int, Unit], finish: Callable[[int, State], None]) -> None:
        def run(place: int) -> None:
            finish(place, units[place].work(self.course, units[place].context))

        # A unit that runs alone has all the threads for itself.
        for together in [[place] for place in units] if self.course.is_large else [list(units)]:
            in_parallel(run, together)


def dispatcher(course: Course, context: RunContext) -> Dispatcher:
    if not context.run.cluster:
        return Dispatcher(course)
    from featsift_engine.evaluation.cluster import ClusterDispatcher

    return ClusterDispatcher(course, context)
