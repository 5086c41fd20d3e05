"""Speed of `auto`.

Wall seconds on two threads, warm, without k and with the whole evaluation. The peer is scikit-learn's `RFECV` with a
forest of 100 trees, step 0.1, 5 folds and two jobs. Each side runs once, as the peer takes up to a minute a table.
"""

import os
import time
from unittest.mock import patch

import pyarrow as pa
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV

from benchmarks.harness import Table, generated, real_tables, seconds
from benchmarks.protocol import as_arrow
from featsift_engine.monitor import Monitor
from featsift_engine.run import run as run_engine
from featsift_engine.settings import Settings


class Stopwatch(Monitor):
    def __init__(self):
        self.start, self.first_progress = time.perf_counter(), None

    def show(self, progress):
        self.first_progress = self.first_progress or time.perf_counter() - self.start


def time_auto(table):
    watch = Stopwatch()
    with patch.dict(os.environ, FEATSIFT_THREADS="2"):
        picks = run_engine(table, Settings(targets=["target"]), watch).result.selected
    return time.perf_counter() - watch.start, watch.first_progress, len(picks)


def beside_rfecv(name, frame):
    ours, first_progress, size = time_auto(as_arrow(frame))
    peer = RFECV(RandomForestClassifier(random_state=0), step=0.1, cv=5, n_jobs=2)
    theirs = seconds(lambda: peer.fit(frame.drop(columns="target"), frame["target"]))
    return name, ours, theirs, theirs / ours, first_progress, size, peer.n_features_


def generated_table(rows, columns):
    values, classes = generated(rows, columns)
    return pa.table({f"x{place}": column for place, column in enumerate(values.T)} | {"target": classes})


def run(data):
    time_auto(generated_table(200, 30))  # compiles
    rows = [beside_rfecv(*pair) for pair in real_tables(data, ["spambase", "madelon", "isolet"]).items()]
    header = ["table", "auto", "RFECV", "times faster", "first progress", "auto keeps", "RFECV keeps"]
    yield Table("Against RFECV.", header, rows)
    rows = [(f"{n:,} × {p:,}", *time_auto(generated_table(n, p))) for n, p in [(1_000_000, 30), (200, 10_000)]]
    yield Table("Long and wide generated tables.", ["table", "auto", "first progress", "auto keeps"], rows)
