"""Telling signal from chance, without running a selector again."""

import math
from dataclasses import replace

import numpy as np

from featsift_sdk import Floats, Ints, Notice, Problem, Selection, Target, blocks, in_parallel, thread_count

CELLS = 10  # of a column, missing included
FEWEST_BUNDLES, FEWEST_BUNDLE_ROWS = 5, 4  # with fewer rows, correlations are too coarse for a t-test


def no_signal(selection: Selection, problem: Problem, evidence: str, may_empty: bool) -> Selection:
    """Warn, and without k keep only the forced columns."""
    outcome = "These picks may be noise."
    # Picks that are carried on rest on earlier periods too, which one thin period must not undo.
    if selection.carry is not None and problem.previous and problem.previous.size:
        outcome = "The picks rest on earlier periods."
    elif problem.k is None and may_empty:
        kept = [reason for reason in selection.reasons if reason.selected]
        selection, outcome = replace(selection, size=len(problem.forced), reasons=kept), "No column was chosen."
    others = [notice for notice in selection.warnings if notice.code != "NO_SIGNAL"]
    warning = Notice("NO_SIGNAL", f"No signal that these rows can tell from chance: {evidence}. {outcome}")
    return replace(selection, warnings=[warning, *others])


def some_column_tells(problem: Problem, risk: float, first: Ints | None = None) -> bool:
    """Whether a G-test ties any one column to a target, allowing for their numbers. `first` are likely ones."""
    needed = math.log(problem.column_count * len(problem.targets) / risk)
    columns = np.arange(problem.column_count)
    groups = [columns[block] for block in blocks(len(columns), (1 << 18) // problem.row_count)]

    def tells(group: Ints) -> bool:
        cells = _cells(problem.values[:, group], problem.levels[group])
        return any((_surprise(cells, target.as_classes()) > needed).any() for target in problem.targets)

    if first is not None and any(map(tells, first[:3, None])):
        return True
    return any(any(in_parallel(tells, groups[some])) for some in blocks(len(groups), thread_count()))


def some_column_tells_within(problem: Problem, bundles: Ints, risk: float) -> bool:
    """Whether a column goes with a target the same way in bundle after bundle: a t-test on their correlations."""
    order = np.argsort(bundles, kind="stable")
    order = order[np.bincount(bundles)[bundles[order]] >= FEWEST_BUNDLE_ROWS]
    starts, sizes = np.unique(bundles[order], return_index=True, return_counts=True)[1:]
    if len(starts) < FEWEST_BUNDLES:
        return False
    from scipy.special import stdtrit

    def standardised(values: Floats) -> Floats:
        """Within each bundle. A missing value lies at the mean."""
        present = ~np.isnan(values)
        values = np.where(present, values - np.repeat(np.fmin.reduceat(values, starts), sizes, axis=0), 0.0)
        means = np.add.reduceat(values, starts) / np.maximum(np.add.reduceat(present.astype(float), starts), 1)
        values = present * (values - np.repeat(means, sizes, axis=0))
        return values / np.repeat(np.sqrt(np.add.reduceat(values**2, starts)) + 1e-300, sizes, axis=0)

    needed = -stdtrit(len(starts) - 1, risk / (2 * problem.column_count * len(problem.targets)))
    outcomes = [standardised(target.values[order, None].astype(float)) for target in problem.targets]
    for block in blocks(problem.column_count, (1 << 18) // len(order)):
        columns = standardised(problem.values[order, block].astype(float))
        for outcome in outcomes:
            each = np.add.reduceat(columns * outcome, starts)
            if (np.abs(each.mean(axis=0)) > needed * each.std(axis=0, ddof=1) / np.sqrt(len(starts))).any():
                return True
    return False


def beyond_luck(score: float, target: Target, size: int, column_count: int) -> bool:
    """Whether a held-out balanced accuracy or R² is more than the luckiest of all subsets of a size would reach."""
    subsets = math.lgamma(column_count + 1) - math.lgamma(size + 1) - math.lgamma(column_count - size + 1)
    if target.is_numeric:
        surprise = -(len(target.values) - 3) / 2 * math.log(max(1 - score, 1e-3))
    else:
        sizes = target.class_sizes[target.class_sizes > 0]
        rows, chance, score = len(sizes) ** 2 / (1 / sizes).sum(), 1 / len(sizes), min(score, 1 - 1e-9)
        if score <= chance:
            return False
        surprise = rows * (score * math.log(score / chance) + (1 - score) * math.log((1 - score) / (1 - chance)))
    return bool(surprise > subsets + math.log(100))


def _cells(values: Floats, levels: Ints) -> Ints:
    """Numbers by quartile, with a cell for the rows that tie on one; categories by code."""
    ordered, present = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    cells = np.zeros(values.shape, np.intp)
    for share in (0.25, 0.5, 0.75):
        place, columns = (present * share).astype(np.intp), np.arange(len(levels))
        cut = ordered[place, columns]
        crowded = cut == ordered[np.maximum(place - 1, 0), columns]
        cells += (values >= cut).astype(np.intp) + (crowded & (values > cut))
    codes = np.nan_to_num(values[:, levels > 0]).astype(np.intp)
    cells[:, levels > 0] = codes % (CELLS - 1)
    cells[np.isnan(values)] = CELLS - 1
    return cells


def _surprise(cells: Ints, target: Target) -> Floats:
    """For each column, about −ln of the chance of so large a G: Wilson and Hilferty's root, then a normal tail."""
    (rows, count), classes = cells.shape, target.class_count
    keys = (np.arange(count) * CELLS + cells) * classes + target.values[:, None]
    table = np.bincount(keys.ravel(), minlength=count * CELLS * classes).reshape(count, CELLS, classes)
    by_cell, by_class = table.sum(axis=2), table.sum(axis=1)
    expected = by_cell[:, :, None] * by_class[:, None, :] / rows
    g = 2 * (table * np.log(np.maximum(table, 1) / np.maximum(expected, 1e-300))).sum(axis=(1, 2))
    cell_count, class_count = (by_cell > 0).sum(axis=1), (by_class > 0).sum(axis=1)
    freedom = np.maximum((cell_count - 1) * (class_count - 1), 1)
    g /= 1 + (cell_count + 1) * (class_count + 1) / (6 * rows)  # Williams's correction for small tables
    z = np.maximum((np.cbrt(g / freedom) - 1 + 2 / (9 * freedom)) / np.sqrt(2 / (9 * freedom)), 1e-9)
    surprise: Floats = z**2 / 2 + np.log(z * math.sqrt(2 * math.pi))
    return surprise
