"""What the stored columns turn out to hold."""

import numpy as np
import pyarrow as pa

from featsift_engine.kinds import Kind, kind_of
from featsift_server.ingest.columns.conversion import TYPES
from featsift_server.ingest.columns.plan import Form
from featsift_server.ingest.columns.sentinels import Extremes

MOST_LABELS = 200


class Profile:
    def __init__(self, schema: pa.Schema) -> None:
        types = schema.types
        kinds = {each: kind_of(each) for each in set(types)}
        self.kinds = [kinds[each] for each in types]
        self.row_count = 0
        self.missing = np.zeros(len(types), np.int64)
        self.extremes = Extremes(len(types))
        # Of the categories that have few
        self.labels: dict[int, set[str]] = {
            column: set() for column, each in enumerate(types) if each == TYPES[Form.CATEGORY]
        }
        self._numbers = np.flatnonzero([kind is Kind.NUMBER for kind in self.kinds])
        self._others = [column for column, kind in enumerate(self.kinds) if kind is not Kind.NUMBER]

    def add(self, batch: pa.RecordBatch) -> None:
        self.row_count += batch.num_rows
        if len(self._numbers):
            tensor = batch.select(self._numbers.tolist()).to_tensor(null_to_nan=True, row_major=False)
            values = tensor.to_numpy().T
            if (gaps := np.isnan(values)).any():
                self.missing[self._numbers] += gaps.sum(axis=1)
            self.extremes.add(self._numbers, values)
        for column in self._others:
            cells = batch.column(column)
            self.missing[column] += cells.null_count
            if column in self.labels:
                self.labels[column].update(cells.dictionary[: MOST_LABELS + 1].to_pylist())
                if len(self.labels[column]) > MOST_LABELS:
                    del self.labels[column]
