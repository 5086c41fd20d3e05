"""One table, start to finish: prepare it, answer, and describe every column."""

import time
from collections.abc import Callable, Collection
from dataclasses import replace

import pyarrow as pa

from featsift_engine.answer import Answer, answer, with_cautions
from featsift_engine.context import RunContext, RunState
from featsift_engine.features import describe_all, describe_offered
from featsift_engine.hints import about_the_score, questions
from featsift_engine.kinds import Kind, kind_of
from featsift_engine.monitor import Monitor
from featsift_engine.outcome import Outcome, Result
from featsift_engine.prepare import Prepared, prepare_arrow
from featsift_engine.settings import Settings
from featsift_engine.settling import settle
from featsift_engine.targets import task_of
from featsift_sdk import Stopped


def run(table: pa.Table, settings: Settings, monitor: Monitor | None = None, declared: Collection[str] = ()) -> Outcome:
    """`settings` name columns exactly; `declared` columns had their kind set by the user."""
    context = start(settings, monitor)
    return run_prepared(table, settings, prepare_arrow(table, settings, declared=declared), context)


def run_prepared(table: pa.Table, settings: Settings, prepared: Prepared, context: RunContext) -> Outcome:
    context.run.names, context.run.best = prepared.problem.names, None
    try:
        answered = with_cautions(answer(prepared.problem, settings, context), prepared.problem, context)
        return describe(table, settings, prepared, answered)
    except Stopped:
        return _best_so_far(context.run, prepared, lambda best: describe(table, settings, prepared, best))


def start(settings: Settings, monitor: Monitor | None) -> RunContext:
    deadline = time.monotonic() + settings.time_limit_seconds if settings.time_limit_seconds else None
    return RunContext(RunState(monitor=monitor or Monitor(), seed=settings.seed, deadline=deadline))


def describe(table: pa.Table, settings: Settings, prepared: Prepared, answered: Answer) -> Outcome:
    problem, selection = prepared.problem, answered.selection
    kinds = column_kinds(table)
    result = Result(
        selected=[problem.names[column] for column in selection.selected],
        task=task_of(problem.targets),
        row_count=problem.row_count,
        usable_count=problem.column_count,
        score_name=selection.score_name,
        details=selection.details,
        notes=selection.notes,
        evaluation=answered.evaluation,
        leaderboard=answered.leaderboard,
    )
    warnings = [*selection.warnings, *prepared.warnings, *questions(table, kinds, settings, prepared, result)]
    features = describe_all(kinds, settings, describe_offered(prepared, answered))
    warnings += about_the_score(features)
    carry = {} if selection.carry is None else dict(zip(problem.names, selection.carry.tolist(), strict=True))
    return Outcome(result, features, warnings, carry)


def column_kinds(table: pa.Table) -> dict[str, Kind]:
    return dict(zip(table.column_names, map(kind_of, table.schema.types), strict=True))


def _best_so_far(state: RunState, prepared: Prepared, finish: Callable[[Answer], Outcome]) -> Outcome:
    stopped = state.monitor.should_stop()
    if state.best is None:
        return Outcome(None, warnings=prepared.warnings, stopped=stopped)
    best = settle(state.best, prepared.problem, "the selector")
    return replace(finish(Answer(best)), stopped=stopped, out_of_time=not stopped)
