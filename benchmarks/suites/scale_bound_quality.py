"""Quality of the `scale-bound` classifier.

Mean balanced accuracy, in percent, with all columns, over 10 draws of a few training rows a class, on up to 1,000 other
rows. A class gives at most half of its rows. The peers see a category as its codes and a missing value as the training
median; the median rule is the same classifier with each floor at the median of the classes' spreads.
"""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Table, real_tables
from benchmarks.protocol import TUNING, UNSEEN, as_arrow
from featsift_engine.context import RunContext
from featsift_engine.prepare import prepare_arrow
from featsift_engine.settings import Settings

DRAWS = 10
TEST_ROWS = 1000


def draws(problem, per_class):
    classes = problem.target.values
    for seed in range(DRAWS):
        shuffled = np.random.default_rng(seed).permutation(problem.row_count)
        members = [shuffled[classes[shuffled] == code] for code in range(problem.target.class_count)]
        train = np.concatenate([rows[: min(per_class, len(rows) // 2)] for rows in members])
        yield problem.take_rows(train), problem.take_rows(shuffled[~np.isin(shuffled, train)][:TEST_ROWS])


def ours(**params):
    def guess(train, rows):
        return RunContext().fit("scale-bound", train, np.arange(train.column_count), params).predict(rows)

    return guess


def peer(classify):
    def guess(train, rows):
        imputed = replace(train, levels=0 * train.levels, cache={}).imputed()
        varying = np.flatnonzero(np.ptp(imputed.values, axis=0) > 0)
        return classify(imputed.values[:, varying], train.target.values, imputed.apply(rows[:, varying], varying))

    return guess


def median_rule(values, classes, rows):
    codes = np.unique(classes)
    centres = np.array([values[classes == code].mean(axis=0) for code in codes])
    spreads = np.array([values[classes == code].std(axis=0) for code in codes])
    floors = np.maximum(np.median(spreads, axis=0), 0.0125 * np.ptp(values, axis=0))  # the median may be 0
    scales = np.maximum(spreads, floors)
    distances = [(((rows - centre) / scale) ** 2).sum(axis=1) for centre, scale in zip(centres, scales, strict=True)]
    return codes[np.argmin(distances, axis=0)]


PEERS = {
    "NearestCentroid": peer(
        lambda x, y, new: make_pipeline(StandardScaler(), NearestCentroid()).fit(x, y).predict(new)
    ),
    "GaussianNB": peer(lambda x, y, new: make_pipeline(StandardScaler(), GaussianNB()).fit(x, y).predict(new)),
    "median rule": peer(median_rule),
}
SIDES = {**PEERS, "classic": ours(preset="classic"), "default": ours()}


def problems(data, names):
    settings = Settings(targets=["target"], task="classification")
    return {name: prepare_arrow(as_arrow(table), settings).problem for name, table in real_tables(data, names).items()}


def scores(problem, per_class, sides):
    with warnings.catch_warnings(action="ignore"):
        each = [
            [balanced_accuracy_score(test.target.values, guess(train, test.values)) for guess in sides]
            for train, test in draws(problem, per_class)
        ]
    return 100 * np.mean(each, axis=0)


def run(data):
    halves = {"The tables that the defaults were tuned on": TUNING, "Other tables": UNSEEN}
    for caption, names in halves.items() if data else [("Bundled tables", [])]:
        tables = problems(data, names)
        for per_class in (5, 20):
            rows = [[name, *scores(problem, per_class, SIDES.values())] for name, problem in tables.items()]
            means = np.mean([row[1:] for row in rows], axis=0)
            lead = f"The default's lead over the best peer's mean: {means[-1] - means[: len(PEERS)].max():+.1f}."
            yield Table(f"{caption}, {per_class} rows a class. {lead}", ["table", *SIDES], [*rows, ["mean", *means]])
