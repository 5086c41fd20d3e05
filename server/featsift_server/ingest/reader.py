"""From a file to a stored table."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from featsift_engine.kinds import differs_in_nearly_every_row, kind_of
from featsift_server.errors import Invalid
from featsift_server.ingest.records import Column, Limits, ReadOptions, TableInfo


def read_table(
    source: Path,
    destination: Path,
    options: ReadOptions,
    limits: Limits,
    *,
    name: str = "",
    like: TableInfo | None = None,
) -> TableInfo:
    with source.open("rb") as file:
        magic = file.read(4)
    try:
        if magic == b"PAR1":
            from pyarrow import parquet

            form, table = "parquet", parquet.ParquetFile(source).read()
        elif magic in (b"ARRO", b"\xff\xff\xff\xff"):
            form, table = "arrow", (pa.ipc.open_file if magic == b"ARRO" else pa.ipc.open_stream)(source).read_all()
        else:
            form, table = (
                "delimited",
                csv.read_csv(source, convert_options=csv.ConvertOptions(strings_can_be_null=True)),
            )
    except pa.ArrowException as error:
        raise Invalid("UNREADABLE_FILE", f"cannot read {name or 'the file'}: {error}") from error
    table = pa.table([_stored(column) for column in table.columns], names=table.column_names)
    with pa.ipc.new_stream(destination, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(table)
    columns = [
        Column(name, kind_of(column.type), column.null_count)
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    return TableInfo(table.num_rows, columns, ReadOptions(format=form))


def _stored(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_date(column.type):
        return column.cast(pa.timestamp("us"))
    if column.type in (pa.string(), pa.large_string(), pa.string_view()):
        column = column.cast(pa.string())
        if not differs_in_nearly_every_row(pc.count_distinct(column).as_py(), len(column) - column.null_count):
            return column.dictionary_encode()
    return column
