"""Series, their periods, and the features retained from one period to the next."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, func, insert, select

from featsift_server.errors import Conflict, NotFound
from featsift_server.records import UNFINISHED, Record
from featsift_server.storage.database import Database, now, rows
from featsift_server.storage.schema import periods, retained_features, runs, series

_earlier = periods.alias("earlier")
_last_key = select(func.max(_earlier.c.key)).where(_earlier.c.series_key == series.c.key).scalar_subquery()
# A series exists while it has periods, and its last period says the rest.
with_last_period = select(
    series,
    periods.c.key.label("last_key"),
    periods.c.number.label("period_count"),
    periods.c.label.label("last_period"),
    periods.c.create_time.label("update_time"),
    periods.c.dataset_id,
    periods.c.settings,
).join_from(series, periods, periods.c.key == _last_key)


def look_up(database: Database, name: str) -> Record | None:
    return database.row(with_last_period.where(series.c.name == name))


def find(database: Database, name: str) -> Record:
    if found := look_up(database, name):
        return found
    raise NotFound("UNKNOWN_SERIES", f'no series "{name}"; `featsift series` lists them')


def by_name(database: Database, after: str | None, limit: int) -> list[Record]:
    return database.rows(with_last_period.where(series.c.name > (after or "")).order_by(series.c.name).limit(limit))


def remembered(database: Database, name: str) -> Record:
    """The settings that a new period inherits: those of the last run to be waiting, else of the last period."""
    waiting = select(runs.c.asked.label("settings")).where(runs.c.series == name, runs.c.state.in_(UNFINISHED))
    last = database.row(waiting.order_by(runs.c.key.desc()).limit(1)) or look_up(database, name)
    return last["settings"] if last else {}


def periods_of(database: Database, name: str, after: int | None = None, limit: int | None = None) -> list[Record]:
    query = select(periods).join(series).where(series.c.name == name, periods.c.number > (after or 0))
    query = query.order_by(periods.c.number).limit(limit)
    found: dict[int, Record] = {period["key"]: period | {"selected": []} for period in database.rows(query)}
    kept = retained_features.c
    picks = select(kept.period_key, kept.name).where(kept.period_key.in_(query.with_only_columns(periods.c.key)))
    for pick in database.rows(picks.where(kept.rank.is_not(None)).order_by(kept.period_key, kept.rank)):
        if pick["period_key"] in found:
            found[pick["period_key"]]["selected"].append(pick["name"])
    return list(found.values())


def sensitivities(database: Database, period: Record) -> dict[str, float]:
    kept = retained_features.c
    query = select(kept.name, kept.sensitivity).where(kept.period_key == period["key"], kept.sensitivity.is_not(None))
    return {row["name"]: row["sensitivity"] for row in database.rows(query)}


def extend(connection: Connection, run: Record, outcome: Record, follows: int | None) -> bool:
    """Add an outcome's periods, unless the series no longer ends on the period with key `follows`."""
    last = _locked(connection, run["series"])
    if (last and last["last_key"]) != follows:
        return False
    if last is None:
        create = insert(series).values(name=run["series"]).returning(series.c.key)
        last = {"key": connection.execute(create).scalar_one(), "period_count": 0}
    shared = {"series_key": last["key"], "run_id": run["id"], "dataset_id": run["dataset_id"], "create_time": now()}
    for number, period in enumerate(outcome["periods"], last["period_count"] + 1):
        values = {name: value for name, value in period.items() if name in periods.c} | shared | {"number": number}
        key = connection.execute(insert(periods).returning(periods.c.key), values).scalar_one()
        _retain(connection, key, period["selected"], period["carry"])
    return True


def undo(database: Database, name: str, label: str) -> Record:
    known = find(database, name)
    (period,) = periods_of(database, name, known["period_count"] - 1, 1)
    if label and label != period["label"]:
        raise Conflict("NOT_THE_LAST_PERIOD", f'the last period of "{name}" is "{period["label"]}", not "{label}"')
    with database.write() as connection:
        last = _locked(connection, name)
        if not last or last["last_key"] != period["key"]:
            raise Conflict("NOT_THE_LAST_PERIOD", f'the series "{name}" has just changed; look at it again')
        connection.execute(delete(periods).where(periods.c.key == period["key"]))
        if period["number"] == 1:
            connection.execute(delete(series).where(series.c.key == last["key"]))
    return period


def remove(database: Database, name: str) -> None:
    key = find(database, name)["key"]
    with database.write() as connection:
        if busy := connection.scalar(select(runs.c.id).where(runs.c.series == name, runs.c.state.in_(UNFINISHED))):
            raise Conflict("SERIES_IN_USE", f'run {busy} is adding to the series "{name}"; cancel it first')
        connection.execute(delete(series).where(series.c.key == key))
    database.scrub()


def _locked(connection: Connection, name: str) -> Record | None:
    connection.execute(select(series.c.key).where(series.c.name == name).with_for_update())
    return next(iter(rows(connection, with_last_period.where(series.c.name == name))), None)


def _retain(connection: Connection, period_key: int, selected: Sequence[str], carry: dict[str, float]) -> None:
    ranks = {name: rank for rank, name in enumerate(selected, 1)}
    new = [
        {"position": position, "name": name, "rank": ranks.get(name), "sensitivity": carry.get(name)}
        for position, name in enumerate(ranks | carry, 1)
    ]
    if new:
        connection.execute(insert(retained_features).values(period_key=period_key), new)
