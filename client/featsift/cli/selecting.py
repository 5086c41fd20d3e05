"""`select` and `compare`."""

from typing import Any

import click

from featsift.cli import options as shared
from featsift.cli.completion import complete_run, complete_selector, complete_series
from featsift.cli.ending import conclude
from featsift.cli.help import EVALUATION, OUTPUT, SERIES, under
from featsift.cli.session import Session, command, say
from featsift.files import PAGE_ENDINGS, TABLE_FORMATS

evaluation_option, series_option = under(EVALUATION), under(SERIES)

problem_options = shared.together(
    shared.data_argument,
    click.option("--target", "-t", metavar="COL", multiple=True, help="The column to predict; may repeat."),
    click.option("-k", "--k", type=click.IntRange(1), metavar="N", help="How many columns. Default: chosen for you."),
)

run_options = shared.together(
    click.option("--seed", type=click.IntRange(0), metavar="N", help="Default: 0."),
    click.option("--keep", metavar="COL", multiple=True, help="Force a column into the selection."),
    click.option("--exclude", metavar="COL", multiple=True, help="Leave a column out."),
    click.option("--task", type=click.Choice(["classification", "regression"]), help="Default: from the target."),
    click.option("--weight", metavar="COL", help="A column of row weights."),
    evaluation_option("--group", metavar="COL", help="Keep each group, such as a patient, within one fold."),
    evaluation_option("--time", metavar="COL", help="Run the folds forward along this column."),
    evaluation_option("--score", metavar="NAME", help="The score to judge by. Default: balanced_accuracy or r2."),
    evaluation_option("--model", metavar="NAME", help="The model that judges and predicts."),
    evaluation_option("--folds", type=click.IntRange(2), metavar="N", help="How many folds. Default: 5."),
    click.option(
        "--time-limit", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="Stop with the best so far."
    ),
    shared.output_option("--output", "-o", endings=TABLE_FORMATS, help="Write the selected columns and the target."),
    shared.output_option("--report", endings=PAGE_ENDINGS, metavar="FILE.html", help="Write a report."),
    under(OUTPUT)("--detach", is_flag=True, help="Print the run's id and leave it to the server."),
)


@command(needs_worker=True)
@problem_options
@click.option(
    "--selector", "-s", metavar="NAME", multiple=True, shell_complete=complete_selector, help="Default: auto."
)
@click.option(
    "--set", "params", metavar="KEY=VALUE", multiple=True, callback=shared.parameters, help="A selector's parameter."
)
@evaluation_option("--evaluate", is_flag=True, help="Score the selection on held-out rows.")
@run_options
@series_option("--series", metavar="NAME", shell_complete=complete_series, help="Add a period to this series.")
@series_option("--period", metavar="LABEL", help="The period's label. Default: its number.")
@series_option("--period-column", metavar="COL", help="Replay the periods that this column names.")
@series_option("--from-run", metavar="RUN", shell_complete=complete_run, help="Start the series from a run's picks.")
@shared.reading_options
def select(session: Session, selector: tuple[str, ...], **options: Any) -> None:
    """Select the columns that predict a target.

    DATA is a file, - for standard input, or @NAME for a stored dataset. A COL may also be a pattern ('label_*') or a
    range (FIRST..LAST).
    """
    if len(selector) > 1:
        raise click.UsageError("select takes one --selector; `featsift compare` races several.")
    _run(session, selector=selector[0] if selector else None, **options)


@command(needs_worker=True)
@problem_options
@click.option(
    "--selector",
    "-s",
    "contestants",
    metavar="NAME",
    multiple=True,
    shell_complete=complete_selector,
    help="A contestant; may repeat. Default: the usual ones.",
)
@click.option(
    "--set", "params", metavar="SELECTOR.KEY=VALUE", multiple=True, callback=shared.parameters, help="A parameter."
)
@evaluation_option("--evaluate", is_flag=True, hidden=True)  # a comparison always does
@run_options
@shared.reading_options
def compare(session: Session, params: dict[str, Any], **options: Any) -> None:
    """Race selectors on the same folds.

    DATA and COL are as for select.
    """
    by_selector: dict[str, dict[str, Any]] = {}
    for path, value in params.items():
        selector, dot, key = path.partition(".")
        if not dot:
            raise click.UsageError(f'--set needs to know whose "{path}" it is: write SELECTOR.{path}=VALUE.')
        by_selector.setdefault(selector, {})[key] = value
    _run(session, compare=True, params=by_selector, **options)


def _run(session: Session, data: Any, output: str | None, report: str | None, detach: bool, **options: Any) -> None:
    if not options["target"] and not options.get("series"):
        raise click.UsageError("Name the column to predict with --target.")
    if detach and not session.server:
        raise click.UsageError("--detach needs a server that stays: start `featsift serve`, and name it with --server.")
    if detach and (output or report):
        raise click.UsageError("--detach writes no files: use `transform` or `report` when the run has ended.")
    shared.refuse_overwriting(data, output, report)
    options["reading"] = shared.take_reading(options)
    if options.get("from_run"):
        options["from_run"] = session.run_id(options["from_run"])
    if detach:
        run = session.client.start(data, **options)
        session.answer(run.message, run.id)
        say(f"To follow it: {session.command('watch', run.id)}", aside=True)
        return
    run = conclude(session, lambda: session.client.select(data, progress=True, **options))
    if output:
        say(f"Wrote {session.client.transform(run, output=output)}", aside=True)
    if report:
        say(f"Wrote {session.client.report(run, output=report)}", aside=True)
