"""Trying candidates in order, and keeping those that add something."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from featsift_sdk import Bools, Floats, Ints, Problem
from featsift_selectors.redundancy.spectrum import Spectrum
from featsift_selectors.redundancy.vectors import unit_vectors

MOST_ROWS = 1 << 17  # so many give a correlation to within about 0.003
BATCH_CELLS = 1 << 24
ROUNDING = 1e-6
EASING = (1 / 2, 1 / 4, 1 / 8)


@dataclass(frozen=True)
class Sifted:
    passed: Ints
    rejected: Ints
    nearest: Ints  # for each of `rejected`, the kept column that it is most correlated with
    correlations: Floats

    @classmethod
    def joined(cls, parts: Sequence["Sifted"]) -> "Sifted":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class Redundancy:
    problem: Problem
    rise: float | None  # the effective rank, N to the power H_R, must rise by more; or, if None, H_R must rise
    on_ranks: bool

    @classmethod
    def of(cls, problem: Problem, rng: np.random.Generator, rise: float | None, on_ranks: bool = True) -> "Redundancy":
        return cls(problem.sample(rng, MOST_ROWS), rise, on_ranks)

    def sift(self, kept: Ints, candidates: Ints, room: int, report: Callable[[float], None] | None = None) -> Sifted:
        """Try the candidates in order, each against `kept` and those that passed before, until `room` have passed."""
        if not (room and len(candidates)):
            return Sifted(kept[:0], kept[:0], kept[:0], np.empty(0))
        vectors = unit_vectors(self.problem, kept, self.on_ranks)
        matrix, members = vectors @ vectors.T, kept.tolist()
        goal, tried = len(kept) + room, 0
        rejections: list[tuple[int, int, float]] = []
        while len(members) < goal and tried < len(candidates):
            size = np.clip(min(2 * room + tried, BATCH_CELLS // self.problem.row_count), 16, 256)
            batch = candidates[tried : tried + size]
            fresh = unit_vectors(self.problem, batch, self.on_ranks)
            cross, among = fresh @ vectors.T, fresh @ fresh.T
            spectrum = Spectrum(matrix, cross, among)
            looked_at = self._try_in_order(spectrum, goal)
            added = np.array(spectrum.added, np.intp)
            members += batch[added].tolist()
            failed = np.setdiff1d(np.arange(looked_at), added)
            if len(failed):
                earlier = np.hstack([cross[failed], among[np.ix_(failed, added)] * (added < failed[:, None])])
                closest = np.abs(earlier).argmax(axis=1)
                correlations = earlier[np.arange(len(failed)), closest]
                rejections += zip(batch[failed].tolist(), np.take(members, closest), correlations, strict=True)
            tried += len(batch)
            if len(members) < goal and tried < len(candidates):
                matrix = np.block([[matrix, cross[added].T], [cross[added], among[np.ix_(added, added)]]])
                vectors = np.vstack([vectors, fresh[added]]) if len(added) else vectors
            if report:
                report(max(tried / len(candidates), 1 - (goal - len(members)) / room))
        table = np.array(rejections).reshape(-1, 3)
        rejected, nearest = table[:, :2].T.astype(np.intp)
        return Sifted(np.array(members[len(kept) :], np.intp), rejected, nearest, table[:, 2])

    def least_redundant(self, kept: Ints, failed: Ints, room: int) -> Ints:
        """For places that only columns that failed can fill: the rise asked for is halved, until none is asked."""
        chosen = failed[:0]
        for rise in [share * self.rise for share in EASING] if self.rise else ():
            passed = replace(self, rise=rise).sift(np.append(kept, chosen), failed, room - len(chosen)).passed
            chosen, failed = np.append(chosen, passed), failed[~np.isin(failed, passed)]
        return np.append(chosen, failed)[:room]

    def _try_in_order(self, spectrum: Spectrum, goal: int) -> int:
        """Returns how many of the batch were looked at."""
        place = 0
        while spectrum.count < goal and place < len(spectrum.among):
            passes = self._passes(spectrum, place)
            if not passes.any():
                return len(spectrum.among)
            place += int(passes.argmax())
            spectrum.add(place)
            place += 1
        return place

    def _passes(self, spectrum: Spectrum, start: int) -> Bools:
        if not (count := spectrum.count):
            return np.array([True])
        before, after = spectrum.entropy, spectrum.entropies_from(start)
        if self.rise is not None:
            return np.asarray(np.exp(after) - np.exp(before) > self.rise + ROUNDING)
        return np.asarray(after / np.log(count + 1) > (before / np.log(count) if count > 1 else 0) + ROUNDING)
