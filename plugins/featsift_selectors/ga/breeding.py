"""Making chromosomes: the first generation, crossover, mutation and repair."""

from bisect import bisect
from collections.abc import Sequence
from random import Random

import numpy as np

from featsift_sdk import Problem
from featsift_selectors.ga.chromosome import FULL_WEIGHT, Chromosome
from featsift_selectors.ga.params import Params
from featsift_selectors.ga.seeds import LONGEST_SEED, relevance

SEED_SIZES = (1, 2, 3, 5, 8, 12, 20, LONGEST_SEED)  # without k
DISTANCE_MUTATIONS = 0.1  # the share of mutations that change the distance
WEIGHT_MUTATIONS = 0.5  # the share of the others that change a weight, when genes have one
WEIGHT_STEP = 25


class Breeder:
    """Every chromosome that it makes holds the forced columns, and k columns, or at least one without k.

    It draws from `random.Random`, which is many times faster than NumPy for one number at a time.
    """

    def __init__(self, problem: Problem, params: Params, rankings: list[list[int]]) -> None:
        self.params, self.rankings = params, rankings
        self.k, self.column_count = problem.k, problem.column_count
        self.forced = dict.fromkeys(problem.forced.tolist(), FULL_WEIGHT)
        self.relevance = relevance(rankings, problem)
        self.cumulative = np.cumsum(self.relevance).tolist()

    def first_generation(self, random: Random) -> list[Chromosome]:
        """The head of each ranking, then random chromosomes up to the population's size."""
        heads = [
            dict.fromkeys(list(dict.fromkeys([*self.forced, *ranking]))[:size], FULL_WEIGHT)
            for ranking in self.rankings
            for size in ([self.k] if self.k else [*SEED_SIZES, min(len(ranking), 2 * LONGEST_SEED)])
        ]
        seeds = [self._repaired(name, dict(genes), random) for genes in heads for name in self.params.distances]
        seeds = list(dict.fromkeys(seeds))
        return seeds + [self._at_random(random) for _ in range(self.params.population - len(seeds))]

    def child(self, parents: Sequence[Chromosome], random: Random) -> Chromosome:
        """`parents` come fittest first. The fitter of two drawn at random breeds."""
        mother, father = (parents[int(min(random.random(), random.random()) * len(parents))] for _ in range(2))
        child = self._crossed(mother, father, random) if random.random() < self.params.crossover_rate else mother
        if child in (mother, father):
            child = self._mutated(child, random)
        while random.random() < self.params.mutation_rate:
            child = self._mutated(child, random)
        return child

    def _at_random(self, random: Random) -> Chromosome:
        if self.k or self.rankings:
            genes: dict[int, int] = {}
            for _ in range(0 if self.k else random.choice(SEED_SIZES)):
                self._add(genes, random)
        else:
            genes = {column: self._weight(random) for column in range(self.column_count) if random.random() < 0.5}
        return self._repaired(random.choice(self.params.distances), genes, random)

    def _crossed(self, mother: Chromosome, father: Chromosome, random: Random) -> Chromosome:
        """Each gene comes from either parent. With k, the child takes as many of the unshared columns as fit."""
        hers, his = mother.genes, father.genes
        genes = {column: random.choice((weight, his[column])) for column, weight in hers.items() if column in his}
        unshared = [gene for gene in (hers | his).items() if gene[0] not in genes]
        taken = self.k - len(genes) if self.k else random.getrandbits(len(unshared)).bit_count()
        genes.update(random.sample(unshared, taken))
        return self._repaired(random.choice((mother, father)).distance, genes, random)

    def _mutated(self, chromosome: Chromosome, random: Random) -> Chromosome:
        others = [name for name in self.params.distances if name != chromosome.distance]
        if others and random.random() < DISTANCE_MUTATIONS:
            return chromosome._replace(distance=random.choice(others))
        genes, column = chromosome.genes, random.choice(chromosome.columns)
        if self.params.genes == "weighted" and random.random() < WEIGHT_MUTATIONS:
            genes[column] = min(FULL_WEIGHT, round(random.gauss(genes[column], WEIGHT_STEP)))
            if genes[column] <= 0:
                del genes[column]
        else:
            move = "swap" if self.k else random.choice(("swap", "add", "drop"))
            free = [column for column in genes if column not in self.forced]
            if move != "drop":
                self._add(genes, random)
            if move != "add" and free:
                del genes[random.choice(free)]
        return self._repaired(chromosome.distance, genes, random)

    def _repaired(self, distance: str, genes: dict[int, int], random: Random) -> Chromosome:
        genes = self.forced | genes
        while len(genes) < (self.k or 1):
            self._add(genes, random)
        if self.k and len(genes) > self.k:
            for column in random.sample([column for column in genes if column not in self.forced], len(genes) - self.k):
                del genes[column]
        return Chromosome.of(distance, genes)

    def _add(self, genes: dict[int, int], random: Random) -> None:
        """One more column, if any is left, drawn by relevance."""
        while len(genes) < self.column_count:
            column = bisect(self.cumulative, random.random() * self.cumulative[-1], hi=self.column_count - 1)
            if column not in genes:
                genes[column] = self._weight(random)
                return

    def _weight(self, random: Random) -> int:
        return random.randint(1, FULL_WEIGHT) if self.params.genes == "weighted" else FULL_WEIGHT
