"""Bytes as UTF-8 text, which is all that the text formats read."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from featsift_server.errors import Invalid, OverLimit
from featsift_server.ingest.formats.source import Upload

CHUNK = 1 << 20
LONGEST_LINE = 1 << 27
# A table holds little prose to tell encodings apart by, so few compete, and fewer over a letter or two.
WESTERN = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
OTHERS = ("cp1250", "cp1251", "cp932", "gb18030", "cp949")
FEWEST_FOR_OTHERS = 8
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BEYOND_ASCII = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][A-Za-z\x80-\xff@-~]*")


def as_utf8(upload: Upload) -> Upload:
    """The upload with a path that holds UTF-8 without a byte-order mark, and with its encoding among the options."""
    encoding = upload.options.encoding
    if not encoding and not (evidence := _evidence(upload.path)):
        return replace(upload, options=replace(upload.options, encoding="utf-8"))
    encoding = codecs.lookup(encoding or _detect(evidence)).name
    decoder = codecs.getincrementaldecoder(encoding)()
    path, line = upload.scratch / "utf-8", 1
    with path.open("wb") as out:
        for index, chunk in enumerate(chain(_chunks(upload.path), [b""])):
            try:
                text = decoder.decode(chunk, final=not chunk)
                out.write((text if index else text.removeprefix("\ufeff")).encode())
            except UnicodeError as error:
                line += chunk.count(b"\n", 0, getattr(error, "start", 0))
                message = f"line {line:,} is not {encoding} text; if this is a table, name its encoding with --encoding"
                raise Invalid("BAD_ENCODING", message) from error
            line += text.count("\n")
    return replace(upload, path=path, options=replace(upload.options, encoding=encoding))


def lines(path: Path, start: int = 0) -> Iterator[str]:
    """With their ends as they are, from a byte offset on."""
    with path.open(encoding="utf-8", newline="") as file:
        file.seek(start)
        for line in iter(partial(file.readline, LONGEST_LINE), ""):
            if len(line) == LONGEST_LINE:
                raise OverLimit("LINE_TOO_LONG", f"a line is longer than the limit of {LONGEST_LINE:,} characters")
            yield line


def _detect(evidence: bytes) -> str:
    import chardet

    candidates = WESTERN + OTHERS * (sum(byte > 127 for byte in evidence) >= FEWEST_FOR_OTHERS)
    if encoding := chardet.detect(evidence, include_encodings=candidates)["encoding"]:
        return encoding
    raise Invalid("UNREADABLE_FILE", "the file is neither text nor Parquet, Arrow or an Excel workbook")


def _evidence(path: Path) -> bytes:
    """What tells encodings apart, and would drown among the digits: the first words that are not ASCII."""
    for index, chunk in enumerate(_chunks(path)):
        if not index and (chunk.startswith(_MARKS) or chunk.count(0, 0, 4096) > len(chunk[:4096]) // 50):
            return chunk[:4096]
        if not chunk.isascii():
            return b" ".join(dict.fromkeys(_BEYOND_ASCII.findall(chunk))) + b" "
    return b""


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            yield chunk + file.readline(4096)  # so as not to end inside a word
