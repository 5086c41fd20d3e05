"""Telling a file's format from its content, and opening it. Only the format's own module is imported."""

import re
from importlib import import_module

from featsift_server.errors import Invalid
from featsift_server.ingest.formats.packing import ZIP, first_bytes, unpacked
from featsift_server.ingest.formats.source import Source, Upload
from featsift_server.ingest.formats.text import as_utf8

_MAGIC = {"parquet": (b"PAR1",), "arrow": (b"ARROW1\0", b"\xff\xff\xff\xff"), "excel": (ZIP, b"\xd0\xcf\x11\xe0")}
_OPENINGS = {
    "arff": rb"(?i)(?:\s*+%[^\r\n]*+)*+\s*+@relation\b",
    "jsonl": rb'(?:\s*+(?://|```)[^\r\n]*+)*+\s*+(?:\[\s*+)?\{\s*+"',
    # A label, then index:value to the end of the line; but a number and a time of day are not that.
    "libsvm": rb"(?:\s*+#[^\r\n]*+|\s*+[-+0-9.]++ *+(?=[\r\n]))*+"
    rb"\s*+[-+0-9.eE,]++(?![ \t]++[0-9]{2}:[0-5][0-9]\s*[\r\n])"
    rb"(?:[ \t]++(?:qid|[0-9]++):[-+0-9.eE]++)++[ \t]*+(?:[\r\n#]|[0-9]*:?\Z)",
}
FORMATS = ("delimited", *_MAGIC, *_OPENINGS)


def open_source(upload: Upload) -> Source:
    upload = unpacked(upload)
    if not (start := first_bytes(upload)):
        raise Invalid("EMPTY_TABLE", "the file is empty")
    form = upload.options.format or next((form for form, magic in _MAGIC.items() if start.startswith(magic)), "")
    if form not in _MAGIC:
        upload = as_utf8(upload)
        form = form or _text_format(upload)
    source: Source = import_module(f"featsift_server.ingest.formats.{form}").open_source(upload)
    return source


def _text_format(upload: Upload) -> str:
    if upload.options.delimiter:
        return "delimited"
    with upload.path.open("rb") as file:
        start = file.read(1 << 18)
    return next((form for form, opening in _OPENINGS.items() if re.match(opening, start)), "delimited")
