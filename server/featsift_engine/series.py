"""Adding periods to a series: each is an ordinary run that knows what the one before retained."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from featsift_engine.answer import score_columns
from featsift_engine.context import RunContext
from featsift_engine.features import Feature, Status, describe_all
from featsift_engine.monitor import Monitor
from featsift_engine.outcome import Change, Outcome, Period, Result
from featsift_engine.periods import fingerprint, identity, is_earlier, rows_by_period, take
from featsift_engine.prepare import Prepared, prepare_arrow
from featsift_engine.run import column_kinds, run_prepared, start
from featsift_engine.settings import Settings
from featsift_sdk import Notice, Previous, Refusal, Stopped

# What can be wrong with one period's rows, and need not be with the next one's.
UNSCORABLE = ("ONE_CLASS", "NO_CLASSMATES", "NO_ROWS", "NOTHING_VARIES")


def run_series(
    table: pa.Table,
    settings: Settings,
    history: Sequence[Period],
    monitor: Monitor | None = None,
    declared: Collection[str] = (),
    approved: Sequence[str] = (),
) -> Outcome:
    """The outcome of the last period, with all that are new. A series with no history starts from `approved`."""
    context = start(settings, monitor)
    series = Series(settings, declared, list(history), history[-1] if history else Period("", "", approved))
    parts = rows_by_period(table, settings.period_column) if settings.period_column else {settings.period: None}
    outcome = Outcome(None)
    for index, (label, rows) in enumerate(parts.items()):
        stretch = context.stretch(index / len(parts), (index + 1) / len(parts))
        # By its number in the series, so that a period gets the same answer alone as in a replay.
        stretch = replace(stretch, path=(f"period {len(series.periods) + 1}",))
        try:
            outcome = series.add(table if rows is None else take(table, rows), label, stretch, index == len(parts) - 1)
        except Stopped:
            outcome = replace(outcome, stopped=True)
        if outcome.stopped or context.run.monitor.should_stop():
            return replace(outcome, stopped=True)
    if not any(period.selected or not period.remark for period in series.periods) and series.refusal:
        raise series.refusal
    return replace(outcome, warnings=[*series.warnings(), *outcome.warnings], periods=series.periods[len(history) :])


@dataclass
class Series:
    settings: Settings
    declared: Collection[str]
    periods: list[Period]
    last: Period
    repeated: list[str] = field(default_factory=list)
    unscored: list[str] = field(default_factory=list)
    refusal: Refusal | None = None

    def add(self, table: pa.Table, label: str, context: RunContext, is_last: bool) -> Outcome:
        mark = fingerprint(table, ignored=[self.settings.period_column])
        if stored := self._stored(label, mark):
            self.repeated.append(stored.label)
            return _unchanged(table, self.settings, stored, "the series has this period already")
        if is_earlier(label, last := self.last.label):
            message = f'the period "{label}" is earlier than "{last}", the series\' last'
            raise Refusal("PERIOD_OUT_OF_ORDER", f"{message}; --undo the later ones, or label it with a later date")
        period = Period(label or self._next_label(), mark, self.last.selected, self.last.carry, self.last.details)
        try:
            prepared = self._prepare(table)
        except Refusal as refusal:
            if refusal.reason not in UNSCORABLE:
                raise
            self.refusal = refusal
            self.unscored.append(period.label)
            remark = f"nothing changed: {refusal}"
            self._append(
                replace(period, row_count=table.num_rows, turnover=0.0 if self.periods else None, remark=remark)
            )
            return _unchanged(table, self.settings, period, "this period could not be scored")
        before, score = prepared.problem.previous, None
        if self.settings.evaluate and before and len(before.picks):
            context.run.best = None  # so that a time limit waits for this period's answer
            score = score_columns(prepared.problem, before.picks, self.settings, context.part("last picks", 0, 0))
        outcome = run_prepared(
            table, replace(self.settings, evaluate=self.settings.evaluate and is_last), prepared, context
        )
        if outcome.result is None:
            return outcome
        if len(self.settings.targets) == 1:  # so that no later period is taken for another task
            self.settings = replace(self.settings, task=outcome.result.task)
        self._append(self._next(replace(period, previous_picks_score=score), outcome, outcome.result))
        return replace(outcome, result=replace(outcome.result, period=period.label))

    def warnings(self) -> list[Notice]:
        said = [
            ("PERIOD_REPEATED", self.repeated, "Periods that the series has already, and that changed nothing: {}."),
            ("PERIOD_UNSCORED", self.unscored, "Periods that could not be scored, and changed nothing: {}."),
        ]
        notices = [
            Notice(code, text.format(", ".join(labels[:10]) + ", ..." * (len(labels) > 10)))
            for code, labels, text in said
            if labels
        ]
        if self.refusal:
            notices[-1] = replace(notices[-1], message=f"{notices[-1].message} In the last, {self.refusal}.")
        return notices

    def _stored(self, label: str, mark: str) -> Period | None:
        wanted = identity(label)
        for period in self.periods:
            is_same = identity(period.label) == wanted
            if period.fingerprint == mark and (is_same or not label):
                return period
            if is_same:
                message = f'the series has a period "{label}" with other data; choose another label, or --undo it'
                raise Refusal("PERIOD_EXISTS", message)
        return None

    def _next_label(self) -> str:
        taken, number = {period.label for period in self.periods}, len(self.periods) + 1
        while str(number) in taken:
            number += 1
        return str(number)

    def _prepare(self, table: pa.Table) -> Prepared:
        last = self.last
        prepared = prepare_arrow(table, self.settings, declared=self.declared, protected=last.selected)
        if not last.selected and not last.carry:
            return prepared
        place = {name: column for column, name in enumerate(prepared.problem.names)}
        picks = np.array([place[name] for name in last.selected if name in place], np.intp)
        carry = np.array([last.carry.get(name, np.nan) for name in place])
        previous = Previous(picks, len(last.selected), carry, last.details)
        return replace(prepared, problem=replace(prepared.problem, previous=previous))

    def _next(self, period: Period, outcome: Outcome, result: Result) -> Period:
        reasons = {feature.name: feature.reason for feature in outcome.features}
        now, before = set(result.selected), set(self.last.selected)
        came = [Change(name, True, reasons[name]) for name in result.selected if name not in before]
        went = [Change(name, False, reasons.get(name, "not in this period's table")) for name in self.last.selected]
        went = [change for change in went if change.name not in now]
        # A column that was set aside in this period keeps what was known of it.
        carry = {name: value for name, value in self.last.carry.items() if name in reasons} | dict(outcome.carry)
        return replace(
            period,
            selected=result.selected,
            carry={name: value for name, value in carry.items() if math.isfinite(value)},
            details=result.details,
            row_count=result.row_count,
            changes=[*came, *went],
            turnover=len(went) / len(before) if before else None,
        )

    def _append(self, period: Period) -> None:
        self.periods.append(period)
        self.last = period


def _unchanged(table: pa.Table, settings: Settings, period: Period, why: str) -> Outcome:
    kinds = column_kinds(table)
    features = {name: Feature(name, Status.NOT_SELECTED.value, "UNCHANGED", f"not retained; {why}") for name in kinds}
    for rank, name in enumerate(period.selected, 1):
        features[name] = Feature(name, Status.SELECTED.value, "UNCHANGED", f"retained; {why}", rank=rank)
    result = Result(period.selected, row_count=table.num_rows, details=period.details, period=period.label)
    return Outcome(result, describe_all(kinds, settings, features))
