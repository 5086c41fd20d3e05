"""The rules that choose the next column. Each keeps one running number a column, so nothing is columns × columns."""

from abc import ABC, abstractmethod

import numpy as np

from featsift_sdk import Floats, best_first
from featsift_selectors.information.measures import Measures


class Criterion(ABC):
    def __init__(self, measures: Measures) -> None:
        self.measures, self.relevance = measures, measures.relevance
        count = len(self.relevance)
        self.picks: list[int] = []
        # −inf for picks, and for columns that are constant in these rows: their 0 would beat a negative criterion.
        self.barred = np.where(measures.tables.levels > 1, 0.0, -np.inf)
        # Once picks explain the target, all gains tie; what was corrected for chance then falls back on relevance.
        self.priority = np.argsort(best_first(self.relevance)) if measures.chance.corrected else np.arange(count)
        self.closest = np.zeros(count, np.intp)  # the pick that holds most of what a column has to say

    def take(self, pick: int) -> None:
        self.picks.append(pick)
        self.barred[pick] = -np.inf

    def best(self) -> tuple[int, float]:
        """The next column, and its criterion."""
        return self._best_after_picks() if self.picks else self._highest(self.relevance)

    @abstractmethod
    def repeated(self) -> Floats:
        """The share of what each column has to say that its closest pick holds."""

    @abstractmethod
    def _best_after_picks(self) -> tuple[int, float]: ...

    def _highest(self, criterion: Floats) -> tuple[int, float]:
        standing = criterion + self.barred
        tied = np.flatnonzero(standing == standing.max())
        column = int(tied[self.priority[tied].argmin()])
        return column, float(criterion[column])

    def _share_lost(self, remaining: Floats) -> Floats:
        return 1 - np.clip(remaining / np.maximum(self.relevance, 1e-12), 0, 1)


class Summed(Criterion):
    """Every column meets every pick."""

    def __init__(self, measures: Measures) -> None:
        super().__init__(measures)
        self.total, self.least = np.zeros(len(self.relevance)), np.full(len(self.relevance), np.inf)
        self.met = 0

    def _best_after_picks(self) -> tuple[int, float]:
        for step, pick in enumerate(self.picks[self.met :], self.met):
            term = self._term(pick)
            self.total += term
            term[self.picks[: step + 1]] = np.inf  # a pick can only repeat an earlier one
            self.closest[term < self.least] = pick
            np.minimum(self.least, term, out=self.least)
        self.met = len(self.picks)
        return self._highest(self._criterion())

    @abstractmethod
    def _term(self, pick: int) -> Floats: ...

    @abstractmethod
    def _criterion(self) -> Floats: ...


class LeastRedundant(Summed):
    """I(X;Y) − the mean of I(X;W)."""

    def _term(self, pick: int) -> Floats:
        return -self.measures.redundancy(pick)

    def _criterion(self) -> Floats:
        return np.asarray(self.relevance + self.total / len(self.picks))

    def repeated(self) -> Floats:
        return np.asarray(np.clip(-self.least / np.maximum(self.measures.entropy, 1e-12), 0, 1))


class MostJoint(Summed):
    """The sum of I(X,W;Y), each of which is I(W;Y) + I(X;Y|W)."""

    def _term(self, pick: int) -> Floats:
        return self.measures.conditional(pick)

    def _criterion(self) -> Floats:
        return self.total + float(self.relevance[self.picks].sum())

    def repeated(self) -> Floats:
        return self._share_lost(self.least)


class BestWorstCase(Criterion):
    """The least of I(X;Y) and every I(X;Y|W)."""

    def __init__(self, measures: Measures) -> None:
        super().__init__(measures)
        self.turns = best_first(self.relevance)
        self.minimum, self.met = self.relevance + self.barred, np.zeros(len(self.relevance), np.intp)
        self.known = np.full(len(self.relevance), np.nan)
        self.expected = np.empty((0, len(measures.chance.sizes)))
        self.room = measures.tables.room(4 * int(measures.tables.levels.max()) ** 2 * len(measures.target.sizes))

    def take(self, pick: int) -> None:
        super().take(pick)
        self.minimum[pick] = -np.inf
        chance, by_size = self.measures.chance, np.zeros(1)
        if chance.corrected:
            alone = self.measures.tables.partition(pick)
            by_size = chance.by_size(alone.split_by(self.measures.target)) - chance.by_size(alone)
        self.expected = np.concatenate([self.expected, [by_size]])

    def _best_after_picks(self) -> tuple[int, float]:
        from featsift_selectors.kernels.conditional_minimum import best_minimum

        tables, chance, target = self.measures.tables, self.measures.chance, self.measures.target
        column = best_minimum(
            (self.turns, self.relevance, self.priority, self.minimum, self.met, self.closest),
            (np.array(self.picks), self.known, self.expected),
            (chance.size_places, tables.starts, chance.margin),
            (tables.codes, tables.levels, target.cells, len(target.sizes)),
            tables.weights,
            tables.terms,
            self.room,
        )
        return column, float(self.minimum[column])

    def repeated(self) -> Floats:
        return self._share_lost(np.where(np.isinf(self.minimum), np.inf, self.minimum))
