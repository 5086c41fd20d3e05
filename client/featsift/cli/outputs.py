"""`transform`, `predict`, `report` and `export`."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from featsift.cli import options as shared
from featsift.cli.session import Session, command, print_json, warn
from featsift.errors import FeatsiftWarning
from featsift.files import PAGE_ENDINGS, TABLE_FORMATS

table_output = shared.output_option(
    "--output", "-o", endings=TABLE_FORMATS, required=True, help="A .csv, .tsv, .parquet or .arrow file."
)


@command(needs_worker=True)
@shared.run_argument
@shared.data_argument
@table_output
@shared.reading_options
def transform(session: Session, run: str, data: Any, output: str, **reading: Any) -> None:
    """Write a run's selected columns of another table."""
    shared.refuse_overwriting(data, output)
    _apply(session, session.client.transform, "transforming", run, data, output, reading)


@command(needs_worker=True)
@shared.run_argument
@shared.data_argument
@table_output
@click.option("--scores", is_flag=True, help="Add each class's probability or distance.")
@shared.reading_options
def predict(session: Session, run: str, data: Any, output: str, scores: bool, **reading: Any) -> None:
    """Predict the target for each row of another table."""
    shared.refuse_overwriting(data, output)
    _apply(session, partial(session.client.predict, scores=scores), "predicting", run, data, output, reading)


@command()
@shared.run_argument
@shared.output_option("--output", "-o", endings=PAGE_ENDINGS, metavar="FILE.html", help="Default: featsift-RUN.html.")
def report(session: Session, run: str, output: str | None) -> None:
    """Write a run's report: one page that opens offline."""
    run = session.run_id(run)
    _wrote(session, session.client.report(run, output or f"featsift-{session.client.run(run).id}.html"))


@command(needs_worker=True)
@shared.run_argument
@shared.output_option("--output", "-o", endings=[".json"], metavar="FILE.json", help="Default: standard output.")
def export(session: Session, run: str, output: str | None) -> None:
    """Print every number of a run's model, as JSON."""
    run = session.run_id(run)
    if output:
        _wrote(session, session.client.export(run, output))
    else:
        print_json(session.client.export(run), indent=2)


def _apply(
    session: Session, write: Callable[..., Path], doing: str, name: str, data: Any, output: str, reading: dict[str, Any]
) -> None:
    """Reads a later table as the run's own was read, says what looks odd in it, and writes the run's answer for it."""
    from featsift_api.v1.common_pb2 import Warning

    run = session.run_id(name)
    with warnings.catch_warnings(record=True, action="always", category=FeatsiftWarning) as caught:
        try:
            with session.busy(doing):
                path = write(run, data, output, **reading)
        finally:  # what was odd in the table may explain a refusal
            ours = (each.message for each in caught if isinstance(each.message, FeatsiftWarning))
            said = [Warning(code=each.code, message=str(each)) for each in ours]
            warn(said)
    _wrote(session, path, warnings=said)


def _wrote(session: Session, path: Path, **more: Any) -> None:
    session.answer({"output": str(path), **more}, f"Wrote {path}")
