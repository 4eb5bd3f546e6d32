"""Thirteen digits on problems where a float64 solver keeps few or none."""

import numpy as np
import pytest
from stats.rational import exact, exact_fit

import olsreport
from olsreport.stats.extended import BLOCK, gram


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


def test_the_gram_matrix_keeps_twice_the_digits_of_a_float_across_blocks():
    rows = np.random.default_rng(2).normal([[0.0], [1e6]], 1, (2, BLOCK + 100))
    found, truth = gram(rows), exact(rows) @ exact(rows).T
    lengths = np.linalg.norm(rows, axis=1)
    error = (exact(found.high) + exact(found.low) - truth).astype(float)
    assert abs(error / np.outer(lengths, lengths)).max() < 1e-26
