"""Splitting a problem's rows for cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from featsift_sdk.arrays import Ints

if TYPE_CHECKING:
    from featsift_sdk.problem import Problem


@dataclass(frozen=True)
class Fold:
    train: Ints
    test: Ints


@dataclass(frozen=True)
class Folds:
    splits: Sequence[Fold]
    description: str

    def __iter__(self) -> Iterator[Fold]:
        return iter(self.splits)

    def __len__(self) -> int:
        return len(self.splits)


def make_folds(problem: "Problem", count: int, rng: np.random.Generator) -> Folds:
    shuffled = rng.permutation(problem.row_count)
    dealt = shuffled[np.argsort(problem.targets[0].as_classes().values[shuffled], kind="stable")]
    tests = [np.sort(dealt[fold::count]) for fold in range(count)]
    return Folds([Fold(np.setdiff1d(dealt, test), test) for test in tests], f"{count} stratified folds")
