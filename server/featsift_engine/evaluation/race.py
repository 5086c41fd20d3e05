"""The race: contestants select on shared folds, and the judge scores their picks on the rows held out."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from featsift_engine.context import RunContext
from featsift_engine.evaluation.board import DECISIVE_ROWS, Board
from featsift_engine.evaluation.bootstrap import Bootstrap
from featsift_engine.evaluation.contestants import Contestant
from featsift_engine.evaluation.course import fold_name
from featsift_engine.evaluation.dispatch import Dispatcher, State, Unit
from featsift_engine.evaluation.heats import Heat, RunHeat, ladder
from featsift_engine.evaluation.stability import pick_rates
from featsift_sdk import Refusal, Selection


def race(runner: Dispatcher, contestants: Sequence[Contestant], context: RunContext, *, knockout: bool) -> Board:
    """In a knockout, clear losers are dropped between rounds, and the judge sets every size unless k does."""
    course, count = runner.course, len(runner.course.folds)
    board = Board(course, contestants, cache(lambda folds: Bootstrap(course, folds, context.part("bootstrap").rng)))
    first = 1 if len(course.folds.splits[0].test) >= DECISIVE_ROWS else 2
    ends = sorted({min(end, count) for end in (first, 3, count)}) if knockout else [count]
    for start, stop in zip([0, *ends], ends, strict=False):
        _run_round(runner, board, range(start, stop), context.stretch(start / count, stop / count), knockout)
        if not board.alive():
            first_failure = next(iter(board.remarks.items()))
            raise Refusal("NO_CONTESTANT", "no selector could run on this table; {} {}".format(*first_failure))
        if stop < count:
            board.drop_clear_losers()
    course.forget_training()
    return board


def _run_round(runner: Dispatcher, board: Board, folds: range, context: RunContext, knockout: bool) -> None:
    problem, racing = runner.course.problem, [each for each in board.contestants if board.is_racing(each.name)]
    seeded = [each for each in racing if each.seeded]
    # While a search is in the race, those that were dropped go on giving it their picks.
    plain = [each for each in board.contestants if not each.seeded and (each in racing or seeded)]
    plain = [each for each in plain if each.name not in board.failed]
    middle = 0.5 if seeded else 1.0
    for stage, stretch in ((plain, context.stretch(0, middle)), (seeded, context.stretch(middle, 1))):
        heats = [
            RunHeat(
                fold,
                contestant,
                board.rankings(fold) if contestant.seeded else (),
                board.sizes(contestant.name) if folds.start else ladder(problem),
                own_size=problem.k is not None or not knockout,
                may_fail=len(board.contestants) > 1,
            )
            for fold in folds
            for contestant in stage
        ]
        _run_heats(runner, board, heats, stretch)


def _run_heats(runner: Dispatcher, board: Board, heats: Sequence[RunHeat], context: RunContext) -> None:
    units = [
        Unit(
            heat, context.part(fold_name(heat.fold)).part(heat.contestant.name, at / len(heats), (at + 1) / len(heats))
        )
        for at, heat in enumerate(heats)
    ]
    done = 0

    def on_done(place: int, state: State) -> None:
        nonlocal done
        done += 1
        board.record(heats[place].contestant.name, heats[place].fold, Heat.from_state(state))
        if context.is_top and len(board.contestants) > 1:
            _show(board, done / len(heats), context)

    runner.run(units, on_done)


def _show(board: Board, fraction: float, context: RunContext) -> None:
    standings = board.standings()
    best = _picks_so_far(board, standings[0].selector, standings[0].size) if standings[0].size else None
    context.report(fraction, "racing", best=best, best_score=standings[0].score, leaderboard=standings)


def _picks_so_far(board: Board, leader: str, size: int) -> Selection:
    heats = list(board.heats[leader].values())
    picks = [heat.subsets.get(size, heat.ranking[:size]) for heat in heats]
    order = np.append(picks[0], heats[0].ranking[~np.isin(heats[0].ranking, picks[0])])
    note = f"The race did not finish; these are the picks of its leader, {leader}, in one fold."
    rates = pick_rates(picks, board.course.problem.column_count)
    return Selection(order, rates, len(picks[0]), "share of the finished folds", notes=[note])
