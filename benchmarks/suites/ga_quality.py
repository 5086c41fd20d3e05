"""Quality of `ga`.

Held-out scores at equal k. sklearn-genetic-opt searches with 5 nearest neighbours, 5 folds and its default population,
for its default 80 generations or until it passes ten times the processor time that `ga` took. Its default
mutation flips 80% of the bits, which leaves no child within `max_features`, so it gets a rate of two bits a child. If
it picks fewer than k columns, `ga` is scored at that size.
"""

import random
import time
import warnings
from contextlib import redirect_stdout

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from benchmarks.harness import Table, real_tables
from benchmarks.protocol import METHOD, TUNING, splits

RACED = [
    "sonar", "ionosphere", "wdbc", "gtzan", "credit_g", "prostate_ge",
    "turkish_music_emotion", "horse_colic", "arrhythmia", "colon", "isolet", "warppie10p",
]  # fmt: skip
MADELON = [28, 48, 64, 105, 128, 153, 241, 281, 318, 336, 338, 378, 433, 442, 451, 453, 455, 472, 475, 493]


def peer_search(split, seconds):
    from sklearn_genetic import GAFeatureSelectionCV
    from sklearn_genetic.callbacks.base import BaseCallback

    class OutOfTime(BaseCallback):
        def on_step(self, record=None, logbook=None, estimator=None):
            return time.process_time() - start > seconds

    values, classes = split.encoded[:2]
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 (the peer draws from the global generators)
    search = GAFeatureSelectionCV(
        KNeighborsClassifier(5),
        cv=5,
        scoring="balanced_accuracy",
        max_features=split.k,
        crossover_probability=0.6,
        mutation_probability=2 / values.shape[1],
        verbose=False,
    )
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"), redirect_stdout(None):
        search.fit(scale(values), classes, callbacks=OutOfTime())
    return np.array(split.names)[search.support_].tolist(), time.process_time() - start


def race(name, split):
    start = time.process_time()
    split.select(selector="ga", k=split.k)
    our_time = time.process_time() - start
    theirs, their_time = peer_search(split, 10 * our_time)
    searches = [{}, {"preset": "classic"}]
    ours = [split.select(selector="ga", k=len(theirs), params=params).result.selected for params in searches]
    half = "tuning" if name in TUNING else "unseen"
    return name, half, len(theirs), *map(split.score, [*ours, theirs]), our_time, their_time


def real_picks(split, seed):
    picks = split.select(selector="ga", k=10, seed=seed).result.selected
    return seed, len(set(picks) & {f"f{number}" for number in MADELON})


def run(data):
    parts = {name: splits(table, 1)[0] for name, table in real_tables(data, RACED).items()}
    next(iter(parts.values())).select(selector="ga", k=2)  # compiles
    rows = [race(name, split) for name, split in parts.items()]
    means = ("mean", "", "", *np.mean([row[3:] for row in rows], axis=0).tolist())
    header = ["table", "half", "k", "ga", "ga, classic", "sklearn-genetic-opt", "ga, seconds", "peer, seconds"]
    yield Table(METHOD, header, [*rows, means])
    if (madelon := real_tables(data, ["madelon"]).get("madelon")) is not None:
        rows = [real_picks(split, seed) for seed, split in enumerate(splits(madelon, 3))]
        yield Table("madelon with k = 10: 20 of its 500 columns are real.", ["split and seed", "real picks"], rows)
