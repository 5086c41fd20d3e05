"""The forward search."""

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from featsift_sdk import Accepts, Context, Floats, Ints, Problem, Refusal, Selection, Selector
from featsift_selectors.stepwise.cases import Cases
from featsift_selectors.stepwise.fits import Discriminants, LeastSquares, Voters

STEPS_WITHOUT_K = 40  # the other columns follow by what they gain alone
MOST_STEPS = 200
MEMORY, FADING = 0.15, 0.7  # earlier steps have a say, which steadies the late ones, where gains are mostly noise


class Params(BaseModel):
    model_config = ConfigDict(defer_build=True)

    linear: float = Field(0.4, ge=0, le=1, description="The linear model's share of the say; the rest is neighbours'.")
    rows: int = Field(1500, ge=10, description="A larger table is sampled down to about so many rows.")
    start_from: list[list[str]] = Field([], description="Lists of column names. If given, only these are tried.")


class Stepwise(Selector[Params]):
    """Adds, one by one, the column that most helps both a linear model and nearest neighbours to predict the target."""

    name = "stepwise"

    def accepts(self, params: Params) -> Accepts:
        return Accepts(numeric_target=True, weights=True)

    def select(self, problem: Problem, params: Params, context: Context) -> Selection:
        context.report(0, "picking columns")
        tried = _tried(problem, params)
        narrow = problem.sample(context.rng, params.rows).take_columns(tried)
        narrow = narrow.take_rows(context.rng.permutation(narrow.row_count))
        cases, target = Cases.of(narrow), narrow.target
        linear = LeastSquares(cases, target.values, narrow.weights) if target.is_numeric else Discriminants(cases)
        voters = Voters(cases, narrow)

        def fits(picks: list[int]) -> Floats:
            return np.stack([linear.fits(picks), voters.fits(picks)])

        alone = fits([])
        scores = np.full(problem.column_count, alone.max(axis=0).min())
        scores[tried] = alone.max(axis=0)
        picks, earlier = narrow.forced.tolist(), np.zeros(len(tried))
        wanted = min(problem.k or len(picks) + STEPS_WITHOUT_K, len(picks) + MOST_STEPS, len(tried))
        while len(picks) < wanted:
            now = np.average(fits(picks) if picks else alone, 0, [params.linear, 1 - params.linear])
            # A constant column does no harm, and must not win by that.
            standing = now + MEMORY * earlier - 100 * cases.is_constant
            standing[picks] = -np.inf
            picks.append(int(standing.argmax()))
            earlier = FADING * earlier + now
            context.report(len(picks) / wanted, "picking columns", best=Selection(tried[picks]))
        return Selection(tried[picks], scores, score_name="signal on its own")


def _tried(problem: Problem, params: Params) -> Ints:
    named = {name for names in params.start_from for name in names}
    if unknown := named.difference(problem.names):
        raise Refusal("BAD_PARAMETER", f'start_from of stepwise names "{min(unknown)}", which is not a usable column')
    wanted = [column for column, name in enumerate(problem.names) if name in named or not named]
    return np.union1d(wanted, problem.forced)
