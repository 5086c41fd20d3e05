"""The linear model."""

import numpy as np

from featsift_sdk import Floats
from featsift_selectors.models.learner import Estimator, Examples, Learner

RIDGES = np.logspace(-7, 2, 28)
SHARPNESSES = np.array([1, 0.5, 2, 4, 8])
ROWS_A_TERM = 20  # with fewer, the training rows flatter a sharp model


class Linear(Learner):
    """Linear discriminants with a shrunken covariance; for a number, ridge regression."""

    name = "linear"

    def learn(self, examples: Examples, rng: np.random.Generator) -> Estimator:
        return _ridge(examples) if examples.width == 1 else _discriminants(examples)


def _discriminants(examples: Examples) -> Estimator:
    design, shares = examples.rows.design, (examples.weights / examples.weights.sum()).astype(np.float32)
    members = examples.outputs * shares[:, None]
    priors = members.sum(axis=0)
    means = members.T @ design / np.maximum(priors, 1e-30)[:, None]
    within = means[examples.slots]
    np.subtract(design, within, out=within)
    within *= np.sqrt(shares)[:, None]
    rows, terms = within.shape
    ridge = 0.002 + 0.5 * terms / rows
    if terms <= rows:
        slopes = np.linalg.solve(within.T @ within + ridge * np.eye(terms), means.T)
    else:  # the same, by Woodbury's identity
        through_rows = np.linalg.solve(within @ within.T + ridge * np.eye(rows), within @ means.T)
        slopes = (means.T - within.T @ through_rows.astype(np.float32)) / ridge
    offsets = -(means.T * slopes).sum(axis=0) / 2
    log_priors = np.log(priors, out=np.full(len(priors), -np.inf), where=priors > 0)
    sharpness = 1.0
    if rows >= ROWS_A_TERM * terms:
        # Classes are seldom Gaussian, which makes the chances too timid or too bold.
        few = examples.take(np.arange(0, rows, 1 + rows // 400))
        tried = _softmax(SHARPNESSES[:, None, None] * (few.rows.design @ slopes + offsets) + log_priors)
        sharpness = SHARPNESSES[np.argmin(((tried - few.outputs) ** 2).sum(axis=2) @ few.weights)]
    return lambda rows: _softmax(sharpness * (rows.design @ slopes + offsets) + log_priors)


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return chances


def _ridge(examples: Examples) -> Estimator:
    """The ridge is the one with the least generalised cross-validation error."""
    shares = examples.weights / examples.weights.sum()
    centres, centre = shares @ examples.rows.design, shares @ examples.amounts
    design = (examples.rows.design - centres) * np.sqrt(shares)[:, None]
    wanted = (examples.amounts - centre) * np.sqrt(shares)
    rows, terms = design.shape
    powers, axes = np.linalg.eigh(design.T @ design if terms <= rows else design @ design.T)
    axes, powers = axes[:, powers > 1e-10], powers[powers > 1e-10]
    if terms > rows:
        axes = design.T @ axes / np.sqrt(powers)
    pulls = wanted @ design @ axes
    kept = powers / (powers + RIDGES[:, None])
    errors = np.maximum(wanted @ wanted - kept * (2 - kept) @ (pulls**2 / powers), 0)
    # The 1.1 keeps a wide table from choosing to interpolate, where the criterion is 0 / 0.
    spare = rows - 1 - 1.1 * kept.sum(axis=1)
    ridge = RIDGES[np.argmin(np.where(spare > 0, errors / np.maximum(spare, 1e-9) ** 2, np.inf))]
    slopes = axes @ (pulls / (powers + ridge))
    return lambda rows: ((rows.design - centres) @ slopes + centre)[:, None]
