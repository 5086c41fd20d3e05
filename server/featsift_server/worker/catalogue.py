"""Describing the installed plugins."""

import inspect
import platform
import sys
from dataclasses import asdict
from typing import Any

from featsift_engine.registry import OWN_PACKAGE, Entry, installed
from featsift_engine.settings import DEFAULT_MODEL, Settings
from featsift_server.records import Record

LIBRARIES = ("numba", "numpy", "scipy", "sklearn")


def catalogue(only: str) -> Record:
    registry = installed()
    if only:
        return {"selectors": [_selector(registry.find("selector", only))]}
    return {
        "selectors": [_selector(entry) for _, entry in sorted(registry.entries["selector"].items())],
        "plugins": [
            _plugin(entry) | {"kind": kind}
            for kind, entries in registry.entries.items()
            for _, entry in sorted(entries.items())
            if kind != "selector"
        ],
        "failures": [asdict(failure) for failure in registry.failures],
    }


def versions(settings: Settings) -> dict[str, str]:
    """Of the packages whose plugins the settings name, and of the numerical libraries that are loaded."""
    entries = installed().entries
    named = [entries["selector"].get(name) for name in (settings.selector, *settings.contestants)]
    named += [entries["model"].get(name) for name in (DEFAULT_MODEL, settings.model)]
    packages = {entry.package or OWN_PACKAGE: entry.version for entry in named if entry and entry.version}
    libraries = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
    return packages | libraries | {"python": platform.python_version()}


def _plugin(entry: Entry) -> Record:
    description = " ".join(inspect.cleandoc(entry.plugin.__doc__ or "").partition("\n\n")[0].split())
    return {"name": entry.plugin.name, "description": description, "package": entry.package, "version": entry.version}


def _selector(entry: Entry) -> Record:
    params_type: Any = entry.plugin.params_type
    accepts = asdict(entry.plugin.accepts(params_type.model_construct()))
    schema = params_type.model_json_schema()
    return _plugin(entry) | {"params_schema": schema, "accepts": [what for what, does in accepts.items() if does]}
