"""Columns as centred unit vectors: their products are correlations, and no eigenvalue is negative."""

import numpy as np

from featsift_sdk import Floats, Ints, Problem, Target


def unit_vectors(problem: Problem, columns: Ints, on_ranks: bool) -> Floats:
    """(columns, rows). A constant column is all 0."""
    part = problem.take_columns(columns)
    vectors = np.array((part.ranked() if on_ranks else part.imputed()).values.T, np.float64, order="C")
    for place in np.flatnonzero(part.is_category):
        vectors[place] = _level_numbers(part.values[:, place], problem.targets[0].as_classes())
    vectors[np.isnan(vectors)] = 0.5  # the rank of the median
    vectors -= vectors[:, :1].copy()  # the mean of a constant column need not equal it
    vectors -= vectors.mean(axis=1, keepdims=True)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors /= np.where(lengths > 0, lengths, 1)[:, None]
    return vectors


def _level_numbers(codes: Floats, target: Target) -> Floats:
    """Each row's level, on the first axis of a correspondence analysis with the classes. Names then do not matter."""
    levels = np.fmax(codes + 1, 0).astype(np.intp)
    shape = (int(levels.max()) + 1, target.class_count)
    table = np.bincount(levels * shape[1] + target.values, minlength=shape[0] * shape[1]).reshape(shape)
    by_level, by_class = np.sqrt(table.sum(axis=1, keepdims=True)), np.sqrt(table.sum(axis=0))
    residuals = table / np.maximum(by_level * by_class, 1) - by_level * by_class / len(codes)
    axis = np.linalg.svd(residuals, full_matrices=False)[0][:, 0] / np.maximum(by_level[:, 0], 1)
    rises = axis @ table @ (np.arange(shape[1]) - target.values.mean()) >= 0
    return np.asarray((axis if rises else -axis)[levels])
