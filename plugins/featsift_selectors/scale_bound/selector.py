"""Add the column that most improves the leave-one-out margin, under the learned scales."""

from collections.abc import Iterator

import numpy as np

from featsift_sdk import (
    Accepts,
    Context,
    Floats,
    Ints,
    Notice,
    Problem,
    Reason,
    Selection,
    Selector,
    best_first,
    blocks,
    in_parallel,
)
from featsift_selectors.scale_bound.classifier import Classifier
from featsift_selectors.scale_bound.floors import learn_floors
from featsift_selectors.scale_bound.margin import LeftOut
from featsift_selectors.scale_bound.params import Params
from featsift_selectors.scale_bound.shapes import Shapes, summed_terms
from featsift_selectors.scale_bound.tuning import tuned

ROWS = 4000
BLOCK_CELLS = 1 << 15
LEAST_GAIN = 0.002
PATIENCE = 5


class ScaleBound(Selector[Params]):
    """Picks the columns that best part the classes for a nearest-centre classifier whose scales have floors."""

    name = "scale-bound"
    model = "scale-bound"

    def accepts(self, params: Params) -> Accepts:
        return Accepts(missing=True)

    def select(self, problem: Problem, params: Params, context: Context) -> Selection:
        context.report(0, "learning the floors")
        shapes = Shapes.of(problem, np.arange(problem.column_count), params)
        search = Search(shapes, tuned(shapes, params))
        scores = np.full(problem.column_count, -1.0)
        scores[shapes.columns] = search.margins()
        forced, invalid = problem.forced.tolist(), np.setdiff1d(np.arange(problem.column_count), shapes.columns)
        order, steps = list(forced), [np.nan] * len(forced)
        size, best = len(forced), -np.inf
        for column, margin in search.steps(problem.forced):
            if column in forced:
                steps[forced.index(column)] = best = margin
                continue
            if len(order) >= (size + PATIENCE if problem.k is None else problem.k):
                break
            order.append(column)
            steps.append(margin)
            if problem.k is not None or margin > best + LEAST_GAIN:
                size, best = len(order), margin
            context.report(
                0.2 + 0.7 * len(order) / (problem.k or len(order) + 2 * PATIENCE),
                "adding columns",
                best=Selection(np.array(order), scores, size, "margin alone"),
                best_score=best,
                curves={"margin": (len(order), margin)},
            )

        ranking = best_first(scores)
        whole = np.concatenate([np.array(order, np.intp), ranking[~np.isin(ranking, [*order, *invalid])]])
        if problem.k is None and not params.stop:
            size = len(whole)
        picks, left_out = whole[:size], whole[size:]
        # Floors depend on the company that a column keeps, so these are of the fit that `predict` repeats.
        classifier = Classifier.fit(problem, picks, params)
        floors = dict(zip(picks[classifier.places].tolist(), classifier.floors.tolist(), strict=True))
        reasons = [Reason("INVALID", "its range is too small to give it a scale", invalid)]
        if problem.k is None:
            reasons.append(Reason("NO_GAIN", f"it does not improve the margin of the {size} selected", left_out))
        unmatched = ", ".join(f'"{pattern}"' for pattern in params.unmatched(problem.names))
        return Selection(
            whole,
            scores,
            size,
            score_name="margin alone",
            step_scores=np.array(steps),
            reasons=reasons,
            details={
                "lower_bounds": {problem.names[pick]: floors[pick] for pick in picks.tolist() if pick in floors},
                **classifier.params.model_dump(include={"multiple", "cap", "discount", "log_scale"}),
            },
            warnings=[Notice("UNMATCHED_COLUMNS", f"The parameters name no usable column by {unmatched}.")]
            * bool(unmatched),
        )


class Search:
    """The rows' distances under the columns taken so far. A candidate adds one term to each."""

    def __init__(self, shapes: Shapes, params: Params) -> None:
        floors = learn_floors(shapes, params)
        self.shapes = shapes.thinned(ROWS)
        self.left_out = LeftOut.of(self.shapes)
        self.scales, self.offsets = shapes.scales(floors), shapes.offsets(floors, bool(params.log_scale))
        terms, offsets = self.left_out.own_terms(floors)
        self.own_terms = terms + offsets if params.log_scale else terms
        self.own, self.others = np.zeros(terms.shape[1]), self.left_out.only_others()

    def margins(self) -> Floats:
        """With each column added."""
        parts = blocks(len(self.scales), BLOCK_CELLS // len(self.own))
        return np.concatenate([np.empty(0), *in_parallel(self._margins, parts)])

    def steps(self, forced: Ints) -> Iterator[tuple[int, float]]:
        """Each column as it is taken, with the margin then."""
        shapes = self.shapes
        waiting, taken = np.isin(shapes.columns, forced), np.zeros(len(shapes.columns), bool)
        while not taken.all():
            margins = self.margins().round(10)
            place = int(np.where(waiting if waiting.any() else ~taken, margins, -np.inf).argmax())
            waiting[place], taken[place], one = False, True, slice(place, place + 1)
            self.others += self.offsets[one].T + summed_terms(
                shapes.values[one], shapes.centres[one], self.scales[one], shapes.limits[one], shapes.power
            )
            self.own += self.own_terms[place]
            yield int(shapes.columns[place]), float(margins[place])

    def _margins(self, block: slice) -> Floats:
        from featsift_selectors.kernels.centres import nearest_with_each

        shapes, gaps = self.shapes, np.full(self.own_terms[block].shape, np.inf)
        nearest_with_each(
            shapes.values[block],
            shapes.centres[block],
            self.scales[block],
            self.offsets[block],
            shapes.limits[block],
            shapes.power,
            self.others,
            np.empty(len(self.own)),
            gaps,
        )
        gaps -= self.own_terms[block]
        gaps -= self.own
        return self.left_out.margin(gaps)
