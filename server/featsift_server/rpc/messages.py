"""Records to messages and back. They share their field names, so one walk over a descriptor serves them all."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

import pyarrow as pa
from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from featsift_api.v1.common_pb2 import ColumnValues, Rows
from featsift_server.errors import Invalid
from featsift_server.outputs.files import as_text
from featsift_server.records import Record

Made = TypeVar("Made", bound=Message)
MESSAGE_BYTES = 1 << 20


def to_message(kind: type[Made], record: Mapping[str, Any]) -> Made:
    """Keys that the message lacks are left out, and an enum takes its short name, such as "queued"."""
    return kind(**_arguments(kind.DESCRIPTOR, record))


def to_record(message: Message) -> Record:
    """Only the fields that are set."""
    try:
        record: Record = json_format.MessageToDict(message, preserving_proto_field_name=True)
    except (ValueError, json_format.SerializeToJsonError):
        raise Invalid("BAD_PARAMETER", "a parameter is not a finite number") from None
    return record


def short_name(enum_value: str | int) -> str:
    """`TASK_REGRESSION` as "regression", and an unspecified value as the empty string."""
    if not isinstance(enum_value, str):
        raise Invalid("BAD_VALUE", f"this server does not know the enum value {enum_value}")
    return enum_value.partition("_")[2].lower().replace("unspecified", "")


def to_batch(rows: Rows) -> pa.RecordBatch:
    lengths = {len(column.numbers) + len(column.texts) for column in rows.columns}
    if len(lengths) != 1 or 0 in lengths or any(column.numbers and column.texts for column in rows.columns):
        raise Invalid("BAD_ROWS", "rows need columns of one length, at least 1, each with either numbers or texts")
    columns = [
        pa.array(list(column.numbers), pa.float64(), from_pandas=True)
        if column.numbers
        else pa.array([text or None for text in column.texts], pa.string())
        for column in rows.columns
    ]
    return pa.record_batch(columns, names=[column.name for column in rows.columns])


def to_rows(batch: pa.RecordBatch) -> Iterator[Rows]:
    """In as many messages as it takes."""
    at_once = max(1, MESSAGE_BYTES // (8 * batch.num_columns))
    for start in range(0, batch.num_rows, at_once):
        yield from _fitting(batch.slice(start, at_once))


def _fitting(batch: pa.RecordBatch) -> Iterator[Rows]:
    rows = Rows(columns=map(_values, batch.schema.names, batch.columns))
    if rows.ByteSize() <= 2 * MESSAGE_BYTES or batch.num_rows == 1:
        yield rows
    else:
        yield from _fitting(batch.slice(0, batch.num_rows // 2))
        yield from _fitting(batch.slice(batch.num_rows // 2))


def _values(name: str, column: pa.Array) -> ColumnValues:
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return ColumnValues(name=name, numbers=[math.nan if each is None else each for each in column.to_pylist()])
    return ColumnValues(name=name, texts=[each or "" for each in as_text(column).to_pylist()])


def _arguments(descriptor: Any, record: Mapping[str, Any]) -> Record:
    return {
        name: convert(value) if convert else value
        for name, convert in _converters(descriptor)
        if (value := record.get(name)) is not None
    }


@cache
def _converters(descriptor: Descriptor) -> list[tuple[str, Callable[[Any], Any] | None]]:
    return [(field.name, _converter(field)) for field in descriptor.fields]


def _converter(field: FieldDescriptor) -> Callable[[Any], Any] | None:
    if field.enum_type:
        return {short_name(value.name): value.number for value in field.enum_type.values}.__getitem__
    inner = field.message_type
    if inner is None or inner.full_name.startswith("google.protobuf."):
        return None
    if inner.GetOptions().map_entry:
        convert = _converter(inner.fields_by_name["value"])
        return convert and (lambda entries: {key: convert(value) for key, value in entries.items()})

    def nested(value: Any) -> Any:
        if isinstance(value, list):
            return [nested(each) for each in value]
        return value if isinstance(value, Message) else _arguments(inner, value)

    return nested
