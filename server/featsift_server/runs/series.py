"""What a series hands to its next run, and what it keeps of that run's settings."""

import json
from collections.abc import Sequence

from featsift_engine.kinds import Kind
from featsift_engine.names import match_columns
from featsift_server.errors import Conflict
from featsift_server.records import Record, State
from featsift_server.storage import datasets, runs, series
from featsift_server.storage.database import Database

OF_THE_TABLE = ("targets", "task", "keep", "exclude", "weight", "group", "time")
INHERITED = (*OF_THE_TABLE, "selector", "params", "k", "seed", "score", "model", "folds", "period_column", "from_run")
# An exclusion that matches nothing in one period is no mistake, and must hold again if the column returns.
DORMANT = "dormant_exclude"


def with_inherited(database: Database, asked: Record, names: Sequence[str]) -> Record:
    before = series.remembered(database, asked["series"])
    if "from_run" in asked:
        origin = runs.find(database, asked["from_run"])
        asked = asked | {"from_run": origin["id"]}
        if origin["state"] != State.SUCCEEDED:
            raise Conflict("RUN_UNFINISHED", f"a series starts from a run that succeeded; {origin['id']} has not")
        if before and before.get("from_run") != origin["id"]:
            raise Conflict("SERIES_EXISTS", f'the series "{asked["series"]}" has begun; --from-run starts a new one')
        before = before or {name: value for name, value in origin["asked"].items() if name in OF_THE_TABLE}
    inherited = {name: value for name, value in before.items() if name in INHERITED}
    if asked.get("selector", before.get("selector")) != before.get("selector"):
        inherited.pop("params", None)
    if "params" in asked:
        asked = asked | {"params": inherited.get("params", {}) | asked["params"]}
    if "period" in asked or inherited.get("period_column") not in names:
        inherited.pop("period_column", None)
    excluded = [*before.get("exclude", ()), *before.get(DORMANT, ())] if "exclude" not in asked else []
    inherited["exclude"], inherited[DORMANT], known = [], [], set(names)
    for wanted in excluded:
        inherited["exclude" if wanted in known or match_columns(wanted, names) else DORMANT].append(wanted)
    return inherited | asked


def state_for(database: Database, run: Record) -> tuple[Record, Record | None]:
    """What the worker needs of the series, and the series' last period."""
    periods = series.periods_of(database, run["series"])
    history = [{name: period[name] for name in ("label", "fingerprint", "selected")} for period in periods]
    if periods:
        _refuse_other_kinds(database, run, periods[-1]["dataset_id"])
        history[-1] |= {"carry": series.sensitivities(database, periods[-1]), "details": periods[-1]["details"]}
        return {"history": history, "approved": []}, periods[-1]
    origin = run["settings"]["from_run"]
    return {"history": [], "approved": runs.find(database, origin)["result"]["selected"] if origin else []}, None


def with_settings(outcome: Record, run: Record, last: Record | None) -> Record:
    """Each new period keeps the run's settings, and the first remarks on those that changed."""
    kept = run["asked"] | {"selector": run["settings"]["selector"]}
    if outcome["result"]["task"] and len(run["settings"]["targets"]) == 1:
        kept["task"] = outcome["result"]["task"]  # so that no later period is taken for another task
    periods = [period | {"settings": kept} for period in outcome["periods"]]
    if periods and last:
        before, after = _comparable(last["settings"]), _comparable(kept)
        changes = [
            f"{name} changed from {before[name]} to {after[name]}" for name in before if before[name] != after[name]
        ]
        periods[0]["remark"] = "; ".join(filter(None, [*changes, periods[0]["remark"]]))
    return outcome | {"periods": periods}


def _refuse_other_kinds(database: Database, run: Record, earlier_id: str | None) -> None:
    """A dataset that was read by itself may have taken the series' codes for numbers, or the reverse."""
    if earlier_id is None:  # it has been deleted
        return
    dataset = datasets.find(database, run["dataset_id"])
    before, now = _kinds(database, datasets.find(database, earlier_id)), _kinds(database, dataset)
    for name, kind in now.items():
        if {kind, before.get(name)} == {Kind.NUMBER, Kind.CATEGORY} and name not in dataset["reading"]["kinds"]:
            message = f'the series has "{name}" as {before[name]}, but this dataset has it as {kind}'
            raise Conflict("KIND_CHANGED", f"{message}; send its file with the series, or set --kind")


def _kinds(database: Database, dataset: Record) -> dict[str, str]:
    described = datasets.columns(database, dataset)
    return {each["name"]: each["kind"] for each in described if each["missing_count"] < dataset["row_count"]}


def _comparable(settings: Record) -> dict[str, str]:
    whole = settings | {"exclude": sorted([*settings.get("exclude", ()), *settings.get(DORMANT, ())])}
    return {
        name: json.dumps(whole[name], sort_keys=True, ensure_ascii=False) if whole.get(name) else "the default"
        for name in INHERITED
        if name != "period_column"
    }
