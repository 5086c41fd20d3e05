"""--help with its options under headings, since `select` has more than anyone reads as one list."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import click

HEADINGS = ("Options", "Evaluation", "Output", "Series", "Reading the file (each is guessed)", "Connection")
GENERAL, EVALUATION, OUTPUT, SERIES, READING, CONNECTION = HEADINGS


class Option(click.Option):
    def __init__(self, *arguments: Any, heading: str = GENERAL, **details: Any) -> None:
        super().__init__(*arguments, **details)
        self.heading = heading


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = defaultdict(list)
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                records[getattr(parameter, "heading", GENERAL)].append(record)
        for heading in filter(records.get, HEADINGS):
            with formatter.section(heading):
                formatter.write_dl(records[heading])


def under(heading: str) -> Callable[..., Callable[[Any], Any]]:
    """`click.option`, for options under this heading."""
    return partial(click.option, cls=Option, heading=heading)
