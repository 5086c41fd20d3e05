"""Checking the user's overrides, and giving each one spelling."""

import io
from dataclasses import replace

from featsift_server.errors import Invalid
from featsift_server.ingest.formats.opening import FORMATS
from featsift_server.ingest.records import ReadOptions

_MARKS = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "spaces": " ",
    "comma": ",",
    "semicolon": ";",
    "bar": "|",
    "point": ".",
}
_FORMATS = {"csv": "delimited", "tsv": "delimited", "feather": "arrow", "xlsx": "excel", "xls": "excel"}


def checked(options: ReadOptions) -> ReadOptions:
    options = replace(
        options,
        format=_FORMATS.get(options.format.lower(), options.format.lower()),
        delimiter=_MARKS.get(options.delimiter, options.delimiter),
        decimal=_MARKS.get(options.decimal, options.decimal),
        header=options.header.lower(),
        date_order=options.date_order.lower(),
    )
    header = options.header
    rules = (
        ("format", options.format in FORMATS, f"one of {', '.join(FORMATS)}"),
        (
            "delimiter",
            len(options.delimiter) == 1 and options.delimiter not in '"\r\n\0',
            "one character, tab or space",
        ),
        ("decimal", options.decimal in (".", ","), "a point or a comma"),
        ("encoding", _is_text_encoding(options.encoding), "an encoding, such as utf-8 or cp1252"),
        (
            "header",
            header == "none" or (header.isdecimal() and len(header) < 7 and int(header) > 0),
            'a line number from 1, or "none"',
        ),
        ("date_order", options.date_order in ("dmy", "mdy"), "dmy or mdy"),
    )
    for option, holds, expected in rules:
        if (value := getattr(options, option)) and not holds:
            raise Invalid("BAD_OPTION", f'--{option.replace("_", "-")} is "{value}", but must be {expected}')
    return options


def _is_text_encoding(name: str) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), name or "utf-8")  # unlike a look-up, this refuses codecs such as zlib
    except (LookupError, ValueError):
        return False
    return True
