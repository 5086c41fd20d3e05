"""Honesty of `auto`'s score and size.

Scores are balanced accuracy, or R² for a numeric target, in percent. `auto` runs with its defaults, and without k
unless one is given.
"""

import numpy as np
import pyarrow as pa
from sklearn.metrics import balanced_accuracy_score, r2_score

from benchmarks.harness import Table, real_tables
from benchmarks.protocol import MOST_ROWS, TUNING, UNSEEN, as_arrow
from benchmarks.suites.ga_quality import MADELON
from featsift_engine.answer import answer
from featsift_engine.context import RunContext
from featsift_engine.prepare import prepare_arrow
from featsift_engine.run import run as run_engine
from featsift_engine.settings import Settings

REGRESSION = ["ames", "communities_crime", "cpu_act", "tecator"]
NOISE_TABLES, SEEDS = 20, 5


def select(values, target, roles=None, **settings):
    table = pa.table({f"x{place}": column for place, column in enumerate(values.T)} | {"y": target} | (roles or {}))
    return run_engine(table, Settings(targets=["y"], **settings))


def on_noise():
    tables = [np.random.default_rng(seed).normal(size=(100, 1000)) for seed in range(NOISE_TABLES)]
    free, fixed = ([select(values, np.arange(100) % 2, k=k) for values in tables] for k in (None, 10))
    warned = sum(any(warning.code == "NO_SIGNAL" for warning in outcome.warnings) for outcome in fixed)
    rows = [
        ("tables on which it selects nothing", sum(not outcome.result.selected for outcome in free)),
        ("tables on which it warns, with k = 10", warned),
        ("mean reported score, with k = 10", 100 * np.mean([outcome.result.evaluation.score for outcome in fixed])),
    ]
    return Table(f"{NOISE_TABLES} tables of pure noise, 100 × 1,000. Chance is 50.", ["measure", "result"], rows)


def by_subject(seed):
    rng, subjects = np.random.default_rng(seed), np.arange(600) // 10
    values = rng.normal(size=(60, 20))[subjects] + rng.normal(size=(600, 20)) / 4
    plain = select(values, subjects % 2, k=5)
    grouped = select(values, subjects % 2, {"subject": subjects}, k=5, group="subject")
    return seed, *(100 * outcome.result.evaluation.score for outcome in (plain, grouped))


def on_xor(rows):
    tables = [np.random.default_rng(seed).normal(size=(rows, 52)) for seed in range(SEEDS)]
    picks = [set(select(values, (values[:, 7] > 0) ^ (values[:, 31] > 0)).result.selected) for values in tables]
    return rows, sum(each >= {"x7", "x31"} for each in picks), sum(each == {"x7", "x31"} for each in picks)


def on_madelon(frame, seed):
    result = run_engine(as_arrow(frame), Settings(targets=["target"], seed=seed)).result
    real = set(result.selected) & {f"f{number}" for number in MADELON}
    return seed, len(result.selected), len(real), 100 * result.evaluation.score


def on_unseen_rows(name, frame):
    settings = Settings(targets=["target"], task="regression" if name in REGRESSION else "classification")
    whole = prepare_arrow(as_arrow(frame.sample(min(len(frame), MOST_ROWS), random_state=0)), settings).problem
    fold = whole.folds(np.random.default_rng(0), 3).splits[0]
    seen, truth = whole.take_rows(fold.train), whole.target.values[fold.test]
    answered = answer(seen, settings, RunContext())
    picks, evaluation = answered.selection.selected, answered.evaluation
    guesses = np.full(len(truth), seen.target.values.mean() if seen.target.is_numeric else 0)
    if len(picks):
        guesses = RunContext().fit("default", seen, picks).predict(whole.values[fold.test][:, picks])
    actual = 100 * (r2_score if whole.target.is_numeric else balanced_accuracy_score)(truth, guesses)
    interval = f"{100 * evaluation.low:.1f} to {100 * evaluation.high:.1f}"
    return name, len(truth), len(picks), 100 * evaluation.score, interval, actual, 100 * evaluation.score - actual


def run(data):
    yield on_noise()
    caption = "60 subjects of 10 like rows each, whose class has nothing to do with the columns; k = 5. Chance is 50."
    yield Table(caption, ["seed", "plain folds", "with --group"], [by_subject(seed) for seed in range(3)])
    caption = f"The XOR of two columns' signs among 50 of noise, on {SEEDS} tables of each size."
    yield Table(caption, ["rows", "both found", "and no others"], [on_xor(rows) for rows in (200, 500, 2000)])
    if (madelon := real_tables(data, ["madelon"]).get("madelon")) is not None:
        rows = [on_madelon(madelon, seed) for seed in range(3)]
        yield Table("madelon: 20 of its 500 columns are real.", ["seed", "kept", "real", "reported score"], rows)
    rows = [on_unseen_rows(*pair) for pair in real_tables(data, TUNING + UNSEEN + REGRESSION).items()]
    gaps = np.array([row[-1] for row in rows])
    means = [(label, *[""] * 5, gap) for label, gap in (("mean", gaps.mean()), ("mean, unsigned", abs(gaps).mean()))]
    caption = (
        f"`auto` sees two thirds of a table (of at most {MOST_ROWS:,} rows). The default model is then fitted on its"
        " picks and scored on the other third, which has sampling error of its own."
    )
    header = ["table", "unseen rows", "kept", "reported", "interval", "on unseen rows", "reported − unseen"]
    yield Table(caption, header, rows + means)
