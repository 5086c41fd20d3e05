import numpy as np
from pydantic import BaseModel, Field

from featsift_sdk import Context, Floats, Problem, Selection, Selector, best_first, hookimpl


def gini_gains(problem: Problem, bins: int, context: Context) -> Floats:
    binned, target = problem.binned(bins), problem.target
    gains = np.zeros(problem.column_count)
    for column, codes in enumerate(binned.codes):
        context.report(column / problem.column_count, "scoring columns")
        counts = np.zeros((binned.levels[column], target.class_count))
        np.add.at(counts, (codes, target.values), 1)
        purity = np.sum(counts**2 / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        gains[column] = (purity - np.sum(target.class_sizes**2) / problem.row_count) / problem.row_count
    return gains


class Params(BaseModel):
    bins: int = Field(5, ge=2, le=100, description="How many bins a number column is cut into.")


class Gini(Selector[Params]):
    """Ranks columns by how much their bins lower the Gini impurity of the classes."""

    name = "gini"

    def select(self, problem: Problem, params: Params, context: Context) -> Selection:
        gains = gini_gains(problem, params.bins, context)
        return Selection(best_first(gains), gains, score_name="Gini gain")


@hookimpl
def featsift_selectors() -> list[Gini]:
    return [Gini()]
