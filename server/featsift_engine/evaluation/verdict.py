"""The end of a race: who won, at what size, and whether that beats chance."""

from dataclasses import dataclass, replace

import numpy as np

from featsift_engine.evaluation.board import Board, Entry
from featsift_engine.evaluation.bootstrap import Estimate
from featsift_engine.evaluation.chance import no_signal, some_column_tells
from featsift_engine.evaluation.heats import OWN_SIZE
from featsift_engine.evaluation.records import Standing
from featsift_engine.settling import settle
from featsift_sdk import Problem, Selection

BEYOND_DOUBT = 0.001


@dataclass(frozen=True)
class Verdict:
    winner: Entry
    estimate: Estimate  # of the whole rule: choosing the winner and its size
    baseline: float
    has_signal: bool
    why_this_size: str
    leaderboard: list[Standing]

    def apply(self, selection: Selection, problem: Problem, *, may_empty: bool = True) -> Selection:
        """The winner's selection on the whole table, cut to the chosen size."""
        if self.winner.size != OWN_SIZE:
            sized = settle(replace(selection, size=None), replace(problem, k=self.winner.size), self.winner.name)
            selection = replace(sized, notes=[*sized.notes, self.why_this_size] if self.has_signal else sized.notes)
        if self.has_signal:
            return replace(selection, warnings=[each for each in selection.warnings if each.code != "NO_SIGNAL"])
        score, low, high = self.estimate
        figures = f"the held-out score is {score:.3g} ({low:.3g} to {high:.3g}), and a constant guess scores"
        return no_signal(selection, problem, f"{figures} {round(self.baseline, 3) + 0:.3g}", may_empty)


def decide(board: Board) -> Verdict:
    course, entries = board.course, board.alive()
    draws, sizes = board.draws(entries), board.mean_sizes(entries)
    bootstrap = board.bootstrap(tuple(range(len(course.folds))))
    baseline = bootstrap.draws([course.constant_guess(len(bootstrap.rows))])
    chosen, best = draws.choice(sizes), draws.best
    winner = entries[chosen]
    estimate, row_for_row = draws.estimate(sizes), draws.of_choice(sizes) - baseline.left[:, 0]
    has_signal = bool(max(estimate.low - baseline.whole[0], np.quantile(row_for_row, 0.025)) > 1e-9)
    if not has_signal:  # a few wild targets can hide from a score what a test on ranks sees at once
        one_of_each = np.unique(course.folds.bundles, return_index=True)[1]
        has_signal = some_column_tells(course.problem.take_rows(one_of_each), BEYOND_DOUBT)
    score, top, error = draws.whole[chosen], draws.whole[best], draws.errors[best]
    why = f"{_columns(sizes[chosen])} scored best ({score:.3g}), and no fewer came within one standard error of that."
    if sizes[chosen] < sizes[best]:
        why = (
            f"The size is the smallest within one standard error ({error:.2g}) of the best: {_columns(sizes[chosen])}"
            f" scored {score:.3g}, against {top:.3g} for {_columns(sizes[best])}."
        )
    return Verdict(winner, estimate, float(baseline.whole[0]), has_signal, why, _leaderboard(board, winner))


def _leaderboard(board: Board, winner: Entry) -> list[Standing]:
    standings = board.standings()
    won = next(standing for standing in standings if standing.selector == winner.name)
    at_its_size = board.standing([winner])
    first = replace(won, size=at_its_size.size, stability=at_its_size.stability, winner=True)
    if standings[0].score != won.score:
        is_smaller = (first.size or 0) < (standings[0].size or 0)
        first = replace(first, remark="about as good as the best" + ", with fewer columns" * is_smaller)
    return [first, *(standing for standing in standings if standing is not won)]


def _columns(count: float) -> str:
    return "1 column" if round(count) == 1 else f"{round(count):,} columns"
