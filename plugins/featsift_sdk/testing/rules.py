"""The rules that every selector must keep. Each raises if it is broken."""

import os
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np

from featsift_engine.context import RunState
from featsift_engine.settling import settle
from featsift_sdk import Problem, Selection, Stopped, Target
from featsift_sdk.testing.trial import CATEGORY, COLUMNS, ROWS, Interrupter, Trial, small_problem


def determinism(trial: Trial) -> None:
    """One seed gives one answer: at any thread count, and whatever the selector ran on before."""
    with patch.dict(os.environ, FEATSIFT_THREADS="1"):
        first = trial.run("on one thread", small_problem())
        _same(first, trial.run("a second time", small_problem()), "in a second run; draw only from context.rng")
        used = deepcopy(trial.selector)
        trial.run("on another table", small_problem(seed=1), selector=used)
        again = trial.run("after another table", small_problem(), selector=used)
        _same(first, again, "after a run on another table; keep no state in the selector")
    with patch.dict(os.environ, FEATSIFT_THREADS="3"):
        _same(first, trial.run("on three threads", small_problem()), "between one thread and three")


def k(trial: Trial) -> None:
    """Any k from 1 to all the columns works, and so does none."""
    for size in (None, 1, 3, COLUMNS):
        _answers(trial, f"with k = {size} of {COLUMNS} columns", small_problem(k=size))
    _answers(trial, "on a table of one column", small_problem().take_columns(np.array([0])))


def forced_columns(trial: Trial) -> None:
    """Forced columns are selected, useful or not, even when they fill k."""
    for size in (None, 2, 4):
        _answers(trial, f"with 2 forced columns and k = {size}", small_problem(k=size, forced=np.array([9, 0])))


def missing_values(trial: Trial) -> None:
    """Numbers and categories may have gaps, and a column may be nothing but gaps."""
    values = small_problem().values.copy()
    values[::7, 0] = values[3::5, CATEGORY] = np.nan
    _answers(trial, "with missing values", small_problem(values=values, k=3))
    values[:, 7] = np.nan
    _answers(trial, "with a column that is all missing", small_problem(values=values, k=3))


def constant_columns(trial: Trial) -> None:
    """Within a fold, a number or a category may be constant, and a class may have no rows."""
    problem = small_problem()
    values = problem.values.copy()
    values[:, 6], values[:, CATEGORY] = 0.1, 1
    _answers(trial, "with constant columns", small_problem(values=values, k=3))
    _answers(trial, "with a class that has no rows", problem.take_rows(np.flatnonzero(problem.target.values != 1)))


def targets_and_weights(trial: Trial) -> None:
    """What `accepts` promises is kept, and the rest works as the engine adapts it."""
    problem = small_problem(k=3)
    amount = Target("amount", problem.values[:, 0] - problem.values[:, 1] + np.linspace(0, 1, ROWS))
    _answers(trial, "with a numeric target", small_problem(k=3, targets=(amount,)))
    _answers(trial, "with two targets", small_problem(k=3, targets=(problem.target, amount)))
    if trial.selector.accepts(trial.params).weights:
        _answers(trial, "with row weights", replace(problem, weights=np.linspace(0.5, 2, ROWS)))


def cancel(trial: Trial) -> None:
    """`Stopped` from `context.report` ends the call, and the best so far is a valid answer."""
    whole = Interrupter()
    trial.run("uninterrupted", small_problem(), RunState(monitor=whole))
    for report in _a_few(range(1, whole.reports + 1)):
        state, problem = RunState(monitor=Interrupter(report)), small_problem()
        try:
            trial.run(f"when cancelled at report {report}", problem, state)
        except Stopped:
            if state.best is not None:
                settle(state.best, problem, "its best so far")
        else:
            _require(not state.monitor.should_stop(), "it went on after a cancel; let Stopped pass")


def resume(trial: Trial) -> None:
    """A run that is cancelled and resumed from its checkpoint ends on the uninterrupted answer."""
    for size in (None, 4):
        whole = Interrupter()
        expected = trial.run("uninterrupted", small_problem(k=size), RunState(monitor=whole))
        for report in _a_few(whole.after_saves):
            cut = Interrupter(report)
            with suppress(Stopped):
                trial.run(f"when cancelled at report {report}", small_problem(k=size), RunState(monitor=cut))
            state = RunState(monitor=Interrupter(saved=cut.saved))
            resumed = trial.run(f"when resumed from report {report}", small_problem(k=size), state)
            _same(expected, resumed, "after a resume; save all of the state, the generator's too")


def unchanged_input(trial: Trial) -> None:
    """The problem and its views, which other selectors share, stay as they were."""
    weights = np.linspace(0.5, 2, ROWS) if trial.selector.accepts(trial.params).weights else None
    problem = small_problem(k=4, forced=np.array([9, 0]), weights=weights)
    before, params = deepcopy(_inputs(problem)), deepcopy(trial.params)
    trial.run("on a shared problem", problem)
    for name, after in _inputs(problem).items():
        _require(_equal(before[name], after), f"it changed problem.{name}; work on a copy")
    _require(params == trial.params, "it changed its parameters; work on a copy")


def _answers(trial: Trial, case: str, problem: Problem) -> None:
    """The engine checks the answer, puts forced columns first and cuts or fills to k; this holds it to that."""
    selection = trial.run(case, problem)
    picks = selection.selected
    _require(set(problem.forced) <= set(picks), f"it left out a forced column ({case})")
    _require(problem.k in (None, len(picks)) or selection.may_fall_short, f"it selected {len(picks)} ({case})")


def _inputs(problem: Problem) -> dict[str, Any]:
    return {name: getattr(problem, name) for name in ("names", "values", "levels", "forced", "weights")} | {
        "target": problem.target.values,
        "standardised()": problem.standardised().values,
        "ranked()": problem.ranked().values,
        "binned()": [problem.binned().codes, problem.binned().levels],
    }


def _same(first: Selection, second: Selection, when: str) -> None:
    for name in ("order", "size", "scores", "step_scores", "subsets", "carry", "details"):
        _require(_equal(getattr(first, name), getattr(second, name)), f"its {name} differed {when}")


def _equal(first: Any, second: Any) -> bool:
    try:
        np.testing.assert_equal(first, second)
    except AssertionError:
        return False
    return True


def _a_few(numbers: Sequence[int]) -> list[int]:
    return sorted({numbers[len(numbers) * third // 3] for third in range(3)} | {numbers[-1]}) if numbers else []


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise AssertionError(complaint)
