"""One period of a series: a pure function of its table and of what the last period retained."""

import numpy as np

from featsift_sdk import Accepts, Context, Previous, Problem, Selection, Selector
from featsift_selectors.periodic.evidence import GROWTH, best_by_luck, gather
from featsift_selectors.periodic.params import Params
from featsift_selectors.periodic.places import Places


class Periodic(Selector[Params]):
    """Keeps last period's columns unless they have lost their power, and fills their places with the best others."""

    name = "periodic"

    def accepts(self, params: Params) -> Accepts:
        return Accepts(missing=True, several_targets=True)

    def select(self, problem: Problem, params: Params, context: Context) -> Selection:
        previous = problem.previous or Previous(problem.forced[:0], 0, np.full(problem.column_count, np.nan))
        evidence = gather(problem, previous, params, context)
        size, warnings = previous.size if problem.k is None else problem.k, []
        has_grown = problem.row_count >= GROWTH * previous.details.get("mean_rows", np.inf)
        if problem.k is None and (not size or (has_grown and params.preset != "classic")):
            sizing = context.part("size", 0.2, 0.9).select("mi-entropy", problem, {"preset": params.preset})
            size, warnings = max(size, len(sizing.selected)), [] if size else list(sizing.warnings)

        context.report(0.9, "filling the places")
        places = Places(problem, previous.picks, evidence, params, context.rng)
        places.fill(max(size, len(problem.forced)), lambda: best_by_luck(problem, params, context.part("luck", 0.9, 1)))
        stayed = np.isin(previous.picks, places.picks).sum()
        return Selection(
            order=np.append(places.picks, places.ranking[~np.isin(places.ranking, places.picks)]),
            scores=np.nan_to_num(evidence.now),
            size=len(places.picks),
            score_name="smoothed sensitivity" if params.smoothing else "sensitivity",
            reasons=places.reasons,
            details=evidence.details | {"turnover": 1 - stayed / previous.size if previous.size else None},
            carry=evidence.now,
            may_fall_short=params.shrink,
            warnings=warnings,
        )
