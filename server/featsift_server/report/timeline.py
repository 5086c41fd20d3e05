"""A series as it stood when a run ended."""

from dataclasses import dataclass

from featsift_server.records import Record
from featsift_server.storage import series
from featsift_server.storage.database import Database

MOST_PERIODS, MOST_COLUMNS = 36, 60


@dataclass(frozen=True)
class Timeline:
    periods: list[Record]  # all of them, oldest first
    recent: list[Record]
    held: dict[str, list[bool]]  # for each column, whether each recent period retained it
    column_count: int  # of those that a recent period retained; `held` may have fewer


def timeline_of(database: Database, name: str | None, result: Record) -> Timeline | None:
    """None outside a series, and once the run's period has been undone."""
    periods = series.periods_of(database, name) if name else []
    while periods and (periods[-1]["label"], periods[-1]["selected"]) != (result["period"], result["selected"]):
        periods.pop()
    if not periods:
        return None
    recent = periods[-MOST_PERIODS:]
    retained = [set(period["selected"]) for period in recent]
    latest_first = list(dict.fromkeys(column for period in reversed(recent) for column in period["selected"]))
    held = {column: [column in each for each in retained] for column in latest_first[:MOST_COLUMNS]}
    by_arrival = sorted(held, key=lambda column: (held[column].index(True), -sum(held[column])))
    return Timeline(periods, recent, {column: held[column] for column in by_arrival}, len(latest_first))
