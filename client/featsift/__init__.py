"""Which columns should a model use, and how sure is that?

>>> with featsift.Client() as client:
...     run = client.select("examples/wine.csv", target="class")
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from featsift.errors import FeatsiftError, FeatsiftWarning, InputError, NotFoundError, RunStopped, UnavailableError

if TYPE_CHECKING:
    from featsift.client import Client
    from featsift.run import Run

__all__ = [
    "Client",
    "FeatsiftError",
    "FeatsiftWarning",
    "InputError",
    "NotFoundError",
    "Run",
    "RunStopped",
    "UnavailableError",
]

# gRPC's core would print each failed handshake and each goodbye; we report those ourselves.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")


def __getattr__(name: str) -> Any:
    # Nothing heavy loads with the package, so that a command can start its worker before it imports gRPC.
    if name in ("Client", "Run"):
        return getattr(import_module(f"featsift.{name.lower()}"), name)
    if name == "sklearn":
        return import_module("featsift.sklearn")
    if name == "__version__":
        return import_module("importlib.metadata").version("featsift")
    raise AttributeError(f"module 'featsift' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
