"""JSON Lines, or one JSON array of objects. Each key is a column, and a nested one is named `outer.inner`."""

import json
from collections.abc import Iterator
from typing import Any

from featsift_engine.kinds import Kind
from featsift_server.errors import Invalid, OverLimit
from featsift_server.ingest.formats.source import Source, Upload
from featsift_server.ingest.formats.sparse import SparseRow, dense_blocks
from featsift_server.ingest.formats.text import lines
from featsift_server.ingest.limits import check_shape
from featsift_server.ingest.records import ReadOptions

LARGEST_ARRAY = 1 << 26  # bytes; an array is parsed in one piece
_KINDS: dict[type, Kind] = {int: Kind.NUMBER, float: Kind.NUMBER, bool: Kind.CATEGORY, list: Kind.TEXT}


def open_source(upload: Upload) -> Source:
    types: dict[str, set[type]] = {}
    for count, record in enumerate(_records(upload), 1):
        for key, value in record.items():
            types.setdefault(key, set()).add(type(value))
        check_shape(upload.limits, count, len(types))
    if upload.like and upload.like.reading.format == "jsonl":  # a key is often left out where its value is missing
        types = {column.name: set() for column in upload.like.columns if column.missing_count} | types
    columns = {key: column for column, key in enumerate(types)}
    kinds = [{_KINDS.get(each) for each in found - {type(None)}} for found in types.values()]

    def rows() -> Iterator[SparseRow]:
        return (([columns[key] for key in row], list(map(_text, row.values()))) for row in _records(upload))

    return Source(
        list(columns),
        lambda _: dense_blocks(rows(), [""] * len(columns)),
        ReadOptions("jsonl", encoding=upload.options.encoding),
        declared={column: kind for column, found in enumerate(kinds) if len(found) == 1 and (kind := found.pop())},
    )


def _records(upload: Upload) -> Iterator[dict[str, Any]]:
    filled = ((line, text) for line, text in enumerate(lines(upload.path), 1) if text.strip())
    for index, (line, text) in enumerate(filled):
        if not index and text.lstrip().startswith("["):
            if upload.path.stat().st_size > LARGEST_ARRAY:
                message = f"a JSON array may have {LARGEST_ARRAY:,} bytes; write one object on each line instead"
                raise OverLimit("JSON_ARRAY_TOO_LARGE", message)
            yield from _objects(upload.path.read_text("utf-8"), 1, is_array=True)
            return
        yield from _objects(text.rstrip(), line, is_array=False)


def _objects(text: str, line: int, is_array: bool) -> list[dict[str, Any]]:
    try:
        values = json.loads(text) if is_array else [json.loads(text)]
        if not all(isinstance(value, dict) for value in values):
            raise Invalid("BAD_ROW", f'line {line:,} holds something other than objects such as {{"a": 1}}')
        return [dict(_flattened(value, "")) for value in values]
    except (ValueError, RecursionError) as error:
        line, cause = line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", error)
        raise Invalid("BAD_ROW", f"line {line:,} is not JSON: {cause}") from error


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _text(value: Any) -> str:
    if isinstance(value, bool | list):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)
