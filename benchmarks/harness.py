"""What every suite shares: result tables, paired timing, and the tables to run on."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from sklearn import datasets

BUNDLED = {"wine": datasets.load_wine, "wdbc": datasets.load_breast_cancer, "digits": datasets.load_digits}


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        return self.caption + "\n\n" + "".join(f"| {' | '.join(map(_cell, line))} |\n" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(*sides: Callable[[], object], repeats: int = 5, warm_up: bool = True) -> list[float]:
    """Median wall seconds of each side. They take turns, so that a drifting machine slows all alike."""
    rounds = [[seconds(side) for side in sides] for _ in range(repeats + warm_up)]
    return [statistics.median(times) for times in zip(*rounds[warm_up:], strict=True)]


def generated(rows: int, columns: int, **options: object) -> tuple:
    """The float64 table and classes on which the peers' speed is compared."""
    return datasets.make_classification(rows, columns, n_informative=10, n_redundant=10, random_state=0, **options)


def real_tables(data: Path | None, names: Sequence[str]) -> dict[str, pd.DataFrame]:
    """Those of `names` that lie under `data` as Parquet; without a folder, scikit-learn's bundled tables."""
    if data is None:
        return {name: load(as_frame=True).frame for name, load in BUNDLED.items()}
    paths = {path.stem: path for path in data.rglob("*.parquet")}
    return {name: pd.read_parquet(paths[name]) for name in names if name in paths}
