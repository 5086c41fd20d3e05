"""Numbers and names as the page shows them: the templates' filters. A number that is absent shows as nothing."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup

# What would not show, and the marks that reverse the direction of the text after them.
CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
SCORE_NAMES = {
    "r2": "R²",
    "roc_auc": "ROC AUC",
    "f1_macro": "macro F1",
    "neg_log_loss": "negative log loss",
    "neg_mean_absolute_error": "negative mean absolute error",
    "neg_root_mean_squared_error": "negative RMSE",
}


def printable(value: object) -> object:
    """Every value that a template prints passes through here, and plain text has its control characters spelled out."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), value)


def figure(number: float | None) -> str:
    if number is None:
        return ""
    if abs(number) >= 1e9 or 1e-9 < abs(number) < 5e-4:
        return f"{number:.1e}"
    return format(number, "z.3f" if abs(number) < 100 else ",.0f").replace("-", "−")


def fixed(number: float | None, form: str = ",") -> str:
    return "" if number is None else format(number, form).replace("-", "−")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, most: int = 60) -> str:
    """Names often differ only at their ends, so it is the middle that goes."""
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def score_name(name: str) -> str:
    """Several targets may have a score each, joined by "and"."""
    return " and ".join(SCORE_NAMES.get(each, each.replace("_", " ")) for each in name.split(" and "))


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return "< 0.1 s"
    for unit, size, below in (("s", 1, 100), ("min", 60, 100)):
        if seconds < size * below:
            return f"{seconds / size:.{int(seconds < 10)}f} {unit}"
    return f"{seconds / 3600:.1f} h"


def moment(time: datetime) -> str:
    """SQLite gives our UTC times back without their zone."""
    return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%d %H:%M} UTC"


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (figure, fixed, count, shorten, score_name, duration, moment)
}
