import numpy as np
import pyarrow as pa

from featsift_engine.table import Table


def test_columns_of_floats_in_several_chunks_keep_their_values_and_gaps():
    whole = pa.table({"a": [0.0, 1.5, None, 3.0], "b": [9.0, None, np.inf, -1.0]})
    table = pa.concat_tables([whole.slice(1), whole.slice(0, 1)])
    expected = [[1.5, np.nan], [np.nan, np.inf], [3.0, -1.0], [0.0, 9.0]]
    np.testing.assert_array_equal(Table.from_arrow(table).values, expected)
    mixed = Table.from_arrow(table.append_column("c", pa.array([1, 2, 3, None])))
    np.testing.assert_array_equal(mixed.values[:, :2], expected)
