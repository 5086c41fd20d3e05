"""The default model."""

import numpy as np

from featsift_sdk import Floats
from featsift_selectors.models.encoding import Rows
from featsift_selectors.models.forest import Forest
from featsift_selectors.models.knn import Neighbours
from featsift_selectors.models.learner import Estimator, Examples, Learner
from featsift_selectors.models.linear import Linear

MEMBERS = Linear(), Neighbours(), Forest(trees=24)
MIXES = np.array([(a, b, 12 - a - b) for a in range(13) for b in range(13 - a)]) / 12
EVEN = np.full(3, 1 / 3)
TRIAL_ROWS = 800
FEWEST_CLASS_ROWS = 200  # with fewer, a trial on classes is mostly noise


class Blend(Learner):
    """A blend of `linear`, `knn` and `forest`, in the shares that do best on rows held back from them."""

    name = "default"

    def learn(self, examples: Examples, rng: np.random.Generator) -> Estimator:
        enough = len(examples) >= (20 if examples.width == 1 else FEWEST_CLASS_ROWS)
        shares = _best_shares(examples, rng) if enough else EVEN
        parts = [(share, member.learn(examples, rng)) for share, member in zip(shares, MEMBERS, strict=True) if share]

        def estimate(rows: Rows) -> Floats:
            blended: Floats = np.sum([share * part(rows) for share, part in parts], axis=0)
            return blended

        return estimate


def _best_shares(examples: Examples, rng: np.random.Generator) -> Floats:
    chosen = rng.permutation(len(examples))[: max(TRIAL_ROWS, len(examples) // 5)]
    held, rest = examples.take(chosen[: len(chosen) // 3]), examples.take(chosen[len(chosen) // 3 :])
    misses = [
        (member.learn(rest, rng)(held.rows) - held.outputs) * np.sqrt(held.weights)[:, None] for member in MEMBERS
    ]
    flat = np.reshape(misses, (len(MEMBERS), -1))
    errors = np.einsum("mi,ij,mj->m", MIXES, flat @ flat.T, MIXES)
    # Uneven shares must earn their place, the more so the fewer rows were held back.
    shares: Floats = MIXES[np.argmin(errors * (1 + 20 / len(held) * ((MIXES - EVEN) ** 2).sum(axis=1)))]
    return shares
