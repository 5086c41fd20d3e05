"""The state of the search from one generation to the next, and its stop rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from featsift_selectors.ga.chromosome import Chromosome, Scored
from featsift_selectors.ga.params import Params


@dataclass
class Search:
    params: Params
    generation: int = -1  # the first is 0
    last_gain: int = 0  # the generation that last gave a better answer
    population: list[Scored] = field(default_factory=list)  # fittest first
    by_size: dict[int, Scored] = field(default_factory=dict)  # the fittest ever met

    def advance(self, children: Sequence[Scored]) -> None:
        """The fittest of parents and children survive, each only once."""
        before = self.population and (self.population[0], self.answer())
        self.generation += 1
        self.population = sorted(dict.fromkeys([*self.population, *children]), key=Scored.standing)
        del self.population[self.params.population :]
        self.remember(children)
        if before != (self.population[0], self.answer()):
            self.last_gain = self.generation

    def remember(self, met: Iterable[Scored]) -> None:
        for scored in met:
            size = scored.chromosome.size
            if size not in self.by_size or scored.fitness > self.by_size[size].fitness:
                self.by_size[size] = scored

    def answer(self) -> Scored:
        """The smallest subset about as fit as the best. With k, all are of that size."""
        best = min(self.by_size.values(), key=Scored.standing)
        floor = best.fitness - self.params.tolerance * best.error
        return self.by_size[min(size for size, scored in self.by_size.items() if scored.fitness >= floor)]

    def contenders(self) -> list[Chromosome]:
        """The answer, then the best of each smaller size: breeding from these too keeps the answer small."""
        size = self.answer().chromosome.size
        return [self.by_size[at].chromosome for at in sorted(self.by_size, reverse=True) if at <= size]

    def stop_rule(self) -> str | None:
        """The parameter that ends the search now, if one does."""
        if not self.population:
            return None
        if self.population[0].fitness >= self.params.target_fitness:
            return "target_fitness"
        if self.generation >= self.params.generations:
            return "generations"
        return "patience" if self.generation - self.last_gain >= self.params.patience else None

    def to_json(self) -> dict[str, Any]:
        return {
            "generation": self.generation,
            "last_gain": self.last_gain,
            "population": self.population,
            "by_size": list(self.by_size.values()),
        }

    @classmethod
    def from_json(cls, params: Params, saved: Mapping[str, Any]) -> "Search":
        search = cls(params, saved["generation"], saved["last_gain"], list(map(Scored.from_json, saved["population"])))
        search.remember(map(Scored.from_json, saved["by_size"]))
        return search
