"""Faults and load on real servers, on loopback. A broken promise raises; a figure comes back as a row of a table."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

import featsift
from benchmarks.postgres import Postgres
from benchmarks.serving import Served


@dataclass(frozen=True)
class Backend:
    name: str
    new_database: Callable[[], str]
    postgres: Postgres | None = None


def backends() -> Iterator[Backend]:
    with TemporaryDirectory() as folder:
        paths = (Path(folder, f"{number}.db") for number in range(1000))
        yield Backend("SQLite", lambda: f"sqlite:///{next(paths)}")
    with closing(Postgres()) as postgres:
        yield Backend("Postgres", postgres.new_database, postgres)


def connect(server: Served) -> featsift.Client:
    return featsift.Client(server.address, server.token, patience=120)


def small_table(seed: int, rows: int = 200, columns: int = 12) -> pa.Table:
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    values = rng.normal(size=(columns, rows)) + np.outer(rng.random(columns), y)
    return pa.table([*values, y], names=[*(f"x{index}" for index in range(columns)), "y"])


def assert_whole(events: list) -> None:
    assert [event.sequence for event in events] == list(range(1, len(events) + 1)), "a stream has a gap or a repeat"
    assert events[-1].run.last_sequence == len(events), "a stream did not end with its run"
