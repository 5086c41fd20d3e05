"""From a problem and settings to the selection, judged where the settings call for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from featsift_engine.context import RunContext
from featsift_engine.evaluation.records import Evaluation, Standing
from featsift_engine.settings import Settings
from featsift_sdk import Floats, Problem, Selection


@dataclass(frozen=True)
class Answer:
    selection: Selection  # settled, with a size
    evaluation: Evaluation | None = None
    leaderboard: Sequence[Standing] = ()
    pick_rates: Floats | None = None  # (columns,): the share of folds that picked each
    worths: Floats | None = None  # (columns,): the score lost when a pick is dropped; NaN for other columns


def answer(problem: Problem, settings: Settings, context: RunContext) -> Answer:
    return Answer(context.select(settings.selector, problem, settings.params))
