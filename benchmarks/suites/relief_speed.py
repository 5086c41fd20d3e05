"""Speed of `relieff` and `multisurf`.

Median milliseconds on `make_classification` tables, on two threads, after both sides have compiled. featsift runs
through `Selector(...).fit`: "classic" is `preset=classic` without screening. ReliefF takes 10 neighbours. On two-class
tables, every score must match fast-select's to 1e-4. Relief compares every pair of rows, so it is far from the time to
read the table once, which the last column divides by.
"""

import numpy as np
from fast_select import MultiSURF, ReliefF

from benchmarks.harness import Table, in_turn
from benchmarks.peers.races import THREADS, fitting, pause, racing, reading, variants

SHAPES = (2000, 500), (200, 10_000)
K = 10
PEERS = {
    "relieff": ReliefF(n_features_to_select=K, n_neighbors=10, backend="cpu", n_jobs=THREADS),
    "multisurf": MultiSURF(n_features_to_select=K, backend="cpu", n_jobs=THREADS),
}


def race(selector, values, classes, repeats):
    peer = PEERS[selector]
    classic, default = (fitting(selector, values, classes, K, each) for each in (True, False))
    times = in_turn(lambda: peer.fit(values, classes), pause, classic, default, reading(values), repeats=repeats)
    slow, _, fast, full, read = (1e3 * each for each in times)
    difference = float(np.abs(classic().scores_ - peer.feature_importances_).max())
    if classes.max() == 1 and difference > 1e-4:
        raise AssertionError(f"{selector} differs from fast-select by {difference:.2g}")
    return slow, fast, slow / fast, full, slow / full, difference, fast / read


def run(data):
    with racing():
        lines = [
            [
                f"{rows:,} × {columns:,}",
                variant,
                selector,
                *race(selector, values, classes, 1 if "0/1" in variant else 5),
            ]
            for rows, columns in SHAPES
            for variant, values, classes in variants(rows, columns)
            for selector in PEERS
        ]
    header = ["fast-select", "classic", "× faster", "defaults", "× faster", "largest difference", "× reading"]
    yield Table("Against fast-select.", ["table", "variant", "selector", *header], lines)
