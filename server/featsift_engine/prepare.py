"""From a table and its roles to the Problem that selectors get."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from featsift_engine.columns import as_codes, as_numbers
from featsift_engine.kinds import Kind, kind_of
from featsift_engine.names import first_few
from featsift_engine.roles import roles_of
from featsift_engine.screening import screen
from featsift_engine.settings import Settings
from featsift_engine.table import Table
from featsift_engine.targets import (
    CLASSIFICATION,
    RawTarget,
    complete_rows,
    doubtful_task_warnings,
    make_targets,
    rows_of_real_classes,
    tiny_class_warnings,
    why_unlearnable,
    without_wild_values,
)
from featsift_sdk import Extremes, Floats, Ints, Notice, Problem, Reason, Refusal


@dataclass(frozen=True)
class RoleColumns:
    """The columns that serve the run, each with a value for every row of the table."""

    targets: Sequence[RawTarget]
    weights: Floats | None = None
    groups: Floats | None = None  # codes
    times: Floats | None = None


@dataclass(frozen=True)
class Prepared:
    problem: Problem
    offered: Sequence[str]  # the table's columns, in which `usable` and `set_aside` count
    usable: Ints  # the problem's columns
    set_aside: Sequence[Reason]
    labels: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # of the category columns
    warnings: Sequence[Notice] = ()
    declared: Collection[str] = ()  # had their kind set by the user


def prepare_arrow(
    table: pa.Table, settings: Settings, *, declared: Collection[str] = (), protected: Collection[str] = ()
) -> Prepared:
    """`settings` name columns exactly. Dates and free text are not offered to selectors, unless they are kept."""
    named, kept = {*roles_of(settings), *settings.exclude}, {*settings.keep, *protected}
    offered = [
        index
        for index, (name, arrow_type) in enumerate(zip(table.column_names, table.schema.types, strict=True))
        if name not in named and (name in kept or kind_of(arrow_type) in (Kind.NUMBER, Kind.CATEGORY))
    ]
    roles = RoleColumns(
        [RawTarget.from_arrow(name, table[name]) for name in settings.targets],
        weights=_numbers_for(table, settings.weight, "weight", [Kind.NUMBER]),
        groups=as_codes(table[settings.group])[0] if settings.group else None,
        times=_numbers_for(table, settings.time, "time", [Kind.NUMBER, Kind.TIME]),
    )
    return prepare(Table.from_arrow(table.select(offered)), roles, settings, declared=declared, protected=protected)


def prepare(
    table: Table,
    roles: RoleColumns,
    settings: Settings,
    *,
    screening: bool = True,
    declared: Collection[str] = (),
    protected: Collection[str] = (),
) -> Prepared:
    """`declared` columns had their kind set by the user; `protected` ones, like kept ones, are never set aside."""
    table, problem, warnings = _usable_rows(table, roles, settings.task)
    forced = _places(table.names, settings.keep)
    usable, set_aside = np.arange(len(table.names)), []
    extremes = Extremes.of(table.values)
    if np.isinf(extremes.low).any() or np.isinf(extremes.high).any():
        table = _without_infinities(table, warnings)
        extremes = Extremes.of(table.values)
    if screening:
        protect = np.union1d(forced, _places(table.names, protected))
        set_aside = screen(table, extremes, protect, _places(table.names, declared)) if len(usable) else []
        usable = np.delete(usable, np.concatenate([usable[:0], *(reason.columns for reason in set_aside)]))
        if not extremes.varies[usable].any():
            message = "nothing varies: every candidate column is empty, constant, an identifier, free text or a date"
            raise Refusal("NOTHING_VARIES", message)
    k = settings.k
    if k is not None and k > len(usable):
        warnings.append(
            Notice("K_TOO_LARGE", f"k is {k}, but only {len(usable)} columns are usable; all are selected.")
        )
        k = len(usable)
    problem = replace(problem, values=table.values, forced=forced, k=k, cache={"extremes": extremes})
    labels = {table.names[column]: labels for column, labels in table.labels.items()}
    return Prepared(problem.take_columns(usable), table.names, usable, set_aside, labels, warnings, declared)


def _usable_rows(table: Table, roles: RoleColumns, task: str) -> tuple[Table, Problem, list[Notice]]:
    rows, warnings = complete_rows(roles.targets), []
    if lost := int((~rows).sum()):
        warnings.append(Notice("MISSING_TARGET", f"Rows left out because their target is missing: {lost:,}."))
    if roles.weights is not None:
        if (roles.weights < 0).any() or np.isinf(roles.weights).any():
            raise Refusal("BAD_WEIGHTS", "row weights must be finite and not negative")
        rows &= _rows_with("weight", roles.weights > 0, "missing or zero", warnings)
    if roles.times is not None:
        rows &= _rows_with("time", np.isfinite(roles.times), "missing", warnings)
    targets = make_targets(roles.targets, rows, task)
    if len(targets) == 1 and targets[0].class_count > 2:
        rows[np.flatnonzero(rows)] = rows_of_real_classes(targets[0], warnings)
        targets = targets if rows.sum() == len(targets[0].values) else make_targets(roles.targets, rows, CLASSIFICATION)
    refusals = [why_unlearnable(target) for target in targets]
    if all(refusals):
        assert refusals[0]
        lost_rows = "".join(f". {notice.message.removesuffix('.')}" for notice in warnings)
        raise Refusal(refusals[0].reason, refusals[0].message + lost_rows)
    if idle := [target.name for target, refusal in zip(targets, refusals, strict=True) if refusal]:
        message = f'Targets left out because they hold nothing to learn, such as "{idle[0]}": {len(idle):,}.'
        warnings.append(Notice("CONSTANT_TARGETS", message))
    learnable = (target for target, refusal in zip(targets, refusals, strict=True) if not refusal)
    targets = tuple(without_wild_values(target, warnings) for target in learnable)
    table = table if rows.all() else replace(table, values=table.values[rows])
    problem = Problem(
        table.names,
        table.values,
        table.levels,
        targets,
        weights=None if roles.weights is None else roles.weights[rows],
        groups=None if roles.groups is None else np.unique(roles.groups[rows], return_inverse=True)[1],
        times=None if roles.times is None else roles.times[rows],
    )
    return table, problem, warnings + ([] if task else doubtful_task_warnings(targets)) + tiny_class_warnings(targets)


def _rows_with(role: str, rows: Any, lack: str, warnings: list[Notice]) -> Any:
    if lost := int((~rows).sum()):
        warnings.append(Notice(f"MISSING_{role.upper()}", f"Rows left out because their {role} is {lack}: {lost:,}."))
    return rows


def _without_infinities(table: Table, warnings: list[Notice]) -> Table:
    infinite = np.isinf(table.values)
    columns = np.flatnonzero(infinite.any(axis=0))
    where = first_few([table.names[column] for column in columns.tolist()])
    warnings.append(Notice("INFINITE_VALUES", f"Infinite values treated as missing: {infinite.sum():,}, in {where}."))
    return replace(table, values=np.where(infinite, np.nan, table.values))


def _numbers_for(table: pa.Table, name: str, role: str, kinds: Sequence[Kind]) -> Floats | None:
    if name and (kind := kind_of(table[name].type)) not in kinds:
        message = f'the {role} column "{name}" was read as {kind}, not as {" or ".join(kinds)}; see --kind'
        raise Refusal(f"BAD_{role.upper()}_COLUMN", message)
    return as_numbers(table[name]) if name else None


def _places(names: Sequence[str], wanted: Collection[str]) -> Ints:
    place = {name: index for index, name in enumerate(names)} if wanted else {}
    return np.array([place[name] for name in wanted if name in place], np.intp)
