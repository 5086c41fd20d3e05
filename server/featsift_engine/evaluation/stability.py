"""How much the folds agree on their picks."""

from collections.abc import Sequence

import numpy as np

from featsift_sdk import Floats, Ints


def pick_rates(picks: Sequence[Ints], column_count: int) -> Floats:
    return np.bincount(np.concatenate(picks), minlength=column_count) / len(picks)


def stability(picks: Sequence[Ints], column_count: int) -> float | None:
    """Nogueira's: 1 when all folds agree, and about 0 for random picks."""
    rates = pick_rates(picks, column_count)
    by_chance = rates.mean() * (1 - rates.mean())
    if len(picks) < 2 or not by_chance:
        return None
    return float(1 - len(picks) / (len(picks) - 1) * (rates * (1 - rates)).mean() / by_chance)
