"""How a server is set up."""

import os
import secrets
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from featsift_server.ingest.records import Limits


@dataclass(frozen=True)
class Config:
    home: Path
    listen: str  # HOST:PORT, or unix:PATH
    token: str = field(repr=False)
    read_tokens: Sequence[str] = field(default=(), repr=False)
    database_url: str = field(default="", repr=False)  # empty for SQLite in the home
    embedded: bool = False
    workers: int = 2
    worker_memory: int = 0  # in bytes; 0 for most of the machine's
    quick_seconds: float = 10.0
    lease_seconds: float = 10.0
    most_queued: int = 1000
    limits: Limits = field(default_factory=Limits)
    tls: tuple[Path, Path] | None = None  # the certificate chain and its private key
    tls_by_proxy: bool = False
    metrics_port: int | None = None

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.home / 'featsift.db'}"


def make_home(home: Path) -> None:
    """A folder that already holds something keeps its mode, as it may be shared; our files are private in any case."""
    home.mkdir(0o700, parents=True, exist_ok=True)
    if not any(home.iterdir()):
        with suppress(PermissionError):
            home.chmod(0o700)


def kept_token(path: Path) -> str:
    """Made on first use. Servers that start together all get the one that was linked into place first."""
    if not path.exists():
        make_home(path.parent)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as file, suppress(FileExistsError):
            print(secrets.token_hex(24), file=file, flush=True)
            os.link(file.name, path)
    return path.read_text().strip()
