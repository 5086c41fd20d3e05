"""The built-in distances."""

import numpy as np

from featsift_sdk import Distance, Floats, hookimpl


class Euclidean(Distance):
    """The square root of the summed squared differences."""

    name = "euclidean"

    def between(self, queries: Floats, rows: Floats, mismatch: Floats) -> Floats:
        from featsift_selectors.kernels.differences import summed_differences

        return summed_differences(queries, rows, mismatch, power=2, rooted=True)


class Manhattan(Distance):
    """The sum of the absolute differences."""

    name = "manhattan"

    def between(self, queries: Floats, rows: Floats, mismatch: Floats) -> Floats:
        from featsift_selectors.kernels.differences import summed_differences

        return summed_differences(queries, rows, mismatch, power=1)


class Cosine(Distance):
    """One minus the cosine of the angle between two rows. A row of zeros has the cosine 0 with every row."""

    name = "cosine"

    def between(self, queries: Floats, rows: Floats, mismatch: Floats) -> Floats:
        from featsift_selectors.kernels.differences import directions, summed_differences

        # Half the squared distance between unit vectors: unlike 1 − a·b, it is exact for the nearest rows.
        (query_units, query_inverses), (units, inverses) = directions(queries, mismatch), directions(rows, mismatch)
        squares = summed_differences(query_units, units, np.zeros(units.shape[1]), power=2)
        if len(codes := np.flatnonzero(mismatch)):
            unequal = summed_differences(queries[:, codes], rows[:, codes], mismatch[codes], power=2)
            unequal *= query_inverses[:, None].astype(np.float32)
            unequal *= inverses.astype(np.float32)
            squares += unequal
        squares *= 0.5
        squares[query_inverses == 0] = squares[:, inverses == 0] = 1
        return squares


@hookimpl
def featsift_distances() -> list[Distance]:
    return [Euclidean(), Cosine(), Manhattan()]
