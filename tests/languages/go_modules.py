"""Debian's Go libraries as a module proxy on disk, so that `go mod tidy` and `go build` work with no network."""

import zipfile
from pathlib import Path

import pytest

SOURCES = Path("/usr/share/gocode/src")
MODULES = [
    "github.com/golang/protobuf",
    "golang.org/x/net",
    "golang.org/x/sys",
    "golang.org/x/text",
    "google.golang.org/genproto",
    "google.golang.org/grpc",
    "google.golang.org/protobuf",
]
VERSION = "v1.0.0"


def offline_go(folder):
    """The variables that point Go at the proxy, and keep its stand-in modules out of the user's module cache."""
    for module in MODULES:
        if not (SOURCES / module).is_dir():
            pytest.skip(f"Debian's package of {module} is not installed")
        _publish(module, folder / "proxy" / module / "@v")
    return {
        "GOPROXY": (folder / "proxy").as_uri(),
        "GOSUMDB": "off",
        "GOMODCACHE": str(folder / "modules"),
        "GOFLAGS": "-modcacherw -trimpath",
    }


def _publish(module, folder):
    others = "".join(f"require {other} {VERSION}\n" for other in MODULES if other != module)
    go_mod = f"module {module}\ngo 1.19\n{others}"
    folder.mkdir(parents=True)
    (folder / "list").write_text(VERSION)
    (folder / f"{VERSION}.info").write_text(f'{{"Version": "{VERSION}"}}')
    (folder / f"{VERSION}.mod").write_text(go_mod)
    with zipfile.ZipFile(folder / f"{VERSION}.zip", "w", strict_timestamps=False) as archive:
        archive.writestr(f"{module}@{VERSION}/go.mod", go_mod)
        for path in (SOURCES / module).rglob("*"):
            if path.suffix in (".go", ".s") and not path.stem.endswith("_test"):
                archive.write(path, f"{module}@{VERSION}/{path.relative_to(SOURCES / module)}")
