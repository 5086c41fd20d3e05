"""The four things that a plugin can add. The first paragraph of a class's docstring describes it to users."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar, get_args

from numpy.typing import NDArray
from pydantic import BaseModel

from featsift_sdk.arrays import Floats, Ints
from featsift_sdk.context import Context
from featsift_sdk.params import NoParams
from featsift_sdk.problem import Problem
from featsift_sdk.selection import Selection

Params = TypeVar("Params", bound=BaseModel)


@dataclass(frozen=True)
class Accepts:
    """What a selector handles by itself. The engine adapts the rest and says so, but refuses weights."""

    missing: bool = False  # else imputed
    numeric_target: bool = False  # else cut into quantile classes
    several_targets: bool = False  # else combined into one, or taken one by one and merged
    weights: bool = False


class Configurable(Generic[Params]):
    """Learns `params_type` from the brackets in `class Spread(Selector[Params])`."""

    name: str
    params_type: ClassVar[type[BaseModel]] = NoParams

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for base in cls.__dict__.get("__orig_bases__", ()):
            for argument in get_args(base):
                if isinstance(argument, type) and issubclass(argument, BaseModel):
                    cls.params_type = argument


class Selector(Configurable[Params], ABC):
    """Turns a Problem into a Selection. One instance serves many threads, so it keeps no state."""

    model: str | None = None  # a model of its own, which then predicts for its runs and gets its parameters

    def accepts(self, params: Params) -> Accepts:
        return Accepts()

    @abstractmethod
    def select(self, problem: Problem, params: Params, context: Context) -> Selection: ...


class Distance(ABC):
    """How far apart rows are. A similarity enters negated."""

    name: str

    @abstractmethod
    def between(self, queries: Floats, rows: Floats, mismatch: Floats) -> Floats:
        """(q, c) and (n, c) to a new (q, n) array. Nothing is missing.

        `mismatch` is 0 for a number. A category holds codes, and two unequal ones differ by its `mismatch`, mostly 1.
        """


class Sensitivity(ABC):
    """How much each column, alone, says about the target."""

    name: str

    @abstractmethod
    def measure(self, problem: Problem, context: Context) -> Floats:
        """One number a column, higher for more, and comparable between tables. The target is one, of classes."""


class Predictor(ABC):
    """A fitted model. Rows hold the fitted columns, coded like `Problem.values`; an unseen category is missing."""

    score_kind = "probability"  # or "distance"

    @abstractmethod
    def predict(self, rows: Floats) -> NDArray[Any]:
        """A class code or a number for each row."""

    def class_scores(self, rows: Floats) -> Floats | None:
        """(rows, the target's classes), if the model has such scores."""
        return None

    def export(self) -> dict[str, Any] | None:
        """Every number that `predict` uses, as JSON, if the model can run in someone else's code."""
        return None


class Model(Configurable[Params], ABC):
    """Judges selections, and predicts."""

    @abstractmethod
    def fit(self, problem: Problem, columns: Ints, params: Params, context: Context) -> Predictor:
        """Learn the problem's one target from at least one column. Values may be missing."""
