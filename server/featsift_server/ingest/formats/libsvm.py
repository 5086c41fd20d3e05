"""libsvm: a label, then `index:value` for each cell that is not zero. The label is the first column."""

import re
from collections.abc import Iterator

from featsift_engine.kinds import Kind
from featsift_server.errors import Invalid
from featsift_server.ingest.formats.source import Source, Upload
from featsift_server.ingest.formats.sparse import SparseRow, dense_blocks
from featsift_server.ingest.formats.text import lines
from featsift_server.ingest.limits import check_shape
from featsift_server.ingest.records import Notice, ReadOptions

FROM_ZERO = Notice("INDICES_FROM_ZERO", "The file counts its indices from 0, so index 0 is column_2.")
_LINE = re.compile(r"\s*+([^\s:#]++)(?:\s++qid:(\S++))?+((?:\s++[0-9]{1,12}+:[^\s:#]++)*+)\s*+(?:#.*)?", re.DOTALL)


def open_source(upload: Upload) -> Source:
    count, lowest, highest, has_queries, has_lists = 0, 1, 0, False, False
    for label, query, indices, _ in _records(upload):
        count, lowest, highest = count + 1, min(lowest, min(indices, default=1)), max(highest, max(indices, default=0))
        has_queries, has_lists = has_queries or bool(query), has_lists or "," in label
        check_shape(upload.limits, count, highest + 1)
    # A later file may never mention the first or the last columns, but must count as the earlier did.
    like = upload.like if upload.like and upload.like.reading.format == "libsvm" else None
    if like and any(notice.code == FROM_ZERO.code for notice in like.warnings):
        lowest = 0
    width = max(highest - lowest + 2, sum(column.name != "qid" for column in like.columns) if like else 0)

    def rows() -> Iterator[SparseRow]:
        for label, query, indices, values in _records(upload):
            columns = [0, *(index + 1 - lowest for index in indices), *[width] * has_queries]
            yield columns, [label, *values, *[query] * has_queries]

    names = [f"column_{column + 1}" for column in range(width)] + ["qid"] * has_queries
    return Source(
        names,
        lambda _: dense_blocks(rows(), ["0"] * len(names)),
        ReadOptions("libsvm", encoding=upload.options.encoding, header="none"),
        declared={0: Kind.CATEGORY} if has_lists else {},
        notices=[] if lowest else [FROM_ZERO],
    )


def _records(upload: Upload) -> Iterator[tuple[str, str, list[int], list[str]]]:
    for line, text in enumerate(lines(upload.path), 1):
        if not text.strip() or text.lstrip().startswith("#"):
            continue
        if not (found := _LINE.fullmatch(text)):
            raise Invalid("BAD_ROW", f"line {line:,} is not a label followed by index:value pairs")
        parts = found[3].replace(":", " ").split()
        yield found[1], found[2] or "", list(map(int, parts[::2])), parts[1::2]
