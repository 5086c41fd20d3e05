"""What a finished race says about its winner: the score by size, pick rates, and what each pick is worth."""

from collections.abc import Mapping, Sequence

import numpy as np

from featsift_engine.context import RunContext
from featsift_engine.evaluation.board import Board
from featsift_engine.evaluation.course import fold_name
from featsift_engine.evaluation.dispatch import Dispatcher, State, Unit
from featsift_engine.evaluation.heats import OWN_SIZE, JudgeSubsets, ladder
from featsift_engine.evaluation.records import Evaluation, Findings, SizeScore
from featsift_engine.evaluation.stability import pick_rates, stability
from featsift_engine.evaluation.verdict import Verdict
from featsift_sdk import Floats, Ints, blocks

SETS_A_UNIT = 8
WORTH_CELLS = 2_500_000  # of training data, over all the fits that measure worths; one fold may take five times that


def examine(runner: Dispatcher, board: Board, verdict: Verdict, selected: Ints, context: RunContext) -> Findings:
    course, winner = runner.course, verdict.winner
    count, folds = course.problem.column_count, tuple(range(len(course.folds)))
    picks, bootstrap = board.picks(winner), board.bootstrap(folds)
    (everything,) = predict_folds(runner, {fold: [np.arange(count)] for fold in folds}, context.part("all", 0, 0.2))
    curve = _curve(runner, board, verdict, context.part("sizes", 0.2, 0.6))
    evaluation = Evaluation(
        " and ".join(dict.fromkeys(score.name for score in course.scores)),
        *verdict.estimate,
        all_features_score=float(bootstrap.draws([everything]).whole[0]),
        baseline_score=verdict.baseline,
        stability=stability(picks, count),
        model=context.judge.model,
        folds=course.folds.description,
        by_size=[SizeScore(*point) for point in _points(curve, board)],
    )
    worths = _worths(runner, picks, selected, context.part("worths", 0.6, 1))
    return Findings(evaluation, verdict.leaderboard, pick_rates(picks, count), worths)


def predict_folds(runner: Dispatcher, subsets: Mapping[int, Sequence[Ints]], context: RunContext) -> list[Floats]:
    """Every fold has as many sets of columns. The i-th answer joins the predictions from each fold's i-th set."""
    count = len(subsets[0])
    batches = [(fold, block) for block in blocks(count, SETS_A_UNIT) for fold in subsets]
    units = [
        Unit(
            JudgeSubsets(fold, subsets[fold][block]),
            context.part(fold_name(fold)).part(str(block.start), at / len(batches), (at + 1) / len(batches)),
        )
        for at, (fold, block) in enumerate(batches)
    ]
    states: dict[int, State] = {}
    runner.run(units, states.__setitem__)
    by_fold: dict[int, list[Floats]] = {fold: [] for fold in subsets}
    for place, (fold, _) in enumerate(batches):
        by_fold[fold] += states[place]["predictions"]
    return [np.concatenate(parts, axis=1) for parts in zip(*by_fold.values(), strict=True)]


def _curve(runner: Dispatcher, board: Board, verdict: Verdict, context: RunContext) -> dict[int, Floats]:
    """The winner's predictions by size, up to well beyond the chosen one."""
    winner, heats = verdict.winner, board.heats[verdict.winner.name]
    chosen = round(board.mean_sizes([winner])[0])
    known = {size for size in heats[0].predictions if all(size in heat.predictions for heat in heats.values())}
    wanted = [size for size in ladder(runner.course.problem) if size <= max(20, 2 * chosen) and size not in known]
    subsets = {fold: [heat.subsets[size] for size in wanted] for fold, heat in heats.items()}
    curve = dict(zip(wanted, predict_folds(runner, subsets, context), strict=True))
    return curve | {size: board.predictions(winner._replace(size=size)) for size in known - {OWN_SIZE}}


def _points(curve: Mapping[int, Floats], board: Board) -> list[tuple[int, float, float, float]]:
    sizes = sorted(curve)
    draws = board.bootstrap(tuple(range(len(board.course.folds)))).draws([curve[size] for size in sizes])
    return [(size, *estimate) for size, estimate in zip(sizes, draws.each(), strict=True)]


def _worths(runner: Dispatcher, picks: Sequence[Ints], selected: Ints, context: RunContext) -> Floats:
    """Each fold loses the column from its own picks, so a column that only chance chose is worth nothing.

    A large selection is measured on fewer folds, and at last for its first picks only.
    """
    course = runner.course
    size = max(len(selected), 1)
    fits = WORTH_CELLS // (course.problem.row_count * size * len(course.judged))
    measured, folds = selected[: max(20, 5 * fits)], range(np.clip(fits // size, 1, len(picks)))
    subsets = {fold: [picks[fold], *(picks[fold][picks[fold] != column] for column in measured)] for fold in folds}
    scores = course.score(course.tested(folds), predict_folds(runner, subsets, context))[0]
    worths = np.full(course.problem.column_count, np.nan)
    worths[measured] = scores[0] - scores[1:]
    return worths
