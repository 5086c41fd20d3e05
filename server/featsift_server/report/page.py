"""From a stored run to the page. The sentences are in `templates/`, which escape all that they are given."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from featsift_server.errors import Conflict
from featsift_server.records import Record
from featsift_server.report import plots, words
from featsift_server.report.columns import columns_of
from featsift_server.report.command import command_of
from featsift_server.report.curves import curves_of
from featsift_server.report.timeline import timeline_of
from featsift_server.storage import datasets, runs
from featsift_server.storage.database import Database

# A run that ended without a word from its worker has only `selected` and `notes`.
ABSENT: Record = dict.fromkeys(("task", "row_count", "usable_count", "score_name", "period", "evaluation"))
ABSENT |= {"details": {}, "leaderboard": []}

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=words.printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= words.FILTERS
_templates.globals["plots"] = plots


def render_report(database: Database, run_id: str) -> str:
    run = runs.find(database, run_id)
    if not run["result"]:
        why = f"it failed: {run['error']['message']}" if run["error"] else f"it is {run['state']}"
        raise Conflict("NO_RESULT", f"run {run['id']} has no result to report; {why}")
    dataset, result = datasets.find(database, run["dataset_id"]), ABSENT | run["result"]
    return _templates.get_template("report.html").render(
        run=run,
        settings=run["settings"],
        result=result,
        evaluation=result["evaluation"],
        warnings=run["warnings"] or (),
        dataset=dataset,
        columns=columns_of(database, run),
        curves=curves_of(database, run),
        timeline=timeline_of(database, run["series"], result),
        command=command_of(run, dataset),
    )
