"""Take the columns by falling information, and keep each one that is not redundant."""

import numpy as np

from featsift_sdk import Accepts, Context, Floats, Notice, Problem, Reason, Selection, Selector, Sensitivity, best_first
from featsift_selectors.mi_entropy.joint import sift_jointly
from featsift_selectors.mi_entropy.params import Params
from featsift_selectors.mi_entropy.relevance import ROUNDING, bar, relevance_of
from featsift_selectors.redundancy import Redundancy

NO_SIGNAL = Notice("NO_SIGNAL", "There is no signal: no column, taken alone, says more about the target than chance.")


class MiEntropy(Selector[Params]):
    """Ranks columns by fuzzy mutual information, and skips those that repeat the ones kept; picks its own size."""

    name = "mi-entropy"

    def accepts(self, params: Params) -> Accepts:
        exact = params.targets == "exact"
        return Accepts(missing=True, numeric_target=exact, several_targets=exact)

    def select(self, problem: Problem, params: Params, context: Context) -> Selection:
        relevance = relevance_of(problem, params, context, stop=0.4 if params.relevance == "joint" else 0.8)
        scores, relevant, needed = relevance.scores(params), relevance.varies, np.zeros(problem.column_count)
        if params.significance < 1:
            least = bar(relevance.chance, problem.row_count, params.significance / problem.column_count)
            relevant, needed = relevant & (relevance.information > least), least - params.corrected * relevance.chance
        # Rounded, so that equal columns tie whatever order their sums were taken in.
        ranking = best_first(np.where(relevance.varies, scores.round(10), -np.inf))
        candidates = ranking[relevance.varies[ranking] & ~np.isin(ranking, problem.forced)]

        rise = params.rise if params.test == "rank" else None
        redundancy = Redundancy.of(problem, context.rng, rise, on_ranks=params.scaling == "rank")
        room = max(0, (problem.column_count if problem.k is None else problem.k) - len(problem.forced))
        if params.relevance == "joint":
            sifted = sift_jointly(redundancy, candidates, relevant, room, params, context.part("joint", 0.4, 1))
        else:
            sifted = redundancy.sift(
                problem.forced,
                candidates[relevant[candidates]],
                room,
                lambda done: context.report(0.8 + 0.2 * done, "testing for redundancy"),
            )

        kept = np.append(problem.forced, sifted.passed)
        weak, spare = np.flatnonzero(~relevant), np.setdiff1d(np.flatnonzero(relevant), kept)
        fill = redundancy.least_redundant(kept, ranking[np.isin(ranking, spare)], max(0, (problem.k or 0) - len(kept)))
        order = np.append(kept, fill)
        but = "relevant, but " if params.significance < 1 else ""
        return Selection(
            order=np.append(order, ranking[~np.isin(ranking, order)]),
            scores=scores,
            size=len(kept),
            score_name="information above chance (bits)" if params.corrected else "information (bits)",
            reasons=[
                Reason("BEYOND_K", f"{but}beyond k = {problem.k}", spare),
                Reason(
                    "IRRELEVANT",
                    "within what luck can reach: it scores {score:.4f} bits, and needs over {needed:.4f}",
                    weak,
                    figures={"score": scores[weak], "needed": needed[weak]},
                ),
                Reason(
                    "REDUNDANT",
                    but + "it repeats the kept columns, {related} most (correlation {r:.2f})",
                    sifted.rejected,
                    sifted.nearest,
                    {"r": sifted.correlations},
                ),
            ],
            details={"target_entropy": relevance.target_entropy, "relevant_count": int(relevant.sum())},
            warnings=[] if relevant.any() or len(sifted.passed) else [NO_SIGNAL],
        )


class MiEntropySensitivity(Sensitivity):
    """The share of the target's entropy that a column explains, beyond chance."""

    name = "mi-entropy"

    def measure(self, problem: Problem, context: Context) -> Floats:
        params = Params()
        relevance = relevance_of(problem, params, context)
        return relevance.scores(params) / max(relevance.target_entropy, ROUNDING)
