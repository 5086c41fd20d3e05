import numpy as np

from featsift_sdk import Distance, Floats, hookimpl


class Chebyshev(Distance):
    """The largest difference in any one column."""

    name = "chebyshev"

    def between(self, queries: Floats, rows: Floats, mismatch: Floats) -> Floats:
        largest = np.zeros((len(queries), len(rows)), rows.dtype)
        for column, cost in enumerate(mismatch):
            difference = np.abs(queries[:, column, None] - rows[:, column])
            np.maximum(largest, cost * (difference > 0) if cost else difference, out=largest)
        return largest


@hookimpl
def featsift_distances() -> list[Distance]:
    return [Chebyshev()]
