"""Splitting a problem's rows for cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from featsift_sdk.arrays import Ints
from featsift_sdk.errors import Refusal
from featsift_sdk.twins import twins

if TYPE_CHECKING:
    from featsift_sdk.problem import Problem

TIME_BLOCKS = 24


@dataclass(frozen=True)
class Fold:
    train: Ints
    test: Ints


@dataclass(frozen=True)
class Folds:
    splits: Sequence[Fold]
    description: str
    bundles: Ints  # (rows,): the rows of one bundle are not independent, so a bootstrap draws them together

    def __iter__(self) -> Iterator[Fold]:
        return iter(self.splits)

    def __len__(self) -> int:
        return len(self.splits)

    def renumbered(self, rows: Ints) -> "Folds":
        """The same folds in a table where row i is `rows[i]`."""
        splits = [Fold(rows[fold.train], rows[fold.test]) for fold in self]
        return Folds(splits, self.description, self.bundles[np.argsort(rows)])


def make_folds(problem: "Problem", count: int, rng: np.random.Generator) -> Folds:
    """At most `count` folds: fewer if there are too few rows, groups or times. No row is tested twice."""
    classes = problem.targets[0].as_classes().values
    if problem.times is not None:
        splits, bundles, kind = _forward(problem, classes, count, rng)
    else:
        bundles, kind = _bundles(problem, count)
        places = _deal(bundles, classes, count, rng)
        splits = [Fold(np.flatnonzero(places != place), np.flatnonzero(places == place)) for place in range(count)]
    splits = [
        fold
        for fold in splits
        if len(fold.test) and len(fold.train) and any(np.ptp(target.values[fold.train]) for target in problem.targets)
    ]
    if not splits:
        message = f"the rows cannot be split into {kind}: no fold would have two values of the target to learn from"
        raise Refusal("NO_FOLDS", message)
    return Folds(splits, f"{len(splits)} {kind}", bundles)


def _bundles(problem: "Problem", count: int) -> tuple[Ints, str]:
    alike = problem.cached("twins", lambda: twins(problem.values))
    together = ", identical rows together"
    if problem.groups is None:
        if alike is None:
            return np.arange(problem.row_count), "stratified folds"
        return alike, "stratified folds" + together
    groups = np.unique(problem.groups, return_inverse=True)[1]
    if alike is not None and (joined := _joined(groups, alike)).max() + 1 >= count:
        return joined, "folds by group" + together
    return groups, "folds by group"


def _joined(groups: Ints, alike: Ints) -> Ints:
    """Groups that share a twin become one."""
    from scipy.sparse import coo_array, csgraph

    count = len(groups)
    links = coo_array((np.ones(count), (groups, count + alike)), shape=(2 * count, 2 * count))
    return np.unique(csgraph.connected_components(links, directed=False)[1][groups], return_inverse=True)[1]


def _deal(bundles: Ints, classes: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. Bundles are dealt like cards, class by class and the large first, by their rarest class."""
    sizes = np.bincount(bundles)
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    rarest = np.full(len(sizes), len(rarity))
    np.minimum.at(rarest, bundles, rarity[classes])
    places = np.empty(len(sizes), np.intp)
    places[np.lexsort((rng.random(len(sizes)), -sizes, rarest))] = np.arange(len(sizes)) % count
    return places[bundles]


def _forward(problem: "Problem", classes: Ints, count: int, rng: np.random.Generator) -> tuple[list[Fold], Ints, str]:
    """Each stretch of time but the first is tested on all that came before. Rows of one moment stay together."""
    assert problem.times is not None
    _, moments, sizes = np.unique(problem.times, return_inverse=True, return_counts=True)
    middles = ((np.cumsum(sizes) - sizes / 2) / problem.row_count)[moments]
    stretches, bundles = (
        np.unique((middles * parts).astype(np.intp), return_inverse=True)[1] for parts in (count + 1, TIME_BLOCKS)
    )
    pairs = [(stretches < stretch, stretches == stretch) for stretch in range(1, count + 1)]
    kind = "folds forward in time"
    if problem.groups is not None:
        halves = _deal(np.unique(problem.groups, return_inverse=True)[1], classes, 2, rng)
        pairs = [(past & (halves != at % 2), now & (halves == at % 2)) for at, (past, now) in enumerate(pairs)]
        kind += ", each tested on other groups"
    return [Fold(np.flatnonzero(past), np.flatnonzero(now)) for past, now in pairs], bundles, kind
