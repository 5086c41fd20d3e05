"""What a server can ask of a worker. Arguments and answers are plain data."""

import json
import traceback
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

import pyarrow as pa
from numba.core.registry import cpu_target

from featsift_engine import predicting
from featsift_engine.checking import check_settings
from featsift_engine.outcome import Period
from featsift_engine.registry import installed
from featsift_engine.roles import resolve_columns
from featsift_engine.run import run
from featsift_engine.series import run_series
from featsift_engine.settings import DEFAULT_SELECTOR, SERIES_SELECTOR, Settings
from featsift_sdk import Notice, Refusal
from featsift_server.chunks import open_stream
from featsift_server.records import Record, failure, packed
from featsift_server.worker.catalogue import catalogue, versions
from featsift_server.worker.link import Link
from featsift_server.worker.pipe import Kind
from featsift_server.worker.reporter import Reporter, plain

KEPT_TABLE_BYTES = 256 << 20
KEPT_FITS = 4
PREDICTED_AT_ONCE = 1 << 16
_last_table: dict[str, pa.Table] = {}


def warm_up() -> None:
    """Load what nearly every run needs, while the server is still starting or reading a file."""
    installed()
    cpu_target.target_context.refresh()


def do_next(link: Link) -> None:
    name, arguments = link.next_job()
    try:
        link.pipe.send(Kind.DONE, JOBS[name](link, **arguments))
    except Refusal as refusal:
        link.pipe.send(Kind.FAILED, failure(refusal.reason, refusal.message, refused=True))
    except MemoryError:
        link.pipe.send(Kind.FAILED, failure("OUT_OF_MEMORY", "it asked for more memory than the machine has"))
    except (Exception, SystemExit) as error:
        message, trace = _storable(f"{type(error).__name__}: {error}"), _storable(traceback.format_exc())
        link.pipe.send(Kind.FAILED, failure("PLUGIN_ERROR", message[:2000], traceback=trace[-20_000:]))
    pa.default_memory_pool().release_unused()


def check(_: Link, asked: Record, names: Sequence[str], where: str) -> Record:
    """The settings as a run stores them. Patterns for `keep` and `exclude` stay, as they may stand for very many."""
    given = replace(Settings(selector=SERIES_SELECTOR if asked.get("series") else DEFAULT_SELECTOR), **asked)
    settings = check_settings(resolve_columns(given, names, where), installed())
    return {
        "settings": asdict(replace(settings, keep=given.keep, exclude=given.exclude)),
        "versions": versions(settings),
    }


def select(link: Link, dataset: Record, settings: Record, saved: dict[str, bytes], series: Record | None) -> Record:
    with Reporter(link, saved) as reporter:
        table, resolved = _load(link, dataset, settings)
        reporter.announce("screening")
        if series is None:
            outcome = run(table, resolved, reporter, dataset["declared"])
        else:
            history = [Period(**period) for period in series["history"]]
            outcome = run_series(table, resolved, history, reporter, dataset["declared"], series["approved"])
    warnings = [*_about_the_file(dataset, resolved), *outcome.warnings]
    warnings.sort(key=lambda notice: notice.code != "SUSPECTED_LEAK")
    record: Record = plain(asdict(replace(outcome, features=(), carry={}, warnings=warnings)))
    return record | {"features": packed(outcome.features), "versions": versions(resolved)}


def predict(link: Link, record: str, rows: str | bytes, with_scores: bool) -> list[Record]:
    """`rows` is a dataset's id or an Arrow stream. The parts of the answer, joined, are one too. Warnings follow."""
    fitted = _fitted(link, record)
    table = _table(link, rows) if isinstance(rows, str) else pa.ipc.open_stream(rows).read_all()
    for start in range(0, table.num_rows, PREDICTED_AT_ONCE):
        predictions = fitted.predict(table.slice(start, PREDICTED_AT_ONCE), with_scores)
        for message in [predictions.schema] * (start == 0) + predictions.to_batches():
            link.pipe.send(Kind.PART, message.serialize().to_pybytes())
    return [asdict(notice) for notice in fitted.warnings(table)]


def export(link: Link, record: str) -> bytes:
    return json.dumps(_fitted(link, record).export(), indent=1, ensure_ascii=False).encode() + b"\n"


JOBS: dict[str, Callable[..., Any]] = {
    "catalogue": lambda _, name: catalogue(name),
    "check": check,
    "select": select,
    "predict": predict,
    "export": export,
}


@lru_cache(KEPT_FITS)
def _fitted(link: Link, record: str) -> predicting.Fitted:
    """`record` is JSON that holds all that the fit depends on."""
    dataset, settings, selected, period = json.loads(record)
    return predicting.fit(*_load(link, dataset, settings), selected, period, dataset["declared"])


def _about_the_file(dataset: Record, settings: Settings) -> list[Notice]:
    """The dataset's warnings, but for those that concern only excluded columns."""
    excluded = set(settings.exclude)
    return [
        Notice(notice["code"], notice["message"])
        for notice in dataset["warnings"]
        if not (notice["columns"] and excluded.issuperset(notice["columns"]))
    ]


def _load(link: Link, dataset: Record, settings: Record) -> tuple[pa.Table, Settings]:
    table = _table(link, dataset["id"])
    return table, resolve_columns(Settings(**settings), table.column_names, dataset["name"])


def _table(link: Link, dataset_id: str) -> pa.Table:
    if dataset_id in _last_table:
        return _last_table[dataset_id]
    _last_table.clear()
    chunks = link.dataset(dataset_id)
    try:
        table = open_stream(chunks).read_all()
    finally:
        for _ in chunks:
            pass
    if table.get_total_buffer_size() <= KEPT_TABLE_BYTES:
        _last_table[dataset_id] = table
    return table


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", " ")
