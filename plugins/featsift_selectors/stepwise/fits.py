"""How well each model would do with the picks and one more column, for all columns at once, in nats a row."""

import numpy as np

from featsift_sdk import Floats, Problem
from featsift_selectors.models.encoding import Encoding
from featsift_selectors.stepwise.cases import Cases

MERCY = 0.5  # added to a row's chance before the logarithm, so that hopeless rows do not steer the search
RIDGE, RIDGE_ROWS = 0.02, 100  # added to each variance: the first, and the second over the number of rows
MARGIN = 1.5  # logits are scaled down to this mean margin, or a separable table would leave nothing to gain
POOL = 64  # one more column only reweighs so many nearest rows
STALE = 1.2  # the pools are found anew once the picks have grown by this factor
DEPTH = 8  # the neighbour whose distance sets how fast votes fade
NARROWEST = 0.15
ROUNDING = 1e-6
FAR = 1e30  # finite, so that differences of distances are numbers


def _fit_of(chances: Floats, cases: Cases) -> Floats:
    """From the chance given to each row's own class. A blind guess gets 0."""
    return np.asarray(cases.shares @ np.log(chances + MERCY) - np.log(1 / len(cases.means) + MERCY), np.float64)


class LeastSquares:
    """For a numeric target. Each pick is projected out of the other columns and the target."""

    def __init__(self, cases: Cases, amounts: Floats, weights: Floats | None) -> None:
        target = Encoding.fit(amounts[:, None], np.zeros(1, int)).apply(amounts[:, None]).plain
        both = np.column_stack([cases.values, target])
        shares = np.ones(len(both)) if weights is None else weights
        shares = shares / shares.sum()
        self.residuals, self.counted = (both - shares @ both) * np.sqrt(shares)[:, None], 0

    def fits(self, picks: list[int]) -> Floats:
        """`picks` only ever grow."""
        for column in picks[self.counted :]:
            pick = self.residuals[:, column]
            self.residuals -= np.outer(pick, pick @ self.residuals / (pick @ pick + ROUNDING**2))
        self.counted = len(picks)
        columns, target = self.residuals[:, :-1], self.residuals[:, -1]
        explained = (target @ columns) ** 2 / (np.einsum("ij,ij->j", columns, columns) + ROUNDING)
        fits: Floats = -np.log(target @ target - explained + ROUNDING) / 2
        return fits


class Discriminants:
    """One more column adds one term to each logit: that of its part which the picks do not explain."""

    def __init__(self, cases: Cases) -> None:
        self.cases, self.ridge = cases, RIDGE + RIDGE_ROWS / len(cases.values)
        self.within = (cases.values - cases.means[cases.classes]) * np.sqrt(cases.shares)[:, None]
        self.variances = np.einsum("ij,ij->j", self.within, self.within) + np.float32(self.ridge)

    def fits(self, picks: list[int]) -> Floats:
        from featsift_selectors.kernels.one_more_column import odds_against

        cases, rows = self.cases, np.arange(len(self.cases.values))
        picked, picked_means = cases.values[:, picks], cases.means[:, picks]
        covariances = self.within[:, picks].T @ self.within
        inverse = np.linalg.inv(covariances[:, picks] + self.ridge * np.eye(len(picks))).astype(np.float32)
        explained, slopes = inverse @ covariances, inverse @ picked_means.T
        variances = np.maximum(self.variances - (explained * covariances).sum(axis=0), self.ridge)
        logits = picked @ slopes - (picked_means.T * slopes).sum(axis=0) / 2
        logits -= logits[rows, cases.classes][:, None]
        logits[rows, cases.classes] = -np.inf
        scale = MARGIN / max(MARGIN, -float(cases.shares @ np.maximum(logits.max(axis=1), -1e6)))
        residuals, means = cases.values - picked @ explained, cases.means - picked_means @ explained
        odds = np.zeros_like(cases.values)
        odds_against(residuals, means, scale / variances, scale * logits, cases.classes, odds)
        return _fit_of(1 / (1 + odds), cases)


class Voters:
    """Each row keeps a pool of its nearest rows, which never holds itself. Rows of its own group have no vote."""

    def __init__(self, cases: Cases, problem: Problem) -> None:
        self.cases, self.groups_apart, count = cases, problem.groups_apart, len(cases.values)
        # Before any pick all rows are as near, and they are shuffled.
        self.pools = (np.arange(count)[:, None] + np.arange(1, min(POOL + 1, count))) % count
        self.distances = self.groups_apart(np.zeros(self.pools.shape, np.float32), slice(None), self.pools)
        self.counted = self.searched = 0  # how many picks the distances, and the pools, know of

    def fits(self, picks: list[int]) -> Floats:
        """`picks` only ever grow."""
        from featsift_selectors.kernels.one_more_column import votes

        cases = self.cases
        self._follow(picks)
        gaps = np.minimum(self.distances, FAR)
        gaps -= gaps.min(axis=1, keepdims=True)
        widths = np.maximum(np.sort(gaps, axis=1)[:, min(DEPTH, gaps.shape[1] - 1)] / 2, NARROWEST)
        tallies = np.zeros((2, *cases.values.shape), np.float32)
        votes(cases.values, self.pools, gaps, widths, cases.classes, cases.shares * len(gaps), tallies)
        return _fit_of(tallies[1] / (tallies[0] + tallies[1] + np.float32(1e-35)), cases)

    def _follow(self, picks: list[int]) -> None:
        if len(picks) > STALE * self.searched:
            picked, size = self.cases.values[:, picks], self.pools.shape[1]
            distances = self.groups_apart(picked @ (-2 * picked.T), slice(None))
            distances += np.einsum("ij,ij->i", picked, picked)
            np.fill_diagonal(distances, np.inf)
            self.pools = np.ascontiguousarray(np.argpartition(distances, size - 1, axis=1)[:, :size])
            self.distances, self.searched = np.take_along_axis(distances, self.pools, axis=1), len(picks)
        else:
            for column in self.cases.values.T[picks[self.counted :]]:
                self.distances += (column[:, None] - column[self.pools]) ** 2
        self.counted = len(picks)
