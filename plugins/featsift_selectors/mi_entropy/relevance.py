"""How much each column says about the target, and how much it would seem to say by chance."""

from dataclasses import dataclass

import numpy as np

from featsift_sdk import Bools, Context, Floats, Problem
from featsift_selectors.mi_entropy.likeness import Triangle
from featsift_selectors.mi_entropy.pair_sums import PairSums
from featsift_selectors.mi_entropy.params import Params
from featsift_selectors.mi_entropy.sorted_sums import SortedSums

NULL_GRID = 16  # columns in one cell of this grid differ, under chance, by about a tenth of a standard deviation
ROUNDING = 1e-7


@dataclass(frozen=True)
class Relevance:
    """In bits. The arrays have one number for each column."""

    information: Floats  # I(column; target)
    chance: Floats  # its mean under shuffled targets; 0 where no parameter calls for it
    entropy: Floats  # H(column)
    target_entropy: float
    row_count: int

    @property
    def varies(self) -> Bools:
        return self.entropy > ROUNDING

    def scores(self, params: Params) -> Floats:
        return self.information - self.chance if params.corrected else self.information


def relevance_of(problem: Problem, params: Params, context: Context, stop: float = 1.0) -> Relevance:
    triangle = Triangle.of(problem, params)
    is_numeric = any(target.is_numeric for target in problem.targets)
    sums = PairSums.of(problem, triangle) if is_numeric else SortedSums(problem, triangle)
    return measure(sums, problem.row_count, params, context.part("relevance", 0, stop))


def measure(sums: SortedSums | PairSums, row_count: int, params: Params, context: Context) -> Relevance:
    log_shares, log_sizes, levels = sums.observed(lambda done: context.report(0.8 * done, "scoring columns"))
    entropy = np.log2(row_count) - log_sizes / row_count
    varies = entropy > ROUNDING
    information, chance = varies * (sums.target_entropy + log_shares / row_count), np.zeros(len(entropy))
    if params.corrected or params.significance < 1:
        # What ties and levels do to the null shows in two counts of a column's effective levels: Σ 1/|x| and 2^H.
        freedoms = np.maximum([levels - 1, 2**entropy - 1], 0) * max(sums.target_levels - 1, 0)
        cells = np.ceil(NULL_GRID * np.sqrt(freedoms) * varies)
        order = np.lexsort([information, entropy, levels])  # so that the order of the columns changes nothing
        keys = cells[0] + 1j * cells[1]
        distinct, first = np.unique(keys[order], return_index=True)
        nulls = sums.shuffled(order[first], context.rng, lambda done: context.report(0.8 + 0.2 * done, "shuffling"))
        chance = varies * (sums.target_entropy + nulls[np.searchsorted(distinct, keys)] / row_count)
    return Relevance(information, chance, entropy, sums.target_entropy, row_count)


def bar(chance: Floats, row_count: int, significance: float) -> Floats:
    """The information that an irrelevant column exceeds with that probability, given its mean under shuffles.

    So far out, shuffles are too few to count. 2n·I in nats has at most the tail of a χ² with the same mean, whose
    quantile is Wilson and Hilferty's.
    """
    from statistics import NormalDist

    unit = 2 * row_count * np.log(2)
    freedom = np.maximum(chance * unit, 1)
    freedom += 0.3 * np.sqrt(freedom)  # about the standard error of a mean of so few shuffles
    spread = np.sqrt(2 / (9 * freedom))
    return np.asarray(freedom * (1 - spread**2 - NormalDist().inv_cdf(significance) * spread) ** 3 / unit)
