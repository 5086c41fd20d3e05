"""Quality of `periodic`.

Each period's picks are fitted on that period and scored on the next, by balanced accuracy in percent. There are two
judges: the mean of 5 nearest neighbours, logistic regression and extra trees; and featsift's default model, which
`predict` uses and which weighs classes equally. A period with one class is skipped. Turnover is the mean share of the
picks that leave. `afresh` takes the k most sensitive columns in each period. Without the data folder, the series is a
generated one whose columns fade in and out.
"""

import warnings
from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

from benchmarks.harness import Table, real_tables
from benchmarks.protocol import Split, as_arrow
from featsift_engine import predicting
from featsift_engine.series import run_series
from featsift_engine.settings import Settings

DRIFTING = {"gas_sensor": 12, "ozone": 10, "spam_corpus": 30, "noaa_weather": 4}
STEADY = ["adult", "letter", "madelon", "spambase", "isolet", "pcmac", "mushroom", "hypothyroid"]
PARTS = 12
ROLES = {"targets": ["target"], "task": "classification", "selector": "periodic"}
SIDES = {"afresh": {"preset": "classic", "remember": False}, "classic": {"preset": "classic"}, "default": {}}


def replay(periods, k, remember=True, **params):
    """The picks of each period, by name."""
    history, settings = [], Settings(**ROLES, k=k, params=params, series="benchmark")
    for period in periods:
        history += run_series(as_arrow(period), settings, history if remember else []).periods
    return [period.selected for period in history]


def default_model_score(period, following, names):
    if not names:
        return 100 / following["target"].nunique()
    fitted = predicting.fit(as_arrow(period[[*names, "target"]]), Settings(**ROLES), names, "", ())
    guesses = fitted.predict(as_arrow(following[list(names)]), with_scores=False)["prediction"].to_pylist()
    with warnings.catch_warnings(action="ignore"):
        return 100 * balanced_accuracy_score(following["target"], guesses)


def judge(periods, picks):
    scores = [
        [Split(*pair).score(names), default_model_score(*pair, names)]
        for pair, names in zip(pairwise(periods), picks, strict=False)
    ]
    turnovers = [len(set(old) - set(new)) / len(old) for old, new in pairwise(picks) if old]
    return [*np.mean(scores, axis=0), 100 * np.mean(turnovers)]


def drifting(data):
    if data is None:
        rng = np.random.default_rng(0)
        classes, period = rng.integers(2, size=4000), np.arange(4000) // 500
        strengths = np.maximum(0, np.sin(period[:, None] / 4 + rng.uniform(0, 2 * np.pi, 30)))
        frame = pd.DataFrame(rng.normal(size=(4000, 30)) + strengths * classes[:, None]).add_prefix("x")
        tables = {"generated": frame.assign(period=period, target=classes)}
    else:
        tables = real_tables(data, list(DRIFTING))
    for name, table in tables.items():
        periods = [rows.drop(columns="period") for _, rows in table.groupby("period") if rows["target"].nunique() > 1]
        yield name, periods, DRIFTING.get(name, 5)


def steady(data):
    for name, table in real_tables(data, STEADY).items():
        shuffled = table.sample(frac=1, random_state=0)
        yield name, [shuffled.iloc[part::PARTS] for part in range(PARTS)], min(10, table.shape[1] // 3)


def changes(picks):
    return sum(set(old) != set(new) for old, new in pairwise(picks[2:]))


def with_mean(rows):
    return [*rows, ["mean", *np.mean([row[1:] for row in rows], axis=0)]]


def run(data):
    figures = {
        f"{name}, k = {k}": np.transpose([judge(periods, replay(periods, k, **side)) for side in SIDES.values()])
        for name, periods, k in drifting(data)
    }
    captions = [
        "Next period's score, by the three models.",
        "Next period's score, by the default model.",
        "Turnover, %.",
    ]
    for place, caption in enumerate(captions):
        yield Table(caption, ["series", *SIDES], with_mean([[name, *each[place]] for name, each in figures.items()]))
    rows = [
        [f"{name}, k = {k}", *(changes(replay(parts, k, **side)) for side in SIDES.values())]
        for name, parts, k in steady(data)
    ]
    caption = f"Without drift, on {PARTS} random parts of a table: how many of the last {PARTS - 3} change the picks."
    yield Table(caption, ["table", *SIDES], with_mean(rows))
