"""The entropy of a correlation matrix's eigenvalues, kept up to date as columns are added."""

import numpy as np

from featsift_sdk import Floats

# Σ λ·ln λ is an integral over t of ln det(matrix + t), and the trapezoid rule in ln t is good to about 1e-7.
SHIFTS = np.exp(np.arange(-22.0, 24.0))


class Spectrum:
    """−Σ (λ/N)·ln(λ/N) of the kept columns, and as it would be with any one of a batch of candidates.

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
