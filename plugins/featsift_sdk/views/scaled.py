"""The imputed and the standardised view."""

import numpy as np

from featsift_sdk.arrays import Bools, Floats, Ints
from featsift_sdk.threads import blocks, in_parallel
from featsift_sdk.views.view import View

BLOCK_CELLS = 1 << 18


def impute(values: Floats, levels: Ints, has_gaps: Bools) -> View:
    def filler(column: int) -> float:
        if levels[column]:
            return float(levels[column])
        present = values[:, column][~np.isnan(values[:, column])]
        return float(np.median(present)) if len(present) else 0.0

    def apply(rows: Floats, columns: Ints) -> Floats:
        # Medians are found only for columns with gaps; complete rows are not even copied.
        gappy = np.flatnonzero(np.isnan(rows.sum(axis=0)))
        filled = rows.copy(order="K") if len(gappy) else rows
        for place in gappy:
            filled[np.isnan(rows[:, place]), place] = filler(columns[place])
        return filled

    return View(apply(values, np.arange(len(levels))) if has_gaps.any() else values, apply)


def standardise(imputed: View, levels: Ints) -> View:
    values = imputed.values
    centres, scales = np.zeros(len(levels)), np.ones(len(levels))
    scaled = np.empty(values.shape, np.float32, order="F")

    def fit(block: slice) -> None:
        # In float64, since float32 would lose a column such as 1.7e9 ± 1.
        part = np.array(values[:, block], np.float64, order="F")
        is_number, varies = levels[block] == 0, part.max(axis=0) > part.min(axis=0)
        centres[block] = np.where(is_number, np.where(varies, part.mean(axis=0), part[0]), 0.0)
        part -= centres[block]
        deviations = np.sqrt(np.einsum("ij,ij->j", part, part) / len(part))
        scales[block] = np.where(is_number & (deviations > 0), deviations, 1.0)
        scaled[:, block] = part / scales[block]

    def apply(rows: Floats, columns: Ints) -> Floats:
        return np.asarray((imputed.apply(rows, columns) - centres[columns]) / scales[columns], np.float32)

    in_parallel(fit, blocks(len(levels), max(8, BLOCK_CELLS // len(values))))
    return View(scaled, apply)
