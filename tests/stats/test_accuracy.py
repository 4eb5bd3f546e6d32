"""Thirteen digits on problems where a float64 solver keeps few or none."""

import numpy as np
import pytest
from stats.rational import exact, exact_fit

import olsreport
from olsreport.stats import extended
from olsreport.stats.extended import BLOCK, Extended, banded_product, gram, quick_gram


def problems():
    random = np.random.default_rng(1)
    a, b, e = random.normal(size=(3, 40))
    steps, years = np.arange(40.0), np.arange(1990.0, 2030.0)
    return {
        "offset": (1e9 + a, 2 * a + e, {}),
        "both offset": (np.column_stack([1e12 + 100 * a, b]), 1e10 + a + e, {}),
        "near twins": (np.column_stack([a, a + 1e-7 * b]), a + e, {}),
        "near sum": (np.column_stack([a, b, a + b + 1e-6 * e]), a - b + random.normal(size=40), {}),
        "mixed units": (np.column_stack([1e-9 * a, 1e15 * b]), 1e-9 * (a + b + e), {}),
        "drowned in noise": (steps, 1 + steps + steps**5 + 1e7 * e, {"degree": 5}),
        "powers of years": (years, np.sin(steps / 7) + 0.01 * e, {"degree": 6}),
        "degree ten": (steps / 8 - 9, np.cos(steps / 5) + 0.01 * e, {"degree": 10}),
        "nearly exact": (np.column_stack([a, b]), 3 + a + b + 1e-5 * e, {}),
        "through the origin": (1e6 + steps, 1e6 + steps + e, {"intercept": False}),
        "curve through the origin": (100 + steps, steps + e, {"intercept": False, "degree": 4}),
    }


@pytest.mark.parametrize("name", problems())
def test_thirteen_digits(name):
    x, y, options = problems()[name]
    fit, truth = olsreport.fit(x, y, **options), exact_fit(x, y, **options)
    for figure in ("estimate", "std_error"):
        np.testing.assert_allclose(fit.terms[figure], truth[figure], rtol=1e-13)
    np.testing.assert_allclose([fit.ss_residual, fit.r_squared], [truth["ss_residual"], truth["r_squared"]], rtol=1e-13)
    # The second pass is in plain float64.
    np.testing.assert_allclose(fit.terms["hc3_std_error"], truth["hc3_std_error"], rtol=1e-7)


def gram_error(found, rows):
    lengths = np.linalg.norm(rows, axis=1)
    error = (exact(found.high) + exact(found.low) - exact(rows) @ exact(rows).T).astype(float)
    return abs(error / np.outer(lengths, lengths)).max()


@pytest.mark.parametrize(("summed", "bound"), [(gram, 1e-26), (quick_gram, 1e-21)])
def test_the_gram_matrix_keeps_its_digits_across_blocks(summed, bound):
    rows = np.random.default_rng(2).normal([[0.0], [1e6]], 1, (2, BLOCK + 100))
    assert gram_error(summed(rows), rows) < bound


def test_the_gram_matrix_of_numbers_among_indicators():
    random = np.random.default_rng(3)
    rows = (random.random((40, 30)) < 0.5).astype(float)
    rows[[3, 17, 39]] = random.normal(size=(3, 30))
    assert gram_error(gram(rows), rows) < 1e-26


@pytest.mark.parametrize("shape", [np.tril, np.triu, np.zeros_like, np.asarray])
def test_products_in_bands_keep_their_digits(monkeypatch, shape):
    monkeypatch.setattr(extended, "BAND", 3)
    left, right = np.random.default_rng(4).normal(size=(2, 10, 10))
    left = shape(left)
    np.testing.assert_allclose(banded_product(left, right), left @ right, atol=1e-14)
    found = Extended.of(left) @ Extended.of(right)
    assert abs((exact(found.high) + exact(found.low) - exact(left) @ exact(right)).astype(float)).max() < 1e-25


def long_problems():
    """Each repeats 40 rows, which changes no coefficient. The flag says whether the quick sums will do."""
    a, b, e = np.random.default_rng(5).normal(size=(3, 40))
    return {
        "plain": (np.column_stack([100 + 15 * a, b]), a - b + e, True),
        "correlated": (np.column_stack([a, a + 3e-3 * b]), a + e, True),
        "near twins": (np.column_stack([a, a + 1e-6 * b]), a + e, False),
        "nearly exact": (np.column_stack([a, b]), 3 + a + b + 1e-6 * e, False),
    }


@pytest.mark.parametrize("name", long_problems())
def test_thirteen_digits_in_a_long_fit(monkeypatch, name):
    x, y, quick = long_problems()[name]
    copies = 3600
    monkeypatch.delattr(extended, "gram" if quick else "quick_gram")
    fit, truth = olsreport.fit(np.tile(x, (copies, 1)), np.tile(y, copies)), exact_fit(x, y)
    np.testing.assert_allclose(fit.terms["estimate"], truth["estimate"], rtol=1e-13)
    np.testing.assert_allclose(fit.ss_residual, copies * truth["ss_residual"], rtol=1e-13)


@pytest.mark.parametrize(
    "far",
    [[3e9 + 0.1, 1e9 + 0.3, 7e8 + 0.7], [101.1, 0.3, 1e15 + 0.5]],
    ids=["makes twins of two columns", "has a wild response"],
)
def test_a_far_row_outside_those_tried_brings_back_the_full_sums(far):
    design = np.random.default_rng(6).normal(5, 1, (4, 20_000))
    design[0] = 1
    assert (extended.gram_for_fitting(design).low != gram(design).low).any()
    design[1:, 1] = far
    np.testing.assert_array_equal(extended.gram_for_fitting(design).low, gram(design).low)
