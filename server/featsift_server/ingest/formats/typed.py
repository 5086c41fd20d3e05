"""Record batches from Arrow or Parquet, in the few types that are stored."""

import json
import re
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from featsift_engine.kinds import kind_of
from featsift_server.errors import Invalid
from featsift_server.ingest.arrays import Bools, array, floats, strings
from featsift_server.ingest.formats.source import Block, Source, block_rows
from featsift_server.ingest.records import ReadOptions

_PANDAS_INDEX = re.compile(r"__index_level_[0-9]+__")


def typed_source(form: str, schema: pa.Schema, batches: Callable[[], Iterable[pa.RecordBatch]]) -> Source:
    """Strings are left to be judged as words. Every other column keeps the kind that its type gives."""
    stored = {each: _stored_type(each) for each in set(schema.types)}
    kept = [
        column
        for column, (name, given) in enumerate(zip(schema.names, schema.types, strict=True))
        if not _PANDAS_INDEX.fullmatch(name) or pa.types.is_temporal(given)
    ]
    given_types, names = schema.types, schema.names
    types = [stored[given_types[column]] for column in kept]
    changed = [at for at, column in enumerate(kept) if types[at] != given_types[column]]
    changed += [at for at, each in enumerate(types) if pa.types.is_dictionary(each)]

    def blocks(_: Bools) -> Iterator[Block]:
        try:
            for batch in _resized(batches(), block_rows(len(names))):
                block: Block = batch.select(kept).columns
                for at in set(changed):
                    block[at] = _converted(block[at], types[at])
                yield block
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise unreadable(form, error) from error

    finished = {at: each for at, each in enumerate(types) if each != pa.string()}
    nested = (at for at, column in enumerate(kept) if pa.types.is_nested(given_types[column]))
    declared = {at: kind_of(each) for at, each in finished.items()} | dict.fromkeys(nested, kind_of(pa.string()))
    return Source([names[column] for column in kept], blocks, ReadOptions(form), declared, finished)


def unreadable(form: str, error: Exception) -> Invalid:
    return Invalid("UNREADABLE_FILE", f"the {form.title()} file is damaged or cut short: {error}")


def _resized(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[pa.RecordBatch]:
    """Small batches joined and large ones cut, as each block has its overhead and its memory."""
    held: list[pa.RecordBatch] = []
    count = 0
    for batch in batches:
        for start in range(0, batch.num_rows, rows):
            held.append(batch.slice(start, rows))
            count += held[-1].num_rows
            if 2 * count > rows or len(held) == 1000:
                yield _joined(held)
                held, count = [], 0
    if held:
        yield _joined(held)


def _joined(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return batches[0] if len(batches) == 1 else pa.concat_batches(batches)


def _stored_type(given: pa.DataType) -> pa.DataType:
    is_a = pa.types
    if is_a.is_dictionary(given):
        values = _stored_type(given.value_type)
        return pa.dictionary(pa.int32(), pa.string() if is_a.is_temporal(values) else values)
    if is_a.is_float16(given):
        return pa.float32()
    if is_a.is_decimal(given) or is_a.is_duration(given) or is_a.is_null(given):
        return pa.float64()
    if is_a.is_date(given):
        return pa.timestamp("us")
    is_plain = is_a.is_integer(given) or is_a.is_floating(given) or is_a.is_boolean(given) or is_a.is_timestamp(given)
    return given if is_plain else pa.string()


def _converted(column: pa.Array, stored: pa.DataType) -> pa.Array:
    given = column.type
    if pa.types.is_dictionary(stored):
        # Encoded afresh, or each block would carry the whole dictionary, and a null in it would not count as missing.
        codes = pc.dictionary_encode(column.indices)
        labels = _converted(column.dictionary, stored.value_type).take(codes.dictionary)
        if labels.null_count:
            return pc.dictionary_encode(labels.take(codes.indices))
        return pa.DictionaryArray.from_arrays(codes.indices, labels)
    if pa.types.is_duration(given):
        return array(floats(column.cast(pa.duration("us"), safe=False).cast(pa.int64())) / 1e6)
    if stored != pa.string() or given in (pa.string(), pa.large_string(), pa.string_view()):
        return column.cast(stored, safe=False)
    if pa.types.is_time(given):  # spelt as a text file has it
        return pc.replace_substring(column.cast(pa.time64("us"), safe=False).cast(stored), ".000000", "")
    if pa.types.is_temporal(given) and not pa.types.is_interval(given):
        return column.cast(stored)
    return strings([_written(cell) for cell in column.to_pylist()])


def _written(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else json.dumps(cell, default=str) if isinstance(cell, list | dict) else str(cell)
