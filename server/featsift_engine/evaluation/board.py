"""The state of a race: who has done what, who is still in, and who leads."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from featsift_engine.evaluation.bootstrap import Bootstrap, Draws
from featsift_engine.evaluation.contestants import Contestant
from featsift_engine.evaluation.course import Course
from featsift_engine.evaluation.heats import Heat
from featsift_engine.evaluation.records import Standing
from featsift_engine.evaluation.stability import stability
from featsift_sdk import Floats, Ints

DECISIVE_ROWS = 400  # so many tested rows tell enough to drop more than the clear losers


class Entry(NamedTuple):
    """A contestant at one size: the race is between these."""

    name: str
    size: int  # or OWN_SIZE


class Board:
    def __init__(
        self, course: Course, contestants: Sequence[Contestant], bootstrap: Callable[[tuple[int, ...]], Bootstrap]
    ) -> None:
        self.course, self.contestants, self.bootstrap = course, contestants, bootstrap
        self.heats: dict[str, dict[int, Heat]] = {contestant.name: {} for contestant in contestants}
        self.failed: set[str] = set()
        self.remarks: dict[str, str] = {}  # of those that are out
        self._dropped: set[Entry] = set()
        self._standings: dict[str, Standing] = {name: Standing(name) for name in self.heats}

    def record(self, name: str, fold: int, heat: Heat) -> None:
        self.heats[name] = dict(sorted({**self.heats[name], fold: heat}.items()))
        if errors := [heat.error for heat in self.heats[name].values() if heat.error]:
            self.failed.add(name)
            self.remarks[name] = f"failed: {errors[0]}"
            self._standings[name] = Standing(name, remark=self.remarks[name])
        elif self.is_racing(name):
            self._standings[name] = self.standing([Entry(name, size) for size in self.sizes(name)])

    def is_racing(self, name: str) -> bool:
        return name not in self.remarks

    def sizes(self, name: str) -> list[int]:
        """Those that are still in the race: judged on every fold so far, and not dropped."""
        judged = [set(heat.predictions) for heat in self.heats[name].values()]
        common = set.intersection(*judged) if judged and self.is_racing(name) else set()
        return sorted(size for size in common if Entry(name, size) not in self._dropped)

    def alive(self) -> list[Entry]:
        return [Entry(name, size) for name in self.heats for size in self.sizes(name)]

    def rankings(self, fold: int) -> list[Ints]:
        return [self.heats[each.name][fold].ranking for each in self.seeders()]

    def seeders(self) -> list[Contestant]:
        return [each for each in self.contestants if not each.seeded and each.name not in self.failed]

    def picks(self, entry: Entry) -> list[Ints]:
        """In each fold so far."""
        return [heat.subsets[entry.size] for heat in self.heats[entry.name].values()]

    def predictions(self, entry: Entry) -> Floats:
        return np.concatenate([heat.predictions[entry.size] for heat in self.heats[entry.name].values()], axis=1)

    def mean_sizes(self, entries: Sequence[Entry]) -> Floats:
        return np.array([np.mean([len(picks) for picks in self.picks(entry)]) for entry in entries])

    def draws(self, entries: Sequence[Entry]) -> Draws:
        """The entries have run the same folds."""
        bootstrap = self.bootstrap(tuple(self.heats[entries[0].name]))
        draws = bootstrap.draws([self.predictions(entry) for entry in entries])
        held = self._favourites(entries)

        def to_beat(place: int) -> int:
            """The favourite's best with no more columns."""
            as_small = [other for other in held if place not in held and entries[other].size <= entries[place].size]
            return max(as_small, key=lambda other: float(draws.whole[other]), default=place)

        return replace(draws, to_beat=np.array([to_beat(place) for place in range(len(entries))]))

    def drop_clear_losers(self) -> None:
        entries = self.alive()
        draws = self.draws(entries)
        losers = draws.clear_losers(self.mean_sizes(entries))
        decisive = len(self.course.tested(list(self.heats[entries[0].name]))) >= DECISIVE_ROWS
        out = losers | (draws.hopeless() & decisive)
        held = self._favourites(entries)
        out[held] = out[held].all()  # the others are measured against it at every size
        self._dropped.update(entry for entry, is_out in zip(entries, out, strict=True) if is_out)
        leader = entries[draws.best].name
        for name in dict.fromkeys(entry.name for entry in entries):
            if not self.sizes(name):
                done = f"{len(self.heats[name])} of {len(self.course.folds)} folds"
                clearly = all(lost for entry, lost in zip(entries, losers, strict=True) if entry.name == name)
                why = f"clearly behind {leader}" if clearly else f"at no size clearly ahead of {leader}"
                self.remarks[name] = f"dropped after {done}: {why}"
                self._standings[name] = replace(self._standings[name], remark=self.remarks[name])

    def _favourites(self, entries: Sequence[Entry]) -> list[int]:
        names = {each.name for each in self.contestants if each.favourite}
        return [place for place, entry in enumerate(entries) if entry.name in names]

    def standing(self, entries: Sequence[Entry]) -> Standing:
        """Of one contestant, at the size that the rule chooses among its own."""
        heats, draws, sizes = self.heats[entries[0].name], self.draws(entries), self.mean_sizes(entries)
        chosen = draws.choice(sizes)
        agreement = stability(self.picks(entries[chosen]), self.course.problem.column_count)
        seconds = sum(heat.seconds for heat in heats.values())
        return Standing(entries[0].name, *draws.estimate(sizes), round(sizes[chosen]), agreement, seconds, len(heats))

    def standings(self) -> list[Standing]:
        """Those still in come first, the best of them first."""
        return sorted(
            self._standings.values(),
            key=lambda standing: (standing.score is None, bool(standing.remark), -(standing.score or 0)),
        )
