"""Checking what a selector gave back, and making it whole: forced columns first, every column ranked, k honoured."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from featsift_sdk import Ints, Problem, Reason, Selection, best_first


class BadSelection(Exception):
    """A selector broke the SDK's rules."""


def settle(selection: Selection, problem: Problem, selector: str) -> Selection:
    if fault := _fault(selection, problem.column_count):
        raise BadSelection(f"{selector} returned {fault}")
    count, forced, k = problem.column_count, problem.forced, problem.k
    given = np.asarray(selection.order, np.intp)
    if selection.scores is None:
        scores = np.zeros(count)
        scores[given] = 1 / np.arange(1, len(given) + 1)
        selection = replace(selection, score_name="1 / rank")
    else:
        scores = np.asarray(selection.scores, np.float64)

    size = None if selection.size is None else len(np.union1d(forced, given[: selection.size]))
    reasons, notes = list(selection.reasons), list(selection.notes)
    lead = selection.subsets[k] if k is not None and k != size and k in selection.subsets else given[:0]
    order = _first_of_each(forced, lead, given, best_first(scores) if len(given) < count else given[:0])
    if k is not None and size is not None and size < k and not selection.may_fall_short and not len(lead):
        notes.append(f"By its own rule {selector} would keep {size}; the other {k - size} fill up from its ranking.")
        reasons.append(Reason("FILLED", "the next best, added to reach k", order[size:k], selected=True))
    if k is not None:
        size = min(k, size) if size is not None and selection.may_fall_short else k
    return replace(
        selection,
        order=order,
        scores=scores,
        size=size,
        step_scores=_moved_steps(selection, order),
        subsets={
            at: subset for at, subset in selection.subsets.items() if at != size and np.isin(forced, subset).all()
        },
        reasons=reasons,
        details=json.loads(json.dumps(dict(selection.details), default=_plain), parse_constant=lambda _: None),
        notes=notes,
    )


def _first_of_each(*orders: Ints) -> Ints:
    joined = np.concatenate(orders, dtype=np.intp, casting="unsafe")
    places, first = np.arange(len(joined)), np.full(joined.max(initial=0) + 1, len(joined))
    np.minimum.at(first, joined, places)
    return np.compress(first[joined] == places, joined)


def _moved_steps(selection: Selection, order: Ints) -> Any:
    if selection.step_scores is None:
        return None
    by_column = np.full(len(order), np.nan)
    by_column[selection.order[: len(selection.step_scores)]] = selection.step_scores[: len(selection.order)]
    return by_column[order]


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise BadSelection(f"details must be JSON, but they hold a {type(value).__name__}")


def _fault(selection: Any, count: int) -> str:
    if not isinstance(selection, Selection):
        return f"a {type(selection).__name__}, not a Selection"
    for columns in map(np.asarray, [selection.order, *selection.subsets.values()]):
        if len(columns) and (columns.dtype.kind not in "iu" or columns.min() < 0 or columns.max() >= count):
            return f"columns that are not whole numbers from 0 to {count - 1}"
        if len(columns) and np.bincount(columns).max() > 1:
            return "a column twice"
    if any(len(subset) != size for size, subset in selection.subsets.items()):
        return "a subset under a size that is not its own"
    if selection.size is not None and not 0 <= selection.size <= len(selection.order):
        return f"a size of {selection.size} for an order of {len(selection.order)} columns"
    for name, numbers in (("scores", selection.scores), ("carry", selection.carry)):
        if numbers is not None and np.shape(numbers) != (count,):
            return f"{name} of shape {np.shape(numbers)} for {count} columns"
    if selection.scores is not None and not np.isfinite(selection.scores).all():
        return "scores that are not finite"
    return ""
