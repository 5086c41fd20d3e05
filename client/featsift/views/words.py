"""Numbers, times and users' text, as they are shown."""

import re
import time
from collections.abc import Sequence
from typing import Any

# Escape codes, line breaks, and the marks that reverse the direction of what follows.
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
SPARKS = "▁▂▃▄▅▆▇█"
SCORE_NAMES = {"r2": "R²", "roc_auc": "ROC AUC"}


def printable(text: str) -> str:
    """The text with each control character spelled out, so that a terminal shows it and does not obey it."""
    return CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int, total: int = 0) -> str:
    rest = max(total, len(names)) - len(names[:most])
    return ", ".join(map(shorten, names[:most])) + (f" and {rest:,} more" if rest else "")


def shorten(text: str, most: int = 60) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def figure(number: float) -> str:
    if number and not 1e-3 <= abs(number) < 1e6:
        return f"{number:.1e}"
    return f"{number:,.{3 if abs(number) < 10 else 1 if abs(number) < 1000 else 0}f}"


def optional(message: Any, field: str, form: str = "") -> str:
    """A number that may be absent."""
    if not message.HasField(field):
        return ""
    return format(getattr(message, field), form) if form else figure(getattr(message, field))


def score_name(name: str) -> str:
    return SCORE_NAMES.get(name, name.replace("_", " "))


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{max(seconds, 0):.{1 if seconds >= 0.1 else 2}f} s"
    for unit, size, below in (("s", 1, 100), ("min", 60, 100), ("h", 3600, 48)):
        if seconds < size * below:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds / 86400:.0f} days"


def seconds(timestamp: Any) -> float:
    return float(timestamp.ToNanoseconds() / 1e9)


def moment(timestamp: Any) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(timestamp.seconds))


def size(stored: int) -> str:
    power = min((len(str(stored)) - 1) // 3, 3)
    return f"{stored / 1000**power:.{int(power > 0)}f} {('B', 'kB', 'MB', 'GB')[power]}"


def sparkline(values: Sequence[float], width: int) -> str:
    """The whole history, thinned to fit."""
    if len(values) < 2:
        return ""
    width = min(width, len(values))
    shown = [values[place * (len(values) - 1) // (width - 1)] for place in range(width)]
    low, span = min(shown), max(shown) - min(shown) or 1
    return "".join(SPARKS[round((value - low) / span * (len(SPARKS) - 1))] for value in shown)
