"""`inspect`, `selectors`, `datasets`, `series` and `delete`."""

from typing import Any

import click

from featsift.cli import options as shared
from featsift.cli.completion import complete_selector, complete_series
from featsift.cli.session import Session, by_id, command
from featsift.views.words import count


@command()
@shared.data_argument
@shared.all_option
@shared.reading_options
def inspect(session: Session, data: Any, whole: bool, **reading: Any) -> None:
    """Show how a file is read: its rows, and each column's kind."""
    dataset = session.read(data, **reading)
    from featsift.views import catalog

    session.answer(dataset, lambda: catalog.dataset(dataset, whole=whole))


@command(needs_worker=True)
@click.argument("name", default="", shell_complete=complete_selector)
def selectors(session: Session, name: str) -> None:
    """List the installed plugins, or one selector's parameters."""
    installed = session.client.selectors(name)
    from featsift.views import selectors as views

    session.answer(installed, lambda: views.selector(installed.selectors[0]) if name else views.overview(installed))


@command()
def datasets(session: Session) -> None:
    """List the stored datasets."""
    listed = session.client.datasets()
    from featsift.views import catalog

    session.answer({"datasets": listed}, lambda: catalog.datasets(listed))


@command()
@click.argument("name", default="", shell_complete=complete_series)
@click.option("--undo", is_flag=True, help="Take the last period back.")
def series(session: Session, name: str, undo: bool) -> None:
    """List the series, or show who came and went in one."""
    if undo and not name:
        raise click.UsageError("--undo needs the series' name.")
    client = session.client
    from featsift.views import catalog

    if undo:
        period = client.undo(name)
        session.answer({"period": period}, f"Took period {period.label} back from {name}.")
    elif name:
        periods = client.periods(name)
        session.answer({"periods": periods}, lambda: catalog.periods(name, periods))
    else:
        listed = client.all_series()
        session.answer({"series": listed}, lambda: catalog.all_series(listed))


@command()
@click.argument("kind", type=click.Choice(["run", "dataset", "series"]))
@click.argument("name")
@click.option("--force", is_flag=True, help="With a dataset, also delete the runs that depend on it.")
def delete(session: Session, kind: str, name: str, force: bool) -> None:
    """Delete a run, a dataset or a series, for good."""
    if kind == "dataset":
        runs = session.client.delete_dataset(name, force=force)
        also = f" and {count(runs, 'run')}" if runs else ""
        session.answer({"deleted_run_count": runs}, f"Deleted dataset {name}{also}.")
    else:
        if kind == "run":
            session.client.delete_run(by_id(name))
        else:
            session.client.delete_series(name)
        session.answer({}, f"Deleted {kind} {name}.")
