"""The arguments and options that several commands take."""

import json
import sys
from collections.abc import Callable, Collection, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import click

from featsift import files
from featsift.cli.completion import complete_run
from featsift.cli.help import OUTPUT, READING, under
from featsift.errors import InputError

Decorator = Callable[[Any], Any]
READING_KEYS = ("format", "delimiter", "decimal", "encoding", "header", "sheet", "date_order", "missing", "kinds")
DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " "}


def together(*decorators: Decorator) -> Decorator:
    return lambda function: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), function)


def take_reading(options: dict[str, Any]) -> Any:
    """Removes the reading options from a command's, and returns them."""
    return {key: options.pop(key) for key in READING_KEYS}


def output_option(*names: str, endings: Collection[str], **details: Any) -> Decorator:
    """A file to write. A bad path is refused now, not after hours of work."""

    def check(context: click.Context, parameter: click.Parameter, output: str | None) -> str | None:
        if output is not None and not context.resilient_parsing:
            files.writable(output, endings)
        return output

    return under(OUTPUT)(*names, type=click.Path(readable=False), callback=check, **{"metavar": "FILE", **details})


def refuse_overwriting(data: Any, *outputs: str | None) -> None:
    for output in filter(None, outputs):
        if isinstance(data, Path) and Path(output).exists() and data.samefile(output):
            raise InputError(f'cannot write "{output}": it is the file that is being read', reason="BAD_OUTPUT")


def parameters(context: click.Context, parameter: click.Parameter, given: Sequence[str]) -> dict[str, Any]:
    """KEY=VALUE pairs. A value is JSON where it can be, else text."""
    values = {}
    for key, text in (_pair(each, str.partition, parameter) for each in given):
        try:
            values[key] = json.loads(text, parse_constant=str)
        except ValueError:
            values[key] = text
    return values


def _kinds(context: click.Context, parameter: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    return dict(_pair(each, str.rpartition, parameter) for each in given)


def _pair(text: str, split: Callable[[str, str], tuple[str, str, str]], parameter: click.Parameter) -> tuple[str, str]:
    key, sign, value = split(text, "=")
    if not (key and sign):
        raise click.BadParameter(f'"{text}" is not {parameter.metavar}.')
    return key, value


def _data(context: click.Context, parameter: click.Parameter, given: str | None) -> Any:
    if given is None or context.resilient_parsing:
        return given
    if given == "-":
        # Unbuffered: gRPC's thread may still be reading at exit, and must not hold a lock then.
        return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    if Path(given).exists():
        return Path(given)
    if given.startswith("@"):
        return given
    raise files.no_such(given)


data_argument = click.argument("data", type=click.Path(allow_dash=True), callback=_data)
run_argument = click.argument("run", shell_complete=complete_run)
all_option = under(OUTPUT)("--all", "whole", is_flag=True, help="List every column.")

_reading = under(READING)
reading_options = together(
    _reading("--format", metavar="NAME", help="delimited, parquet, arrow, excel, arff, libsvm or jsonl."),
    _reading(
        "--delimiter",
        metavar="CHAR",
        callback=lambda context, parameter, given: DELIMITERS.get(given, given),
        help="The character between cells, or tab or space.",
    ),
    _reading("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    _reading("--encoding", metavar="NAME", help="The text encoding, such as cp1252."),
    _reading("--header", metavar="LINE|none", help="The header's line number."),
    _reading("--sheet", metavar="NAME", help="The sheet of a workbook."),
    _reading("--date-order", type=click.Choice(["dmy", "mdy"]), help="For dates that read both ways."),
    _reading("--missing", metavar="[COL=]VALUE", multiple=True, help="Another spelling of missing."),
    _reading(
        "--kind", "kinds", metavar="COL=KIND", multiple=True, callback=_kinds, help="number, category, time or text."
    ),
)
