"""Questions for the user: what a table suggests, and only someone who knows it can settle."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from featsift_engine.columns import as_codes, as_numbers
from featsift_engine.evaluation.records import Evaluation
from featsift_engine.features import Feature, Status
from featsift_engine.kinds import Kind
from featsift_engine.names import first_few
from featsift_engine.outcome import Result
from featsift_engine.prepare import Prepared
from featsift_engine.roles import roles_of
from featsift_engine.settings import Settings
from featsift_sdk import Floats, Notice, Target

MOST_ROWS, MOST_COLUMNS = 20_000, 50  # the first ones, since a sample would part a subject's rows
FEWEST_CODES, FEWEST_SUBJECTS, MOST_ROWS_A_SUBJECT = 10, 30, 50
DRIFTING = -0.5  # the R² of the past's mean


class Levels(NamedTuple):
    """How a column's distinct values bear on the target."""

    distinct: int
    rows_each: float
    told: float  # the share of the target's variance that they explain, beyond chance
    has_order: bool  # neighbouring values say much the same

    @property
    def are_subjects(self) -> bool:
        are_many = self.distinct >= FEWEST_SUBJECTS and self.rows_each <= MOST_ROWS_A_SUBJECT
        return are_many and self.told >= 0.5 and not self.has_order


def questions(
    table: pa.Table, kinds: Mapping[str, Kind], settings: Settings, prepared: Prepared, result: Result
) -> Iterator[Notice]:
    target, picks, roles = prepared.problem.targets[0], result.selected, roles_of(settings)
    if result.evaluation:
        yield from _about_time(table, kinds, settings, result.evaluation)
    if result.evaluation and not settings.group:
        names = [*settings.exclude, *(name for name in kinds if name not in roles)]
        if subject := next((name for name, each in _levels(table, kinds, names, target) if each.are_subjects), None):
            alike = f'Rows with the same "{subject}" have much the same target. Will you predict for new ones?'
            yield Notice("REPEATED_SUBJECTS", f"{alike} Then name it with --group: plain folds flatter the score.")
            picks = [name for name in picks if name == subject]  # any trait of a subject would look like a code
    numbers = [name for name in picks if kinds[name] is Kind.NUMBER and name not in prepared.declared]
    for name, levels in _levels(table, kinds, numbers, target):
        if levels.told >= 0.1 and not levels.has_order:
            jumps = f'The target jumps about from one value of "{name}" to the next, but it was read as a quantity.'
            yield Notice("NUMBERS_MAY_BE_CODES", f'{jumps} If they are codes, add --kind "{name}=category".')


def about_the_score(features: Sequence[Feature]) -> Iterator[Notice]:
    """The score is that of the folds' picks, so it says less of a selection that parts from them."""
    lost = [each.name for each in features if each.pick_rate == 1 and each.status != Status.SELECTED]
    if lost and any(each.status == Status.SELECTED for each in features):
        differ = f"Every fold picked {first_few(lost)}, but the selection on the whole table did not"
        yield Notice("FOLDS_DISAGREE", f"{differ}, so it may score less than shown. Consider --keep.")


def _about_time(
    table: pa.Table, kinds: Mapping[str, Kind], settings: Settings, evaluation: Evaluation
) -> Iterator[Notice]:
    if not settings.time:
        taken = {*roles_of(settings), *settings.exclude}
        dates = (name for name, kind in kinds.items() if kind is Kind.TIME and name not in taken)
        if date := next((name for name in dates if 2 * table[name].null_count < table.num_rows), None):
            message = f'Are the rows ordered by "{date}"? Then name it with --time: shuffled folds flatter the score.'
            yield Notice("DATE_WITHOUT_ROLE", message)
    elif evaluation.score_name == "r2" and evaluation.baseline_score < DRIFTING and evaluation.score < 0:
        advice = f'Add --keep "{settings.time}" to follow it, or predict its change.'
        yield Notice("TARGET_DRIFTS", f"The target drifts over time, and the score counts that as error. {advice}")


def _levels(
    table: pa.Table, kinds: Mapping[str, Kind], names: Sequence[str], target: Target
) -> Iterator[tuple[str, Levels]]:
    """Of those columns that are categories or whole numbers, with many values that repeat."""
    schema, outcomes = table.schema, None
    coded = (name for name in names if kinds[name] is Kind.CATEGORY or pa.types.is_integer(schema.field(name).type))
    for name in dict.fromkeys(islice(coded, MOST_COLUMNS)):
        outcomes = _outcomes(table[target.name][:MOST_ROWS], target) if outcomes is None else outcomes
        if levels := _measured(as_codes(table[name][:MOST_ROWS])[0], outcomes, kinds[name] is Kind.NUMBER):
            yield name, levels


def _outcomes(column: pa.ChunkedArray, target: Target) -> Floats:
    """One number a row, or NaN: the target's rank, or whether it is the commonest class."""
    if target.is_numeric:
        values = as_numbers(column)
        return np.where(np.isfinite(values), np.searchsorted(np.sort(values), values), np.nan)
    codes = as_codes(column)[0]
    commonest = np.bincount(codes[np.isfinite(codes)].astype(np.intp), minlength=1).argmax()
    return np.where(np.isfinite(codes), codes == commonest, np.nan)


def _measured(codes: Floats, outcomes: Floats, is_number: bool) -> Levels | None:
    known = np.isfinite(codes) & np.isfinite(outcomes)
    _, places, sizes = np.unique(codes[known], return_inverse=True, return_counts=True)
    outcomes, rows, count = outcomes[known], len(places), len(sizes)
    if count < FEWEST_CODES or rows < 2 * max(count, sizes.max()) or not np.ptp(outcomes):
        return None
    means = np.bincount(places, outcomes) / sizes
    within = ((outcomes - means[places]) ** 2).sum() / (rows - count)
    between = outcomes.var(ddof=1) - within
    if between < 5 * within * np.sqrt(2 * count) / (rows - count):  # five standard errors
        return None
    # Half the squared step from one value to the next, less its noise. Small levels count for little.
    noises = (1 / sizes[1:] + 1 / sizes[:-1]) / 2
    steps = np.average(np.diff(means) ** 2 / 2 - within * noises, weights=1 / noises)
    return Levels(count, rows / count, between / (between + within), is_number and steps < 0.6 * between)
