"""Matplotlib's figures as SVG for the page. Text stays text, so that the browser draws any script in its own fonts."""

import io
import re
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, PURPLE, GREY, INK = "#2563c9", "#d9660a", "#12876f", "#8a4fc7", "#7b8494", "#4a5364"
WIDE, NARROW = 860, 380  # in the page's pixels. A drawing that only shrank to fit a phone could not be read
STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 12.5,
    "font.family": "DejaVu Sans",  # to measure by; it ships with Matplotlib and is wider than the page's fonts
    "axes.edgecolor": "#c3c9d4",
    "axes.labelcolor": INK,
    "axes.labelpad": 6,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e7eaf0",
    "grid.linewidth": 1,
    "xtick.color": "#c3c9d4",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "ytick.major.size": 0,
    "ytick.major.pad": 7,
    "lines.linewidth": 2,
    "lines.markersize": 5,
}
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
PROLOGUE_AND_GROUP_NAMES = re.compile(r'\A.*?(?=<svg)|(?<=<g) id="[\w.]+"', re.DOTALL)
# Matplotlib reads its style from one place in the process, and does not support drawing on several threads.
_one_at_a_time = threading.Lock()


class Key(NamedTuple):
    """An entry of a legend. The page sets it, so that it wraps."""

    label: str
    colour: str
    look: str = "line"  # a class of the style sheet


@dataclass(frozen=True)
class Plot:
    keys: list[Key]
    drawings: dict[str, Markup]  # "wide" and "narrow", or "half"


def plot(name: str, draw: Callable[[Axes], list[Key]], height: int, *, wide: bool = False) -> Plot:
    """`name` is unique within the page."""
    widths = {"wide": WIDE, "narrow": NARROW} if wide else {"half": NARROW + 30}
    drawings = {}
    for size, width in widths.items():
        salt = {"svg.hashsalt": f"{name} {size}"}
        with _one_at_a_time, style.context(["default", STYLE | salt]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
            figure, text = Figure((width / 72, height / 72), layout="constrained"), io.StringIO()
            keys = draw(figure.add_subplot())
            figure.savefig(text, format="svg", metadata=NO_METADATA, transparent=True)
        drawings[size] = Markup(PROLOGUE_AND_GROUP_NAMES.sub("", text.getvalue()))
    return Plot(keys, drawings)
