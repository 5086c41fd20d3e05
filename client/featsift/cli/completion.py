"""Tab completion."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click
from click.shell_completion import get_completion_class

from featsift.cli.session import Session
from featsift.errors import FeatsiftError

if TYPE_CHECKING:
    from featsift.client import Client


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands at a Tab.

    \b
    bash, zsh:  eval "$(featsift completion bash)"
    fish:       featsift completion fish | source
    """
    script = get_completion_class(shell)
    assert script is not None
    click.echo(script(context.find_root().command, {}, "featsift", "_FEATSIFT_COMPLETE").source())


def _asking(ask: "Callable[[Client], Iterable[str]]") -> Callable[[click.Context, click.Parameter, str], list[str]]:
    def complete(context: click.Context, parameter: click.Parameter, begun: str) -> list[str]:
        session = Session(*(context.params.get(name) for name in ("server", "tls", "ca_file")))  # type: ignore[arg-type]
        try:
            with context:
                return [name for name in ask(session.client) if name.startswith(begun) and name.isprintable()]
        except FeatsiftError:
            return []

    return complete


complete_run = _asking(lambda client: (run.id for run in client.runs(limit=100)))
complete_selector = _asking(lambda client: (selector.name for selector in client.selectors().selectors))
complete_series = _asking(lambda client: (series.name for series in client.all_series()))
