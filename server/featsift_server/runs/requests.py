"""Checking a request for a run against its dataset, the plugins and its series, before it is queued."""

import math

from featsift_server.errors import Invalid
from featsift_server.records import Record
from featsift_server.runs import series
from featsift_server.runs.errands import Errands
from featsift_server.storage import datasets

LONGEST_NAME = 128
NEED_A_SERIES = ("period", "period_column", "from_run")


def checked(errands: Errands, dataset_name: str, asked: Record, request_id: str) -> Record:
    """The run to queue. `asked` holds only the settings that the client gave."""
    _refuse_nonsense(asked, request_id)
    dataset = datasets.find(errands.database, dataset_name)
    columns = {column["name"]: column for column in datasets.columns(errands.database, dataset)}
    if asked.get("series"):
        asked = series.with_inherited(errands.database, asked, list(columns))
    _refuse_ambiguous_target(dataset, asked.get("targets", ()))
    settings = {name: value for name, value in asked.items() if name != series.DORMANT}
    where = dataset["name"] or dataset["id"]
    answer: Record = errands.ask_promptly("check", asked=settings, names=list(columns), where=where)
    _refuse_ambiguous_target(dataset, answer["settings"]["targets"])
    for name in filter(None, (answer["settings"]["time"], answer["settings"]["period_column"])):
        if doubt := columns[name]["doubt"]:
            raise Invalid("AMBIGUOUS_ORDER", f'the rows cannot be ordered by "{name}": {doubt}')
    return answer | {
        "asked": asked,
        "request_id": request_id or None,
        "dataset_id": dataset["id"],
        "dataset_name": dataset["name"],
        "series": asked.get("series"),
    }


def _refuse_nonsense(asked: Record, request_id: str) -> None:
    given = [name for name in NEED_A_SERIES if name in asked]
    names = (request_id, asked.get("series", ""), asked.get("period", ""))
    faults = {
        f"{' and '.join(given)} can only be set for a series; name one with --series": given and "series" not in asked,
        "give a period's label or a period column, not both": "period" in asked and "period_column" in asked,
        "a comparison cannot add to a series": "series" in asked and "compare" in asked,
        "the time limit must be a positive number": not 0 <= float(asked.get("time_limit_seconds", 0)) < math.inf,
        f"a series, a period and a request id take {LONGEST_NAME} characters at most": max(map(len, names))
        > LONGEST_NAME,
    }
    for message, is_so in faults.items():
        if is_so:
            raise Invalid("BAD_SETTINGS", message)


def _refuse_ambiguous_target(dataset: Record, targets: list[str]) -> None:
    twins = {
        name for notice in dataset["warnings"] if notice["code"] == "DUPLICATE_NAMES" for name in notice["columns"]
    }
    if named := twins.intersection(targets):
        raise Invalid(
            "AMBIGUOUS_TARGET", f'several columns were named like the target "{min(named)}"; rename all but one'
        )
