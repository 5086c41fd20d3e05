"""A race from start to finish, for each of its uses."""

from collections.abc import Sequence
from dataclasses import replace

from featsift_engine.context import RunContext
from featsift_engine.evaluation.board import Board
from featsift_engine.evaluation.contestants import Contestant, shortlist_length
from featsift_engine.evaluation.course import Course, lay_out
from featsift_engine.evaluation.dispatch import dispatcher
from featsift_engine.evaluation.findings import examine
from featsift_engine.evaluation.heats import OWN_SIZE
from featsift_engine.evaluation.race import race
from featsift_engine.evaluation.records import Findings
from featsift_engine.evaluation.verdict import Verdict, decide
from featsift_sdk import Problem, Selection


def evaluate(
    problem: Problem, contestant: Contestant, selection: Selection, context: RunContext, *, in_full: bool
) -> tuple[Selection, Findings]:
    """A race of one. It sizes `selection` if that only ranks, and says how good it is if asked `in_full`."""
    with dispatcher(lay_out(problem, context), context) as runner:
        board = race(runner, [contestant], context.stretch(0, 0.8 if in_full else 1), knockout=selection.size is None)
        verdict = decide(board)
        selection = verdict.apply(selection, problem, may_empty=not contestant.is_classic)
        context.report(0.8, "scoring", best=selection, best_score=verdict.estimate.score)
        if not in_full:
            return selection, Findings()
        findings = examine(runner, board, verdict, selection.selected, context.stretch(0.8, 1))
    return selection, replace(findings, leaderboard=())


def compete(
    problem: Problem, course: Course, contestants: Sequence[Contestant], context: RunContext, *, knockout: bool
) -> tuple[Selection, Findings]:
    """A race of several, whose winner then selects on all of `problem`."""
    with dispatcher(course, context) as runner:
        board = race(runner, contestants, context.stretch(0, 0.75), knockout=knockout)
        verdict = decide(board)
        context.report(0.75, f"selecting with {verdict.winner.name}", leaderboard=_shown(verdict, context))
        selection = _final(problem, board, verdict, context.part("final", 0.75, 0.88))
        context.report(0.88, "scoring", best=selection, best_score=verdict.estimate.score)
        if not context.is_top:  # nobody would read them
            return selection, Findings()
        return selection, examine(runner, board, verdict, selection.selected, context.stretch(0.88, 1))


def _shown(verdict: Verdict, context: RunContext) -> Sequence[object] | None:
    return verdict.leaderboard if context.is_top else None


def _final(problem: Problem, board: Board, verdict: Verdict, context: RunContext) -> Selection:
    """The winner does on all the rows just what it did in each fold."""
    winner = next(each for each in board.contestants if each.name == verdict.winner.name)
    rankings = [
        each.select(problem, (), context.part(each.name, 0, 0)).order[: shortlist_length(problem)]
        for each in (board.seeders() if winner.seeded else ())
    ]
    selection = winner.select(problem, rankings, context.part(winner.name))
    won = f"{winner.name} won among {len(board.contestants)} selectors, on {board.course.folds.description}."
    # What a selector says about its own size no longer holds when the judge sets another.
    own_notes = selection.notes if verdict.winner.size == OWN_SIZE else ()
    selection = replace(selection, notes=[won, *own_notes], details={**selection.details, "winner": winner.name})
    return verdict.apply(selection, problem, may_empty=not winner.is_classic)
