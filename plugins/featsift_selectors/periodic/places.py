"""The rule: who keeps a place, who loses one, and who takes it."""

from collections.abc import Callable

import numpy as np

from featsift_sdk import Floats, Ints, Problem, Reason, best_first
from featsift_selectors.periodic.evidence import Evidence
from featsift_selectors.periodic.params import Params
from featsift_selectors.redundancy import Redundancy

CHANGE = "sensitivity {now:.3g}, from {before:.3g}"
REPEATS = "sensitivity {now:.3g}, but it repeats the preferred columns, {related} most (correlation {r:.2f})"
RIVAL = "{related} ({rival:.3g})"


class Places:
    """One period's preferred columns, as its steps change them. A later word on a column overrides an earlier."""

    def __init__(
        self, problem: Problem, incumbents: Ints, evidence: Evidence, params: Params, rng: np.random.Generator
    ) -> None:
        self.evidence, self.params = evidence, params
        self.redundancy = None if params.rise is None else Redundancy.of(problem, rng, params.rise)
        self.ranking = best_first(np.nan_to_num(evidence.now, nan=-np.inf))
        self.incumbents = _without(incumbents, problem.forced)
        self.picks = np.append(problem.forced, self.incumbents)
        self.candidates = _without(self.ranking[evidence.measurable[self.ranking]], self.picks)
        self.reasons: list[Reason] = []

    def fill(self, size: int, luck: Callable[[], float]) -> None:
        """`luck` gives the sensitivity that chance reaches. It is asked for only if a place is free."""
        self._say("passed over", "it does not vary in this period", _without(self.ranking, self.picks))
        self._say("passed over", "sensitivity {now:.3g}, and no place is left", self.candidates)
        demoted = self._demote()
        self._trim(size)
        vacancies = min(len(demoted), size - len(self.picks))
        free = size - len(self.picks) - vacancies
        if vacancies:
            self._replace(demoted, vacancies)
        if free and self.redundancy and self.params.significance < 1:
            # Noise repeats nothing, so it would pass the test ahead of every relevant column that fails it.
            free -= self._fill_free(self.candidates[self.evidence.now[self.candidates] > luck()], free)
        self._fill_free(self.candidates, free)
        if self.params.advantage is not None:
            self._upgrade(self.params.advantage)

    def _demote(self) -> Ints:
        """Returns the demoted, best first."""
        evidence, incumbents = self.evidence, self.incumbents
        self._say("kept", "not measurable in this period, where it does not vary", incumbents)
        measured = incumbents[evidence.measurable[incumbents]]
        before, now = evidence.before[measured], evidence.now[measured]
        fell = np.where(before > 0, evidence.rates[measured].round(12) < self.params.threshold, now <= 0)
        surely = fell & (np.maximum(before - now, 0) >= evidence.fall_margins[measured])
        for rated, change in ((before > 0, CHANGE + " ({rate:+.0%})"), (before <= 0, CHANGE)):
            self._say("kept", change, measured[rated & ~fell])
            self._say("kept", change + ", which sampling error can explain", measured[rated & fell & ~surely])
            self._say("demoted", change, measured[rated & surely])
        self.picks = _without(self.picks, measured[surely])
        return self._best_first(measured[surely])

    def _trim(self, size: int) -> None:
        held = self._best_first(np.intersect1d(self.picks, self.incumbents))
        weakest = held[::-1][: max(0, len(self.picks) - size)]
        self._say("demoted", f"it is among the weakest, and there are now only {size} places", weakest)
        self.picks = _without(self.picks, weakest)

    def _replace(self, demoted: Ints, vacancies: int) -> None:
        now, candidates = self.evidence.now, self.candidates
        mean = now[demoted].mean()
        leads = (now[candidates] - mean).round(12)
        qualifies = leads >= self.evidence.margins(candidates, demoted)
        mark = f"the demoted columns' mean of {mean:.3g}"
        self._say("passed over", "sensitivity {now:.3g}, below " + mark, candidates[leads < 0])
        unsure = candidates[(leads >= 0) & ~qualifies]
        self._say("passed over", "sensitivity {now:.3g}, within sampling error of " + mark, unsure)
        entrants = self._admit(self.picks, candidates[qualifies], vacancies)
        self._say("admitted", "sensitivity {now:.3g}, at least " + mark, entrants)
        if not self.params.shrink:
            staying = demoted[: vacancies - len(entrants)]
            self._say("kept", CHANGE + "; it would be demoted, but too few candidates qualify", staying)
            self.picks = np.append(self.picks, staying)

    def _fill_free(self, candidates: Ints, free: int) -> int:
        """Returns how many places were filled."""
        entrants, repeats = self._admit(self.picks, candidates, free), candidates[:0]
        self._say("admitted", "sensitivity {now:.3g}, among the best for a free place", entrants)
        if self.redundancy:
            repeats = self.redundancy.least_redundant(self.picks, _without(candidates, entrants), free - len(entrants))
            self._say("admitted", "sensitivity {now:.3g}; it repeats others, but a place was free", repeats)
            self.picks, self.candidates = np.append(self.picks, repeats), _without(self.candidates, repeats)
        return len(entrants) + len(repeats)

    def _upgrade(self, advantage: float) -> None:
        """Slow decay never trips the threshold, so the weakest incumbent must also hold off the best candidate."""
        now = self.evidence.now
        held = np.intersect1d(self.picks, self.incumbents)
        for weakest in self._best_first(held[self.evidence.measurable[held]])[::-1, None]:
            leads = now[self.candidates] - now[weakest]
            needed = np.maximum(advantage * abs(now[weakest]), self.evidence.margins(self.candidates, weakest))
            entrant = self._admit(_without(self.picks, weakest), self.candidates[leads > needed], 1)
            if not len(entrant):
                return
            self.picks = _without(self.picks, weakest)
            self._say("admitted", "sensitivity {now:.3g}, well above " + RIVAL, entrant, weakest, rival=now[weakest])
            self._say("demoted", "sensitivity {now:.3g}, well below " + RIVAL, weakest, entrant, rival=now[entrant])

    def _admit(self, beside: Ints, candidates: Ints, room: int) -> Ints:
        entrants = candidates[:room]
        if self.redundancy:
            sifted = self.redundancy.sift(beside, candidates, room)
            self._say("passed over", REPEATS, sifted.rejected, sifted.nearest, r=sifted.correlations)
            entrants = sifted.passed
        self.picks, self.candidates = np.append(self.picks, entrants), _without(self.candidates, entrants)
        return entrants

    def _best_first(self, columns: Ints) -> Ints:
        return self.ranking[np.isin(self.ranking, columns)]

    def _say(self, verdict: str, why: str, columns: Ints, related: Ints | None = None, **figures: Floats) -> None:
        evidence = self.evidence
        figures |= {"now": evidence.now[columns], "before": evidence.before[columns], "rate": evidence.rates[columns]}
        code, selected = verdict.upper().replace(" ", "_"), verdict in ("kept", "admitted")
        self.reasons.append(Reason(code, f"{verdict}: {why}", columns, related, figures, selected))


def _without(columns: Ints, others: Ints) -> Ints:
    return columns[~np.isin(columns, others)]
