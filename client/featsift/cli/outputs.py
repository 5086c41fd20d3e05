"""`transform`, `predict`, `report` and `export`."""

from pathlib import Path
from typing import Any

import click

from featsift.cli import options as shared
from featsift.cli.session import Session, command, print_json

table_output = shared.output_option(
    "--output", "-o", table=True, required=True, help="A .csv, .tsv, .parquet or .arrow file."
)


@command(needs_worker=True)
@shared.run_argument
@shared.data_argument
@table_output
@shared.reading_options
def transform(session: Session, run: str, data: Any, output: str, **reading: Any) -> None:
    """Write a run's selected columns of another table."""
    shared.refuse_overwriting(data, output)
    with session.busy("transforming") as client:
        path = client.transform(session.run_id(run), data, output, **reading)
    _wrote(session, path)


@command(needs_worker=True)
@shared.run_argument
@shared.data_argument
@table_output
@click.option("--scores", is_flag=True, help="Add each class's probability or distance.")
@shared.reading_options
def predict(session: Session, run: str, data: Any, output: str, scores: bool, **reading: Any) -> None:
    """Predict the target for each row of another table."""
    shared.refuse_overwriting(data, output)
    with session.busy("predicting") as client:
        path = client.predict(session.run_id(run), data, output, scores=scores, **reading)
    _wrote(session, path)


@command()
@shared.run_argument
@shared.output_option("--output", "-o", metavar="FILE.html", help="Default: featsift-RUN.html.")
def report(session: Session, run: str, output: str | None) -> None:
    """Write a run's report: one page that opens offline."""
    run = session.run_id(run)
    _wrote(session, session.client.report(run, output or f"featsift-{session.client.run(run).id}.html"))


@command(needs_worker=True)
@shared.run_argument
@shared.output_option("--output", "-o", metavar="FILE.json", help="Default: standard output.")
def export(session: Session, run: str, output: str | None) -> None:
    """Print every number of a run's model, as JSON."""
    run = session.run_id(run)
    if output:
        _wrote(session, session.client.export(run, output))
    else:
        print_json(session.client.export(run), indent=2)


def _wrote(session: Session, path: Path) -> None:
    session.answer({"output": str(path)}, f"Wrote {path}")
