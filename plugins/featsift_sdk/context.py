"""What a selector may ask of the run that it is part of."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from featsift_sdk.arrays import Ints
from featsift_sdk.problem import Problem
from featsift_sdk.selection import Selection

if TYPE_CHECKING:
    from featsift_sdk.plugins import Distance, Predictor, Sensitivity


class Context(Protocol):
    """One call of `select`. Its path, such as fold and contestant, derives its generator and keys its checkpoint."""

    @property
    def rng(self) -> np.random.Generator:
        """The only source of randomness that a selector should use."""

    def report(
        self,
        fraction: float,
        phase: str = "",
        *,
        best: Selection | None = None,
        best_score: float | None = None,
        curves: Mapping[str, tuple[float, float]] | None = None,
    ) -> None:
        """Say how far this call is, from 0 to 1, and add an (x, y) point to named curves. It is cheap: call it often.

        Raises `Stopped` when the run is cancelled or out of time; the last `best` is then the run's answer.
        """

    def save(self, state: Mapping[str, Any]) -> None:
        """Keep arrays and JSON values for `load`. Save before `report`, with `rng.bit_generator.state`."""

    def load(self) -> dict[str, Any] | None:
        """What this call last saved, if the run is being resumed."""

    def part(self, name: str, start: float = 0.0, stop: float = 1.0) -> "Context":
        """A context for a named part of this call, which covers that stretch of its progress."""

    def select(self, selector: str, problem: Problem, params: Mapping[str, Any] | None = None) -> Selection:
        """Run another selector, on a `part`. The answer orders every column, and has scores."""

    def fit(self, model: str, problem: Problem, columns: Ints, params: Mapping[str, Any] | None = None) -> "Predictor":
        """Fit a model by name."""

    def distance(self, name: str) -> "Distance": ...

    def sensitivity(self, name: str) -> "Sensitivity": ...
