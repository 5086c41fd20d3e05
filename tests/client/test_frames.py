import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import featsift
from featsift import frames
from featsift_api.v1.dataset_pb2 import KIND_CATEGORY, KIND_NUMBER, KIND_TIME

FRAME = pd.DataFrame(
    {
        "count": pd.array([1, None, 3, 4], "Int64"),
        "zip": pd.Categorical([10, 20, None, 10]),
        "word": pd.array(["a", "b", "a", None], "string"),
        "day": pd.to_datetime(["2026-01-01", None, "2026-01-03", "2026-01-04"]),
    },
    index=[9, 8, 7, 6],
)


@pytest.mark.parametrize(
    "table",
    [
        FRAME,
        pa.Table.from_pandas(FRAME, preserve_index=False),
        pa.RecordBatch.from_pandas(FRAME, preserve_index=False),
        pl.from_pandas(FRAME.assign(zip=FRAME.zip.cat.rename_categories(str))),
        pl.from_pandas(FRAME.assign(zip=FRAME.zip.cat.rename_categories(str))).lazy(),
    ],
    ids=["pandas", "arrow", "batch", "polars", "lazy"],
)
def test_categories_and_nullable_types_arrive_intact(client, table):
    assert [(each.name, each.kind, each.missing_count) for each in client.upload(table).columns] == [
        ("count", KIND_NUMBER, 1),
        ("zip", KIND_CATEGORY, 1),
        ("word", KIND_CATEGORY, 1),
        ("day", KIND_TIME, 1),
    ]


def test_awkward_pandas_columns_convert():
    frame = pd.DataFrame({0: [1, "a", None], 1: pd.arrays.SparseArray([0.0, 1.0, 0.0]), 2: pd.cut([1, 5, 9], 2)})
    table = frames.to_arrow(frame.set_axis([0, 0, 2], axis=1))
    assert table.column_names == ["0", "0", "2"]
    assert table[0].to_pylist() == ["1", "a", None]
    assert table[1].to_pylist() == [0, 1, 0]
    assert [type(label) for label in table[2].to_pylist()] == [str] * 3


def test_an_array_and_its_target_select_by_position(client, rng):
    x = rng.normal(size=(60, 4))
    target = pd.Series(x[:, 2] > 0, index=rng.permutation(60))
    assert client.select(x, target, selector="anova", k=1).selected == ["column_3"]
    assert client.select(pd.DataFrame(x), target.tolist(), selector="anova", k=1, exclude=0).selected == ["2"]


def test_a_column_of_the_frame_given_as_values_is_not_added_twice():
    frame = pd.DataFrame({"x": [1, 2], "y": [3, 4]})
    table = frames.to_arrow(frame)
    assert frames.with_role(table, "target", frame["y"]) == (table, ["y"])
    assert frames.with_role(table, "target", ["x", "y"]) == (table, ["x", "y"])
    assert frames.with_role(table, "target", frame["y"] * 2)[1] == ["y_"]
    assert frames.with_role(table, "target", np.eye(2))[1] == ["target_1", "target_2"]
    with pytest.raises(featsift.InputError, match="3 rows, but the table has 2"):
        frames.with_role(table, "target", np.arange(3))


@pytest.mark.parametrize("data", [np.arange(3), {"a": [1], "b": [1, 2]}, {"a": 1}, 7, pd.Series([1]), pl.Series([1])])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(featsift.InputError):
        frames.to_arrow(data)


@given(rows=st.integers(0, 900), size=st.integers(100, 5000))
def test_chunks_join_to_the_same_table(rows, size):
    table = pa.table({"n": np.arange(rows), "c": pa.array([str(at % 3) for at in range(rows)], pa.string())})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frames, "BATCH_BYTES", 1000)
        chunks = list(frames.ipc_chunks(table, size))
    assert max(map(len, chunks)) <= size
    assert pa.ipc.open_stream(b"".join(chunks)).read_all() == table


def test_a_file_that_fails_midway_is_named_and_stores_nothing(client):
    class Failing(io.BytesIO):
        name = "failing.csv"

        def read(self, size):
            if self.tell():
                raise OSError(5, "Input/output error")
            return super().read(size)

    with pytest.raises(featsift.InputError, match=r'cannot read "failing\.csv": Input/output error'):
        client.upload(Failing(b"a,b\n1,2\n3,4\n"))
    assert "failing.csv" not in [dataset.name for dataset in client.datasets()]
