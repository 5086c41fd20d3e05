"""The forward search for the columns with the best margin."""

from collections.abc import Iterator

import numpy as np

from featsift_sdk import Floats, Ints, blocks, in_parallel
from featsift_selectors.scale_bound.floors import learn_floors
from featsift_selectors.scale_bound.margin import LeftOut
from featsift_selectors.scale_bound.params import Params
from featsift_selectors.scale_bound.shapes import Shapes, summed_terms

ROWS = 4000
BLOCK_CELLS = 1 << 15


class Search:
    """The rows' distances under the columns taken so far. A candidate adds one term to each."""

    def __init__(self, shapes: Shapes, params: Params) -> None:
        floors = learn_floors(shapes, params)
        self.shapes = shapes.thinned(ROWS)
        self.left_out = LeftOut.of(self.shapes)
        self.scales, self.offsets = shapes.scales(floors), shapes.offsets(floors, bool(params.log_scale))
        terms, offsets = self.left_out.own_terms(floors)
        self.own_terms = terms + offsets if params.log_scale else terms
        self.own, self.others = np.zeros(terms.shape[1]), self.left_out.only_others()

    def margins(self) -> Floats:
        """With each column added."""
        parts = blocks(len(self.scales), BLOCK_CELLS // len(self.own))
        return np.concatenate([np.empty(0), *in_parallel(self._margins, parts)])

    def steps(self, forced: Ints) -> Iterator[tuple[int, float]]:
        """Each column as it is taken, with the margin then."""
        shapes = self.shapes
        waiting, taken = np.isin(shapes.columns, forced), np.zeros(len(shapes.columns), bool)
        while not taken.all():
            margins = self.margins().round(10)
            place = int(np.where(waiting if waiting.any() else ~taken, margins, -np.inf).argmax())
            waiting[place], taken[place], one = False, True, slice(place, place + 1)
            self.others += self.offsets[one].T + summed_terms(
                shapes.values[one], shapes.centres[one], self.scales[one], shapes.limits[one], shapes.power
            )
            self.own += self.own_terms[place]
            yield int(shapes.columns[place]), float(margins[place])

    def _margins(self, block: slice) -> Floats:
        from featsift_selectors.kernels.centres import nearest_with_each

        shapes, gaps = self.shapes, np.full(self.own_terms[block].shape, np.inf)
        nearest_with_each(
            shapes.values[block],
            shapes.centres[block],
            self.scales[block],
            self.offsets[block],
            shapes.limits[block],
            shapes.power,
            self.others,
            np.empty(len(self.own)),
            gaps,
        )
        gaps -= self.own_terms[block]
        gaps -= self.own
        return self.left_out.margin(gaps)
