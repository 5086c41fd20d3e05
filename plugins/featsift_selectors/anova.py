"""`anova`: the F statistic of each column against the target."""

import numpy as np

from featsift_sdk import (
    Accepts,
    Context,
    Floats,
    NoParams,
    Problem,
    Selection,
    Selector,
    best_first,
    blocks,
    hookimpl,
    in_parallel,
)

TILE_ROWS, TILE_CELLS = 1024, 1 << 16
LEAST_UNEXPLAINED = 1e-12  # keeps a perfect column's F finite


class Anova(Selector[NoParams]):
    """Ranks columns by the F statistic: how far apart the classes' means lie, or how well a line fits a number."""

    name = "anova"

    def accepts(self, params: NoParams) -> Accepts:
        return Accepts(numeric_target=True, weights=True)

    def select(self, problem: Problem, params: NoParams, context: Context) -> Selection:
        context.report(0, "comparing means")
        rows, target = problem.row_count, problem.target
        weights = np.full(rows, 1 / rows) if problem.weights is None else problem.weights / problem.weights.sum()
        freedom = 1 if target.is_numeric else max(1, int(np.count_nonzero(target.class_sizes)) - 1)
        explained = _explained_in_numbers(problem, weights)
        for column in np.flatnonzero(problem.is_category):
            explained[column] = _explained_in_category(problem, problem.values[:, column], weights, freedom)
        scores = explained / np.maximum(1 - explained, LEAST_UNEXPLAINED) * (max(1, rows - freedom - 1) / freedom)
        order = best_first(scores)
        return Selection(order, scores, score_name="F statistic", step_scores=scores[order])


def _explained_in_numbers(problem: Problem, weights: Floats) -> Floats:
    """The share of each column's variance that the target explains."""
    target = problem.target
    classes = np.zeros(problem.row_count, np.intp) if target.is_numeric else target.values
    by_class = np.argsort(classes, kind="stable")
    # Each class's part of this is a direction of unit length; a column's projection on those is what is explained.
    lengths = np.sqrt(np.bincount(classes, weights))[classes]
    along = weights * (_standardised(target.values, weights) if target.is_numeric else 1 / lengths)
    unit_sums = np.bincount(classes, along)[:, None]
    spans = problem.extremes().high - problem.extremes().low
    scales = 1 / np.where(spans > 1e-300, spans, np.inf)  # or the squares could overflow
    tiles = [by_class[block] for block in blocks(len(classes), TILE_ROWS)]

    def explain(block: slice) -> Floats:
        values, width = problem.values[:, block], block.stop - block.start
        projections, means, squares = np.zeros((len(unit_sums), width)), np.zeros(width), np.zeros(width)
        for rows in tiles:
            # From the first row, so that an offset costs no digits and a constant is exactly zero.
            shifted, present = values[rows] - values[0].astype(np.float64), np.unique(classes[rows])
            shifted *= scales[block]
            projections[present] += ((classes[rows] == present[:, None]) * along[rows]) @ shifted
            means += weights[rows] @ shifted
            squares += weights[rows] @ np.square(shifted, out=shifted)
        variances = squares - means**2
        between = np.square(projections - unit_sums * means).sum(axis=0)
        return np.asarray(between / np.where(variances > 0, variances, np.inf))

    return np.concatenate(in_parallel(explain, blocks(problem.column_count, TILE_CELLS // len(tiles[0]))))


def _explained_in_category(problem: Problem, column: Floats, weights: Floats, freedom: int) -> float:
    """Cramér's V², or the share of a numeric target's variance, less the chance of having more than two levels."""
    codes, target = column.astype(np.intp), problem.target
    shares = np.bincount(codes, weights)
    steps = int(np.count_nonzero(shares)) - 1
    if not steps:
        return 0.0
    if target.is_numeric:
        sums = np.bincount(codes, weights * _standardised(target.values, weights))
        found = float(np.sum(sums[shares > 0] ** 2 / shares[shares > 0]))
    else:
        pairs, cells = np.unique(codes * target.class_count + target.values, return_inverse=True)
        by_chance = (
            shares[pairs // target.class_count] * np.bincount(target.values, weights)[pairs % target.class_count]
        )
        found = (float(np.sum(np.bincount(cells, weights) ** 2 / by_chance)) - 1) / min(steps, freedom)

    def unexplained_by_chance(steps: int) -> float:
        """At two deviations above the mean of a chi-squared."""
        degrees = steps * freedom
        return float(1 - (degrees + 2 * np.sqrt(2 * degrees)) / min(steps, freedom) * (weights @ weights))

    if steps > 1 and unexplained_by_chance(steps) <= 0:
        return 0.0
    return max(0.0, 1 - (1 - found) * (unexplained_by_chance(1) / unexplained_by_chance(steps) if steps > 1 else 1))


def _standardised(numbers: Floats, weights: Floats) -> Floats:
    centred = numbers - np.average(numbers, weights=weights)
    return np.asarray(centred / (np.sqrt(np.average(centred**2, weights=weights)) or 1))


@hookimpl
def featsift_selectors() -> list[Selector[NoParams]]:
    return [Anova()]
