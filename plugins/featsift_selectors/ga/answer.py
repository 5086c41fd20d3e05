"""From a finished search to a Selection: the picks in order, the best subset of each size, and the details."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from featsift_sdk import Floats, Problem, Reason, Selection
from featsift_selectors.ga.chromosome import Chromosome, Scored
from featsift_selectors.ga.search import Search

Score = Callable[[Sequence[Chromosome]], list[Scored]]

MOST_ORDERED = 64  # ordering costs about five evaluations a column, and listing subsets by name grows as the square


def best_so_far(search: Search, problem: Problem) -> Selection:
    best = search.answer()
    columns = best.chromosome.columns
    return Selection(np.array(columns), size=len(columns), details=_details(best, search, problem))


def final_answer(search: Search, problem: Problem, score: Score, relevance: Floats, chance: float) -> Selection:
    best = search.answer()
    heads = _heads(best, problem, score)
    search.remember(heads)
    if problem.k is None and search.answer() != best:
        # Dropping columns found a smaller subset that is as fit.
        return final_answer(search, problem, score, relevance, chance)

    held = np.concatenate([scored.chromosome.columns for scored in search.population])
    runners_up = np.lexsort((-relevance, -np.bincount(held, minlength=problem.column_count)))
    picks = dict.fromkeys(column for scored in [*heads, best] for column in scored.chromosome.columns)
    order = np.array(list(picks | dict.fromkeys(runners_up.tolist())))
    measured = {0: chance} | {scored.chromosome.size: scored.fitness for scored in [*heads, best]}
    # Columns that came in together, such as the forced ones, share their gain.
    gains = np.zeros(problem.column_count)
    gains[list(picks)] = np.diff(np.interp(np.arange(len(picks) + 1), list(measured), list(measured.values())))
    by_size = [
        {"size": size, "columns": [problem.names[column] for column in scored.chromosome.columns]}
        | {"distance": scored.chromosome.distance, "fitness": scored.fitness}
        for size, scored in sorted(search.by_size.items())
        if size <= MOST_ORDERED
    ]
    return Selection(
        order,
        gains,
        len(picks),
        "fitness gained",
        step_scores=np.array([measured.get(size + 1, np.nan) for size in range(len(picks))]),
        subsets={size: np.array(scored.chromosome.columns) for size, scored in search.by_size.items()},
        reasons=[
            Reason("PICKED", "in the subset that the search chose", order[: len(picks)], selected=True),
            Reason(
                "NOT_IN_SUBSET", "no better subset was found with it; it may still be relevant", order[len(picks) :]
            ),
        ],
        details=_details(best, search, problem) | {"stopped_by": search.stop_rule(), "best_by_size": by_size},
    )


def _heads(best: Scored, problem: Problem, score: Score) -> list[Scored]:
    """Ever larger parts of a chromosome, found by dropping the columns that are missed least, a quarter at a time."""
    chromosome, forced = best.chromosome, problem.forced.tolist()
    free = [column for column in chromosome.columns if column not in forced]
    if len(free) > MOST_ORDERED:
        return []
    left = len(free)
    while left > 1:
        kept = free[:left]
        without = score([chromosome.only([*forced, *(set(kept) - {column})]) for column in kept])
        free[:left] = [kept[place] for place in np.argsort([scored.fitness for scored in without], kind="stable")]
        left -= max(1, left // 4)
    return score([chromosome.only(forced + free[:count]) for count in range(0 if forced else 1, len(free))])


def _details(best: Scored, search: Search, problem: Problem) -> dict[str, Any]:
    details = {"distance": best.chromosome.distance, "fitness": best.fitness, "generations": search.generation}
    if search.params.genes == "weighted":
        details["weights"] = {problem.names[column]: weight for column, weight in best.chromosome.genes.items()}
    return details
