"""Where each class lies in each column, and how widely."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from featsift_sdk import Floats, Ints, Problem, blocks, in_parallel
from featsift_selectors.scale_bound.params import Params, by_column

BLOCK_CELLS = 1 << 16


@dataclass(frozen=True)
class Shapes:
    """Of the valid columns and the classes that have rows."""

    columns: Ints  # the problem's, in order of name, so that the table's order changes nothing
    names: Sequence[str]
    codes: Ints  # the target's code for each class
    sizes: Ints  # (classes,)
    power: float
    values: Floats  # (columns, rows), the rows by class; perhaps a sample of those that were measured
    classes: Ints  # (rows,)
    limits: Floats  # (columns,): no deviation counts for more. It is 1 for a category
    ranges: Floats  # (columns,)
    centres: Floats  # (columns, classes): the mean, or a category's mode
    spreads: Floats  # (columns, classes)
    leads: Floats  # (columns, classes): by how many rows a mode leads the next level
    pooled: Floats  # (columns,): the within-class deviation
    contrasts: Floats  # (columns,): F, or a category's χ² by its freedom; about 1 where the classes do not differ

    @classmethod
    def of(cls, problem: Problem, columns: Ints, params: Params) -> "Shapes":
        columns = np.array(sorted(columns.tolist(), key=problem.names.__getitem__), np.intp)
        codes, classes, sizes = np.unique(problem.target.values, return_inverse=True, return_counts=True)
        by_class, starts, power = np.argsort(classes, kind="stable"), np.cumsum(sizes) - sizes, params.power
        classes, limits = classes[by_class], np.where(problem.is_category[columns], 1, np.inf)
        imputed, values = problem.imputed().values, np.empty((len(columns), problem.row_count))
        ranges, pooled, contrasts = np.zeros((3, len(columns)))
        centres, spreads, leads = np.zeros((3, len(columns), len(codes)))

        def measure(block: slice) -> None:
            part = values[block] = imputed.T[columns[block]].astype(np.float64, copy=False).take(by_class, axis=1)
            ranges[block] = np.minimum(np.ptp(part, axis=1), limits[block])
            centres[block] = np.add.reduceat(part, starts, axis=1) / sizes
            categories = block.start + np.flatnonzero(limits[block] == 1)
            for place in categories:
                centres[place], leads[place], contrasts[place] = _modes(values[place].astype(np.intp), classes)
            # In units of the range, so that no power overflows.
            units = np.where(ranges[block] > 0, ranges[block], 1)[:, None]
            part -= np.repeat(centres[block], sizes, axis=1)
            part /= units
            totals = np.add.reduceat(np.minimum(np.abs(part, out=part), 1, out=part) ** power, starts, axis=1)
            within = (totals.sum(axis=1) / max(1, len(classes) - len(sizes))) ** (1 / power)
            spreads[block], pooled[block] = units * (totals / sizes) ** (1 / power), units[:, 0] * within
            shifts = (centres[block] - centres[block] @ sizes[:, None] / len(classes)) / units
            ratios = shifts**2 @ sizes / max(1, len(sizes) - 1) / np.maximum(within, 1e-6) ** 2
            np.copyto(contrasts[block], ratios, where=limits[block] > 1)

        in_parallel(measure, blocks(len(columns), max(8, BLOCK_CELLS // problem.row_count)))
        names = [problem.names[column] for column in columns.tolist()]
        shapes = cls(
            columns,
            names,
            codes,
            sizes,
            power,
            values,
            classes,
            limits,
            ranges,
            centres,
            spreads,
            leads,
            pooled,
            contrasts,
        )
        valid = ranges > by_column(params.min_ranges, names, params.min_range * (limits > 1))
        return shapes if valid.all() else shapes.take(np.flatnonzero(valid))

    def scales(self, floors: Floats) -> Floats:
        return np.maximum(self.spreads, floors[:, None])

    def offsets(self, floors: Floats, log_scale: bool) -> Floats:
        """p·log(scale), less what all classes share, so that it is never negative."""
        return np.asarray(log_scale * self.power * np.log(self.scales(floors) / floors[:, None]))

    def take(self, places: Ints) -> "Shapes":
        arrays = ("columns", "values", "limits", "ranges", "centres", "spreads", "leads", "pooled", "contrasts")
        names = [self.names[place] for place in places.tolist()]
        return replace(self, names=names, **{array: getattr(self, array)[places] for array in arrays})

    def thinned(self, row_count: int) -> "Shapes":
        """About so many rows, evenly from each class. No generator is used: a refit must give the same floors."""
        if len(self.classes) <= row_count:
            return self
        quotas = np.minimum(self.sizes, max(5, row_count // len(self.sizes)))
        starts = np.cumsum(self.sizes) - self.sizes
        rows = np.concatenate(
            [at + np.arange(quota) * size // quota for at, size, quota in zip(starts, self.sizes, quotas, strict=True)]
        )
        return replace(self, values=self.values.take(rows, axis=1), classes=self.classes[rows])


def summed_terms(values: Floats, centres: Floats, scales: Floats, limits: Floats, power: float) -> Floats:
    """(classes, rows): D to the power, times the number of columns."""
    from featsift_selectors.kernels.centres import add_terms

    sums = np.zeros((centres.shape[1], values.shape[1]))
    add_terms(values, centres, scales, limits, power, sums)
    return sums


def _modes(levels: Ints, classes: Ints) -> tuple[Ints, Ints, float]:
    """Each class's mode and its lead, and the category's contrast."""
    width = int(levels.max()) + 2
    counts = np.bincount(classes * width + levels, minlength=(classes[-1] + 1) * width).reshape(-1, width)
    second, first = np.sort(counts, axis=1)[:, -2:].T
    seen = counts[:, counts.any(axis=0)]
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(levels)
    freedom = max(1, (len(seen) - 1) * (seen.shape[1] - 1))
    return counts.argmax(axis=1), first - second, float(((seen - expected) ** 2 / expected).sum() / freedom)
