"""How well a chromosome's columns and distance retrieve each row's classmates."""

from collections.abc import Sequence

import numpy as np

from featsift_sdk import Context, Floats, Ints, Problem, Refusal, blocks, in_parallel
from featsift_selectors.ga.chromosome import FULL_WEIGHT, Chromosome, Scored
from featsift_selectors.ga.params import Params
from featsift_selectors.ga.scaling import standardised

BLOCK_CELLS = 1 << 17  # so many distances stay in the cache until they are ranked
THREADED_ROWS = 400  # with fewer, threads would mostly wait for the interpreter


class Fitness:
    """Scores chromosomes on all the rows of one problem, each only once."""

    def __init__(self, problem: Problem, params: Params, context: Context) -> None:
        target = problem.target
        groups = np.arange(problem.row_count) if problem.groups is None else problem.groups
        mates = target.class_sizes[target.values] - _sizes(groups * target.class_count + target.values)
        if not mates.any():
            what = "rows" if problem.groups is None else "groups"
            raise Refusal("NO_CLASSMATES", f"ga needs a class with at least two {what}")
        self.groups_apart = problem.groups_apart
        self.distances = {name: context.distance(name) for name in params.distances}
        self.values = standardised(problem) if params.standardise else problem.values
        self.mismatch = problem.is_category.astype(np.float32)
        self.classes = target.values.astype(np.int32)
        self.depths = np.minimum(mates, params.depth or problem.row_count).astype(np.int32)
        # A class of one is retrieved like any other row, but asks for nothing.
        shares = (mates > 0) * (1.0 if problem.weights is None else problem.weights)
        if params.balance:
            shares /= np.where(mates > 0, np.bincount(target.values, shares)[target.values], 1)
        self.shares = shares / shares.sum()
        # What a constant column scores.
        self.chance = float((self.shares * mates / (problem.row_count - _sizes(groups))).sum())
        self.blocks = blocks(problem.row_count, max(16, BLOCK_CELLS // problem.row_count // 4 * 4))
        self.known: dict[Chromosome, Scored] = {}

    def score(self, chromosomes: Sequence[Chromosome]) -> list[Scored]:
        new = [chromosome for chromosome in dict.fromkeys(chromosomes) if chromosome not in self.known]
        threaded = len(self.classes) >= THREADED_ROWS
        self.known.update(zip(new, in_parallel(self._score, new) if threaded else map(self._score, new), strict=True))
        return [self.known[chromosome] for chromosome in chromosomes]

    def _score(self, chromosome: Chromosome) -> Scored:
        from featsift_selectors.kernels.retrieval import retrieval_scores

        rows, mismatch = self._weighted(chromosome)
        between = self.distances[chromosome.distance].between
        scores = np.empty(len(rows))
        for block in self.blocks:
            distances = self.groups_apart(between(rows[block], rows, mismatch), block)
            scores[block] = retrieval_scores(distances, block.start, self.classes, self.depths)
        fitness = float((scores * self.shares).sum())
        error = float(np.square((scores - fitness) * self.shares).sum()) ** 0.5
        # Rounded, so that the order of a sum cannot break a tie or miss a fitness of 1.
        return Scored(chromosome, round(fitness, 12), error)

    def _weighted(self, chromosome: Chromosome) -> tuple[Floats, Floats]:
        columns = np.array(chromosome.columns)
        rows, mismatch = self.values.T[columns].T, self.mismatch[columns]
        if min(chromosome.weights) == FULL_WEIGHT:
            return rows, mismatch
        weights = np.array(chromosome.weights, np.float32) / FULL_WEIGHT
        return rows * np.where(mismatch > 0, 1, weights), mismatch * weights


def _sizes(codes: Ints) -> Ints:
    """For each row, how many rows have its code."""
    _, places, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return counts[places]
