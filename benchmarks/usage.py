"""The time and the peak memory of some work, across processes."""

import ctypes
import gc
import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import psutil

from benchmarks.harness import seconds
from benchmarks.serving import FEATSIFT


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def return_free_memory() -> None:
    """Or glibc would serve the work from what it has kept, and the work would seem to take none."""
    gc.collect()
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def usage(work: Callable[[], object], *, added: bool = False) -> Usage:
    """Memory is sampled: that of the processes which the work starts, or with `added`, what this one gains."""
    me, done = psutil.Process(), threading.Event()
    if added:
        return_free_memory()
    earlier = set(me.children(recursive=True))
    samples = [me.memory_info().rss if added else 0]

    def sample() -> None:
        while not done.wait(0.005 if added else 0.05):
            with suppress(psutil.Error):
                counted = [me] if added else set(me.children(recursive=True)) - earlier
                samples.append(sum(each.memory_info().rss for each in counted))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        took = seconds(work)
    finally:
        done.set()
        sampler.join()
    return Usage(took, (max(samples) - samples[0]) / 1e6)


def command(home: str, *words: object, **variables: str) -> str:
    """One `featsift` command, with a server of its own."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("FEATSIFT_")}
    env |= {"FEATSIFT_HOME": home, **variables}
    ended = subprocess.run([FEATSIFT, *map(str, words)], env=env, capture_output=True, text=True)
    if ended.returncode:
        raise RuntimeError(ended.stderr)
    return ended.stdout + ended.stderr


def growth(small: float, large: float) -> str:
    return " → ".join(f"{value:,.0f}" if value >= 10 else f"{value:.2g}" for value in (small, large))
