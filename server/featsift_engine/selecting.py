"""One selection: adapt the problem to what the selector accepts, call it, and settle its answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import BaseModel

from featsift_engine.settling import settle
from featsift_sdk import Context, Notice, Problem, Refusal, Selection, Selector, Target, best_first

USEFUL_CLASS_SIZE = 10


def run_selector(selector: Selector[Any], problem: Problem, params: BaseModel, context: Context) -> Selection:
    accepts = selector.accepts(params)
    if problem.weights is not None:
        check_weights(selector, params)
    notes = []
    if not accepts.missing and not np.may_share_memory(problem.imputed().values, problem.values):
        problem = _without_gaps(problem)
        notes.append(f"{selector.name} saw a missing number as its column's median, and a missing category as a level.")
    if not accepts.numeric_target and any(target.is_numeric for target in problem.targets):
        problem = replace(
            problem, targets=tuple(target.as_classes(problem.effective_rows) for target in problem.targets)
        )
        notes.append(f"{selector.name} saw the numeric target as quantile classes.")

    def select(targets: Sequence[Target], context: Context) -> Selection:
        asked = replace(problem, targets=tuple(targets))
        return settle(selector.select(asked, params, context), asked, selector.name)

    if len(problem.targets) == 1 or accepts.several_targets:
        selection = select(problem.targets, context)
    elif combined := _combinations(problem.targets):
        selection = select([combined], context)
        notes.append(f"{selector.name} saw the targets as one, of {combined.class_count} combinations.")
    else:
        count = len(problem.targets)
        parts = [context.part(f"target {index + 1}", index / count, (index + 1) / count) for index in range(count)]
        each = [select([target], part) for target, part in zip(problem.targets, parts, strict=True)]
        selection = settle(_merge(each), problem, selector.name)
        notes.append(f"{selector.name} took the {count} targets one by one, and its picks for them were merged.")
    return replace(selection, notes=[*notes, *selection.notes])


def check_weights(selector: Selector[Any], params: BaseModel) -> None:
    if not selector.accepts(params).weights:
        message = f"{selector.name} cannot use row weights; `featsift selectors` shows which can, or leave out --weight"
        raise Refusal("WEIGHTS_UNSUPPORTED", message)


def _without_gaps(problem: Problem) -> Problem:
    values = problem.imputed().values
    levels = np.where(problem.is_category, np.maximum(problem.levels, values.max(axis=0) + 1), 0).astype(np.intp)
    return replace(problem, values=values, levels=levels, cache=problem.cached("views without gaps", dict))


def _combinations(targets: Sequence[Target]) -> Target | None:
    """Several targets as one, if most rows then fall in classes of a useful size."""
    if any(target.is_numeric for target in targets):
        return None
    codes = np.zeros(len(targets[0].values), np.intp)
    for target in targets:
        codes = np.unique(codes * target.class_count + target.values, return_inverse=True)[1]
    sizes = np.bincount(codes)
    if sizes[sizes >= USEFUL_CLASS_SIZE].sum() < 0.8 * len(codes):
        return None
    return Target(", ".join(target.name for target in targets), codes, tuple(range(len(sizes))))


def _merge(selections: Sequence[Selection]) -> Selection:
    """The targets take turns to name their next best column. The size is that of the union of their picks."""
    first = selections[0]
    ranks = np.array([np.argsort(selection.order) for selection in selections])
    scores = np.mean([selection.scores for selection in selections if selection.scores is not None], axis=0)
    sizes = [selection.size for selection in selections if selection.size is not None]
    picked = (ranks < np.array(sizes)[:, None]).any(axis=0) if len(sizes) == len(selections) else None
    by_score = best_first(scores)
    turns = ranks.min(axis=0) + (0 if picked is None else ranks.shape[1] * ~picked)
    order = by_score[np.argsort(turns[by_score], kind="stable")]
    size = None if picked is None else int(picked.sum())
    return Selection(order, scores, size, first.score_name, warnings=_shared_warnings(selections))


def _shared_warnings(selections: Sequence[Selection]) -> list[Notice]:
    codes = set.intersection(*({notice.code for notice in selection.warnings} for selection in selections))
    return [notice for notice in selections[0].warnings if notice.code in codes]
