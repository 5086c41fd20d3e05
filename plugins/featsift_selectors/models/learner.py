"""What the built-in models share: each estimates the classes' chances, or the number, from weighted examples."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from featsift_sdk import Bools, Context, Floats, Ints, Model, Predictor, Problem, blocks, in_parallel
from featsift_selectors.models.encoding import Encoding, Rows

Estimator: TypeAlias = Callable[[Rows], Floats]  # to (rows, classes), or (rows, 1) for a number

MOST_ROWS = 50_000
MOST_CELLS = 30_000_000
ROWS_AT_ONCE = 8192


class Params(BaseModel):
    model_config = ConfigDict(defer_build=True)

    balanced: bool = Field(True, description="Weigh the classes equally, however many rows each has.")


@dataclass(frozen=True)
class Examples:
    """A row's target is `amount` in one of `width` slots: 1 in its class's, or its standardised number in slot 0."""

    rows: Rows
    slots: Ints
    amounts: Floats
    weights: Floats
    width: int

    def __len__(self) -> int:
        return len(self.slots)

    @property
    def outputs(self) -> Floats:
        outputs = np.zeros((len(self), self.width), np.float32)
        outputs[np.arange(len(self)), self.slots] = self.amounts
        return outputs

    @property
    def weighted(self) -> Floats:
        """(rows, 2): the amount times the weight, and the weight."""
        return np.column_stack([self.amounts * self.weights, self.weights])

    def take(self, which: Ints | Bools) -> "Examples":
        slots, amounts, weights = self.slots[which], self.amounts[which], self.weights[which]
        return replace(self, rows=self.rows.take(which), slots=slots, amounts=amounts, weights=weights)


@dataclass(frozen=True)
class Fitted(Predictor):
    encoding: Encoding
    estimate: Estimator
    centre: float | None = None  # of a numeric target
    spread: float = 1.0

    def predict(self, rows: Floats) -> NDArray[Any]:
        estimates = self._estimates(rows)
        return estimates.argmax(axis=1) if self.centre is None else self.centre + self.spread * estimates[:, 0]

    def class_scores(self, rows: Floats) -> Floats | None:
        return self._estimates(rows) if self.centre is None else None

    def _estimates(self, rows: Floats) -> Floats:
        parts = [rows[block] for block in blocks(len(rows), ROWS_AT_ONCE)] or [rows]
        estimates = in_parallel(lambda part: self.estimate(self.encoding.apply(part)), parts)
        return np.concatenate(estimates, dtype=np.float64)


class Learner(Model[Params]):
    @abstractmethod
    def learn(self, examples: Examples, rng: np.random.Generator) -> Estimator: ...

    def fit(self, problem: Problem, columns: Ints, params: Params, context: Context) -> Predictor:
        whole = problem.take_columns(columns)
        sample = whole.sample(context.rng, int(np.clip(MOST_CELLS // len(columns), 1000, MOST_ROWS)))
        target, weights = sample.target, _weights(sample)
        encoding = Encoding.fit(sample.values, sample.levels)
        rows = encoding.apply(sample.values)
        if target.is_numeric:
            centre, spread = float(target.values.mean()), float(target.values.std()) or 1.0
            examples = Examples(rows, np.zeros(len(weights), np.intp), (target.values - centre) / spread, weights, 1)
            return Fitted(encoding, self.learn(examples, context.rng), centre, spread)
        shares = np.ones(target.class_count) if params.balanced else np.bincount(whole.target.values, _weights(whole))
        weights = weights * shares[target.values] / np.bincount(target.values, weights)[target.values]
        examples = Examples(rows, target.values, np.ones(len(weights)), weights / weights.mean(), target.class_count)
        return Fitted(encoding, self.learn(examples, context.rng))


def _weights(problem: Problem) -> Floats:
    return np.ones(problem.row_count) if problem.weights is None else problem.weights / problem.weights.mean()
