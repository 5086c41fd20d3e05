"""Speed of `scale-bound`.

Median seconds to fit the model, with its choice of parameters, beside scikit-learn's `GaussianNB`, which only takes
each class's means and variances. In the first table no row is far from another class, so no pair guards the floors; in
the second the classes lie far apart, and every class has its 100 pairs.
"""

import numpy as np
from sklearn.naive_bayes import GaussianNB

from benchmarks.harness import Table, generated, in_turn
from featsift_engine.context import RunContext
from featsift_sdk import Problem, Target

ROWS, COLUMNS, CLASSES = 10_000, 500, 10


def compare(values, classes):
    def problem(k=None):
        names = [f"x{column}" for column in range(COLUMNS)]
        return Problem(names, values, np.zeros(COLUMNS, int), (Target("y", classes, tuple(range(CLASSES))),), k=k)

    peer, default, classic, selection = in_turn(
        lambda: GaussianNB().fit(values, classes),
        lambda: RunContext().fit("scale-bound", problem(), np.arange(COLUMNS)),
        lambda: RunContext().fit("scale-bound", problem(), np.arange(COLUMNS), {"preset": "classic"}),
        lambda: RunContext().select("scale-bound", problem(20)),
        repeats=3,
    )
    return [peer, default, default / peer, classic, classic / peer, selection]


def run(data):
    values, classes = generated(ROWS, COLUMNS, n_classes=CLASSES)
    apart = values + 3 * np.random.default_rng(0).normal(size=(CLASSES, COLUMNS))[classes]
    yield Table(
        f"{ROWS:,} × {COLUMNS}, {CLASSES} classes.",
        ["classes", "GaussianNB", "default", "in GaussianNB fits", "classic", "in GaussianNB fits", "selecting 20"],
        [["overlapping", *compare(values, classes)], ["far apart", *compare(apart, classes)]],
    )
