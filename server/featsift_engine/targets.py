"""Deciding the task, and turning target columns into Targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from featsift_engine.columns import as_codes, as_numbers, codes_of_numbers, label_text
from featsift_engine.kinds import Kind, kind_of
from featsift_sdk import Bools, Floats, Ints, Notice, Refusal, Target

CLASSIFICATION, REGRESSION = "classification", "regression"
FEW_VALUES = 10
ROWS_A_CLASS = 20
TINY_CLASS = 2
STRAY_CLASS, STRAY_RATIO = 4, 20  # rows at most; and how many times all strays each other class must have
PERHAPS_CLASSES = 40
MOST_WILD, FEWEST_ROWS_FOR_WILD = 3, 100


@dataclass(frozen=True)
class RawTarget:
    """A target column before the task is known and its gaps are left out."""

    name: str
    values: Floats  # numbers, or codes into `labels`; NaN is missing
    labels: Sequence[Any] | None = None
    is_integer: bool = False

    @classmethod
    def from_arrow(cls, name: str, column: pa.ChunkedArray) -> "RawTarget":
        kind = kind_of(column.type)
        if kind is Kind.TIME:
            raise Refusal("BAD_TARGET", f'the target "{name}" holds dates; choose a column of classes or numbers')
        if kind is Kind.NUMBER:
            return cls(name, as_numbers(column), is_integer=pa.types.is_integer(column.type))
        return cls(name, *as_codes(column))


def complete_rows(raw: Sequence[RawTarget]) -> Bools:
    return np.logical_and.reduce([np.isfinite(target.values) for target in raw])  # type: ignore[no-any-return]


def make_targets(raw: Sequence[RawTarget], rows: Bools, task: str) -> tuple[Target, ...]:
    return tuple(_make_target(target, target.values[rows], task) for target in raw)


def task_of(targets: Sequence[Target]) -> str:
    return REGRESSION if any(target.is_numeric for target in targets) else CLASSIFICATION


def why_unlearnable(target: Target) -> Refusal | None:
    if not len(target.values):
        return Refusal("NO_ROWS", f'no row has a value for the target "{target.name}"')
    if target.values.min() == target.values.max():
        only = f'one value, "{target.values[0]:g}"' if target.is_numeric else f'one class, "{target.labels[0]}"'
        return Refusal("ONE_CLASS", f'the target "{target.name}" has only {only}, so there is nothing to predict')
    if target.class_count == len(target.values):
        message = f'every class of the target "{target.name}" has one row; is it an identifier, or a number to predict?'
        return Refusal("NO_CLASSMATES", message)
    return None


def rows_of_real_classes(target: Target, warnings: list[Notice]) -> Bools:
    """A stray label or two would each count as much as a large class, and so steer the picks and the score."""
    sizes = np.sort(target.class_sizes)
    gaps = np.flatnonzero((sizes[:-2] <= STRAY_CLASS) & (sizes[1:-1] >= STRAY_RATIO * np.cumsum(sizes)[:-2]))
    is_real = target.class_sizes > (sizes[gaps[-1]] if len(gaps) else 0)
    if not is_real.all():
        strays = _listed([label_text(target.labels[code]) for code in np.flatnonzero(~is_real)])
        message = f'Rows left out because their class of "{target.name}" is too rare to learn ({strays})'
        warnings.append(Notice("TINY_CLASSES", f"{message}: {target.class_sizes[~is_real].sum():,}."))
    rows: Bools = is_real[target.values]
    return rows


def without_wild_values(target: Target, warnings: list[Notice]) -> Target:
    """A value that outweighs all the others together would decide a squared error, and so the selection, alone."""
    if not target.is_numeric:
        return target
    deviations = np.abs(target.values - np.median(target.values))
    if np.count_nonzero(deviations) < FEWEST_ROWS_FOR_WILD:
        return target
    order = np.argpartition(deviations, range(-MOST_WILD, 0))
    squares = (deviations[order] / deviations.max()) ** 2
    if not (outweighs := (squares > np.cumsum(squares) / 2)[-MOST_WILD:]).any():
        return target
    tame, wild = np.split(target.values[order], [outweighs.argmax() - MOST_WILD])
    found = f'Values of "{target.name}" that outweigh all the others: {", ".join(f"{each:.10g}" for each in wild)}.'
    warnings.append(Notice("WILD_TARGET", f"{found} Picks, scores and models take each as the nearest other value."))
    return replace(target, values=np.clip(target.values, tame.min(), tame.max()))


def doubtful_task_warnings(targets: Sequence[Target]) -> list[Notice]:
    """A few whole numbers that repeat may be grades or counts, but also codes for classes, some of them rare."""
    for target in targets:
        if not target.is_numeric and _look_like_counts(target):
            taken = f'The target "{target.name}" has {target.class_count} whole values, and was taken as classes.'
            return [Notice("TASK_IN_DOUBT", f"{taken} If they are counts or grades, add --task regression.")]
        if target.is_numeric and (target.values == np.round(target.values)).all():
            count = len(np.unique(target.values))
            if count <= min(PERHAPS_CLASSES, len(target.values) // 2):
                taken = f'The target "{target.name}" has {count} whole values, and was taken as a quantity.'
                return [Notice("TASK_IN_DOUBT", f"{taken} If they name classes, add --task classification.")]
    return []


def tiny_class_warnings(targets: Sequence[Target]) -> list[Notice]:
    tiny: Mapping[str, str] = {
        target.name: _listed([label_text(target.labels[code]) for code in codes])
        for target in targets
        if not target.is_numeric and len(codes := np.flatnonzero(target.class_sizes <= TINY_CLASS))
    }
    where = "; ".join(f'{labels} of "{name}"' for name, labels in list(tiny.items())[:5])
    more = f"; and in {len(tiny) - 5} more targets" if len(tiny) > 5 else ""
    message = f"Little can be learned about classes of one or two rows: {where}{more}."
    return [Notice("TINY_CLASSES", message)] if tiny else []


def _make_target(raw: RawTarget, values: Floats, task: str) -> Target:
    if raw.labels is not None and task == REGRESSION:
        raise Refusal("BAD_TARGET", f'regression needs numbers, but the target "{raw.name}" holds categories')
    if raw.labels is None and task == REGRESSION:
        return Target(raw.name, values)
    codes, distinct = codes_of_numbers(values)
    if raw.labels is not None:
        labels = [raw.labels[int(code)] for code in distinct]
    elif task == CLASSIFICATION or _looks_like_classes(np.array(distinct), np.bincount(codes.astype(np.intp))):
        labels = [int(value) for value in distinct] if raw.is_integer else distinct
    else:
        return Target(raw.name, values)
    return Target(raw.name, codes.astype(np.intp), tuple(labels))


def _looks_like_classes(distinct: Floats, counts: Ints) -> bool:
    """Two values, or whole numbers that are few or each have many rows."""
    repeated = len(distinct) <= FEW_VALUES or counts.min() >= ROWS_A_CLASS
    return len(distinct) <= 2 or bool(repeated and (distinct == np.round(distinct)).all())


def _look_like_counts(target: Target) -> bool:
    """Five or more numbers, whose rows rise to one peak and thin out from it."""
    if target.class_count < 5 or any(isinstance(label, str) for label in target.labels):
        return False
    sizes = target.class_sizes
    ends, slack = np.split(sizes, [sizes.argmax()]), 0.02 * sizes.max()
    is_peaked = (np.diff(ends[0]) >= -slack).all() and (np.diff(ends[1]) <= slack).all()
    return bool(is_peaked and 10 * sizes.min() < sizes.max())


def _listed(labels: Sequence[str], most: int = 10) -> str:
    return ", ".join(f'"{label}"' for label in labels[:most]) + (
        f" and {len(labels) - most} more" * (len(labels) > most)
    )
