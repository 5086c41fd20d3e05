"""Where a server is, and how to prove each side to the other."""

import ipaddress
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from featsift.environment import TOKEN_FILE, home
from featsift.errors import InputError

DEFAULT_PORT = 50051


@dataclass(frozen=True)
class Endpoint:
    address: str
    token: str = field(repr=False)
    local: bool = True
    tls: bool = False
    authority: bytes | None = field(default=None, repr=False)  # PEM; none for the usual roots


def find_endpoint(address: str, token: str | None, tls: bool | None, ca_file: str | Path | None) -> Endpoint:
    """What is not given comes from the environment. Beyond this machine TLS is on unless it is turned off."""
    address, local = _locate(address)
    token = token or os.environ.get("FEATSIFT_TOKEN") or (_home_token() if local else "")
    if not (token.isascii() and token.strip().isprintable()):
        raise InputError("the token holds characters that no token has; check FEATSIFT_TOKEN", reason="BAD_TOKEN")
    ca_file = ca_file or os.environ.get("FEATSIFT_CA_FILE")
    if tls is None and (setting := os.environ.get("FEATSIFT_TLS")):
        tls = setting.lower() not in ("0", "false", "no", "off")
    if tls is None:
        tls = bool(ca_file) or not local
    return Endpoint(address, token.strip(), local, tls, _certificates(Path(ca_file)) if tls and ca_file else None)


def _locate(address: str) -> tuple[str, bool]:
    """The address with its port, and whether it is on this machine."""
    if address.startswith("unix:"):
        return address, True
    parts = re.fullmatch(r"(\[[0-9a-fA-F:.]+\]|[\w.-]+)(?::(\d{1,5}))?", address)
    if not parts:
        raise InputError(f'"{address}" is not a server address; write HOST:PORT', reason="BAD_ADDRESS")
    host, port = parts.groups(DEFAULT_PORT)
    local = host == "localhost"
    with suppress(ValueError):
        local = ipaddress.ip_address(str(host).strip("[]")).is_loopback
    return f"{host}:{port}", local


def _home_token() -> str:
    try:
        return (home() / TOKEN_FILE).read_text()
    except OSError:
        return ""


def _certificates(path: Path) -> bytes:
    try:
        content = path.expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}", reason="BAD_CA_FILE") from None
    if b"BEGIN CERTIFICATE" not in content:
        raise InputError(f"{path} holds no certificate in PEM form", reason="BAD_CA_FILE")
    return content
