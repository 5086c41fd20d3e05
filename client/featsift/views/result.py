"""A run's answer: short, however many columns the table has."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from shlex import quote

from featsift.messages import as_dict, word
from featsift.views.blocks import Block, Grid, Line, section
from featsift.views.words import count, duration, figure, listing, optional, score_name, seconds, shorten
from featsift_api.v1 import result_pb2 as api
from featsift_api.v1.common_pb2 import Warning
from featsift_api.v1.run_pb2 import STATE_CANCELLED, STATE_FAILED, STATE_RUNNING, STATE_SUCCEEDED, Run, State
from featsift_api.v1.settings_pb2 import Task

MOST_PICKS = 25
FEW_LEFT_OUT = 10
MOST_PER_REASON = 3
MOST_DETAILS = 6
LEFT_OUT = {api.STATUS_NOT_SELECTED: "Not selected", api.STATUS_SET_ASIDE: "Set aside", api.STATUS_EXCLUDED: "Excluded"}


def warnings(given: Iterable[Warning]) -> list[Block]:
    lines = [Line(f"warning: {warning.message}", "warning") for warning in given]
    return [*lines, Line()] if lines else []


def describe(run: Run, *, whole: bool = False) -> list[Block]:
    """With `whole`, every column is listed."""
    blocks: list[Block] = [Line(_answer(run), "error" if run.state == STATE_FAILED else "strong")]
    blocks.append(Line(_facts(run), "faint"))
    blocks += section("", *map(Line, run.error.traceback.splitlines()))
    standings = run.result.leaderboard
    caveat = "  the held-out score also corrects for choosing a winner" if len(standings) > 1 else ""
    board = section("Leaderboard", leaderboard(standings), Line(caveat, "faint"))
    answer = _picks(run, whole) + _evaluation(run.result)
    blocks += board + answer if run.settings.compare else answer + board
    blocks += section(
        "", *map(Line, [*_stop(run), *run.result.notes]), Line("" if standings else _details(run.result), "faint")
    )
    blocks += _left_out(run, whole)
    if run.settings.series and run.state == STATE_SUCCEEDED:
        blocks += section("", Line(f"`featsift series {quote(run.settings.series)}` shows every period.", "faint"))
    return blocks


def selector_name(run: Run) -> str:
    return "compare" if run.settings.compare else run.settings.selector


def leaderboard(standings: Sequence[api.Standing], *, running: bool = False) -> Grid:
    rows = [
        (
            each.selector,
            optional(each, "score"),
            f"{figure(each.low)} to {figure(each.high)}" if each.HasField("low") and not running else "",
            optional(each, "size", ","),
            "" if running else optional(each, "stability", ".2f"),
            str(each.folds_done) if running else "",
            duration(each.seconds) if each.seconds else "",
            ": ".join(filter(None, ("winner" * each.winner, each.remark))),
        )
        for each in standings
    ]
    headers = ("selector", "score", "95% interval", "columns", "stability", "folds", "time", "")
    winner = next((place for place, each in enumerate(standings) if each.winner), None)
    return Grid(headers, rows, "lrrrrrrw", winner, spare=("95% interval", "stability", "time"))


def _answer(run: Run) -> str:
    result, state = run.result, word(State, run.state)
    if run.state == STATE_FAILED:
        return f"Failed: {run.error.message}"
    if run.state == STATE_RUNNING:
        return f"Running: {run.progress.fraction:.0%} done" + (
            f", {run.progress.phase}." if run.progress.phase else "."
        )
    if not run.HasField("result"):
        return f"{state.capitalize()}, with no answer yet."
    target = listing(run.settings.targets, 3)
    share = f"{result.selected_count:,} of {count(result.usable_count, 'column')}"
    if run.state != STATE_SUCCEEDED:
        return f"{state.capitalize()} at {run.progress.fraction:.0%}. The best so far uses {share} to predict {target}."
    if not result.selected_count:
        return f"No column was selected: none of the {result.usable_count:,} was found to predict {target}."
    if any(warning.code == "NO_SIGNAL" for warning in run.warnings):
        return f"These {share} rank highest, but may predict {target} no better than chance."
    return f"Use {share} to predict {target}."


def _facts(run: Run) -> str:
    result = run.result
    facts = [
        run.dataset_name,
        result.row_count and count(result.row_count, "row"),
        result.task and word(Task, result.task),
        selector_name(run),
        *(f"{role} {shorten(name)}" for role in ("weight", "group", "time") if (name := getattr(run.settings, role))),
        run.settings.series and f"series {run.settings.series}",
        result.period and f"period {result.period}",
        run.HasField("end_time") and run.attempt and duration(seconds(run.end_time) - seconds(run.start_time)),
        f"run {run.id}",
    ]
    return " · ".join(str(fact) for fact in facts if fact)


def _stop(run: Run) -> list[str]:
    is_news = run.stop_reason and run.state not in (STATE_FAILED, STATE_CANCELLED)
    return [f"Stopped early: {run.stop_reason}."] if is_news else []


def _picks(run: Run, whole: bool) -> list[Block]:
    picks = sorted((each for each in run.features if each.status == api.STATUS_SELECTED), key=lambda each: each.rank)
    shown = picks if whole or len(picks) <= MOST_PICKS + 5 else picks[:MOST_PICKS]
    rows = [
        (
            str(each.rank),
            each.name if whole else shorten(each.name),
            optional(each, "score"),
            optional(each, "pick_rate", ".0%"),
            optional(each, "worth", "z.3f"),
            "" if each.reason_code == "PICKED" else each.reason,
        )
        for each in shown
    ]
    headers = ("#", "column", score_name(run.result.score_name) or "score", "picked", "worth", "")
    rest = len(picks) - len(shown)
    more = f"  … and {rest:,} more: `featsift show {run.id} --all` lists them" if rest else ""
    evaluated = any(each.HasField("worth") for each in shown)
    key = "  picked: in this share of folds · worth: the held-out score lost without it" if evaluated else ""
    return section("", Grid(headers, rows, "rlrrrw", spare=("", "picked")), Line(more, "faint"), Line(key, "faint"))


def _evaluation(result: api.Result) -> list[Block]:
    if not result.HasField("evaluation"):
        return []
    scores = result.evaluation
    interval = f"95% interval {figure(scores.low)} to {figure(scores.high)}"
    rows = [
        (
            f"these {result.selected_count:,}" if result.selected_count > 1 else "the selection",
            figure(scores.score),
            interval,
        ),
        (f"all {count(result.usable_count, 'column')}", figure(scores.all_features_score), ""),
        ("a constant guess", figure(scores.baseline_score), ""),
    ]
    stability = optional(scores, "stability", "z.2f")
    facts = (scores.folds, f"{scores.model} model", stability and f"stability {stability} (1: all folds pick alike)")
    title = f"Held-out {score_name(scores.score_name)}"
    return section(title, Grid((), rows, "lrw", 0), Line("  " + " · ".join(filter(None, facts)), "faint"))


def _details(result: api.Result) -> str:
    """The selector's own single values; lists and maps are left to --json."""
    single = [(key, value) for key, value in as_dict(result.details).items() if isinstance(value, str | int | float)]
    said = (f"{key.replace('_', ' ')}: {figure(v) if isinstance(v, float) else v}" for key, v in sorted(single))
    return " · ".join(map(shorten, list(said)[:MOST_DETAILS]))


def _left_out(run: Run, whole: bool) -> list[Block]:
    blocks: list[Block] = []
    is_cut = False
    for status, title in LEFT_OUT.items():
        features = [feature for feature in run.features if feature.status == status]
        reasons = _reasons(features, whole)
        is_cut |= len(reasons.rows) < len(features)
        blocks += section(f"{title} ({len(features):,})", reasons)
    return blocks + section("", Line(f"`featsift show {run.id} --all` lists every column." * is_cut, "faint"))


def _reasons(features: Sequence[api.Feature], whole: bool) -> Grid:
    """The best few columns of each reason, and how many more share it."""
    groups = defaultdict(list)
    for feature in sorted(features, key=lambda each: each.rank):
        groups[feature.reason_code].append(feature)
    rows = []
    for group in groups.values():
        fits = whole or len(features) <= FEW_LEFT_OUT or len(group) <= MOST_PER_REASON + 1
        shown = group if fits else group[:MOST_PER_REASON]
        rows += [(each.name if whole else shorten(each.name), each.reason) for each in shown]
        if len(shown) < len(group):
            rows.append((f"… {len(group) - len(shown):,} more", "for similar reasons"))
    return Grid((), rows, "lw")
