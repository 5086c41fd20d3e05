"""`featsift serve`."""

import json
import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from featsift import hosting
from featsift.environment import TOKEN_FILE, home
from featsift.errors import InputError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
POSITIVE = click.IntRange(min=1)


def limit_options(command: Callable[..., None]) -> Callable[..., None]:
    for name in reversed(hosting.LIMITS):
        about = f"Refuse a table with more {name.replace('_', ' ')} than this."
        flag, variable = f"--max-{name.replace('_', '-')}", f"FEATSIFT_MAX_{name.upper()}"
        command = click.option(flag, name, type=POSITIVE, metavar="N", envvar=variable, help=about)(command)
    return command


@click.command(context_settings={"show_default": True})
@click.option("--listen", default="127.0.0.1:50051", metavar="HOST:PORT", help="Port 0 takes a free one.")
@click.option("--workers", default=2, type=POSITIVE, metavar="N", help="Runs at once; one more is kept for quick runs.")
@click.option("--dask", metavar="ADDRESS", help="Send folds to this Dask scheduler.")
@click.option("--tls-cert", type=FILE, help="The certificate chain, as PEM.")
@click.option("--tls-key", type=FILE, help="Its private key, as PEM.")
@click.option("--tls-by-proxy", is_flag=True, help="Listen beyond loopback without TLS, since a proxy provides it.")
@click.option("--metrics-port", type=click.IntRange(1, 65535), metavar="PORT", help="Serve Prometheus metrics.")
@click.option("--worker-memory", type=POSITIVE, metavar="MB", help="Fail a run that uses more.  [default: 80% of all]")
@click.option("--max-queued", "most_queued", default=1000, type=POSITIVE, metavar="N", help="Refuse more waiting runs.")
@click.option("--lease-seconds", default=10.0, type=click.FloatRange(min=1), help="How soon a dead server is noticed.")
@limit_options
@click.option("--log-level", default="info", type=click.Choice(["debug", "info", "warning"]))
@click.option("--json", "as_json", is_flag=True, help="Print the address as JSON.")
def serve(
    tls_cert: Path | None, tls_key: Path | None, worker_memory: int | None, as_json: bool, **options: Any
) -> None:
    """Run a server for other commands and programs to use.

    It takes its token from FEATSIFT_TOKEN, or keeps one in the home. Logs go to standard error as JSON lines.
    """
    if bool(tls_cert) != bool(tls_key):
        raise InputError("--tls-cert and --tls-key go together")
    if options["dask"] and not find_spec("distributed"):
        raise InputError("--dask needs featsift's `dask` extra; install it")

    def announce(address: str) -> None:
        token = "FEATSIFT_TOKEN" if os.environ.get("FEATSIFT_TOKEN") else home() / TOKEN_FILE
        click.echo(json.dumps({"address": address}) if as_json else f"Listening on {address}. The token is in {token}.")

    limits = {name: value for name in hosting.LIMITS if (value := options.pop(name))}
    tls, memory = tls_cert and (tls_cert, tls_key), (worker_memory or 0) * 10**6
    hosting.serve(announce, limits=limits, tls=tls, worker_memory=memory, **options)
