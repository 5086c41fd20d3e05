"""What the races against praznik and fast-select share: the tables, our side, and the threads."""

import os
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from benchmarks.harness import generated
from featsift.sklearn import Selector
from featsift_sdk import blocks, in_parallel

THREADS = 2


def variants(rows: int, columns: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """The usual table first, then the same in other layouts, then other tables."""
    values, classes = generated(rows, columns)
    values = np.ascontiguousarray(values)
    yield "float64", values, classes
    yield "float32", values.astype(np.float32), classes
    yield "column-major", np.asfortranarray(values), classes
    yield "0/1 columns", (values > 0).astype(np.float64), classes
    values, classes = generated(rows, columns, n_classes=26)
    yield "26 classes", np.ascontiguousarray(values), classes


def fitting(selector: str, values: np.ndarray, classes: np.ndarray, k: int, classic: bool) -> Callable[[], Selector]:
    params = {"preset": "classic"} if classic else None
    return lambda: Selector(selector, k, params=params, screen=not classic, task="classification").fit(values, classes)


def reading(array: np.ndarray) -> Callable[[], object]:
    """The least that anything can do with an array: look at each cell once, on all threads."""
    cells = array.ravel("K")
    return lambda: in_parallel(lambda part: cells[part].max(), blocks(len(cells), -(-len(cells) // THREADS)))


def pause() -> None:
    """Goes after a peer's turn: OpenMP's threads spin for some milliseconds, and would take a core from the next."""
    time.sleep(0.03)


@contextmanager
def racing() -> Iterator[None]:
    with patch.dict(os.environ, FEATSIFT_THREADS=str(THREADS)), warnings.catch_warnings(action="ignore"):
        yield
