"""Arrow columns or an array as one matrix of numbers, which is what selectors see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from featsift_engine.columns import as_codes, as_numbers
from featsift_engine.kinds import Kind, kind_of
from featsift_sdk import Floats, Ints, blocks, in_parallel

BLOCK_CELLS = 1 << 16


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

        types, double = table.schema.types, pa.float64()

        def convert(block: slice) -> None:
            indices = range(block.start, block.stop)
            if len(indices) > 1 and table.num_rows and all(each == double for each in types[block]):
                (batch,) = table.select(indices).combine_chunks().to_batches()  # short columns are quicker together
                values[:, block] = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy()
                return
            for index in indices:
                column = table.column(index)
                if kind_of(column.type) in (Kind.NUMBER, Kind.TIME):
                    as_numbers(column, out=values[:, index])
                else:
                    values[:, index], labels[index] = as_codes(column)

        in_parallel(convert, blocks(table.num_columns, BLOCK_CELLS // max(1, table.num_rows)))
        return cls(table.column_names, values, labels)
