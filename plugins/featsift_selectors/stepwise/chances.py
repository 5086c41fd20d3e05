"""The chance that each model gives a row's own class, with the picks and one more column: for all columns at once."""

import numpy as np

from featsift_sdk import Floats
from featsift_selectors.stepwise.cases import Cases

RIDGE, RIDGE_ROWS = 0.02, 100  # added to each variance: the first, and the second over the number of rows
MARGIN = 1.5  # logits are scaled down to this mean margin, or a separable table would leave nothing to gain
POOL = 64  # one more column only reweighs so many nearest rows
DEPTH = 8  # the neighbour whose distance sets how fast votes fade
NARROWEST = 0.15


class Discriminants:
    """One more column adds one term to each logit: that of its part which the picks do not explain."""

    def __init__(self, cases: Cases) -> None:
        self.cases, self.ridge = cases, RIDGE + RIDGE_ROWS / len(cases.values)
        self.within = (cases.values - cases.means[cases.classes]) * np.sqrt(cases.shares)[:, None]
        self.variances = np.einsum("ij,ij->j", self.within, self.within) + np.float32(self.ridge)

    def chances(self, picks: list[int]) -> Floats:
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
        return 1 / (1 + odds)


def neighbour_chances(cases: Cases, picks: list[int]) -> Floats:
    """A row never votes for itself."""
    from featsift_selectors.kernels.one_more_column import votes

    count = len(cases.values)
    size = min(POOL, count - 1)
    if picks:
        picked = cases.values[:, picks]
        distances = picked @ (-2 * picked.T)
        distances += np.einsum("ij,ij->i", picked, picked)
        np.fill_diagonal(distances, np.inf)
        pools = np.ascontiguousarray(np.argpartition(distances, size - 1, axis=1)[:, :size])
        gaps = np.take_along_axis(distances, pools, axis=1)
        gaps -= gaps.min(axis=1, keepdims=True)
    else:  # all rows are as near, and they are shuffled
        pools = (np.arange(count)[:, None] + np.arange(1, size + 1)) % count
        gaps = np.zeros(pools.shape, np.float32)
    widths = np.maximum(np.sort(gaps, axis=1)[:, min(DEPTH, size - 1)] / 2, NARROWEST)
    tallies = np.zeros((2, *cases.values.shape), np.float32)
    votes(cases.values, pools, gaps, widths, cases.classes, cases.shares * count, tallies)
    chances: Floats = tallies[1] / (tallies[0] + tallies[1] + np.float32(1e-35))
    return chances
