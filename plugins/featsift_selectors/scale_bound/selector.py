"""Add the column that most improves the leave-one-out margin, under the learned scales."""

from typing import Any

import numpy as np

from featsift_sdk import Accepts, Context, Floats, Ints, Notice, Problem, Reason, Selection, Selector, best_first
from featsift_selectors.scale_bound.classifier import Classifier
from featsift_selectors.scale_bound.params import Params
from featsift_selectors.scale_bound.search import Search
from featsift_selectors.scale_bound.shapes import Shapes
from featsift_selectors.scale_bound.tuning import tuned

LEAST_GAIN = 0.003  # of the margin so far
PATIENCE = 5
SCORE_NAME = "margin alone"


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
        scores = np.zeros(problem.column_count)
        scores[shapes.columns] = search.margins()
        order, steps, size = _add_columns(search, problem, scores, context)

        ranking, invalid = best_first(scores), np.setdiff1d(np.arange(problem.column_count), shapes.columns)
        order = np.append(order, ranking[~np.isin(ranking, np.append(order, invalid))])
        reasons = [Reason("INVALID", "its range is too small to give it a scale", invalid)]
        if problem.k is None:
            size = size if params.stop else len(order)
            reasons.append(Reason("NO_GAIN", f"it does not improve the margin of the {size} selected", order[size:]))
        return Selection(
            order,
            scores,
            size,
            SCORE_NAME,
            step_scores=steps,
            reasons=reasons,
            details=_details(problem, order[:size], params),
            warnings=[
                Notice("UNMATCHED_COLUMN", f'The parameters name "{pattern}", which matches no usable column.')
                for pattern in params.unmatched(problem.names)
            ],
        )


def _add_columns(search: Search, problem: Problem, scores: Floats, context: Context) -> tuple[Ints, Floats, int]:
    """The columns in order, the margin with each, and how many to keep."""
    steps: dict[int, float] = dict.fromkeys(problem.forced.tolist(), np.nan)
    size, best = len(steps), 0.0
    for column, margin in search.steps(problem.forced):
        if column in steps:
            steps[column] = best = margin
            continue
        if len(steps) >= (size + PATIENCE if problem.k is None else problem.k):
            break
        steps[column] = margin
        if problem.k is not None or not size or margin > best * (1 + LEAST_GAIN):
            size, best = len(steps), margin
        context.report(
            0.2 + 0.7 * len(steps) / (problem.k or len(steps) + 2 * PATIENCE),
            "adding columns",
            best=Selection(np.array(list(steps)), scores, size, SCORE_NAME),
            best_score=best,
            curves={"margin": (len(steps), margin)},
        )
    return np.array(list(steps), np.intp), np.array(list(steps.values())), size


def _details(problem: Problem, picks: Ints, params: Params) -> dict[str, Any]:
    """A floor depends on the other columns, so these come from the fit on the picks, which `predict` repeats."""
    classifier = Classifier.fit(problem, picks, params)
    floors = sorted(zip(classifier.places.tolist(), classifier.floors.tolist(), strict=True))
    return {
        "lower_bounds": {problem.names[picks[place]]: floor for place, floor in floors},
        **classifier.params.model_dump(include={"multiple", "cap", "discount", "log_scale"}),
    }
