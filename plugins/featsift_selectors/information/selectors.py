"""The four selectors, their parameters, and the greedy loop that they share."""

from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from featsift_sdk import Accepts, Binning, Context, Ints, PresetParams, Problem, Reason, Selection, Selector, best_first
from featsift_selectors.information.criteria import BestWorstCase, Criterion, LeastRedundant, MostJoint
from featsift_selectors.information.measures import Measures

SCORE_NAME = "information (bits)"
STEPS_WITHOUT_K = 100  # the other columns follow by relevance
MOST_BINS = 10
REPEATED_SHARE = 0.3  # a column repeats a pick that holds this much of what it has to say, and of its entropy
MOST_REPEATS = 100  # of the most relevant, that are named


class Params(PresetParams):
    classic: ClassVar[dict[str, Any]] = {"bins": 10, "binning": "uniform", "corrected": False}

    bins: int | None = Field(
        None, ge=2, le=255, description="Bins for a number column. By default 10, and fewer below 1,000 rows."
    )
    binning: Binning = Field("quantile", description="Bins of equal size (quantile) or of equal width (uniform).")
    corrected: bool = Field(True, description="Subtract the information that a column's levels show by chance.")


class Informed(Selector[Params]):
    def accepts(self, params: Params) -> Accepts:
        return Accepts(missing=True, weights=True)

    def measure(self, problem: Problem, params: Params, passes: int, conditional: bool = False) -> Measures:
        bins = params.bins or int(np.clip(np.cbrt(problem.effective_rows + 0.5), 3, MOST_BINS))
        # A column with one value for each class must not lose to its own binning.
        few = max(params.bins or MOST_BINS, problem.target.class_count)
        return Measures(problem, problem.binned(bins, params.binning, few), params.corrected, passes, conditional)


class Mi(Informed):
    """Ranks columns by their mutual information with the target. Fast, but blind to columns that repeat each other."""

    name = "mi"

    def select(self, problem: Problem, params: Params, context: Context) -> Selection:
        context.report(0, "measuring information")
        measures = self.measure(problem, params, passes=1)
        order = best_first(np.where(measures.tables.levels > 1, measures.relevance, -np.inf))
        return Selection(order, measures.relevance, score_name=SCORE_NAME, step_scores=measures.relevance[order])


class Greedy(Informed):
    criterion: type[Criterion]

    def select(self, problem: Problem, params: Params, context: Context) -> Selection:
        context.report(0, "measuring information")
        wanted = problem.k or min(problem.column_count, len(problem.forced) + STEPS_WITHOUT_K)
        criterion = self.criterion(self.measure(problem, params, wanted, conditional=self.criterion is MostJoint))
        for column in problem.forced.tolist():
            criterion.take(column)
        steps = [np.nan] * len(criterion.picks)

        def so_far(*reasons: Reason) -> Selection:
            order, scores = np.array(criterion.picks, np.intp), criterion.relevance
            return Selection(order, scores, score_name=SCORE_NAME, step_scores=np.array(steps), reasons=reasons)

        for _ in range(min(wanted - len(steps), int(np.count_nonzero(criterion.barred == 0)))):
            column, score = criterion.best()
            criterion.take(column)
            steps.append(score)
            context.report(len(steps) / wanted, "picking columns", best=so_far())
        return so_far(_redundant(criterion))


class Mrmr(Greedy):
    """Minimum redundancy, maximum relevance: information about the target, less the mean shared with the picks."""

    name = "mrmr"
    criterion = LeastRedundant


class Jmi(Greedy):
    """Joint mutual information: what a column and each pick together say about the target. It sees pairs' effects."""

    name = "jmi"
    criterion = MostJoint


class Cmim(Greedy):
    """Conditional mutual information maximisation: what a column adds to the pick that it adds least to."""

    name = "cmim"
    criterion = BestWorstCase


def _redundant(criterion: Criterion) -> Reason:
    """Columns that are clearly relevant, and mostly say what one pick says."""
    relevance, repeated = criterion.relevance, criterion.repeated()
    found: Ints = np.flatnonzero((repeated >= REPEATED_SHARE) & (relevance > max(0, relevance.max() / 4)))
    # A weak column adds little to any pick, so it must also be seen to go with this one.
    found = found[best_first(relevance[found])[:MOST_REPEATS]]
    shares = [criterion.measures.share_explained(column, criterion.closest[column]) for column in found]
    found = found[np.array(shares) >= REPEATED_SHARE]
    text = "relevant ({bits:.3g} bits), but it repeats {related}"
    return Reason("REDUNDANT", text, found, criterion.closest[found], {"bits": relevance[found]})
