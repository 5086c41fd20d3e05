"""Weka's ARFF, dense and sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from featsift_engine.kinds import Kind
from featsift_server.errors import Invalid
from featsift_server.ingest.formats.source import Source, Upload
from featsift_server.ingest.formats.sparse import SparseRow, dense_blocks
from featsift_server.ingest.formats.text import lines
from featsift_server.ingest.limits import check_shape
from featsift_server.ingest.records import ReadOptions

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(?:\{{(.*)\}}|(\w++))")
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[,{{}}]|[^\s,{{}}]+")
_KINDS = dict.fromkeys(("numeric", "real", "integer"), Kind.NUMBER) | {"string": None, "date": None}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: Kind | None
    omitted: str  # what a sparse row means by leaving it out


def open_source(upload: Upload) -> Source:
    attributes: list[_Attribute] = []
    count, after = 0, None
    for line, text in _filled_lines(upload):
        if after is not None:
            count += 1
        elif text[:5].lower() == "@data":
            after = line
        elif text[:9].lower() != "@relation":
            attributes.append(_attribute(line, text))
        check_shape(upload.limits, count, len(attributes))
    if after is None or not attributes:
        raise Invalid("UNREADABLE_FILE", "an ARFF file needs @attribute lines and then a @data line")

    def rows() -> Iterator[SparseRow]:
        return (_row(line, text, len(attributes)) for line, text in _filled_lines(upload) if line > after)

    return Source(
        [attribute.name for attribute in attributes],
        lambda _: dense_blocks(rows(), [attribute.omitted for attribute in attributes]),
        ReadOptions("arff", encoding=upload.options.encoding),
        declared={column: attribute.kind for column, attribute in enumerate(attributes) if attribute.kind},
    )


def _filled_lines(upload: Upload) -> Iterator[tuple[int, str]]:
    stripped = enumerate(map(str.strip, lines(upload.path)), 1)
    return ((line, text) for line, text in stripped if text and not text.startswith("%"))


def _attribute(line: int, text: str) -> _Attribute:
    if not (found := _ATTRIBUTE.match(text)):
        raise Invalid("BAD_ROW", f"line {line:,} is neither an @attribute with a name and a type, nor @data")
    name, levels, declared = _unquoted(found[1]), found[2], (found[3] or "").lower()
    if levels is not None:
        return _Attribute(name, Kind.CATEGORY, next(iter(_cells(_tokens(levels))), ""))
    if declared not in _KINDS:
        raise Invalid(
            "BAD_ROW", f'line {line:,} has the type "{declared}"; a table has numeric, {{...}}, string or date'
        )
    return _Attribute(name, _KINDS[declared], "0" if _KINDS[declared] else "")


def _row(line: int, text: str, width: int) -> SparseRow:
    tokens = _tokens(text)
    if tokens[0] == "{":
        cells = [token for token in tokens[1 : tokens.index("}")] if token != ","] if "}" in tokens else [""]
        if len(cells) % 2 or not all(len(at) < 12 and at.isdecimal() and int(at) < width for at in cells[::2]):
            raise Invalid("BAD_ROW", f"line {line:,} is not {{index value, ...}} with indices below {width:,}")
        return list(map(int, cells[::2])), _cells(cells[1::2])
    cells = _cells(tokens[: tokens.index("{")] if "{" in tokens else tokens)  # a row's weight follows in braces
    if len(cells) != width:
        raise Invalid("RAGGED_ROW", f"line {line:,} has {len(cells):,} cells, but there are {width:,} attributes")
    return range(width), cells


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token[0] != "%"]


def _cells(tokens: list[str]) -> list[str]:
    return ["" if token == "?" else _unquoted(token) for token in tokens if token != ","]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
