"""The forest model."""

from dataclasses import dataclass

import numpy as np

from featsift_sdk import Floats
from featsift_selectors.models.encoding import Rows
from featsift_selectors.models.learner import Estimator, Examples, Learner

MOST_LEAF_CELLS = 40_000_000


@dataclass(frozen=True)
class Forest(Learner):
    """Extremely randomised trees."""

    name = "forest"
    trees: int = 100

    def learn(self, examples: Examples, rng: np.random.Generator) -> Estimator:
        from featsift_selectors.kernels.random_trees import descend, grow

        count, width = len(examples), examples.width
        columns = np.ascontiguousarray(examples.rows.plain.T)
        is_category = examples.rows.is_category
        trees = int(np.clip(MOST_LEAF_CELLS // (count * (width + 1)), 4, self.trees))
        tries = 2 + int(np.sqrt(len(columns)) * (1.5 if width == 1 else 1))
        nodes, cuts = np.empty((trees * 2 * count, 2), np.int32), np.empty(trees * 2 * count, np.float32)
        leaves = np.empty((trees * count, width + 1), np.float32)
        scratch = np.empty((2, count), np.uint32), np.empty((2, width)), np.empty((2 * count, 3), np.int64)
        smallest = max(5 if width == 1 else 4, count // 400)
        seed = np.uint64(rng.integers(1 << 62))
        slots, targets = examples.slots.astype(np.uint32), examples.weighted
        grow(columns, is_category, slots, targets, trees, tries, smallest, seed, nodes, cuts, leaves, *scratch)

        def estimate(rows: Rows) -> Floats:
            sums = np.zeros((len(rows.plain), width + 1))
            descend(rows.plain, is_category, trees, nodes, cuts, leaves, sums)
            return sums[:, :-1] / sums[:, -1:]

        return estimate
