"""Quality of `periodic`.

Each period's picks are fitted on that period and scored on the next: the mean balanced accuracy, in percent, of 5
nearest neighbours, logistic regression and extra trees. A period with one class is skipped. Turnover is the mean share
of the picks that leave. The baseline takes the k most sensitive columns afresh in each period. Without the data
folder, the series is a generated one whose columns fade in and out.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from benchmarks.harness import Table, real_tables
from benchmarks.protocol import Split, as_arrow
from featsift_engine.context import RunContext
from featsift_engine.prepare import prepare_arrow
from featsift_engine.settings import Settings
from featsift_sdk import Previous

DRIFTING = {"gas_sensor": 12, "ozone": 10, "spam_corpus": 30, "noaa_weather": 4}
STEADY = ["adult", "letter", "madelon", "spambase", "isolet", "pcmac", "mushroom", "hypothyroid"]
PARTS = 12


def replay(periods, k, remember=True, **params):
    """The picks of each period, by name."""
    picks, last = [], None
    for period in periods:
        settings = Settings(targets=["target"], task="classification", k=k)
        problem = prepare_arrow(as_arrow(period), settings, protected=picks[-1] if picks else ()).problem
        if last and remember:
            carry = np.array([last[0].get(name, np.nan) for name in problem.names])
            places = np.array([problem.names.index(name) for name in picks[-1]], np.intp)
            problem = replace(problem, previous=Previous(places, len(places), carry, last[1]))
        selection = RunContext().select("periodic", problem, params)
        picks.append([problem.names[column] for column in selection.selected])
        last = dict(zip(problem.names, selection.carry, strict=True)), selection.details
    return picks


def judge(periods, picks):
    scores = [Split(*pair).score(names) for pair, names in zip(pairwise(periods), picks, strict=False)]
    turnovers = [len(set(old) - set(new)) / len(old) for old, new in pairwise(picks) if old]
    return float(np.mean(scores)), 100 * float(np.mean(turnovers))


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


def run(data):
    sides = {"afresh": {"preset": "classic", "remember": False}, "classic": {"preset": "classic"}, "default": {}}
    rows = [
        [
            f"{name}, k = {k}",
            *(figure for side in sides.values() for figure in judge(periods, replay(periods, k, **side))),
        ]
        for name, periods, k in drifting(data)
    ]
    rows.append(["mean", *np.mean([row[1:] for row in rows], axis=0)])
    header = ["series", *(f"{side}: {what}" for side in sides for what in ("score", "turnover %"))]
    yield Table("Next period's score, and turnover.", header, rows)
    rows = [
        [f"{name}, k = {k}", *(changes(replay(parts, k, **side)) for side in sides.values())]
        for name, parts, k in steady(data)
    ]
    rows.append(["mean", *np.mean([row[1:] for row in rows], axis=0)])
    caption = f"Without drift, on {PARTS} random parts of a table: how many of the last {PARTS - 3} change the picks."
    yield Table(caption, ["table", *sides], rows)
