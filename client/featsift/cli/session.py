"""What every command shares: its server, and whether it answers people or programs."""

import json
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial, wraps
from typing import TYPE_CHECKING, Any

import click

from featsift.cli.help import CONNECTION, OUTPUT, Command, Option
from featsift.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from featsift.client import Client
    from featsift.views.blocks import Block
    from featsift_api.v1.common_pb2 import Warning
    from featsift_api.v1.dataset_pb2 import Dataset


@dataclass
class Session:
    server: str | None
    tls: bool | None = None
    ca_file: str | None = None
    as_json: bool = False
    needs_worker: bool = False

    @cached_property
    def client(self) -> "Client":
        """Connects on first use, so that a mistake on the command line starts no server."""
        context = click.get_current_context()
        if self.server:
            from featsift.client import Client

            return context.with_resource(Client(self.server, tls=self.tls, ca_file=self.ca_file))
        from featsift.hosting import start_embedded

        embedded = start_embedded(warm=self.needs_worker)
        context.call_on_close(embedded.stop)
        from featsift.client import Client

        return context.with_resource(Client(embedded.address, embedded.token, tls=False))

    def run_id(self, given: str) -> str:
        """`last` stands for the newest run."""
        if given != "last":
            return given
        if newest := self.client.runs(limit=1):
            return str(newest[0].id)
        raise NotFoundError("there is no run yet; start one with `featsift select`", reason="NO_RUN")

    @contextmanager
    def busy(self, doing: str) -> Iterator["Client"]:
        """The client, under a spinner if someone is looking."""
        client = self.client
        from featsift.views.progress import showing_progress

        with showing_progress(None, doing):
            yield client

    def read(self, data: Any, **reading: Any) -> "Dataset":
        """Uploads a table, and says what looks odd in it."""
        with self.busy("reading the table") as client:
            dataset = client.upload(data, **reading)
        warn(dataset.warnings)
        return dataset

    def answer(self, for_programs: Any, for_people: "Callable[[], Iterable[Block]] | str") -> None:
        """Prints a message (or a dict with messages in it) as JSON, or else a view or a sentence."""
        if self.as_json:
            print_json(for_programs, indent=2)
        elif isinstance(for_people, str):
            say(for_people)
        else:
            from featsift.views.terminal import show

            show(for_people())

    def command(self, *words: str) -> str:
        """A command line that reaches this same server."""
        server = ["--server", self.server] if self.server else []
        tls = [] if self.tls is None else ["--tls" if self.tls else "--no-tls"]
        return shlex.join(["featsift", *words, *server, *tls, *(["--ca-file", self.ca_file] if self.ca_file else [])])


def command(*, needs_worker: bool = False) -> Callable[[Callable[..., None]], click.Command]:
    """Makes a command of a function whose first argument is its Session."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def run(server: str | None, tls: bool | None, ca_file: str | None, as_json: bool, **arguments: Any) -> None:
            function(Session(server, tls, ca_file, as_json, needs_worker), **arguments)

        made = click.command(cls=Command)(run)
        connection = partial(Option, heading=CONNECTION)
        made.params += [
            Option(["--json", "as_json"], is_flag=True, heading=OUTPUT, help="Print JSON, for programs."),
            connection(["--server"], metavar="HOST:PORT", envvar="FEATSIFT_SERVER", help="Default: a private one."),
            connection(["--tls/--no-tls"], default=None, help="Default: on for another machine."),
            connection(["--ca-file"], type=click.Path(), help="The authority of the server's certificate."),
        ]
        return made

    return decorate


def by_id(run: str) -> str:
    """A run that is about to be stopped or deleted."""
    if run == "last":
        raise InputError("`last` could be someone else's run, so name it by its id; `featsift runs` lists them")
    return run


def print_json(content: Any, indent: int | None = None) -> None:
    from featsift.messages import as_dict

    click.echo(json.dumps(content, default=as_dict, indent=indent))


def warn(given: "Sequence[Warning]") -> None:
    if given:
        from featsift.views import result, terminal

        terminal.show(result.warnings(given), error=True)


def say(sentence: str, *, aside: bool = False) -> None:
    """One line: a result, or on standard error a remark beside it."""
    from featsift.views.words import printable

    click.echo(printable(sentence), err=aside)
