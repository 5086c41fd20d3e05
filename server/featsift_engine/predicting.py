"""Refitting a run's model from its record, and applying it to other rows."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from featsift_engine.checking import model_of
from featsift_engine.columns import as_codes, as_numbers, label_text
from featsift_engine.kinds import Kind, kind_of
from featsift_engine.periods import rows_by_period, take
from featsift_engine.prepare import prepare_arrow
from featsift_engine.run import start
from featsift_engine.settings import Settings
from featsift_sdk import Floats, Notice, Predictor, Refusal, Target


@dataclass(frozen=True)
class Fitted:
    model: str
    columns: Sequence[str]
    categories: Mapping[str, Sequence[Any]]  # labels by code
    predictors: Sequence[tuple[Target, Predictor]]

    def predict(self, table: pa.Table, with_scores: bool) -> pa.Table:
        """`table` has all of `columns`. With several targets, each name that is made ends in its target's."""
        rows = np.column_stack([self._coded(name, table[name]) for name in self.columns])
        made = {}
        for target, predictor in self.predictors:
            of = f"_{target.name}" if len(self.predictors) > 1 else ""
            guesses = pa.array(predictor.predict(rows))
            made[f"prediction{of}"] = guesses if target.is_numeric else pa.array(target.labels).take(guesses)
            if with_scores:
                scores = None if target.is_numeric else predictor.class_scores(rows)
                if scores is None:
                    raise Refusal("NO_SCORES", f'{self.model} has no class scores for "{target.name}"; drop --scores')
                for label, column in zip(target.labels, scores.T, strict=True):
                    made[f"{predictor.score_kind}{of}_{label_text(label)}"] = pa.array(column)
        return pa.table(made)

    def warnings(self, table: pa.Table) -> list[Notice]:
        """Of the labels in `table` that the model never saw."""
        found = []
        for name, known in self.categories.items():
            codes, labels = _labelled(table[name])
            unseen = np.flatnonzero(np.isnan(_codes_of(labels, known)))
            if count := np.isin(codes, unseen).sum():
                found.append(f'{count:,} in "{name}", such as "{label_text(labels[unseen[0]])[:40]}"')
        listed = "; ".join(found[:5]) + f"; and in {len(found) - 5:,} more columns" * (len(found) > 5)
        message = f"Labels that the run never saw were taken as missing: {listed}."
        return [Notice("UNSEEN_LABELS", message)] if found else []

    def export(self) -> dict[str, Any]:
        (target, predictor), *others = self.predictors
        if others or (numbers := predictor.export()) is None:
            what = "a model of several targets" if others else f'the model "{self.model}"'
            raise Refusal("NOT_EXPORTABLE", f"{what} cannot be exported; use predict, or run with --model scale-bound")
        return numbers | {"columns": self.columns, "classes": target.labels, "categories": self.categories}

    def _coded(self, name: str, column: pa.ChunkedArray) -> Floats:
        """As the column was coded for fitting. An unseen category is missing."""
        if kind_of(column.type) in (Kind.NUMBER, Kind.TIME) and name not in self.categories:
            values = as_numbers(column)
            return np.where(np.isfinite(values), values, np.nan)
        codes, labels = _labelled(column)
        if name in self.categories:
            meanings = _codes_of(labels, self.categories[name])
        else:
            meanings = [_number(name, label) for label in labels]
        return np.array([*meanings, np.nan])[np.nan_to_num(codes, nan=len(labels)).astype(np.intp)]


def fit(table: pa.Table, settings: Settings, selected: Sequence[str], period: str, declared: Collection[str]) -> Fitted:
    """On the rows that the run selected on: for a replay, those of the `period` that its result describes."""
    if not selected:
        raise Refusal("NOTHING_SELECTED", "the run selected no columns, so there is nothing to predict from")
    if settings.period_column:
        table = take(table, rows_by_period(table, settings.period_column)[period])
    prepared = prepare_arrow(table, settings, declared=declared, protected=selected)
    place = {name: column for column, name in enumerate(prepared.problem.names)}
    names = [name for name in selected if name in place]
    context = start(replace(settings, time_limit_seconds=0), None)
    model, params = model_of(settings, context.run.registry)
    columns = np.array([place[name] for name in names], np.intp)
    predictors = [
        (target, context.fit(model, replace(prepared.problem, targets=(target,)), columns, params))
        for target in prepared.problem.targets
    ]
    return Fitted(model, names, {name: prepared.labels[name] for name in names if name in prepared.labels}, predictors)


def _labelled(column: pa.ChunkedArray) -> tuple[Floats, list[Any]]:
    return (as_numbers(column), []) if pa.types.is_null(column.type) else as_codes(column)


def _codes_of(labels: Sequence[Any], known: Sequence[Any]) -> list[float]:
    """A label is matched as it is spelt, or else by its value: on its way here `01` may have become 1, or true 1."""
    by_text = {label_text(label): float(code) for code, label in enumerate(known)}
    by_value: dict[float | None, float] = {}
    for text, code in by_text.items():
        value = _value(text)
        by_value[value] = np.nan if value is None or value in by_value else code
    return [by_text.get(text, by_value.get(_value(text), np.nan)) for text in map(label_text, labels)]


def _value(text: str) -> float | None:
    """None for a word, and for a number so long that a float would confuse it with others."""
    with suppress(ValueError):
        value = float({"true": "1", "false": "0"}.get(text.lower(), text))
        return value if abs(value) < 2**53 else None
    return None


def _number(name: str, label: Any) -> float:
    try:
        number = float(label)
    except ValueError:
        raise Refusal(
            "NOT_A_NUMBER", f'the column "{name}" held numbers in the run, but here it holds "{label}"'
        ) from None
    return number if np.isfinite(number) else np.nan
