"""Parquet."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from featsift_server.ingest.formats.source import Source, Upload, block_rows
from featsift_server.ingest.formats.typed import typed_source, unreadable
from featsift_server.ingest.limits import check_shape, check_unpacked

_WORDS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def open_source(upload: Upload) -> Source:
    try:
        with parquet.ParquetFile(upload.path) as file:
            metadata, schema = file.metadata, file.schema_arrow
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        check_shape(upload.limits, sum(group.num_rows for group in groups), len(schema))
        check_unpacked(upload.limits, sum(group.total_byte_size for group in groups))
        worded = [column for column, each in enumerate(schema.types) if each in _WORDS]
        names = schema.names
    except (pa.ArrowException, OSError, ValueError) as error:
        raise unreadable("parquet", error) from error

    def batches() -> Iterator[pa.RecordBatch]:
        """Strings are first read as codes, since one long string that is stored once may stand in every row."""
        size = 0
        encoded = [names[column] for column in worded]
        with parquet.ParquetFile(upload.path, metadata=metadata, read_dictionary=encoded, pre_buffer=False) as file:
            for batch in file.iter_batches(block_rows(len(names))):
                batch.validate(full=True)
                columns = batch.columns
                for at in worded:
                    if pa.types.is_dictionary(columns[at].type):
                        size += pc.sum(pc.binary_length(columns[at].dictionary).take(columns[at].indices)).as_py() or 0
                        check_unpacked(upload.limits, size)
                        columns[at] = columns[at].dictionary_decode()
                yield pa.RecordBatch.from_arrays(columns, names)

    return typed_source("parquet", schema, batches)
