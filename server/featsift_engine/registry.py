"""Finding the installed plugins. One that fails is listed with its error, and the others load."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy

from featsift_engine.names import no_such
from featsift_sdk import Distance, Model, Refusal, Selector, Sensitivity, hooks

HOOKS = {
    "selector": ("featsift_selectors", Selector),
    "distance": ("featsift_distances", Distance),
    "sensitivity": ("featsift_sensitivities", Sensitivity),
    "model": ("featsift_models", Model),
}
OWN_PACKAGE = "featsift"


@dataclass(frozen=True)
class Entry:
    plugin: Any
    package: str
    version: str


@dataclass(frozen=True)
class LoadFailure:
    name: str
    package: str
    error: str


class Registry:
    def __init__(self) -> None:
        self.entries: dict[str, dict[str, Entry]] = {kind: {} for kind in HOOKS}
        self.failures: list[LoadFailure] = []

    def selector(self, name: str) -> Selector[Any]:
        selector: Selector[Any] = self.find("selector", name).plugin
        return selector

    def find(self, kind: str, name: str) -> Entry:
        entries: Mapping[str, Entry] = self.entries[kind]
        if name in entries:
            return entries[name]
        for failure in self.failures:
            if failure.name == name:
                raise Refusal("PLUGIN_FAILED_TO_LOAD", f'the plugin "{name}" failed to load: {failure.error}')
        raise Refusal(f"UNKNOWN_{kind.upper()}", no_such(kind, name, sorted(entries)))

    def add(self, kind: str, plugin: Any, package: str = "", version: str = "") -> None:
        if not isinstance(plugin, HOOKS[kind][1]):
            raise TypeError(f"{plugin!r} is not an instance of {HOOKS[kind][1].__name__}")
        if taken := self.entries[kind].get(plugin.name):
            raise ValueError(f'the {kind} name "{taken.plugin.name}" is taken by {taken.package}')
        self.entries[kind][plugin.name] = Entry(plugin, package, version)

    def load(self, point: EntryPoint, package: str, version: str) -> None:
        # A manager for each plugin: pluggy's own loader stops at the first bad one, and hides clashes of names.
        manager = pluggy.PluginManager("featsift")
        manager.add_hookspecs(hooks)
        try:
            manager.register(point.load())
            manager.check_pending()
            for kind, (hook, _) in HOOKS.items():
                for plugins in getattr(manager.hook, hook)():
                    for plugin in plugins:
                        self.add(kind, plugin, package, version)
        except (Exception, SystemExit) as error:
            self.failures.append(LoadFailure(point.name, package, f"{type(error).__name__}: {error}"))


def discover() -> Registry:
    by_package: dict[Any, list[EntryPoint]] = {}
    for point in entry_points(group="featsift"):
        by_package.setdefault(point.dist, []).append(point)
    packages = [(dist.metadata, points) for dist, points in by_package.items()]
    registry = Registry()
    # Our own come first, so that no plugin can take a built-in's name and change a default answer.
    for metadata, points in sorted(packages, key=lambda pair: (pair[0]["Name"] != OWN_PACKAGE, pair[0]["Name"])):
        for point in points:
            registry.load(point, metadata["Name"], metadata["Version"])
    return registry


installed = cache(discover)
