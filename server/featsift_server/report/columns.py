"""What became of each column, in the order in which a reader cares, and no more of it than a page can hold."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from featsift_engine.features import Status
from featsift_server.records import Record
from featsift_server.storage import runs
from featsift_server.storage.database import Database

MOST_PER_STATUS = 20_000
READ_AT_ONCE = 50_000
MOST_PICKS, RUNNERS_UP = 30, 5
ORDER = (Status.SELECTED, Status.NOT_SELECTED, Status.SET_ASIDE, Status.EXCLUDED, Status.ROLE)


@dataclass(frozen=True)
class Columns:
    counts: dict[str, int]  # of the statuses that occur
    listed: list[Record]  # by status, then by rank, then in the table's order
    picks: list[Record]  # the first of the selected
    runners_up: list[Record]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def longest_name(self) -> int:
        return max((len(each["name"]) for each in self.picks + self.runners_up), default=0)

    def scale(self, field: str) -> float:
        """The value that fills a bar among the picks and runners-up; 0 where none of them has the field."""
        values = [abs(each[field]) for each in self.picks + self.runners_up if each[field] is not None]
        return (max(values) or 1.0) if values else 0.0


def columns_of(database: Database, run: Record) -> Columns:
    counts = Counter[str]()
    kept: dict[str, list[Record]] = {status.value: [] for status in ORDER}
    after = None
    while page := runs.features_of(database, run, after, READ_AT_ONCE):
        after = page[-1]["position"]
        counts.update(feature["status"] for feature in page)
        for status, best in kept.items():
            kept[status] = _first([*best, *(feature for feature in page if feature["status"] == status)])
    picks = kept[Status.SELECTED][:MOST_PICKS]
    others = kept[Status.NOT_SELECTED] if len(picks) == counts[Status.SELECTED] else []
    return Columns(
        {status: counts[status] for status in kept if counts[status]},
        [feature for best in kept.values() for feature in best],
        picks,
        [feature for feature in others[: RUNNERS_UP * (1 if picks else 2)] if feature["rank"]],
    )


def _first(features: Sequence[Record]) -> list[Record]:
    return heapq.nsmallest(MOST_PER_STATUS, features, key=lambda feature: feature["rank"] or 0)
