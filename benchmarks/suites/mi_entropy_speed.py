"""Speed of `mi-entropy`.

Median seconds, in one process, on `make_classification` tables. A whole default selection screens the columns, scores
them, finds what chance scores and tests for redundancy, with k = 50. scikit-learn's `mutual_info_classif` only scores
them, by another estimator; it runs once, on every core. The pairwise kernel, which `targets=exact` uses for a numeric
target, stands beside the same formula in NumPy.
"""

import numpy as np
from sklearn.feature_selection import mutual_info_classif

from benchmarks.harness import Table, generated, in_turn, seconds
from featsift_engine.context import RunContext
from featsift_engine.prepare import RoleColumns, prepare
from featsift_engine.settings import Settings
from featsift_engine.table import Table as Columns
from featsift_engine.targets import RawTarget


def selection(values, y, k=50, **params):
    names = [f"x{column}" for column in range(values.shape[1])]

    def work():
        roles = RoleColumns([RawTarget("y", y.astype(float))])
        problem = prepare(Columns(names, values), roles, Settings(k=k)).problem
        return RunContext().select("mi-entropy", problem, params)

    return work


def against_scikit_learn(rows, columns):
    values, y = generated(rows, columns)
    (ours,) = in_turn(selection(values, y))
    peer = seconds(lambda: mutual_info_classif(values, y, random_state=0, n_jobs=-1))
    return [f"{rows:,} × {columns:,}", ours, peer, peer / ours]


def growth(columns):
    values, y = generated(1_000_000, columns)
    small, large = in_turn(selection(values[:100_000].copy(), y[:100_000]), selection(values, y), repeats=3)
    return [columns, small, large, large / small]


def against_the_formula(rows, columns):
    values, _ = generated(rows, columns)
    y = values[:, :5].sum(axis=1)

    def likeness(column):
        return np.maximum(0, 1 - np.abs(column[:, None] - column) / (0.25 * np.ptp(column)))

    def formula():
        target = likeness(y)
        return [
            np.log2(rows * np.minimum(alike, target).sum(1) / (alike.sum(1) * target.sum(1))).mean()
            for alike in map(likeness, values.T)
        ]

    ours, plain = in_turn(selection(values, y, preset="classic"), formula, repeats=1)
    return [f"{rows:,} × {columns:,}", ours, plain, plain / ours]


def run(data):
    rows = [against_scikit_learn(2000, 500), against_scikit_learn(200, 10_000)]
    yield Table("A whole selection.", ["table", "mi-entropy", "mutual_info_classif", "times faster"], rows)
    yield Table("Ten times the rows.", ["columns", "100,000 rows", "1,000,000 rows", "times longer"], [growth(50)])
    yield Table(
        "A numeric target, exactly.", ["table", "mi-entropy", "NumPy", "times faster"], [against_the_formula(2000, 50)]
    )
