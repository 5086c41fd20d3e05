"""The score of columns that were not chosen on these rows."""

from dataclasses import replace

import numpy as np

from featsift_engine.context import RunContext
from featsift_engine.evaluation.course import MOST_ROWS, lay_out
from featsift_sdk import Ints, Problem


def cross_validate(problem: Problem, columns: Ints, context: RunContext, most_rows: int = MOST_ROWS) -> float:
    # A course needs a column, even to score none.
    course = lay_out(
        replace(problem, k=None).take_columns(columns if len(columns) else np.arange(1)), context, most_rows
    )
    folds = range(len(course.folds))
    predictions = np.concatenate([course.predict(fold, np.arange(len(columns)), context) for fold in folds], axis=1)
    return float(course.score(course.tested(folds), [predictions])[0, 0])
