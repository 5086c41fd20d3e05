"""One candidate answer."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

FULL_WEIGHT = 99


class Chromosome(NamedTuple):
    """A gene for the distance and one for each column. Genes of 0 are left out, so a wide table costs no more."""

    distance: str
    columns: tuple[int, ...]  # rising
    weights: tuple[int, ...]  # from 1 to FULL_WEIGHT

    @classmethod
    def of(cls, distance: str, genes: Mapping[int, int]) -> "Chromosome":
        columns = tuple(sorted(genes))
        return cls(distance, columns, tuple(map(genes.__getitem__, columns)))

    @property
    def genes(self) -> dict[int, int]:
        return dict(zip(self.columns, self.weights, strict=True))

    @property
    def size(self) -> int:
        return len(self.columns)

    def only(self, columns: Sequence[int]) -> "Chromosome":
        genes = self.genes
        return self.of(self.distance, {column: genes[column] for column in columns})


class Scored(NamedTuple):
    chromosome: Chromosome
    fitness: float
    error: float  # the fitness's standard error

    @classmethod
    def from_json(cls, saved: Sequence[Any]) -> "Scored":
        (distance, columns, weights), fitness, error = saved
        return cls(Chromosome(distance, tuple(columns), tuple(weights)), fitness, error)

    def standing(self) -> tuple[float, int]:
        """Sorts the fittest first; fewer columns win a tie."""
        return -self.fitness, self.chromosome.size
