"""The nearest-centre classifier, whose scales have learned floors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from featsift_sdk import Context, Floats, Ints, Model, Predictor, Problem, Refusal
from featsift_selectors.scale_bound.floors import learn_floors
from featsift_selectors.scale_bound.params import Params
from featsift_selectors.scale_bound.shapes import Shapes, summed_terms
from featsift_selectors.scale_bound.tuning import tuned


@dataclass(frozen=True)
class Classifier(Predictor):
    """Its arrays cover the valid columns, and the classes that had rows."""

    score_kind = "distance"

    params: Params  # with what was chosen filled in
    places: Ints  # of the valid columns among those fitted
    codes: Ints
    class_count: int
    fills: Floats  # what a missing value becomes
    limits: Floats
    floors: Floats
    centres: Floats  # (columns, classes)
    scales: Floats  # (columns, classes)
    offsets: Floats  # (classes,)

    @classmethod
    def fit(cls, problem: Problem, columns: Ints, params: Params) -> "Classifier":
        shapes = Shapes.of(problem, columns, params)
        params = tuned(shapes, params)
        floors = learn_floors(shapes, params)
        by_column = np.argsort(columns)
        return cls(
            params,
            places=by_column[np.searchsorted(columns[by_column], shapes.columns)],
            codes=shapes.codes,
            class_count=problem.target.class_count,
            fills=problem.imputed().apply(np.full((1, len(floors)), np.nan), shapes.columns)[0],
            limits=shapes.limits,
            floors=floors,
            centres=shapes.centres,
            scales=shapes.scales(floors),
            offsets=shapes.offsets(floors, bool(params.log_scale)).sum(axis=0) / max(len(floors), 1),
        )

    def predict(self, rows: Floats) -> Ints:
        return np.asarray(self.codes[self._powers(rows).argmin(axis=0)])

    def class_scores(self, rows: Floats) -> Floats:
        """D, with the charge for width under its root. A class that had no rows is infinitely far."""
        distances = np.full((len(rows), self.class_count), np.inf)
        distances[:, self.codes] = self._powers(rows).T ** (1 / self.params.power)
        return distances

    def export(self) -> dict[str, Any]:
        order = np.argsort(self.places)
        return {
            "format": "featsift.scale-bound",
            "version": 1,
            "power": self.params.power,
            "used_columns": self.places[order].tolist(),
            "is_category": (self.limits[order] == 1).tolist(),
            "fills": self.fills[order].tolist(),
            "lower_bounds": self.floors[order].tolist(),
            "class_codes": self.codes.tolist(),
            "centres": self.centres[order].T.tolist(),
            "scales": self.scales[order].T.tolist(),
            "offsets": self.offsets.tolist(),
        }

    def _powers(self, rows: Floats) -> Floats:
        values = np.array(rows.T[self.places], np.float64, order="C")
        np.copyto(values, self.fills[:, None], where=~np.isfinite(values))
        sums = summed_terms(values, self.centres, self.scales, self.limits, self.params.power)
        return np.asarray(sums / max(len(values), 1) + self.offsets[:, None])


class ScaleBoundModel(Model[Params]):
    """The nearest class centre, in each class's own scales, which have learned floors. Good with few rows a class."""

    name = "scale-bound"

    def fit(self, problem: Problem, columns: Ints, params: Params, context: Context) -> Classifier:
        if problem.target.is_numeric:
            message = f'the model scale-bound predicts classes, but "{problem.target.name}" holds numbers'
            raise Refusal("NEEDS_CLASSES", f"{message}; select with --model default")
        if problem.weights is not None:
            raise Refusal("WEIGHTS_UNSUPPORTED", "the model scale-bound cannot use row weights; leave out --weight")
        return Classifier.fit(problem, columns, params)
