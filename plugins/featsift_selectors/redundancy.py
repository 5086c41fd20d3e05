"""Whether a column adds anything to those already kept, by the eigenvalues of their correlation matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from featsift_sdk import Bools, Floats, Ints, Problem

# Σ λ·ln λ is an integral over t of ln det(matrix + t), and the trapezoid rule in ln t is good to about 1e-8.
SHIFTS = np.exp(np.arange(-22.0, 24.0))
ROUNDING = 1e-6
BATCH_CELLS = 1 << 24

# (entropy of the kept columns' eigenvalues, that with each candidate, how many are kept) to who passes
Test = Callable[[float, Floats, int], Bools]


def rank_rises(rise: float) -> Test:
    """The effective rank, N to the power H_R, must rise by more than this."""
    return lambda before, after, count: np.exp(after) - np.exp(before) > rise


def entropy_rises(before: float, after: Floats, count: int) -> Bools:
    """The correlation entropy H_R must rise."""
    return np.asarray(after / np.log(count + 1) > (before / np.log(count) if count > 1 else 0) + ROUNDING)


@dataclass(frozen=True)
class Sifted:
    passed: Ints
    rejected: Ints
    nearest: Ints  # for each of `rejected`, the kept column that it is most correlated with
    correlations: Floats

    @classmethod
    def joined(cls, parts: Sequence["Sifted"]) -> "Sifted":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class Redundancy:
    problem: Problem
    test: Test
    on_ranks: bool = True

    def sift(self, kept: Ints, candidates: Ints, room: int, report: Callable[[float], None] | None = None) -> Sifted:
        """Try the candidates in order, each against `kept` and those that passed before, until `room` have passed."""
        vectors = self.unit_vectors(kept)
        matrix, members = vectors @ vectors.T, kept.tolist()
        goal, tried = len(kept) + room, 0
        rejections: list[tuple[int, int, float]] = []
        while len(members) < goal and tried < len(candidates):
            size = np.clip(min(2 * room + tried, BATCH_CELLS // self.problem.row_count), 16, 256)
            batch = candidates[tried : tried + size]
            fresh = self.unit_vectors(batch)
            cross, among = fresh @ vectors.T, fresh @ fresh.T
            spectrum = Spectrum(matrix, cross, among)
            looked_at = self._try_in_order(spectrum, goal)
            added = np.array(spectrum.added, np.intp)
            members += batch[added].tolist()
            failed = np.setdiff1d(np.arange(looked_at), added)
            if len(failed):
                earlier = np.hstack([cross[failed], among[np.ix_(failed, added)] * (added < failed[:, None])])
                closest = np.abs(earlier).argmax(axis=1)
                correlations = earlier[np.arange(len(failed)), closest]
                rejections += zip(batch[failed].tolist(), np.take(members, closest), correlations, strict=True)
            tried += len(batch)
            if len(members) < goal and tried < len(candidates):
                matrix = np.block([[matrix, cross[added].T], [cross[added], among[np.ix_(added, added)]]])
                vectors = np.vstack([vectors, fresh[added]]) if len(added) else vectors
            if report:
                report(max(tried / len(candidates), 1 - (goal - len(members)) / room))
        table = np.array(rejections).reshape(-1, 3)
        return Sifted(np.array(members[len(kept) :], np.intp), *table[:, :2].T.astype(np.intp), table[:, 2])

    def unit_vectors(self, columns: Ints) -> Floats:
        """(columns, rows), centred, so that their products are correlations and no eigenvalue is negative."""
        part = self.problem.take_columns(columns)
        vectors = np.array((part.ranked() if self.on_ranks else part.imputed()).values.T, np.float64, order="C")
        for place in np.flatnonzero(part.is_category):
            vectors[place] = self._level_numbers(part.values[:, place])
        vectors[np.isnan(vectors)] = 0.5  # the rank of the median
        vectors -= vectors[:, :1].copy()  # a constant column becomes exactly 0
        vectors -= vectors.mean(axis=1, keepdims=True)
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        vectors /= np.where(lengths > 0, lengths, 1)[:, None]
        return vectors

    def _level_numbers(self, codes: Floats) -> Floats:
        """The numbers for a category's levels that say most about the target, whatever the levels are called."""
        target = self.problem.targets[0].as_classes()
        levels = np.fmax(codes + 1, 0).astype(np.intp)
        cells = (int(levels.max()) + 1, target.class_count)
        table = np.bincount(levels * cells[1] + target.values, minlength=cells[0] * cells[1]).reshape(cells)
        by_level, by_class = np.sqrt(table.sum(axis=1, keepdims=True)), np.sqrt(table.sum(axis=0))
        residuals = table / np.maximum(by_level * by_class, 1) - by_level * by_class / len(codes)
        axis = np.linalg.svd(residuals, full_matrices=False)[0][:, 0] / np.maximum(by_level[:, 0], 1)
        classes = np.arange(cells[1]) - target.values.mean()
        return np.asarray((axis if axis @ table @ classes >= 0 else -axis)[levels])

    def _try_in_order(self, spectrum: "Spectrum", goal: int) -> int:
        """Returns how many of the batch were looked at."""
        place = 0
        while spectrum.count < goal and place < len(spectrum.among):
            entropies = spectrum.entropies_from(place)
            passes = self.test(spectrum.entropy, entropies, spectrum.count) if spectrum.count else np.array([True])
            if not passes.any():
                return len(spectrum.among)
            place += int(passes.argmax())
            spectrum.add(place)
            place += 1
        return place


