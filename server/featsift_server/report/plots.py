"""The plots. Each takes stored records and returns its drawings with their legend."""

import math
from collections.abc import Callable, Iterable, Sequence

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, PercentFormatter

from featsift_server.records import Record
from featsift_server.report.curves import Panel
from featsift_server.report.drawing import BLUE, GREEN, GREY, ORANGE, PURPLE, Key, Plot, plot
from featsift_server.report.words import count, figure, score_name, shorten

LOGARITHMIC_FROM = 40  # the largest size over the smallest
MOST_MARKERS = 40
LETTERS_PER_INCH = 6
YARDSTICKS = {
    "all_features_score": Key("all columns", GREEN, "dashed"),
    "baseline_score": Key("a constant guess", GREY, "dotted"),
}


def by_size(evaluation: Record, chosen: int) -> Plot:
    evaluation, points = _plottable(evaluation), [_plottable(point) for point in evaluation["by_size"]]
    sizes, scores, lows, highs = ([point[field] for point in points] for field in ("size", "score", "low", "high"))

    def draw(axes: Axes) -> list[Key]:
        axes.fill_between(sizes, lows, highs, color=BLUE, alpha=0.14, linewidth=0)
        axes.plot(sizes, scores, "o-", color=BLUE, zorder=3)
        keys = [Key("score", BLUE), Key("95% interval", BLUE, "band")]
        if chosen:
            axes.axvline(chosen, color=ORANGE, linewidth=1.5)
            keys.append(Key(f"selected: {count(chosen, 'column')}", ORANGE, "upright"))
        keys += _mark(axes.axhline, evaluation, YARDSTICKS)
        if max(*sizes, chosen) >= LOGARITHMIC_FROM * min(sizes):
            axes.set_xscale("log")
            axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator())
            axes.xaxis.set_major_formatter("{x:,.0f}")
        else:
            _whole_numbers(axes.xaxis)
        _label(axes, "number of columns", score_name(evaluation["score_name"]))
        return keys

    return plot("by size", draw, 300, wide=True)


def leaderboard(standings: Sequence[Record], evaluation: Record | None) -> Plot:
    """Of those that have a score."""
    standings, evaluation = [_plottable(each) for each in standings], evaluation and _plottable(evaluation)

    def draw(axes: Axes) -> list[Key]:
        keys = {}
        for place, each in enumerate(standings):
            is_out = each["folds_done"] < max(other["folds_done"] for other in standings)
            role, colour = (
                ("winner", ORANGE) if each["winner"] else ("left early", GREY) if is_out else ("others", BLUE)
            )
            axes.plot(
                [each["low"], each["high"]], [place, place], color=colour, linewidth=5, alpha=0.3, solid_capstyle="butt"
            )
            axes.plot(each["score"], place, "o", color=colour, markersize=8, zorder=3)
            keys[role] = Key(role, colour, "dot")
        axes.set_yticks(range(len(standings)), [shorten(each["selector"], 16) for each in standings])
        axes.set_ylim(len(standings) - 0.4, -0.6)
        axes.grid(axis="x")
        axes.locator_params("x", nbins=_letters(axes) // 8, steps=[1, 2, 5, 10])
        if not evaluation:
            return list(keys.values())
        axes.set_xlabel(shorten(score_name(evaluation["score_name"]), 34))
        # Far below, the constant guess would only squeeze the intervals together.
        is_near = evaluation["baseline_score"] >= min(each["low"] for each in standings)
        return [*keys.values(), *_mark(axes.axvline, evaluation, YARDSTICKS if is_near else ["all_features_score"])]

    return plot("leaderboard", draw, 56 + 24 * len(standings), wide=True)


def progress(panel: Panel, step: str) -> Plot:
    def draw(axes: Axes) -> list[Key]:
        keys, points = [], []
        for (name, curve), colour in zip(panel.curves.items(), (BLUE, ORANGE, GREEN, PURPLE), strict=False):
            for trial in curve.trials:
                axes.plot(*zip(*trial, strict=True), color=colour, linewidth=1, alpha=0.3 if curve.main else 0.7)
                points += trial
            if curve.main:
                axes.plot(*zip(*curve.main, strict=True), color=colour, zorder=3)
                points += curve.main
            keys.append(Key(name, colour))
        for axis, values in zip((axes.xaxis, axes.yaxis), zip(*points, strict=True), strict=True):
            if all(value % 1 == 0 for value in values):
                _whole_numbers(axis)
        _label(axes, step, "")
        return keys if keys[1:] else []

    return plot(f"{panel.selector} {list(panel.curves)}", draw, 220)


def by_period(periods: Sequence[Record], field: str, *, is_share: bool = False, wide: bool = False) -> Plot:
    values = [_plottable(period)[field] for period in periods]
    labels = [shorten(period["label"], 16) for period in periods]

    def draw(axes: Axes) -> list[Key]:
        axes.plot(values, "o-" if len(values) <= MOST_MARKERS else "-", color=BLUE, clip_on=False)
        axes.set_xlim(-0.4, len(values) - 0.6)
        step = math.ceil(len(labels) * (max(map(len, labels)) + 1) / _letters(axes))
        axes.set_xticks(range(len(labels))[::-step], labels[::-step])
        if is_share:
            axes.set_ylim(0, 1)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        _label(axes, "period", "")
        return []

    return plot(field, draw, 200, wide=wide)


def _plottable(record: Record) -> Record:
    """The database holds a number that could not be measured as null; Matplotlib leaves a gap for NaN."""
    return {field: math.nan if value is None else value for field, value in record.items()}


def _mark(rule: Callable[..., object], evaluation: Record, fields: Iterable[str]) -> list[Key]:
    """Draws the scores to measure against, with `axhline` or `axvline`."""
    keys = []
    for field in fields:
        if not math.isnan(score := evaluation[field]):
            label, colour, look = YARDSTICKS[field]
            rule(score, color=colour, linewidth=1.5, linestyle=look)
            keys.append(Key(f"{label}: {figure(score)}", colour, look))
    return keys


def _letters(axes: Axes) -> int:
    """How many the labels along the x axis may have between them."""
    return int(axes.figure.bbox.width / axes.figure.dpi * LETTERS_PER_INCH)


def _whole_numbers(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def _label(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=shorten(y, 34))
    axes.grid(axis="y")
