"""The end of a race: who won, at what size, and whether that beats chance."""

from dataclasses import dataclass, replace

import numpy as np

from featsift_engine.evaluation.board import Board, Entry
from featsift_engine.evaluation.bootstrap import Estimate
from featsift_engine.evaluation.chance import no_signal, some_column_tells, some_column_tells_within
from featsift_engine.evaluation.course import Course
from featsift_engine.evaluation.heats import OWN_SIZE
from featsift_engine.evaluation.records import Standing
from featsift_engine.settling import settle
from featsift_sdk import Floats, Problem, Selection

WIDE_LEAD = 2.8  # deviations of the draws
LIKELY, BEYOND_DOUBT = 0.05, 0.001  # risks of taking noise for a telling column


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
        figures = f"the held-out score of {score:.3g} ({low:.3g} to {high:.3g}) is not clearly above a constant guess's"
        return no_signal(selection, problem, f"{figures} {round(self.baseline, 3) + 0:.3g}", may_empty)


def decide(board: Board) -> Verdict:
    """With a favourite, one rule chooses among all entries. Without, the leaderboard's top wins at its own size."""
    entries, standings = board.alive(), board.standings()
    draws, sizes = board.draws(entries), board.mean_sizes(entries)
    if any(contestant.favourite for contestant in board.contestants):
        scores = draws.of_choice(sizes)
    else:
        names = np.array([entry.name for entry in entries])
        scores = draws.of_best_team(sizes, [np.flatnonzero(names == name) for name in dict.fromkeys(names)])
        own = np.flatnonzero(names == standings[0].selector)
        entries, draws, sizes = [entries[place] for place in own], draws.only(own), sizes[own]
    chosen, best = draws.choice(sizes), draws.best
    why = "Every smaller size scored lower on held-out rows: by a standard error, or steadily row for row."
    if sizes[chosen] < sizes[best]:
        why = f"This is the smallest size within one standard error of the best, which took {sizes[best]:,.0f} columns."
    winner = entries[chosen]
    leaderboard = _leaderboard(board, winner)
    # Having been chosen cannot make the winner better than its own line.
    estimate = min(Estimate.of(scores), Estimate(*(getattr(leaderboard[0], field) for field in Estimate._fields)))
    folds = tuple(range(len(board.course.folds)))
    baseline = board.bootstrap(folds).draws([np.concatenate([*map(board.course.constant_guess, folds)], axis=1)])
    has_signal = _beats_chance(board.course, scores - baseline.whole[0], scores - baseline.left[:, 0])
    guess = float(baseline.whole[0])
    if board.course.scores[0].name == "r2":  # the folds' means wobble, which is no news
        guess = round(guess, 3) + 0.0
    return Verdict(winner, estimate, guess, has_signal, why, leaderboard)


def _beats_chance(course: Course, *leads: Floats) -> bool:
    """`leads` over a constant guess, by draw. Folds share training rows, so a narrow one needs a second witness."""
    if any(lead.mean() > WIDE_LEAD * lead.std() + 1e-9 for lead in leads):
        return True
    if any(Estimate.of(lead).low > 1e-9 for lead in leads) and some_column_tells(course.problem, LIKELY):
        return True
    # A few wild targets can hide from a score what a test on ranks sees at once.
    tested = course.tested(range(len(course.folds)))
    one_of_each = tested[np.unique(course.folds.bundles[tested], return_index=True)[1]]
    if some_column_tells(course.problem.take_rows(one_of_each), BEYOND_DOUBT):
        return True
    # So can a drift, or the groups' own levels.
    return some_column_tells_within(course.problem, course.folds.bundles, BEYOND_DOUBT)


def _leaderboard(board: Board, winner: Entry) -> list[Standing]:
    standings = board.standings()
    won = next(standing for standing in standings if standing.selector == winner.name)
    at_its_size = board.standing([winner])
    first = replace(won, size=at_its_size.size, stability=at_its_size.stability, winner=True)
    if standings[0].score != won.score:
        is_smaller = (first.size or 0) < (standings[0].size or 0)
        first = replace(first, remark="no other was clearly better" + " with as few columns" * is_smaller)
    return [first, *(standing for standing in standings if standing is not won)]
