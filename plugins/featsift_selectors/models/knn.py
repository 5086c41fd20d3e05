"""The nearest-neighbour model."""

import numpy as np

from featsift_sdk import Floats, blocks
from featsift_selectors.models.encoding import Rows
from featsift_selectors.models.learner import Estimator, Examples, Learner

MOST_ROWS = 8000
BLOCK_CELLS = 1 << 17


class Neighbours(Learner):
    """The nearest rows vote, by Euclidean distance on standardised columns; nearer ones count for more."""

    name = "knn"

    def learn(self, examples: Examples, rng: np.random.Generator) -> Estimator:
        from featsift_selectors.kernels.near_votes import LANES, add_votes

        if len(examples) > MOST_ROWS:
            examples = _thinned(examples, rng)
        known, slots, amounts = examples.rows.design, examples.slots.astype(np.uint32), examples.weighted
        # With a 1 after each query, one product gives the squared distances, less the query's own squared length.
        against = np.empty((known.shape[1] + 1, len(known)), np.float32)
        np.multiply(known.T, -2, out=against[:-1])
        against[-1] = np.einsum("ij,ij->i", known, known)
        neighbours = min(1 + int(np.clip(np.sqrt(len(known)) / 2, 6, 20)), len(known))
        # Enough queries to pay for reading `against`, but few enough that their distances stay in the cache.
        at_once = max(int(np.clip(len(against), 32, 256)), BLOCK_CELLS // len(known))

        def estimate(rows: Rows) -> Floats:
            queries = np.column_stack([rows.design, np.ones(len(rows.design), np.float32)])
            lengths = np.einsum("ij,ij->i", rows.design, rows.design)
            scratch = np.empty(neighbours, np.float32), np.empty(min(len(slots), LANES), np.float32)
            sums = np.zeros((len(queries), examples.width + 1))
            for block in blocks(len(queries), at_once):
                add_votes(queries[block] @ against, lengths[block], slots, amounts, *scratch, sums[block])
            return sums[:, :-1] / sums[:, -1:]

        return estimate


def _thinned(examples: Examples, rng: np.random.Generator) -> Examples:
    """About MOST_ROWS of them. Heavy rows, such as those of a rare class, are likelier to stay."""
    chances = np.minimum(1.0, examples.weights * MOST_ROWS / examples.weights.sum())
    stay = rng.random(len(examples)) < chances
    few = examples.take(stay)
    return Examples(few.rows, few.slots, few.amounts, few.weights / chances[stay], few.width)