class Spectrum:
    """The entropy of a correlation matrix's eigenvalues, as it would be with any one of a batch of candidates.

    A candidate multiplies det(matrix + t) by its Cholesky pivot. So one eigendecomposition serves a whole batch,
    and taking a candidate in costs one Cholesky step for each t.
    """

    def __init__(self, matrix: Floats, cross: Floats, among: Floats) -> None:
        """The correlations of the kept columns, of the candidates with them, and of the candidates."""
        eigenvalues, eigenvectors = np.linalg.eigh(matrix - np.diag(matrix.diagonal() - 1))
        eigenvalues = np.maximum(eigenvalues, 1e-300)
        self.among, self.count = among, len(matrix)
        self.added: list[int] = []
        self._total = float(eigenvalues @ np.log(eigenvalues))
        self._loadings = cross @ eigenvectors
        self._inverses = 1 / (eigenvalues + SHIFTS[:, None])
        self._explained = self._inverses @ self._loadings.T**2  # (shifts, candidates)
        self._factor = np.empty((len(SHIFTS), len(among), len(among)))

    @property
    def entropy(self) -> float:
        return float(np.log(self.count) - self._total / self.count)

    def entropies_from(self, place: int) -> Floats:
        return np.asarray(np.log(self.count + 1) - self._totals(slice(place, None)) / (self.count + 1))

    def add(self, place: int) -> None:
        """Only later candidates can follow."""
        self._total = float(self._totals(slice(place, place + 1))[0])
        done, later = len(self.added), slice(place + 1, None)
        line = self.among[place, later] - (self._inverses * self._loadings[place]) @ self._loadings[later].T
        line -= (self._factor[:, None, :done, place] @ self._factor[:, :done, later])[:, 0]
        line /= np.sqrt(np.maximum(1 - self._explained[:, place], 0) + SHIFTS)[:, None]
        self._factor[:, done, later] = line
        self._explained[:, later] += line**2
        self.added.append(place)
        self.count += 1

    def _totals(self, places: slice) -> Floats:
        """Σ λ·ln λ with each of those candidates."""
        shares = np.minimum(self._explained[:, places], 1) / (1 + SHIFTS[:, None])
        return np.asarray(self._total - SHIFTS @ np.log1p(-shares))
