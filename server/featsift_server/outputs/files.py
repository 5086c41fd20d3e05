"""Writing batches of rows as the bytes of a file, as they come."""

import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

# A spreadsheet runs text that starts like this, unless it is a number or a sign alone.
FORMULA = r"^(?:[\t\r]|[=+\-@][\s\S])"
NUMBER = r"^[+\-](?:\d+[.,]?\d*|\.\d+)(?:[eE][+\-]?\d+)?$"


def write(batches: Iterable[pa.RecordBatch], form: str) -> Iterator[bytes]:
    prepare, open_writer = WRITERS[form]
    ready = map(prepare, batches)
    sink = _Sink()
    for first in ready:
        with open_writer(sink, first.schema) as writer:
            for batch in chain([first], ready):
                writer.write_batch(batch)
                yield sink.take()
    yield sink.take()


def as_text(column: pa.Array) -> pa.Array:
    """A time loses the zeros that Arrow pads it with."""
    import pyarrow.compute as pc

    text = column.cast(pa.string())
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "")
    return text


def _decoded(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Each batch may have a dictionary of its own, which an Arrow file cannot hold."""
    columns = [each.dictionary_decode() if pa.types.is_dictionary(each.type) else each for each in batch.columns]
    return pa.record_batch(columns, names=batch.schema.names)


def _for_spreadsheets(batch: pa.RecordBatch) -> pa.RecordBatch:
    def safe(column: pa.Array) -> pa.Array:
        is_text = not pa.types.is_primitive(column.type) or pa.types.is_timestamp(column.type)
        return _defused(as_text(column)) if is_text else column

    names = _defused(pa.array(batch.schema.names, pa.string())).to_pylist()
    return pa.record_batch([safe(column) for column in batch.columns], names=names)


def _defused(texts: pa.Array) -> pa.Array:
    import pyarrow.compute as pc

    runs = pc.and_not(pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, NUMBER))
    return pc.if_else(runs, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def _delimited(delimiter: str) -> Callable[[Any, pa.Schema], Any]:
    def open_writer(sink: Any, schema: pa.Schema) -> Any:
        from pyarrow import csv

        return csv.CSVWriter(sink, schema, write_options=csv.WriteOptions(delimiter=delimiter))

    return open_writer


def _parquet(sink: Any, schema: pa.Schema) -> Any:
    from pyarrow import parquet

    return parquet.ParquetWriter(sink, schema)


WRITERS: dict[str, tuple[Callable[[pa.RecordBatch], pa.RecordBatch], Callable[[Any, pa.Schema], Any]]] = {
    "csv": (_for_spreadsheets, _delimited(",")),
    "tsv": (_for_spreadsheets, _delimited("\t")),
    "parquet": (lambda batch: batch, _parquet),
    "arrow": (_decoded, pa.ipc.new_file),
}


class _Sink(io.BytesIO):
    def take(self) -> bytes:
        """What was written since the last time. Arrow counts positions by itself."""
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data

    def close(self) -> None:
        pass
