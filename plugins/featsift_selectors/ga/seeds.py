"""Where the search starts: rankings of the columns, and how relevant they make each column look."""

from dataclasses import replace

import numpy as np

from featsift_sdk import Context, Floats, Problem, Refusal
from featsift_selectors.ga.params import Params

LONGEST_SEED = 32  # without k
SHORTEST_RANKING = 200
UNIFORM_SHARE = 0.25  # of mutations, so that a column which every filter missed can still be found


def rankings(problem: Problem, params: Params, context: Context) -> list[list[int]]:
    if params.start_from:
        return _named(params.start_from, problem)
    if "ga" in params.filters:
        raise Refusal("BAD_PARAMETER", "ga cannot seed itself; leave it out of its filters")
    if saved := context.load():
        return list(saved["rankings"])
    # Not every filter takes row weights, and these are only hints.
    asked = replace(problem, k=problem.k or min(problem.column_count, LONGEST_SEED + len(problem.forced)), weights=None)
    length, count = max(SHORTEST_RANKING, 2 * (problem.k or 0)), len(params.filters)
    found = [
        context.part(name, place / count, (place + 1) / count).select(name, asked).order[:length].tolist()
        for place, name in enumerate(params.filters)
    ]
    context.save({"rankings": found})
    return found


def relevance(rankings: list[list[int]], problem: Problem) -> Floats:
    """The chance that a mutation draws each column. Without rankings it is the same for all."""
    votes = np.zeros(problem.column_count)
    for ranking in rankings:
        votes[ranking] += (np.arange(len(ranking)) + (problem.k or 10)) ** -1.5
    return votes / (votes.sum() or 1) * (1 - UNIFORM_SHARE) + UNIFORM_SHARE / len(votes)


def _named(lists: list[list[str]], problem: Problem) -> list[list[int]]:
    places = {name: column for column, name in enumerate(problem.names)}
    for names in lists:
        for name in names:
            if name not in places:
                raise Refusal("BAD_PARAMETER", f'start_from of ga names "{name}", which is not a usable column')
    return [[places[name] for name in dict.fromkeys(names)] for names in lists if names]
