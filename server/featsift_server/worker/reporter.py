"""Gathering a run's progress and checkpoints, and sending them in batches: less often as the run grows long."""

import json
import math
import threading
import time
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Self

from numba.core import event

from featsift_engine import checkpoints
from featsift_engine.monitor import Monitor, Progress
from featsift_server.records import Record
from featsift_server.worker.link import Link
from featsift_server.worker.pipe import Kind

SHORTEST_PAUSE, LONGEST_PAUSE = 0.1, 10.0
PAUSE_BY_AGE = 1 / 50
MOST_POINTS = 200  # of one curve in one event
COMPILING = "compiling for this machine (first use only)"


class Reporter(Monitor):
    def __init__(self, link: Link, saved: Mapping[str, bytes]) -> None:
        self._link, self._saved = link, saved
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._progress: Record = {"fraction": 0.0, "phase": "loading the table"}
        self._sent: Record = {}
        self._points: dict[tuple[str, str], list[tuple[float, float]]] = {}
        self._leaderboard: list[Record] = []
        self._states: dict[str, bytes] = {}
        self._sender = threading.Thread(target=self._send_now_and_then, daemon=True)

    def __enter__(self) -> Self:
        self._sender.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._sender.join()
        if self._points or self._link.should_stop():  # else the run's last event says it all
            self._send()

    def announce(self, phase: str) -> None:
        with self._lock:
            self._progress["phase"] = phase

    def show(self, progress: Progress) -> None:
        with self._lock:
            self._progress |= {"fraction": progress.fraction, "scope": progress.scope}
            self._progress["phase"] = str(progress.phase or "selecting")[:200]
            if progress.best is not None:
                score = progress.best_score
                known = score is not None and math.isfinite(score)
                self._progress |= {"best": list(progress.best), "best_score": float(score or 0) if known else None}
            for name, (x, y) in progress.curves.items():
                if math.isfinite(x) and math.isfinite(y):
                    self._points.setdefault((str(name), progress.scope), []).append((float(x), float(y)))
            if progress.leaderboard is not None:
                self._leaderboard = [asdict(standing) for standing in progress.leaderboard]

    def should_stop(self) -> bool:
        return self._link.should_stop()

    def save(self, path: str, state: Mapping[str, Any]) -> None:
        data = checkpoints.encode(state)
        with self._lock:
            self._states[path] = data

    def load(self, path: str) -> dict[str, Any] | None:
        return checkpoints.decode(self._saved[path]) if path in self._saved else None

    def _send_now_and_then(self) -> None:
        start = time.monotonic()
        while not self._ended.wait(min(max(SHORTEST_PAUSE, (time.monotonic() - start) * PAUSE_BY_AGE), LONGEST_PAUSE)):
            self._send()

    def _send(self) -> None:
        with self._lock:
            progress = self._progress | ({"phase": COMPILING} if _compilations.depth else {})
            points, leaderboard, states = self._points, self._leaderboard, self._states
            self._points, self._leaderboard, self._states = {}, [], {}
        curves = [_curve(name, scope, each) for (name, scope), each in points.items()]
        is_news = curves or leaderboard or progress != self._sent
        body = {"progress": progress, "curves": curves, "leaderboard": leaderboard} if is_news else None
        self._sent = progress
        if body or states:
            self._link.pipe.send(Kind.PART, (plain(body), states))


def plain(record: Any) -> Any:
    """Through JSON, so that no class of the engine's or a plugin's reaches the server, and no NaN the database."""
    return json.loads(json.dumps(record, default=lambda value: value.tolist()), parse_constant=lambda _: None)


def _curve(name: str, scope: str, points: list[tuple[float, float]]) -> Record:
    x, y = zip(*points[:: -math.ceil(len(points) / MOST_POINTS)][::-1], strict=True)
    return {"name": name, "scope": scope, "x": x, "y": y}


class _Compilations(event.Listener):  # type: ignore[misc]
    """Numba tells it of each compilation, but not of what it finds in its cache."""

    depth = 0

    def on_start(self, _: object) -> None:
        self.depth += 1

    def on_end(self, _: object) -> None:
        self.depth -= 1


_compilations = _Compilations()
event.register("numba:compile", _compilations)
