import numpy as np
import pytest
from sklearn.datasets import load_wine

from featsift_selectors.redundancy import Redundancy
from featsift_selectors.redundancy.spectrum import Spectrum
from featsift_selectors.redundancy.vectors import unit_vectors
from tests.fixtures.problems import make_problem

NONE = np.empty(0, int)


def entropy(matrix):
    shares = np.linalg.eigvalsh(matrix).clip(1e-300) / len(matrix)
    return -shares @ np.log(shares)


def tangled(rng, rows, columns):
    return rng.normal(size=(rows, 8)) @ rng.normal(size=(8, columns)) + rng.normal(
        size=(rows, columns)
    ) * 3 * rng.random(columns)


@pytest.mark.parametrize(("columns", "published"), [([7, 13, 12, 10, 1, 11], 0.7364), ([7, 1, 11, 6, 3, 4], 0.8110)])
def test_the_correlation_entropy_of_wine_is_the_published_one(columns, published):
    vectors = unit_vectors(make_problem(*load_wine(return_X_y=True)), np.array(columns) - 1, on_ranks=False)
    matrix = vectors @ vectors.T
    spectrum = Spectrum(matrix[:5, :5], matrix[5:, :5], matrix[5:, 5:])
    assert spectrum.entropies_from(0)[0] / np.log(6) == pytest.approx(published, abs=5e-5)


@pytest.mark.parametrize("rows", [6, 200])
def test_updates_agree_with_eigenvalues_even_when_the_matrix_is_singular(rng, rows):
    values = tangled(rng, rows, 30)
    values[:, 12] = values[:, 2]
    matrix = np.corrcoef(values.T)
    spectrum = Spectrum(matrix[:10, :10], matrix[10:, :10], matrix[10:, 10:])
    for count in range(11, 31):
        spectrum.add(count - 11)
        assert spectrum.entropy == pytest.approx(entropy(matrix[:count, :count]), abs=1e-6)


@pytest.mark.parametrize("rise", [None, 0.25, 0.5])
def test_sifting_keeps_what_one_eigendecomposition_for_each_candidate_keeps(rng, rise):
    values = tangled(rng, 60, 330)
    matrix, kept, nearest = np.corrcoef(values.T), [0], {}
    for column in range(1, 330):
        before, after = (entropy(matrix[np.ix_(some, some)]) for some in (kept, [*kept, column]))
        scaled_rise = after / np.log(len(kept) + 1) - before / np.log(max(len(kept), 2))
        if scaled_rise > 0 if rise is None else np.exp(after) - np.exp(before) > rise:
            kept.append(column)
        else:
            nearest[column] = kept[np.abs(matrix[column, kept]).argmax()]
    sifted = Redundancy(make_problem(values, np.arange(60) % 2), rise, False).sift(NONE, np.arange(330), 330)
    assert sifted.passed.tolist() == kept
    assert dict(zip(sifted.rejected, sifted.nearest, strict=True)) == nearest
    np.testing.assert_allclose(sifted.correlations, matrix[sifted.rejected, sifted.nearest])


def test_a_category_under_other_names_is_redundant(rng):
    codes = rng.integers(6, size=400)
    values = np.column_stack([codes, np.array([3, 0, 5, 1, 4, 2])[codes], rng.integers(6, size=400)])
    problem = make_problem(values, (codes + rng.integers(3, size=400)) // 3, levels=[6, 6, 6])
    sifted = Redundancy(problem, 0.5, True).sift(NONE, np.arange(3), 3)
    assert (sifted.passed.tolist(), sifted.nearest.tolist()) == ([0, 2], [0])
    assert sifted.correlations[0] == pytest.approx(1)


def test_places_that_must_be_filled_go_to_the_least_redundant(rng):
    values = rng.normal(size=(500, 1)) + rng.normal(size=(500, 3)) * [0, 0.01, 0.4]
    redundancy = Redundancy(make_problem(values, np.arange(500) % 2), 0.5, True)
    assert redundancy.sift(np.array([0]), np.array([1, 2]), 2).passed.tolist() == []
    assert redundancy.least_redundant(np.array([0]), np.array([1, 2]), 2).tolist() == [2, 1]
