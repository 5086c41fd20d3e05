"""`runs`, `show`, `watch`, `cancel` and `resume`."""

import sys

import click

from featsift.cli import INTERRUPTED
from featsift.cli import options as shared
from featsift.cli.completion import complete_run
from featsift.cli.ending import conclude, present
from featsift.cli.session import Session, by_id, command, print_json, say

RECENT = 30


@command()
@click.option("--all", "whole", is_flag=True, help=f"List more than the latest {RECENT}, as --json does.")
def runs(session: Session, whole: bool) -> None:
    """List the runs, newest first."""
    most = None if whole or session.as_json else RECENT
    listed = [run.message for run in session.client.runs(limit=most and most + 1)]
    from featsift.views import catalog

    session.answer({"runs": listed}, lambda: catalog.runs(listed[:most]))
    if most and len(listed) > most:
        say("There are older runs: --all lists them.", aside=True)


@command()
@shared.run_argument
@shared.all_option
@shared.output_option(
    "--features", endings=[".csv"], metavar="FILE.csv", help="Write every column's status, scores and reason."
)
def show(session: Session, run: str, whole: bool, features: str | None) -> None:
    """Show a run's result.

    RUN is its id, the start of its id, or `last`.
    """
    found = session.client.run(session.run_id(run))
    present(session, found, whole=whole)
    if features:
        say(f"Wrote {found.to_csv(features)}", aside=True)


@command()
@click.argument("run", required=False, shell_complete=complete_run)
def watch(session: Session, run: str | None) -> None:
    """Follow a run from its first event, or with no RUN all runs.

    Ctrl-C leaves, and stops no run. With --json, each event or changed run is one line.
    """
    if run is None:
        _watch_all(session)
    elif not session.as_json:
        conclude(session, lambda: session.client.wait(session.run_id(run), progress=True))
    elif not session.client.wait(session.run_id(run), on_event=print_json).succeeded:
        sys.exit(INTERRUPTED)


@command()
@shared.run_argument
def cancel(session: Session, run: str) -> None:
    """Stop a run, and keep its best so far."""
    present(session, session.client.cancel(by_id(run)))


@command(needs_worker=True)
@shared.run_argument
def resume(session: Session, run: str) -> None:
    """Finish a cancelled or interrupted run."""
    conclude(session, lambda: session.client.resume(session.run_id(run), progress=True))


def _watch_all(session: Session) -> None:
    changes = ([run.message for run in changed] for changed in session.client.watch_all())
    if sys.stdout.isatty() and not session.as_json:
        from featsift.views.live import show_board

        show_board(changes, lambda: session.client.connected)
    from featsift.views.catalog import run_line

    for changed in changes:
        for run in changed:
            if session.as_json:
                print_json(run)
            else:
                say(run_line(run))
