"""The information that a column shows by chance, which grows with its number of levels."""

import math

import numpy as np

from featsift_sdk import Floats, Ints
from featsift_selectors.information.partition import Partition
from featsift_selectors.information.tables import Tables

DEVIATIONS = 2
# Twice the rows times the information, in nats, is nearly chi-squared, so its variance is twice its mean.
MARGIN = DEVIATIONS / math.sqrt(math.log(2))


class Chance:
    """Amounts are in bits times rows. Without `corrected` they are all zero."""

    def __init__(self, tables: Tables, corrected: bool) -> None:
        self.tables, self.corrected = tables, corrected
        # Levels of one size fare alike, and there are few sizes.
        occurs = np.bincount(tables.sizes if corrected else [0]) > 0
        self.sizes: Ints = np.flatnonzero(occurs)
        self.size_places: Ints = (np.cumsum(occurs) - 1).take(tables.sizes, mode="clip")
        # Uneven weights make the rows count as fewer.
        self.inflation = 1.0 if tables.weights is None else float(np.mean(tables.weights**2))
        self.margin = MARGIN * math.sqrt(self.inflation)

    def by_size(self, partition: Partition) -> Floats:
        """What a level of each size shares with the partition, on average over shuffles."""
        from featsift_selectors.kernels.expected_information import expected_by_size

        sizes, repeats = np.unique(partition.sizes, return_counts=True)
        return self.inflation * expected_by_size(self.sizes, sizes, repeats, self.tables.rows)

    def allowance(self, partition: Partition, given: Partition | None = None) -> Floats | float:
        """For each column, the mean under shuffling and two deviations more, beyond what `given` accounts for."""
        if not self.corrected:
            return 0.0
        by_size = self.by_size(partition) - (0 if given is None else self.by_size(given))
        mean = np.add.reduceat(by_size.take(self.size_places), self.tables.starts[:-1])
        return mean + self.margin * np.sqrt(np.maximum(mean, 0))
