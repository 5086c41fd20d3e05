"""From a problem and settings to the selection, judged where the settings call for it.

A plain selection must stay quick to start, so the race is imported only where one is run.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from featsift_engine.auto import Auto
from featsift_engine.checking import check_settings, judge_of
from featsift_engine.context import RunContext
from featsift_engine.evaluation.chance import beyond_luck, no_signal, some_column_tells
from featsift_engine.evaluation.contestants import Contestant
from featsift_engine.evaluation.leaks import leak_warnings
from featsift_engine.evaluation.records import Evaluation, JudgedSelection, Standing
from featsift_engine.settings import Judge, Settings
from featsift_sdk import Floats, Ints, Problem, Refusal, Selection

FIRST_GUESS = 10  # columns, in the best so far of a ranking that has no size yet
SIGNAL_RISK = 0.03


@dataclass(frozen=True)
class Answer:
    selection: Selection  # settled, with a size
    evaluation: Evaluation | None = None
    leaderboard: Sequence[Standing] = ()
    pick_rates: Floats | None = None  # (columns,): the share of folds that picked each
    worths: Floats | None = None  # (columns,): the score lost when a pick is dropped; NaN for other columns
    signal_tested: bool = True


def answer(problem: Problem, settings: Settings, context: RunContext) -> Answer:
    context = replace(context, judge=judge_of(settings, context.run.registry))
    if settings.compare:
        return _compare(problem, check_settings(settings, context.run.registry), context)
    share = _share_of_selecting(problem, settings, context)
    selection = context.stretch(0, share).select(settings.selector, problem, settings.params)
    if isinstance(selection, JudgedSelection):
        return Answer(selection, **vars(selection.findings))
    contestant = Contestant(settings.selector, settings.params)
    if selection.size is not None and not settings.evaluate:
        if problem.k is not None:
            return Answer(selection, signal_tested=False)
        return Answer(_test_signal(selection, problem, context, may_empty=not contestant.is_classic))

    from featsift_engine.evaluation.contest import evaluate

    guess = min(problem.column_count, FIRST_GUESS + len(problem.forced)) if selection.size is None else selection.size
    context.report(share, "making folds", best=replace(selection, size=guess))
    selection, findings = evaluate(problem, contestant, selection, context.stretch(share, 1), in_full=settings.evaluate)
    return Answer(selection, **vars(findings))


def with_cautions(answered: Answer, problem: Problem, context: RunContext) -> Answer:
    """Add the warnings that cost a pass over the table: a suspected leak, first of all, and no signal."""
    selection, context = answered.selection, context.part("cautions", 1, 1)
    if not answered.signal_tested:
        selection = _test_signal(selection, problem, context, may_empty=False)
    warnings = [*leak_warnings(problem, context), *selection.warnings]
    return replace(answered, selection=replace(selection, warnings=warnings), signal_tested=True)


def score_columns(problem: Problem, columns: Ints, settings: Settings, context: RunContext) -> float:
    """The cross-validated score of fixed columns. It is honest only if they were not chosen on these rows."""
    from featsift_engine.evaluation.fixed import cross_validate

    return cross_validate(problem, columns, replace(context, judge=judge_of(settings, context.run.registry)))


def _share_of_selecting(problem: Problem, settings: Settings, context: RunContext) -> float:
    """Of the progress. Without k, whether a race must follow to find the size is not known yet."""
    if isinstance(context.run.registry.selector(settings.selector), Auto):
        return 1.0
    return 0.15 if settings.evaluate else 0.5 if problem.k is None else 1.0


def _compare(problem: Problem, settings: Settings, context: RunContext) -> Answer:
    context.report(0, "making folds")
    from featsift_engine.evaluation.contest import compete
    from featsift_engine.evaluation.course import lay_out

    contestants = [Contestant(name, settings.params[name]) for name in settings.contestants]
    selection, findings = compete(problem, lay_out(problem, context), contestants, context, knockout=False)
    return Answer(selection, **vars(findings))


def _test_signal(selection: Selection, problem: Problem, context: RunContext, may_empty: bool) -> Selection:
    """There is signal if one column shows it alone, or the picks together score more than luck could have found."""
    picks = selection.selected
    if not len(picks) or any(notice.code == "NO_SIGNAL" for notice in selection.warnings):
        return selection
    if some_column_tells(problem, SIGNAL_RISK, first=picks):
        return selection

    from featsift_engine.evaluation.fixed import cross_validate

    context = replace(context.part("signal", 1, 1), judge=Judge())
    sample = replace(problem, targets=problem.targets[:1], groups=None, times=None).sample(context.rng, 4000)
    for size in sorted({min(size, len(picks)) for size in (2, 4, 8, 32)}):
        try:
            if beyond_luck(cross_validate(sample, picks[:size], context), sample.target, size, problem.column_count):
                return selection
        except Refusal:
            break
    return no_signal(selection, problem, "no column shows any alone, nor do the picks together", may_empty)
