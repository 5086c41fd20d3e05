"""Each column's sensitivity before and now, and how far sampling alone would move it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featsift_sdk import Bools, Context, Floats, Ints, Previous, Problem, Sensitivity, Target, in_parallel
from featsift_selectors.periodic.params import Params

GROWTH = 2  # a period with so many times the usual rows may show what the earlier ones could not
SHUFFLES = 9
RESAMPLES = 24
RESAMPLE_ROWS = 5000
NOISE_ALLOWANCE = 2  # without drift, the squared change is seldom twice what sampling error predicts
FEWEST_MINORITY_ROWS = 10  # halves of fewer understate the error, which would then pass for drift


@dataclass(frozen=True)
class Evidence:
    before: Floats  # `now` for a column with no earlier value
    now: Floats  # smoothed; NaN for a column that has never been measured
    measurable: Bools
    fall_margins: Floats  # the fall from `before` that sampling could explain
    wobbles: Floats  # (resamples, columns): the length of a difference of these is the margin of a difference of `now`
    details: dict[str, Any]  # what the next period needs besides `now`

    @property
    def rates(self) -> Floats:
        """(now − before) / before; NaN from a value that is not above 0."""
        return (self.now - self.before) / np.where(self.before > 0, self.before, np.nan)

    def margins(self, candidates: Ints, rivals: Ints) -> Floats:
        """The lead over the rivals' mean that sampling could explain."""
        gaps = self.wobbles[:, candidates] - self.wobbles[:, rivals].mean(axis=1, keepdims=True)
        return np.asarray(np.linalg.norm(gaps, axis=0))


def gather(problem: Problem, previous: Previous, params: Params, context: Context) -> Evidence:
    sensitivity, rows, past = context.sensitivity(params.sensitivity), problem.row_count, previous.details
    varying, measured = np.flatnonzero(_varies(problem.values)), np.full(problem.column_count, np.nan)
    if len(varying):
        measured[varying] = _measure(sensitivity, problem.take_columns(varying), context.part("sensitivity", 0, 0.2))
    # An incumbent is excused for one period. One that stays constant has stopped saying anything.
    idle = previous.picks[np.isnan(measured[previous.picks])].tolist()
    measured[[column for column in idle if problem.names[column] in past.get("not_measurable", ())]] = 0
    measurable, is_new = ~np.isnan(measured), np.isnan(previous.carry)
    before, incumbents = np.where(is_new, measured, previous.carry), previous.picks[measurable[previous.picks]]
    before_variance = rows / past.get("effective_rows", rows)  # variances are multiples of this period's

    wobbles, staleness = np.zeros((RESAMPLES, problem.column_count)), 0.0
    if (params.significance < 1 or params.adaptive) and len(incumbents):
        in_contention = varying[np.fmax(before, measured)[varying] >= np.fmin(before, measured)[incumbents].min()]
        wobbles[:, in_contention] = _wobbles(
            sensitivity, problem.take_columns(in_contention), context.part("sampling error", 0.2, 0.9)
        )
        if params.adaptive and min(map(_minority_rows, problem.targets)) >= FEWEST_MINORITY_ROWS:
            known = in_contention[(measurable & ~is_new)[in_contention]]
            staleness = _staleness((measured - before)[known], wobbles[:, known] * np.sqrt(1 + before_variance))

    usual_rows, periods = past.get("mean_rows", rows), past.get("periods", 0) + 1
    weight = (1 - params.smoothing) * min(1, rows / usual_rows) if params.smoothing and not is_new.all() else 1.0
    weight = 1 - (1 - weight) * min(1, GROWTH * usual_rows / rows)
    weight += (1 - weight) * staleness
    now = np.where(measurable, weight * measured + (1 - weight) * before, before)
    now_variance = weight**2 + (1 - weight) ** 2 * before_variance
    fall_errors = np.linalg.norm(wobbles, axis=0) * weight * np.sqrt(1 + before_variance)
    now_wobbles = wobbles * np.where(is_new, 1, np.sqrt(now_variance))
    return Evidence(
        before,
        now,
        measurable,
        fall_margins=_errors(params, len(incumbents)) * fall_errors,
        wobbles=_errors(params, len(varying) - len(incumbents)) * now_wobbles,
        details={
            "periods": periods,
            "period_weight": weight,
            "mean_rows": usual_rows + (rows - usual_rows) / periods,
            "effective_rows": rows / now_variance,
            "not_measurable": [problem.names[column] for column in idle],
        },
    )


def best_by_luck(problem: Problem, params: Params, context: Context) -> float:
    """The most that any column measures against shuffled targets. Noise beats it one time in ten."""
    bests = []
    for _ in range(SHUFFLES):
        rows = context.rng.permutation(problem.row_count)
        shuffled = replace(problem, targets=tuple(target.take(rows) for target in problem.targets))
        bests.append(np.nan_to_num(_measure(context.sensitivity(params.sensitivity), shuffled, context)).max())
    return float(max(bests))


def _staleness(changes: Floats, wobbles: Floats) -> float:
    """The share of the columns' squared change that is drift. Smoothing cancels noise, but it only delays drift."""
    total, noise = (changes**2).sum(), NOISE_ALLOWANCE * (wobbles**2).sum()
    return float(1 - noise / total) if total > noise else 0.0


def _minority_rows(target: Target) -> int:
    """How many rows differ from the commonest value."""
    return len(target.values) - int(np.unique(target.values, return_counts=True)[1].max())


def _errors(params: Params, chances: int) -> float:
    """How many standard errors it takes, when so many columns each have a chance to get there by luck."""
    from statistics import NormalDist

    if params.significance == 1:
        return 0.0
    return -NormalDist().inv_cdf(min(0.5, params.significance / max(chances, 1)))


def _varies(values: Floats) -> Bools:
    """A gap counts as a value."""
    return np.asarray((values != values[0]).any(axis=0) & ~np.isnan(values).all(axis=0))


def _measure(sensitivity: Sensitivity, problem: Problem, context: Context) -> Floats:
    """The mean over the targets; NaN where the sensitivity has no finite answer."""
    each = [sensitivity.measure(replace(problem, targets=(target,)), context) for target in problem.targets]
    if np.shape(each[0]) != (problem.column_count,):
        raise ValueError(f"the sensitivity {sensitivity.name} must give one number for each column")
    mean = np.mean(each, axis=0)
    return np.where(np.isfinite(mean), mean, np.nan)


def _wobbles(sensitivity: Sensitivity, problem: Problem, context: Context) -> Floats:
    """(resamples, columns), each column as long as its standard error: a jackknife that leaves out half or more."""
    step = max(2, problem.row_count // RESAMPLE_ROWS)
    if problem.row_count < 2 * step or not problem.column_count:
        return np.zeros((RESAMPLES, problem.column_count))

    def resample(index: int) -> Floats:
        part = context.part(str(index), index / RESAMPLES, (index + 1) / RESAMPLES)
        shuffled = part.rng.permutation(problem.row_count)
        by_class = shuffled[np.argsort(problem.targets[0].values[shuffled], kind="stable")]
        # From one start every time, a class of one row would be in all the parts or in none, and show no error.
        return np.nan_to_num(_measure(sensitivity, problem.take_rows(by_class[index % step :: step]), part))

    samples = np.array(in_parallel(resample, range(RESAMPLES)))
    return np.asarray((samples - samples.mean(axis=0)) / np.sqrt((RESAMPLES - 1) * (step - 1)))
