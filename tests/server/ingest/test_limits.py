"""What is too large is refused before room is made for it."""

import gzip
import io

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from featsift_server.errors import OverLimit
from featsift_server.ingest.records import Limits

TABLE = pa.table({name: range(30) for name in "abc"})
ARFF = "@relation r\n@attribute a real\n@attribute b real\n@attribute c real\n@data\n"


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def packed(table, opener):
    def write(buffer):
        with opener(buffer, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
            writer.write_table(table)

    return written(write)


def workbook(cells):
    book = openpyxl.Workbook()
    for (row, column), value in cells.items():
        book.active.cell(row, column, value)
    return written(book.save)


FILES = {
    "csv": "a,b,c\n" + "1,2,3\n" * 30,
    "arff": ARFF + "{}\n" * 30,
    "libsvm": "1 2:1\n" * 30,
    "jsonl": '{"a": 1, "b": 2, "c": 3}\n' * 30,
    "arrow": TABLE,
    "parquet": written(lambda buffer: parquet.write_table(TABLE, buffer)),
    "excel": workbook({(row, column): 7 for row in range(1, 31) for column in (1, 2, 3)}),
}


@pytest.mark.parametrize("form", FILES)
def test_each_limit_is_met_exactly_in_each_format(read, form):
    assert read(FILES[form], limits=Limits(rows=30, columns=3, cells=90)).table.shape == (30, 3)
    for name, limit in ("rows", 29), ("columns", 2), ("cells", 89):
        with pytest.raises(OverLimit, match=f"limit is {limit} .--max-{name}"):
            read(FILES[form], limits=Limits(**{name: limit}))


ZEROS = pa.table({"a": np.zeros(3_000_000)})
ONE_LONG_WORD = pa.table({"a": pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int32), ["x" * 100_000])})
SMALL_BUT_HUGE = {
    "gzip": gzip.compress(b"1,2\n" * 2_000_000, 1),
    "arrow stream": packed(ZEROS, pa.ipc.new_stream),
    "feather": packed(ZEROS, pa.ipc.new_file),
    "parquet": written(lambda buffer: parquet.write_table(ZEROS, buffer, use_dictionary=False)),
    "parquet words": written(lambda buffer: parquet.write_table(ONE_LONG_WORD, buffer, store_schema=False)),
    "libsvm": "1 1999999:1\n" * 1000,
    "libsvm index": "1 99999999999:1\n",
    "sheet with a far cell": workbook({(1, 1): "a", (2, 1): 1, (50_000, 16_000): 1}),
}


@pytest.mark.parametrize("form", SMALL_BUT_HUGE)
def test_a_small_file_that_stands_for_a_huge_table_is_refused(read, form):
    before = pa.default_memory_pool().total_bytes_allocated()
    with pytest.raises(OverLimit):
        read(SMALL_BUT_HUGE[form], limits=Limits(unpacked_bytes=4_000_000))
    assert pa.default_memory_pool().total_bytes_allocated() - before < 4_000_000


def test_the_defaults_are_above_what_people_bring():
    limits = Limits()
    assert limits.rows >= 10**7
    assert limits.columns >= 10**6
    assert limits.cells >= 5 * 10**8
