"""The `featsift` command. A command's module loads only when it is called, and gRPC only after that."""

import atexit
import gc
import sys
import warnings
from importlib import import_module
from typing import Any, NoReturn

import click

from featsift.errors import FeatsiftError, FeatsiftWarning
from featsift.views.words import printable

INTERRUPTED = 130

# Each command's module, in the order of --help.
COMMANDS = {
    **dict.fromkeys(("select", "compare"), "selecting"),
    **dict.fromkeys(("inspect", "selectors"), "catalog"),
    **dict.fromkeys(("runs", "show", "watch", "cancel", "resume"), "runs"),
    **dict.fromkeys(("transform", "predict", "report", "export"), "outputs"),
    **dict.fromkeys(("datasets", "series", "delete"), "catalog"),
    "serve": "serve",
    "completion": "completion",
}


class Featsift(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = getattr(import_module(f"featsift.cli.{COMMANDS[cmd_name]}"), cmd_name)
            return command
        if not ctx.resilient_parsing:
            from difflib import get_close_matches

            guess = "".join(f'; did you mean "{name}"?' for name in get_close_matches(cmd_name, COMMANDS, 1))
            raise click.UsageError(f'no command "{cmd_name}"{guess or "."}', ctx)
        return None

    def invoke(self, ctx: click.Context) -> Any:
        """Every failure becomes one line and an exit status."""
        try:
            return super().invoke(ctx)
        except FeatsiftError as error:
            _fail(error.message, error.exit_status)
        except click.UsageError as error:
            message = " ".join(error.format_message().split())
            message += "" if message.endswith((".", "?", "?)")) else "."
            _fail(f"{message} See `{(error.ctx or ctx).command_path} --help`.", error.exit_code)
        except UnicodeEncodeError as error:
            _fail(f'"{error.object}" is not {error.encoding} text', 2)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"{click.style('error:', fg='red')} {printable(message)}", err=True)
    sys.exit(status)


@click.group(
    "featsift", cls=Featsift, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="featsift", message="featsift %(version)s")
def main() -> None:
    """Which columns should your model use, and how sure is that?

    Start with: featsift select data.csv --target COLUMN
    """
    warnings.simplefilter("ignore", FeatsiftWarning)  # a command prints them itself
    # A short command's objects are nearly all imports, not garbage: do not search them, least of all at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
