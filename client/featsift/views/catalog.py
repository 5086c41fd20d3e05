"""What a server holds: runs, datasets and series."""

from collections import Counter
from collections.abc import Sequence

from featsift.messages import as_dict, word
from featsift.views import result
from featsift.views.blocks import Block, Grid, Line, section
from featsift.views.words import count, figure, listing, moment, optional, score_name, shorten, size
from featsift_api.v1.dataset_pb2 import KIND_NUMBER, Dataset, Kind
from featsift_api.v1.run_pb2 import STATE_FAILED, STATE_RUNNING, Run, State
from featsift_api.v1.series_pb2 import Period, Series

MOST_COLUMNS = 60
MOST_CHANGES = 10


def runs(listed: Sequence[Run]) -> list[Block]:
    rows = [
        (
            run.id,
            moment(run.create_time),
            word(State, run.state),
            result.selector_name(run),
            run.dataset_name,
            outcome(run),
        )
        for run in listed
    ]
    headers = ("run", "created", "state", "selector", "dataset", "result")
    return [
        Grid(headers, rows, "llllww", spare=("created", "selector"))
        if rows
        else Line("No runs yet. Start one with `featsift select`.")
    ]


def outcome(run: Run) -> str:
    """Where a run stands, or what it found, in a few words."""
    if run.state == STATE_FAILED:
        return shorten(run.error.message)
    if run.state == STATE_RUNNING:
        return f"{run.progress.fraction:.0%} {run.progress.phase}"
    if not run.HasField("result"):
        return ""
    scores = run.result.evaluation
    scored = f", {score_name(scores.score_name)} {figure(scores.score)}" if run.result.HasField("evaluation") else ""
    return count(run.result.selected_count, "column") + scored


def datasets(listed: Sequence[Dataset]) -> list[Block]:
    rows = [
        (
            each.id,
            each.name,
            f"{each.row_count:,}",
            f"{each.column_count:,}",
            size(each.stored_bytes),
            moment(each.create_time),
        )
        for each in listed
    ]
    headers = ("dataset", "name", "rows", "columns", "stored", "uploaded")
    return [Grid(headers, rows, "lwrrrl", spare=("uploaded", "stored")) if rows else Line("No datasets yet.")]


def dataset(table: Dataset, *, whole: bool = False) -> list[Block]:
    """How a file was read. Of many columns, those are listed first that are most likely to be misread."""
    kinds = Counter(word(Kind, column.kind) for column in table.columns)
    shape = f"{table.name}: {count(table.row_count, 'row')} and {count(table.column_count, 'column')}"
    reading = [
        f"{key.replace('_', ' ')} {repr(value) if key in ('delimiter', 'decimal', 'missing') else value}"
        for key, value in as_dict(table.reading).items()
        if value and key != "kinds"
    ]
    columns = list(enumerate(table.columns, 1))
    if not whole:
        telling = sorted(columns, key=lambda each: (each[1].kind == KIND_NUMBER, each[0] != len(columns)))
        columns = sorted(telling[:MOST_COLUMNS], key=lambda each: each[0])
    rows = [
        (
            str(place),
            each.name,
            word(Kind, each.kind),
            f"{each.missing_count:,}" if each.missing_count else "",
            each.doubt,
        )
        for place, each in columns
    ]
    rest = len(table.columns) - len(rows)
    return [
        Line(f"{shape} ({', '.join(f'{number:,} {kind}' for kind, number in kinds.most_common())})", "strong"),
        Line(" · ".join([*reading, f"dataset @{table.id}"]), "faint"),
        *section(
            "",
            Grid(("#", "column", "kind", "missing", ""), rows, "rllrw"),
            Line(f"  … and {rest:,} more: --all lists them" if rest else "", "faint"),
        ),
    ]


def all_series(listed: Sequence[Series]) -> list[Block]:
    rows = [
        (
            each.name,
            str(each.period_count),
            each.last_period,
            listing(each.settings.targets, 3),
            each.settings.selector,
            moment(each.update_time),
        )
        for each in listed
    ]
    headers = ("series", "periods", "last", "target", "selector", "updated")
    return [
        Grid(headers, rows, "lrlwll", spare=("updated", "selector"))
        if rows
        else Line("No series yet. Start one with `featsift select --series`.")
    ]


def periods(name: str, listed: Sequence[Period]) -> list[Block]:
    """Each period's figures, then who came and went, and why."""
    last = listed[-1]
    rows = [
        (
            each.label,
            f"{each.row_count:,}",
            f"{len(each.selected):,}",
            optional(each, "turnover", ".0%"),
            optional(each, "previous_picks_score"),
            each.run_id,
            each.remark,
        )
        for each in listed
    ]
    headers = ("period", "rows", "columns", "turnover", "last picks scored", "run", "")
    blocks = [
        Line(f"{name} retains {count(len(last.selected), 'column')} after {count(len(listed), 'period')}.", "strong"),
        Line(listing(last.selected, 50)),
        *section("", Grid(headers, rows, "lrrrrlw", spare=("run", "rows"))),
    ]
    for period in listed[1:]:
        changes = [("+" if each.entered else "-", each.name, each.reason) for each in period.changes[:MOST_CHANGES]]
        rest = len(period.changes) - len(changes)
        more = Line(f"  … and {rest:,} more: --json lists them" if rest else "", "faint")
        blocks += section(f"Period {period.label}", Grid((), changes, "llw"), more)
    return blocks


def run_line(run: Run) -> str:
    return "  ".join((run.id, word(State, run.state), result.selector_name(run), run.dataset_name, outcome(run)))
