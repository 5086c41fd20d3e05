"""One pool of threads for all the work in a process."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

_this_thread = threading.local()


def thread_count() -> int:
    """How many threads `in_parallel` would use here: `FEATSIFT_THREADS` or every core, and one inside its own tasks."""
    if getattr(_this_thread, "in_task", False):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, int(os.environ.get("FEATSIFT_THREADS") or cores or 1))


def blocks(total: int, size: int) -> list[slice]:
    """`range(total)` in slices. Take `size` from the data, not the threads, or sums will differ between machines."""
    size = max(1, size)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def in_parallel(work: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """`[work(item) for item in items]` on all threads, this one included. The first error ends it."""
    todo = list(items)
    helpers = min(thread_count(), len(todo)) - 1
    if helpers <= 0:
        return [work(item) for item in todo]
    done: dict[int, Value] = {}
    errors: dict[int, BaseException] = {}
    tickets = count()

    def take_items() -> None:
        _this_thread.in_task = True
        while not errors and (index := next(tickets)) < len(todo):
            try:
                done[index] = work(todo[index])
            except BaseException as error:
                errors[index] = error
        _this_thread.in_task = False

    helping = [_pool(os.getpid()).submit(take_items) for _ in range(helpers)]
    take_items()
    for helper in helping:
        if not helper.cancel():
            helper.result()
    if errors:
        raise errors[min(errors)]
    return [done[index] for index in range(len(todo))]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(max_workers=256, thread_name_prefix="featsift")
