"""`auto`: race the selectors on this table, and take the winner's picks."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from featsift_engine.context import RunContext
from featsift_engine.evaluation.contestants import SEEDS_PARAMETER, Contestant
from featsift_engine.evaluation.records import JudgedSelection
from featsift_engine.settings import DEFAULT_SELECTOR
from featsift_sdk import Accepts, Context, Problem, Selection, Selector, hookimpl

CANDIDATES = ["stepwise", "ga", "jmi", "cmim", "relieff", "importance", "anova"]
# In a small table the searches try every column, and the filters would add little but time to compile them.
FOR_SMALL_TABLES, SMALL_COLUMNS, SMALL_ROWS = ["stepwise", "ga", "anova"], 16, 500
# A search runs once for each fold and starts from good picks, so it gets less work than it would alone.
EFFORT: dict[str, dict[str, Any]] = {"ga": {"rows": 600, "population": 12, "generations": 25, "patience": 8}}
RANKING_DEPTH = 70
FINAL_ROWS = 100_000
MOST_TARGETS = 16  # most selectors take targets one by one


def _split(given: Any) -> Any:
    return [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else given


class Params(BaseModel):
    model_config = ConfigDict(defer_build=True)

    candidates: Annotated[list[str], BeforeValidator(_split)] = Field(
        CANDIDATES, min_length=1, description="The selectors to race. The first wins unless another is clearly better."
    )
    rows: int = Field(
        0, ge=0, description="Race on a sample of about so many rows; 0 for 5,000 to 12,000, by the table's size."
    )


class Auto(Selector[Params]):
    """Races several selectors on held-out rows, and takes the winner's picks at the smallest size that does as well."""

    name = DEFAULT_SELECTOR

    def accepts(self, params: Params) -> Accepts:
        return Accepts(missing=True, numeric_target=True, several_targets=True, weights=True)

    def select(self, problem: Problem, params: Params, context: Context) -> Selection:
        context.report(0, "making folds")
        # Here, so that other selectors start without the race.
        from featsift_engine.evaluation.contest import compete
        from featsift_engine.evaluation.course import lay_out, most_varied

        assert isinstance(context, RunContext)
        small = problem.column_count <= SMALL_COLUMNS and problem.row_count <= SMALL_ROWS
        names = FOR_SMALL_TABLES if small and params.candidates == CANDIDATES else dict.fromkeys(params.candidates)
        contestants = [_contestant(name, params, context) for name in names]
        rows = params.rows or int(np.clip(problem.row_count // 20, 5000, 12_000))
        notes = []
        if len(problem.targets) > MOST_TARGETS:
            notes.append(f"auto used the {MOST_TARGETS} most varied of the {len(problem.targets)} targets.")
            problem = replace(problem, targets=most_varied(problem.targets, MOST_TARGETS))
        course = lay_out(problem, context, rows)
        final = problem.sample(context.part("sample").rng, max(FINAL_ROWS, rows))
        selection, findings = compete(final, course, contestants, context, knockout=True)
        return JudgedSelection(**vars(replace(selection, notes=[*selection.notes, *notes])), findings=findings)


def _contestant(name: str, params: Params, context: RunContext) -> Contestant:
    takes_seeds = SEEDS_PARAMETER in context.run.registry.selector(name).params_type.model_fields
    return Contestant(
        name, EFFORT.get(name, {}), takes_seeds, name == params.candidates[0], None if takes_seeds else RANKING_DEPTH
    )


@hookimpl
def featsift_selectors() -> list[Auto]:
    return [Auto()]
