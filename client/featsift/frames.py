"""pandas, Polars, NumPy and Arrow tables to Arrow and back. Only those who pass one pay for this import."""

import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from featsift.errors import InputError

BATCH_BYTES = 2**25


def to_arrow(data: Any) -> pa.Table:
    """Rows count by position: an index is left behind. Unnamed columns become column_1, column_2, ..."""
    if isinstance(data, pa.Table):
        return data
    if _library(data) == "polars" and hasattr(data, "lazy"):
        return data.lazy().collect().to_arrow()
    if isinstance(data, Mapping) or (_library(data) == "pandas" and data.ndim == 2):
        return _table(list(data.items()))
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        return pa.table(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _table([(name, data[name]) for name in data.dtype.names])
    array = np.array(data, dtype=object) if isinstance(data, list | tuple) else data
    if not isinstance(array, np.ndarray) or array.ndim != 2:
        advice = "call its toarray()" if hasattr(data, "toarray") else "pass a path, a data frame or a 2-D array"
        raise InputError(f"this {type(data).__name__} is not a table; {advice}", reason="NOT_A_TABLE")
    array = np.asarray(array) if isinstance(array, np.matrix) else array
    return _table([(f"column_{place + 1}", column) for place, column in enumerate(array.T)])


def with_role(table: pa.Table, role: str, given: Any) -> tuple[pa.Table, list[str]]:
    """The table with the values that were given for a role added to it, and the names of the role's columns."""
    if isinstance(given, str) or not hasattr(given, "__len__"):
        return table, [str(given)]
    if isinstance(given, list | tuple) or type(given).__name__ == "Index":
        wanted = [str(name) for name in given]
        if len(given) != table.num_rows or len({*wanted} & {*table.column_names}) == len(given):
            return table, wanted
    if len(given) != table.num_rows:
        raise InputError(f"the {role} has {len(given)} rows, but the table has {table.num_rows}", reason="BAD_SETTING")
    added = []
    for name, values in _role_columns(role, given):
        # df["y"] beside a frame that still holds y is that column, not a second one that would leak it.
        if table.column_names.count(name) != 1 or not table[name].equals(values):
            while name in table.column_names:
                name += "_"
            table = table.append_column(name, values)
        added.append(name)
    return table, added


def is_reordered(data: Any, given: Any) -> bool:
    """Whether two pandas objects hold the same rows in different orders."""
    if not all(_library(each) == "pandas" and hasattr(each, "index") for each in (data, given)):
        return False
    ours, theirs = data.index, given.index
    return len(ours) == len(theirs) and not ours.equals(theirs) and {*ours} == {*theirs}


def ipc_chunks(table: pa.Table, size: int) -> Iterator[bytes]:
    """The table as an Arrow IPC stream, written a batch at a time so that it is never in memory twice."""
    sink = io.BytesIO()

    def drain() -> Iterator[bytes]:
        sink.seek(0)
        yield from iter(lambda: sink.read(size), b"")
        sink.seek(0)
        sink.truncate()

    with pa.ipc.new_stream(sink, table.schema) as writer:
        for batch in table.to_batches(max(256, table.num_rows * BATCH_BYTES // max(table.nbytes, 1))):
            writer.write_batch(batch)
            yield from drain()
    yield from drain()


def from_ipc(content: bytes, like: Any) -> Any:
    """An Arrow file as the kind of data frame that `like` is, else as an Arrow table."""
    table = pa.ipc.open_file(content).read_all()
    if _library(like) == "pandas":
        return table.to_pandas().set_axis(like.index)
    if _library(like) == "polars":
        import polars

        return polars.from_arrow(table)
    return table


def _role_columns(role: str, given: Any) -> list[tuple[str, pa.ChunkedArray]]:
    if hasattr(given, "columns"):
        table = to_arrow(given)
        return list(zip(table.column_names, table.columns, strict=True))
    if np.ndim(given) == 2:
        return [(f"{role}_{place + 1}", column) for place, column in enumerate(to_arrow(given).columns)]
    name = getattr(given, "name", None)
    return [(role if name in (None, "") else str(name), _column(given))]


def _table(columns: list[tuple[Any, Any]]) -> pa.Table:
    lengths = {len(values) if hasattr(values, "__len__") else None for _, values in columns}
    if len(lengths) > 1 or None in lengths:
        raise InputError("each column of a table needs one value for each row", reason="NOT_A_TABLE")
    return pa.table([_column(values) for _, values in columns], names=[str(name) for name, _ in columns])


def _column(values: Any) -> pa.ChunkedArray:
    if _library(values) == "polars":
        values = values.to_arrow()
    elif _library(values) == "pandas" and hasattr(values, "sparse"):
        values = values.sparse.to_dense()
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        values = _converted(values)
    return pa.chunked_array([values]) if isinstance(values, pa.Array) else values


def _converted(values: Any) -> pa.Array | pa.ChunkedArray:
    """Mixed objects, and pandas' own such as intervals, go as text: the server then decides what the column is."""
    with suppress(pa.ArrowException, TypeError, OverflowError):
        array = pa.array(values, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    return pa.array([None if _is_missing(each) else str(each) for each in values], pa.string())


def _is_missing(value: Any) -> bool:
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "NaT", "<NA>"))


def _library(data: Any) -> str:
    """Tells whose data frame this is without importing any of them."""
    roots = {base.__module__.partition(".")[0] for base in type(data).__mro__}
    return next((name for name in ("pandas", "polars") if name in roots), "")
