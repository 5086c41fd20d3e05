"""What a user can set in `ga`."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from featsift_sdk import PresetParams


def _split(given: Any) -> Any:
    return [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else given


Names = Annotated[list[str], BeforeValidator(_split)]


class Params(PresetParams):
    classic: ClassVar = {
        "distances": ["euclidean", "cosine"],
        "standardise": False,
        "depth": 0,
        "balance": False,
        "filters": [],
        "rows": 0,
        "tolerance": 0.0,
    }

    genes: Literal["binary", "weighted"] = Field(
        "binary", description="A column is in or out, or has a weight from 0 to 99 that multiplies it."
    )
    distances: Names = Field(
        ["euclidean", "cosine", "manhattan"], min_length=1, description="The distances to choose among, by name."
    )
    standardise: bool = Field(
        True, description="Scale each number column to mean 0 and deviation 1, with outliers pulled in."
    )
    depth: int = Field(20, ge=0, description="How many ranks count for a query; 0 for as many as it has classmates.")
    balance: bool = Field(True, description="Each class weighs the same in the fitness.")
    filters: Names = Field(
        ["jmi", "relieff", "anova", "mrmr", "mi-entropy"],
        description="Selectors whose picks join the first generation and guide mutation; none for a uniform search.",
    )
    start_from: list[list[str]] = Field(
        [], description="Lists of column names, best first, that take the place of the filters' picks."
    )
    rows: int = Field(2000, ge=0, description="A larger table is sampled down to about so many rows; 0 for all.")
    population: int = Field(20, ge=2, description="Chromosomes in a generation.")
    generations: int = Field(200, ge=0, description="Stop after so many generations beyond the first.")
    patience: int = Field(30, ge=1, description="Stop after so many generations without a better answer.")
    target_fitness: float = Field(1.0, gt=0, le=1, description="Stop once the fitness reaches this.")
    crossover_rate: float = Field(0.5, ge=0, le=1, description="The share of children that have two parents.")
    mutation_rate: float = Field(
        0.3, ge=0, lt=1, description="The chance of one more mutation. A child that equals a parent always gets one."
    )
    tolerance: float = Field(
        0.5, ge=0, description="Without k, take the smallest subset within so many standard errors of the best fitness."
    )
