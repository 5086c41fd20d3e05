"""The loop over generations."""

from collections.abc import Sequence
from random import Random
from statistics import fmean

from featsift_sdk import Accepts, Context, Problem, Selection, Selector, blocks, thread_count
from featsift_selectors.ga.answer import best_so_far, final_answer
from featsift_selectors.ga.breeding import Breeder
from featsift_selectors.ga.chromosome import Chromosome, Scored
from featsift_selectors.ga.fitness import Fitness
from featsift_selectors.ga.params import Params
from featsift_selectors.ga.search import Search
from featsift_selectors.ga.seeds import rankings

SEEDED, SEARCHED = 0.1, 0.98  # of the progress
PAIRS_BETWEEN_REPORTS = 1 << 28  # on each thread, so that a large table can be cancelled within a generation


class Genetic(Selector[Params]):
    """A genetic search for the columns and the distance under which a row's nearest rows are its classmates."""

    name = "ga"

    def accepts(self, params: Params) -> Accepts:
        return Accepts(weights=True)

    def select(self, problem: Problem, params: Params, context: Context) -> Selection:
        sample = problem.sample(context.part("sample").rng, params.rows or problem.row_count)
        fitness = Fitness(sample, params, context)
        breeder = Breeder(problem, params, rankings(problem, params, context.part("seeds", 0, SEEDED)))
        search, rng = Search(params), context.rng

        def score(chromosomes: Sequence[Chromosome]) -> list[Scored]:
            batch = max(1, PAIRS_BETWEEN_REPORTS // sample.row_count**2) * thread_count()
            for block in blocks(len(chromosomes), batch)[:-1]:
                fitness.score(chromosomes[block])
                context.report(_fraction(search), "searching")
            return fitness.score(chromosomes)

        if saved := context.load():
            search, rng.bit_generator.state = Search.from_json(params, saved), saved["rng"]
            context.report(_fraction(search), "searching", best=best_so_far(search, problem))
        while not search.stop_rule():
            search.advance(score(_next_generation(search, breeder, Random(int(rng.integers(1 << 63))))))
            context.save(search.to_json() | {"rng": rng.bit_generator.state})
            _report(search, problem, context)
        return final_answer(search, problem, score, breeder.relevance, fitness.chance)


def _next_generation(search: Search, breeder: Breeder, random: Random) -> list[Chromosome]:
    if not search.population:
        return breeder.first_generation(random)
    fittest = [scored.chromosome for scored in search.population]
    pools = [fittest] if breeder.k else [fittest, search.contenders()]
    return [breeder.child(pools[place % len(pools)], random) for place in range(search.params.population)]


def _fraction(search: Search) -> float:
    return SEEDED + (SEARCHED - SEEDED) * (search.generation + 1) / (search.params.generations + 1)


def _report(search: Search, problem: Problem, context: Context) -> None:
    best = best_so_far(search, problem)
    points = {
        "best fitness": search.population[0].fitness,
        "mean fitness": fmean(scored.fitness for scored in search.population),
        "size": len(best.order),
    }
    curves = {name: (search.generation, value) for name, value in points.items()}
    context.report(_fraction(search), "searching", best=best, best_score=best.details["fitness"], curves=curves)
