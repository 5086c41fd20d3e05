"""Information, in bits, of all the columns X at once: about the target Y, and with a pick W."""

import numpy as np

from featsift_sdk import Binned, Floats, Problem
from featsift_selectors.information.chance import Chance
from featsift_selectors.information.partition import Partition
from featsift_selectors.information.tables import Tables


class Measures:
    def __init__(self, problem: Problem, binned: Binned, corrected: bool, passes: int, conditional: bool) -> None:
        """`passes` is about how many picks all the columns will meet, and `conditional` whether through that method."""
        self.target = Partition.of(problem.target.values, problem.target.class_count)
        self.tables = Tables(binned, problem.weights, passes, self.target if conditional else None)
        self.chance = Chance(self.tables, corrected)
        rows = self.tables.rows
        self._spreads = self.tables.terms[rows] - self.tables.of_columns()
        self.entropy: Floats = self._spreads / rows
        self.relevance = self._shared(self.target)  # I(X;Y)

    def redundancy(self, pick: int) -> Floats:
        """I(X;W)."""
        return np.maximum(self._shared(self.tables.partition(pick)), 0)

    def conditional(self, pick: int) -> Floats:
        """I(X;Y|W)."""
        tables, alone = self.tables, self.tables.partition(pick)
        split = alone.split_by(self.target)
        found = tables.change(alone, split) - (tables.of_partition(split) - tables.of_partition(alone))
        return np.asarray((found - self.chance.allowance(split, given=alone)) / tables.rows)

    def share_explained(self, column: int, pick: int) -> float:
        """I(X;W) / H(X) for one column, less roughly what chance gives."""
        tables = self.tables
        own, other = tables.partition(column), tables.partition(pick)
        left = tables.of_partition(other) - tables.of_partition(own.split_by(other))
        luck = (len(own.sizes) - 1) * (len(other.sizes) - 1) / (2 * np.log(2))
        return float(1 - (left + luck) / self._spreads[column])

    def _shared(self, partition: Partition) -> Floats:
        found = self.tables.against(partition) - self.tables.of_partition(partition) + self._spreads
        return np.asarray((found - self.chance.allowance(partition)) / self.tables.rows)
