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
        if len(examples) > MOST_ROWS:
            examples = _thinned(examples, rng)
        known = examples.rows.design
        # With a 1 after each query, one product gives the squared distances, less the query's own squared length.
        against = np.vstack([-2 * known.T, np.einsum("ij,ij->i", known, known)])
        votes = np.column_stack([examples.outputs * examples.weights[:, None], examples.weights]).astype(np.float32)
        last = min(int(np.clip(np.sqrt(len(known)) / 2, 6, 20)), len(known) - 1)

        def estimate(rows: Rows) -> Floats:
            queries = np.column_stack([rows.design, np.ones(len(rows.design), np.float32)])
            lengths = np.einsum("ij,ij->i", rows.design, rows.design)
            sums = np.empty((len(queries), votes.shape[1]), np.float32)
            for block in blocks(len(queries), max(32, BLOCK_CELLS // len(known))):
                distances = queries[block] @ against
                edge = np.partition(distances, last, axis=1)[:, last]
                # A little beyond the last neighbour, so that rows tied with it all vote, whatever the rounding.
                reach = edge + 0.02 * np.abs(edge + lengths[block]) + 1e-4 * (1 + lengths[block])
                np.subtract(reach[:, None], distances, out=distances)
                sums[block] = np.maximum(distances, 0, out=distances) @ votes
            return sums[:, :-1] / sums[:, -1:]

        return estimate


def _thinned(examples: Examples, rng: np.random.Generator) -> Examples:
    """About MOST_ROWS of them. Heavy rows, such as those of a rare class, are likelier to stay."""
    chances = np.minimum(1.0, examples.weights * MOST_ROWS / examples.weights.sum())
    stay = rng.random(len(examples)) < chances
    few = examples.take(stay)
    return Examples(few.rows, few.slots, few.amounts, few.weights / chances[stay], few.width)
