"""Arrow columns or an array as one matrix of numbers, which is what selectors see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from featsift_engine.columns import as_codes, as_numbers
from featsift_engine.kinds import Kind, kind_of
from featsift_sdk import Floats, Ints, blocks, in_parallel


@dataclass(frozen=True)
class Table:
    names: Sequence[str]
    values: Floats  # (rows, columns); NaN is missing, and a category holds codes into its labels
    labels: Mapping[int, Sequence[Any]] = field(default_factory=dict)  # of the category columns

    @property
    def levels(self) -> Ints:
        levels = np.zeros(len(self.names), np.intp)
        levels[list(self.labels)] = [max(1, len(labels)) for labels in self.labels.values()]
        return levels

    @classmethod
    def from_arrow(cls, table: pa.Table) -> "Table":
        """Strings, dictionaries and booleans become categories."""
        values = np.empty((table.num_rows, table.num_columns), order="F")
        labels: dict[int, Sequence[Any]] = {}

        def convert(block: slice) -> None:
            for index in range(block.start, block.stop):
                column = table.column(index)
                if kind_of(column.type) in (Kind.NUMBER, Kind.TIME):
                    as_numbers(column, out=values[:, index])
                else:
                    values[:, index], labels[index] = as_codes(column)

        in_parallel(convert, blocks(table.num_columns, 1 if table.num_rows > 50_000 else table.num_columns))
        return cls(table.column_names, values, labels)
