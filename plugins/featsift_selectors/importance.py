"""`importance`: a random forest's importances, and Boruta's test of them against shuffled copies."""

import math
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from featsift_sdk import (
    Accepts,
    Bools,
    Context,
    Floats,
    Ints,
    PresetParams,
    Problem,
    Reason,
    Selection,
    Selector,
    best_first,
    blocks,
    hookimpl,
    in_parallel,
)

SCORE_NAME = "forest importance"
BINS = 16
TREES_A_TASK = 8
ROUNDS, WINS = 10, 8  # a column as good as the best copy wins so often one time in twenty


class Params(PresetParams):
    classic: ClassVar[dict[str, Any]] = {"out_of_bag": False}

    trees: int | None = Field(
        None, ge=1, le=100_000, description="Trees in the forest. By default 100, and more from 400 columns up."
    )
    rows: int = Field(5000, ge=10, description="Each tree draws as many rows as the table has, but no more than this.")
    out_of_bag: bool = Field(
        True, description="Judge a split on rows that its tree never saw, so that many-valued noise earns nothing."
    )


class Importance(Selector[Params]):
    """Ranks columns by their importance in a random forest. Without k, keeps those that beat shuffled copies."""

    name = "importance"

    def accepts(self, params: Params) -> Accepts:
        return Accepts(missing=True, numeric_target=True, weights=True)

    def select(self, problem: Problem, params: Params, context: Context) -> Selection:
        binned, count = problem.binned(BINS), problem.column_count
        columns = binned.codes, binned.levels, problem.is_category
        trees = params.trees or max(100, round(5 * math.sqrt(count)))
        if problem.k is not None:
            scores = _shares(_gains(problem, columns, trees, params, context))
            order = best_first(scores)
            return Selection(order, scores, score_name=SCORE_NAME, step_scores=scores[order])

        totals, wins = np.zeros(count), np.zeros(count)
        for done in range(ROUNDS):
            part = context.part(f"round {done + 1}", done / ROUNDS, (done + 1) / ROUNDS)
            gains = _gains(problem, _with_copies(columns, part.rng), -(-trees // 3), params, part)
            totals += gains[:count]
            wins += gains[:count] > gains[count:].max()
        scores, kept = _shares(totals), wins >= WINS
        order = best_first(scores + 2 * kept)
        text = f"it beat every shuffled copy in {{wins:.0f}} of {ROUNDS} forests"
        reasons = [
            Reason("BEATS_SHUFFLED", text, np.flatnonzero(kept), figures={"wins": wins[kept]}, selected=True),
            Reason("WITHIN_CHANCE", f"{text}; {WINS} are needed", np.flatnonzero(~kept), figures={"wins": wins[~kept]}),
        ]
        return Selection(order, scores, int(kept.sum()), SCORE_NAME, scores[order], reasons=reasons)


def _gains(problem: Problem, columns: tuple[Ints, Ints, Bools], trees: int, params: Params, context: Context) -> Floats:
    """How much each column's splits lower the impurity, summed over a forest."""
    from featsift_selectors.kernels.forest import add_gains

    target, count = problem.target, len(columns[0])
    weights = np.ones(problem.row_count) if problem.weights is None else problem.weights / problem.weights.mean()
    slots = np.zeros(problem.row_count, np.uint32) if target.is_numeric else target.values.astype(np.uint32)
    amounts = weights * (target.values - target.values.mean()) if target.is_numeric else weights
    # The usual square root for classes. A numeric target needs more, or its strongest columns are seldom tried.
    tries = max(1, round(math.sqrt(count) * (2 if target.is_numeric else 1)))
    tasks = blocks(trees, max(TREES_A_TASK, trees // 32))
    generators, every_row = context.rng.spawn(len(tasks)), np.arange(problem.row_count)

    def sample(pool: Ints, times: Ints) -> tuple[Ints, Ints, Floats, Floats]:
        places = np.flatnonzero(times)
        rows, times = pool[places], times[places]
        return rows.astype(np.uint32), slots[rows], amounts[rows] * times, weights[rows] * times

    def grow(task: int) -> Floats:
        context.report(task / len(tasks), "growing trees")
        rng, gains = generators[task], np.zeros(count)
        tallies = np.zeros((columns[1].max() + 5, max(target.class_count, 1) + 1))
        for _ in range(trees)[tasks[task]]:
            pool = rng.choice(len(slots), params.rows, replace=False) if len(slots) > params.rows else every_row
            times = np.bincount(rng.integers(len(pool), size=len(pool)), minlength=len(pool))
            judged = times == 0 if params.out_of_bag else times
            seed = rng.integers(1 << 63, dtype=np.uint64)
            add_gains(columns, sample(pool, times), sample(pool, judged), tallies, tries, seed, gains)
        return gains

    return sum(in_parallel(grow, range(len(tasks))), np.zeros(count))


def _with_copies(columns: tuple[Ints, Ints, Bools], rng: np.random.Generator) -> tuple[Ints, Ints, Bools]:
    """The columns, then copies with the rows shuffled: at least five, or noise would too easily beat them all."""
    codes, levels, is_category = columns
    shuffles = [rng.permutation(codes.shape[1]) for _ in range(-(-5 // len(codes)))]
    codes = np.concatenate([codes, *(codes.take(shuffle, axis=1) for shuffle in shuffles)])
    levels = np.tile(levels, 1 + len(shuffles))
    codes.flags.writeable = levels.flags.writeable = False  # one signature to compile
    return codes, levels, np.tile(is_category, 1 + len(shuffles))


def _shares(gains: Floats) -> Floats:
    return np.asarray(gains / (np.abs(gains).sum() or 1))


@hookimpl
def featsift_selectors() -> list[Selector[Params]]:
    return [Importance()]
