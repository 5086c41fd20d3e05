"""The tables and the model that a run gives."""

import json
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import IO

import pyarrow as pa

from featsift_server.chunks import open_stream
from featsift_server.errors import Conflict, Exhausted, Invalid
from featsift_server.records import Record
from featsift_server.runs.errands import Errands
from featsift_server.storage import datasets, runs


def transform(errands: Errands, run_id: str, dataset: str, rows: pa.RecordBatch | None) -> Generator[pa.RecordBatch]:
    run = _with_result(errands, run_id)
    if rows is None:
        batches = open_stream(errands.chunks(dataset or run["dataset_id"]))
    else:
        batches = pa.RecordBatchReader.from_batches(rows.schema, [rows])
    selected, names = run["result"]["selected"], batches.schema.names
    _require(run, names)
    place = {name: index for index, name in enumerate(names)}
    wanted = [place[name] for name in (*selected, *run["settings"]["targets"]) if name in place]
    if not wanted:
        raise Conflict("NOTHING_SELECTED", f"run {run['id']} selected no columns, and the table has no target")
    for batch in batches:
        yield batch.select(wanted)


def predict(
    errands: Errands, run_id: str, dataset: str, rows: pa.RecordBatch | None, with_scores: bool, file: IO[bytes]
) -> list[Record]:
    """Write them all to `file` as an Arrow stream, so that no worker waits for a slow reader. It returns warnings."""
    run = _with_result(errands, run_id)
    if rows is None:
        stored = datasets.find(errands.database, dataset or run["dataset_id"])
        source, names = stored["id"], [column["name"] for column in datasets.columns(errands.database, stored)]
    else:
        source, names = rows.schema.serialize().to_pybytes() + rows.serialize().to_pybytes(), rows.schema.names
    _require(run, names)
    parts = errands.stream("predict", record=_record(errands, run), rows=source, with_scores=with_scores)
    try:
        with closing(parts):
            while isinstance(part := next(parts), bytes):
                file.write(part)
        file.seek(0)
        return list(part)
    except OSError as error:
        message = f"the server cannot write the predictions to its disk: {error.strerror}; free some space"
        raise Exhausted("DISK_FULL", message) from None


def export(errands: Errands, run_id: str) -> bytes:
    exported: bytes = errands.ask("export", record=_record(errands, _with_result(errands, run_id)))
    return exported


def _with_result(errands: Errands, run_id: str) -> Record:
    run = runs.find(errands.database, run_id)
    if not run["result"]:
        raise Conflict("NO_RESULT", f"run {run['id']} has no selection; its state is {run['state']}")
    return run


def _require(run: Record, names: Sequence[str]) -> None:
    present = set(names)
    if missing := [name for name in run["result"]["selected"] if name not in present]:
        listed = ", ".join(f'"{name}"' for name in missing[:10]) + f" and {len(missing) - 10:,} more" * (
            len(missing) > 10
        )
        raise Invalid("MISSING_COLUMNS", f"the table lacks columns that run {run['id']} selected: {listed}")


def _record(errands: Errands, run: Record) -> str:
    result, settings = run["result"], run["settings"]
    if len(settings["targets"]) == 1 and result.get("task"):  # a replay's last period may look like another task
        settings = settings | {"task": result["task"]}
    return json.dumps([errands.dataset_of(run), settings, result["selected"], result.get("period")])
