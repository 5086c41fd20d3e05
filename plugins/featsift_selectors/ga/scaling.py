"""Standardising that an outlier cannot spoil: one value of 1e9 would make all the column's other rows look alike."""

import numpy as np

from featsift_sdk import Floats, Problem, blocks

REACH = 5  # in deviations
ROUNDS = 4  # each finds the outliers that larger ones hid
BLOCK_CELLS = 1 << 18


def standardised(problem: Problem) -> Floats:
    """The standardised view, with far values first pulled in to `REACH` deviations of the other values."""
    values = problem.standardised().values
    spoilt = np.flatnonzero((np.maximum(values.max(axis=0), -values.min(axis=0)) > REACH) & ~problem.is_category)
    if len(spoilt):
        values = values.copy(order="F")
    for block in blocks(len(spoilt), BLOCK_CELLS // problem.row_count):
        pulled = _pulled_in(np.asarray(problem.values[:, spoilt[block]], np.float64))
        values[:, spoilt[block]] = (pulled - pulled.mean(axis=0)) / pulled.std(axis=0)
    return values


def _pulled_in(columns: Floats) -> Floats:
    inside = np.ones(columns.shape, bool)
    for _ in range(ROUNDS):
        centres, reaches = columns.mean(axis=0, where=inside), REACH * columns.std(axis=0, where=inside)
        closer = inside & (np.abs(columns - centres) <= reaches)
        # A rare value is no outlier where all the others are equal: it is all that the column has to say.
        varies = columns.max(axis=0, where=closer, initial=-np.inf) > columns.min(axis=0, where=closer, initial=np.inf)
        inside = np.where(varies, closer, inside)
    pulled: Floats = np.clip(columns, centres - reaches, centres + reaches)
    return pulled
