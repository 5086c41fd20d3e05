"""Arrow's IPC stream, and its IPC file, which is Feather."""

import struct
from collections.abc import Iterator

import pyarrow as pa

from featsift_server.ingest.formats.packing import first_bytes
from featsift_server.ingest.formats.source import Source, Upload
from featsift_server.ingest.formats.typed import typed_source, unreadable
from featsift_server.ingest.limits import check_shape, check_unpacked

_FILE = b"ARROW1"
# Field numbers in Arrow's Message.fbs
_HEADER, _DICTIONARY_DATA, _LENGTH, _BUFFERS, _COMPRESSION = 2, 1, 0, 2, 3


def open_source(upload: Upload) -> Source:
    is_file = first_bytes(upload).startswith(_FILE)

    def batches() -> Iterator[pa.RecordBatch]:
        with pa.OSFile(str(upload.path)) as file:
            reader = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(file)
            for batch in map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader:
                batch.validate(full=True)
                yield batch

    try:
        with pa.memory_map(str(upload.path)) as file:
            schema = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(file).schema
            _check_sizes(_messages(file, is_file), len(schema), upload)
        return typed_source("arrow", schema, batches)
    except (pa.ArrowException, OSError, EOFError, ValueError, struct.error) as error:
        raise unreadable("arrow", error) from error


def _messages(file: pa.MemoryMappedFile, is_file: bool) -> Iterator[pa.Message]:
    if not is_file:
        file.seek(0)
        yield from pa.ipc.MessageReader.open_stream(file)
        return
    # A file's messages are those that its footer lists: dictionaries in field 2, and batches in field 3.
    (size,) = struct.unpack("<i", file.read_at(4, file.size() - 10))
    footer = file.read_at(size, file.size() - 10 - size)
    for number in (2, 3):
        for (offset,) in _vector(footer, _field(footer, _follow(footer, 0), number), "<q16x"):
            file.seek(offset)
            yield pa.ipc.read_message(file)


def _check_sizes(messages: Iterator[pa.Message], width: int, upload: Upload) -> None:
    """Reading a batch unpacks it, and PyArrow does not tell its size before. Its message does."""
    rows = size = 0
    check_shape(upload.limits, 0, width)
    for message in messages:
        if message.type not in ("record batch", "dictionary"):
            continue
        meta = message.metadata.to_pybytes()
        batch = _follow(meta, _field(meta, _follow(meta, 0), _HEADER))
        if message.type == "dictionary":
            batch = _follow(meta, _field(meta, batch, _DICTIONARY_DATA))
        elif length := _field(meta, batch, _LENGTH):
            rows += max(0, struct.unpack_from("<q", meta, length)[0])
        body, is_packed = message.body, _field(meta, batch, _COMPRESSION)
        for offset, stored in _vector(meta, _field(meta, batch, _BUFFERS), "<qq"):
            size += max(0, struct.unpack_from("<q", body or b"", offset)[0] if is_packed and stored else stored)
        check_shape(upload.limits, rows, width)
        check_unpacked(upload.limits, size)


def _follow(flatbuffer: bytes, at: int) -> int:
    return at + int(struct.unpack_from("<I", flatbuffer, at)[0])


def _field(flatbuffer: bytes, table: int, number: int) -> int:
    """Where a table's field lies; 0 if it is absent."""
    layout = table - struct.unpack_from("<i", flatbuffer, table)[0]
    is_listed = 4 + 2 * number < struct.unpack_from("<H", flatbuffer, layout)[0]
    offset: int = struct.unpack_from("<H", flatbuffer, layout + 4 + 2 * number)[0] if is_listed else 0
    return offset and table + offset


def _vector(flatbuffer: bytes, field: int, item: str) -> Iterator[tuple[int, ...]]:
    start = _follow(flatbuffer, field) + 4 if field else 0
    count = struct.unpack_from("<I", flatbuffer, start - 4)[0] if field else 0
    return struct.iter_unpack(item, flatbuffer[start : start + count * struct.calcsize(item)])
