"""Columns that alone predict the target too well to be believed."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from featsift_engine.context import RunContext
from featsift_engine.evaluation.chance import beyond_luck
from featsift_engine.settings import Judge
from featsift_sdk import Floats, Ints, Notice, Problem, Refusal, Target, best_first, blocks, in_parallel

LEAK_SCORE = 0.97
BY_LUCK = 1e-6
ROUGH = 0.2  # a column passes the first look if neighbours along it differ by less than this share of chance
FIRST_LOOK_CELLS = 500_000
BLOCK_CELLS = 1 << 16
MOST_SUSPECTS = 10
MOST_TARGETS = 8


def leak_warnings(problem: Problem, context: RunContext) -> list[Notice]:
    findings = [*_by_score(problem, context), *_by_presence(problem)]
    advice = " Will you know {0} at prediction time? If not, leave {0} out with --exclude."
    them = "it" if len({name for names, _ in findings for name in names}) == 1 else "them"
    return [Notice("SUSPECTED_LEAK", " ".join(text for _, text in findings) + advice.format(them))] if findings else []


def _by_presence(problem: Problem) -> Iterator[tuple[Collection[str], str]]:
    """A cell that is filled in only for one class, and for most of its rows, is often filled in after the event."""
    target, gappy = problem.targets[0], np.flatnonzero(problem.extremes().has_gaps)
    if target.is_numeric:
        return
    found = []
    for column in gappy.tolist():
        classes = target.values[~np.isnan(problem.values[:, column])]
        if len(classes) and classes.min() == classes.max() and 2 * len(classes) >= target.class_sizes[classes[0]]:
            share = target.class_sizes[classes[0]] / problem.row_count
            if len(gappy) * share ** len(classes) < BY_LUCK:
                found.append(problem.names[column])
    if named := found[:MOST_SUSPECTS]:
        listed = ", ".join(f'"{name}"' for name in named)
        yield named, f"Only the rows of one class have a value in {listed}."


def _by_score(problem: Problem, context: RunContext) -> Iterator[tuple[Collection[str], str]]:
    """A quick look at every column names the suspects; only those are cross-validated."""
    found: dict[str, float] = {}
    for target in problem.targets[:MOST_TARGETS]:
        asked = replace(problem, targets=(target,), k=None, weights=None, groups=None, times=None)
        for column in _suspects(asked, context.part("suspects").rng).tolist():
            score = _score_alone(asked, column, context.part(f"{target.name} from column {column}"))
            if score >= LEAK_SCORE and beyond_luck(score, target, 1, problem.column_count):
                found[problem.names[column]] = max(score, found.get(problem.names[column], 0))
    if found:
        listed = ", ".join(f'"{name}" ({found[name]:.2f})' for name in sorted(found, key=lambda name: -found[name]))
        subject = "This column alone predicts" if len(found) == 1 else "These columns each predict"
        yield found, f"{subject} the target almost perfectly on held-out rows: {listed}."


def _score_alone(problem: Problem, column: int, context: RunContext) -> float:
    from featsift_engine.evaluation.fixed import cross_validate

    try:
        return cross_validate(problem, np.array([column]), replace(context, judge=Judge()), most_rows=4000)
    except Refusal:
        return 0.0


def _suspects(problem: Problem, rng: np.random.Generator) -> Ints:
    target = problem.target
    rows = _even_sample(target, int(np.clip(FIRST_LOOK_CELLS // problem.column_count, 100, 2000)), rng)
    outcomes = target.values[rows]
    by_chance = _difference(outcomes[:, None], outcomes[None, :200], target).mean()

    def measure(block: slice) -> Floats:
        along = outcomes[np.argsort(problem.values[rows, block], axis=0, kind="stable")]
        means: Floats = _difference(along[1:], along[:-1], target).mean(axis=0)
        return means

    roughness = np.concatenate(in_parallel(measure, blocks(problem.column_count, BLOCK_CELLS // len(rows))))
    # Even a perfect column changes class between one class and the next.
    smoothest = best_first(-roughness)[:MOST_SUSPECTS]
    suspects: Ints = smoothest[roughness[smoothest] < ROUGH * by_chance + max(target.class_count - 1, 0) / len(rows)]
    return suspects


def _difference(some: Floats, others: Floats, target: Target) -> Floats:
    return (some - others) ** 2 if target.is_numeric else np.not_equal(some, others).astype(np.float32)


def _even_sample(target: Target, count: int, rng: np.random.Generator) -> Ints:
    """Shuffled rows, about as many from each class."""
    rows = rng.choice(len(target.values), min(len(target.values), 50 * count), replace=False)
    if target.is_numeric:
        return rows[:count]
    labels = np.flatnonzero(target.class_sizes)[: count // 10]
    return rng.permutation(np.concatenate([rows[target.values[rows] == at][: count // len(labels)] for at in labels]))
