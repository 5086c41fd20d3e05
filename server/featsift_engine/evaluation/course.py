"""What all the contestants of a race share: the rows, the folds, and the judge."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from featsift_engine.context import RunContext
from featsift_engine.evaluation.scores import Score, score_for
from featsift_sdk import Floats, Folds, Ints, Predictor, Problem, Refusal, Target
from featsift_sdk.twins import fingerprints

MOST_ROWS = 20_000
FEWEST_ROWS = 1000  # that a wide table is sampled down to
MOST_CELLS = 10_000_000
MOST_TARGETS = 8


@dataclass(frozen=True)
class Course:
    """Predictions are arrays of (judged targets, rows, width): the guess, then the classes' scores if needed."""

    problem: Problem
    folds: Folds
    judged: Sequence[Target]
    scores: Sequence[Score]  # one for each of `judged`
    weights: Floats  # (rows,): what a row counts for in a score
    column_keys: Ints  # the model sees columns in this order, so that their places in the table do not matter
    path: tuple[str, ...]  # of the call that holds the race

    def __getstate__(self) -> dict[str, object]:
        """It travels to other processes without what it has cached."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def is_large(self) -> bool:
        """Too wide to be sampled down, so that a copy for each thread would take several times the table's memory."""
        return self.problem.values.size > 1.5 * MOST_CELLS

    def training(self, fold: int) -> Problem:
        """A fold's training rows. The last is kept, so that contestants share their views."""
        if (problem := self._training.get(fold)) is None:
            self.forget_training()
            problem = self._training[fold] = self.problem.take_rows(self.folds.splits[fold].train)
        return problem

    def forget_training(self) -> None:
        self._training.clear()

    @cached_property
    def _training(self) -> dict[int, Problem]:
        return {}

    @cached_property
    def _predicted(self) -> dict[tuple[int, bytes], Floats]:
        return {}

    def predict(self, fold: int, columns: Ints, context: RunContext) -> Floats:
        """For the fold's test rows. It depends on the fold and the set of columns alone, so it is computed once."""
        columns = columns[np.lexsort((columns, self.column_keys[columns]))].astype(np.intp)
        if (key := (fold, columns.tobytes())) not in self._predicted:
            self._predicted[key] = self._predict(fold, columns, context)
        return self._predicted[key]

    def constant_guess(self, fold: int) -> Floats:
        """For the fold's test rows. Where a number drifts or differs by group, the training rows' mean is off too."""
        split = self.folds.splits[fold]
        predictions = self._blank(len(split.test))
        for out, target in zip(predictions, self.judged, strict=True):
            if target.is_numeric:
                out[:, 0] = np.average(target.values[split.train], weights=self.weights[split.train])
            else:
                shares = np.bincount(target.values, self.weights, target.class_count) / self.weights.sum()
                out[:, : 1 + len(shares)] = np.append(shares.argmax(), shares)[: out.shape[1]]
        return predictions

    def tested(self, folds: Sequence[int]) -> Ints:
        return np.concatenate([self.folds.splits[fold].test for fold in folds])

    def score(self, rows: Ints, predictions: Sequence[Floats], counts: Floats | None = None) -> Floats:
        """(draws, sets of predictions), as the mean over the targets. `counts` say how often a draw holds each row."""
        weights = self.weights[rows] * (np.ones((1, 1)) if counts is None else counts)
        by_target = zip(self.judged, self.scores, np.stack(predictions, axis=1), strict=True)
        with np.errstate(invalid="ignore", divide="ignore"):
            each = [score.measure(target.values[rows], sets, weights) for target, score, sets in by_target]
        means: Floats = np.mean(each, axis=0)
        return means

    def _blank(self, row_count: int) -> Floats:
        needs = self.scores[0].needs_class_scores
        return np.zeros((len(self.judged), row_count, 1 + needs * max(target.class_count for target in self.judged)))

    def _predict(self, fold: int, columns: Ints, context: RunContext) -> Floats:
        split, judge = self.folds.splits[fold], context.judge
        predictions = self.constant_guess(fold)
        training = replace(self.problem, targets=tuple(self.judged)).take_columns(columns).take_rows(split.train)
        rows = self.problem.values[np.ix_(split.test, columns)]
        for out, target, score in zip(predictions, training.targets, self.scores, strict=True):
            if len(columns) and np.ptp(target.values):
                judging = replace(context, path=(*self.path, fold_name(fold), "judge"))
                asked = replace(training, targets=(target,))
                predictor = judging.fit(judge.model, asked, np.arange(len(columns)), judge.params)
                if score.needs_class_scores:
                    out[:, 1 : 1 + target.class_count] = _class_scores(predictor, rows, score, judge.model)
                else:
                    out[:, 0] = predictor.predict(rows)
        return predictions


def fold_name(fold: int) -> str:
    return f"fold {fold + 1}"


def lay_out(problem: Problem, context: RunContext, most_rows: int = MOST_ROWS) -> Course:
    rng = context.part("folds").rng
    sample = problem.sample(rng, min(most_rows, max(FEWEST_ROWS, MOST_CELLS // problem.column_count)))
    row_keys, column_keys = fingerprints(sample.values)
    # The rows are dealt in an order of their own, so that a shuffled table gets the same folds.
    order = np.lexsort((*(target.values for target in sample.targets), row_keys))
    folds = sample.take_rows(order).folds(rng, context.judge.folds).renumbered(order)
    weights = np.ones(sample.row_count) if sample.weights is None else sample.weights
    if not (first := sample.targets[0]).is_numeric:  # a sample favours small classes; the score must not
        weights = weights * problem.targets[0].class_sizes[first.values] / first.class_sizes[first.values]
    judged = most_varied(sample.targets, MOST_TARGETS)
    words = [folds.description]
    if sample.row_count < problem.row_count:
        words.append(f"on a sample of {sample.row_count:,} rows")
    if len(judged) < len(sample.targets):
        words.append(f"scored on the {len(judged)} most varied targets")
    scores = [score_for(target, context.judge.score) for target in judged]
    folds = replace(folds, description=", ".join(words))
    return Course(replace(sample, cache={}), folds, judged, scores, weights, column_keys, context.path)


def most_varied(targets: tuple[Target, ...], count: int) -> tuple[Target, ...]:
    """Those whose commonest value is rarest."""
    if len(targets) <= count:
        return targets
    return tuple(sorted(targets, key=lambda target: np.unique(target.values, return_counts=True)[1].max())[:count])


def _class_scores(predictor: Predictor, rows: Floats, score: Score, model: str) -> Floats:
    scores = predictor.class_scores(rows)
    if scores is None or predictor.score_kind != "probability":
        message = f"the score {score.name} needs probabilities, which the model {model} does not give"
        raise Refusal("BAD_SCORE", f"{message}; choose another --score or --model")
    return scores
