"""Reading a CSV file.

featsift uploads the file to a running server, which parses it, decides each column's kind, compresses it and stores
it in SQLite. `pandas.read_csv` only reads it, with its defaults. The two take turns, and the figures are medians of
three rounds after one for warming up. Memory is the peak resident size of the server's process, a new one for each
file. Numbers are normal, with six decimals. The mixed table has ten of those with 2% missing, four counts, four
categories, an identifier and a timestamp.
"""

import itertools
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from pyarrow import csv

import featsift
from benchmarks.harness import Table, in_turn, seconds
from benchmarks.serving import served


def numbers(rows: int, columns: int) -> pa.Table:
    rng = np.random.default_rng(0)
    return pa.table({f"x{column}": rng.normal(size=rows).round(6) for column in range(columns)})


def mixed(rows: int) -> pa.Table:
    rng = np.random.default_rng(0)
    regions = pa.array(["north", "south", "east", "west coast"])
    return pa.table(
        {f"x{at}": pa.array(rng.normal(size=rows).round(6), mask=rng.random(rows) < 0.02) for at in range(10)}
        | {f"count{at}": rng.integers(0, 1000, rows) for at in range(4)}
        | {f"region{at}": regions.take(rng.integers(0, 4, rows)) for at in range(4)}
        | {"id": [f"u{row:08}" for row in range(rows)], "at": rng.integers(1.6e9, 1.7e9, rows).astype("M8[s]")}
    )


TABLES: dict[str, Callable[[], pa.Table]] = {
    "21,500 × 100 numbers": lambda: numbers(21_500, 100),
    "215,000 × 100 numbers": lambda: numbers(215_000, 100),
    "1,220,000 × 20 mixed": lambda: mixed(1_220_000),
    "200 × 20,000 numbers": lambda: numbers(200, 20_000),
}


@contextmanager
def peak_megabytes(pid: int) -> Iterator[list[float]]:
    """The list holds the peak so far."""
    process, peak, done = psutil.Process(pid), [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            peak[0] = max(peak[0], process.memory_info().rss / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def measure(path: Path) -> list[float]:
    with served() as server, featsift.Client(server.address, token=server.token) as client:
        rounds = itertools.count()

        def upload_as_new() -> None:
            with path.open("r+b") as file:  # another name for the first column, or the server would know the file
                file.write(b'"%c' % (ord("a") + next(rounds)))
            client.upload(path)

        with peak_megabytes(server.pid) as peak:
            ours, theirs = in_turn(upload_as_new, lambda: pd.read_csv(path), repeats=3)
        return [ours, theirs, ours / theirs, peak[0], seconds(lambda: client.upload(path))]


def run(data: Path | None) -> Iterator[Table]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, make in TABLES.items():
            csv.write_csv(make(), path, csv.WriteOptions(quoting_style="none"))
            rows.append([name, path.stat().st_size / 1e6, *measure(path)])
    header = ["Table", "MB", "featsift, s", "pandas, s", "featsift ÷ pandas", "Server, MB", "Same file again, s"]
    yield Table(f"Against pandas {pd.__version__}; a lower ratio is better.", header, rows)
