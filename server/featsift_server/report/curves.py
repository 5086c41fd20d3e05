"""The curves that selectors reported, joined up from a run's events and sorted into panels."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field

from featsift_server.records import Record
from featsift_server.storage import events
from featsift_server.storage.database import Database

MOST_PANELS, MOST_CURVES, MOST_TRIALS, MOST_POINTS = 8, 4, 10, 300
# The parts of a scope that say where a selector ran, and not which one it was.
PLACE = re.compile(r"(fold|period|target) \d+|final")

Points = list[tuple[float, float]]


@dataclass
class Curve:
    main: Points = field(default_factory=list)  # from the last call on all the rows, if there was one
    trials: list[Points] = field(default_factory=list)  # from folds, and from earlier periods and targets


@dataclass(frozen=True)
class Panel:
    """One selector's curves whose names end in the same word, such as "best fitness" and "mean fitness"."""

    selector: str
    quantity: str
    curves: dict[str, Curve]
    by_generation: bool

    @property
    def has_main(self) -> bool:
        return any(curve.main for curve in self.curves.values())

    @property
    def has_trials(self) -> bool:
        return any(curve.trials for curve in self.curves.values())


@dataclass(frozen=True)
class Curves:
    panels: list[Panel]
    left_out: int


def curves_of(database: Database, run: Record) -> Curves:
    by_selector: dict[str, dict[str, Curve]] = defaultdict(lambda: defaultdict(Curve))
    for (scope, name), points in _joined(database, run).items():
        if len(points) < 2:
            continue
        path = scope.split("/") if scope else []
        selector = next((part for part in reversed(path) if not PLACE.fullmatch(part)), run["settings"]["selector"])
        curve = by_selector[selector][name]
        if not any(part.startswith("fold ") for part in path):
            curve.main, points = points, curve.main
        if points:
            curve.trials = [*curve.trials, points][-MOST_TRIALS:]
    panels = [panel for selector, curves in by_selector.items() for panel in _panels(selector, curves)]
    panels.sort(key=lambda panel: (not panel.has_main, not panel.by_generation))
    return Curves(panels[:MOST_PANELS], sum(len(panel.curves) for panel in panels[MOST_PANELS:]))


def _joined(database: Database, run: Record) -> dict[tuple[str, str], Points]:
    """A resumed run may report an x again; its later word holds."""
    joined: dict[tuple[str, str], dict[float, float]] = defaultdict(dict)
    for event in events.after(database, run["key"], 0):
        for curve in event.get("curves") or ():
            joined[curve["scope"], curve["name"]].update(zip(curve["x"], curve["y"], strict=True))
    return {key: _thinned(list(points.items())) for key, points in joined.items()}


def _thinned(points: Points) -> Points:
    return [*points[: -1 : math.ceil(len(points) / MOST_POINTS)], points[-1]]


def _panels(selector: str, curves: dict[str, Curve]) -> list[Panel]:
    alike: dict[str, list[str]] = defaultdict(list)
    for name in curves:
        alike[name.rpartition(" ")[2]].append(name)
    groups = [
        (word, names[at : at + MOST_CURVES])
        for word, names in alike.items()
        for at in range(0, len(names), MOST_CURVES)
    ]
    return [
        Panel(
            selector, word if names[1:] else names[0], {name: curves[name] for name in names}, "best fitness" in curves
        )
        for word, names in groups
    ]
