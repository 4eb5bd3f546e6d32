"""Simple fits that are summed together have the HC3 errors that statsmodels gives each."""

import numpy as np
import pytest
import statsmodels.api as sm

from olsreport.stats import simple_fits
from olsreport.stats.basis import Basis
from olsreport.stats.fitting import DesignRows, fit_each, sum_moments


def each_alone(x, y, weights=None):
    raw = np.vstack([np.ones(len(y)), x, y])
    basis = Basis.choose(raw, np.ones(len(raw), int), True, weights is not None)
    rows = DesignRows(basis.apply(raw, weights))
    models = [np.arange(len(x) + 1), *(np.array([0, term + 1]) for term in range(len(x)))]
    return fit_each(rows, sum_moments(rows, basis)[0], models)[1:]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_against_statsmodels(monkeypatch, seed, weighted):
    monkeypatch.setattr(simple_fits, "BATCH_CELLS", 200)  # so that the fits come in several groups
    random = np.random.default_rng(seed)
    x = random.lognormal(size=(5, 80)) + random.choice([0, 50, 1000], (5, 1))
    y = x.sum(axis=0) + random.normal(size=80) * x[0]
    weights = random.uniform(0.2, 1.8, 80) if weighted else np.ones(80)
    weights /= weights.mean()
    for column, fit in zip(x, each_alone(x, y, weights if weighted else None), strict=True):
        roots = np.sqrt(weights)
        theirs = sm.OLS(y * roots, sm.add_constant(column) * roots[:, None]).fit(cov_type="HC3")
        influence = theirs.get_influence()
        np.testing.assert_allclose(fit.robust_error, theirs.bse, rtol=1e-7)
        assert fit.covariance.press == pytest.approx(influence.ess_press, rel=1e-9)
        assert fit.covariance.top_leverage == pytest.approx(influence.hat_matrix_diag.max(), rel=1e-9)


def test_a_row_that_alone_decides_one_slope_leaves_the_others_as_they_are():
    x, y = np.random.default_rng(1).normal(size=(2, 30))
    ordinary, lone = each_alone(np.array([x, np.arange(30) == 4]), y)
    assert (ordinary.covariance.saturated, lone.covariance.saturated) == (0, 1)
    assert np.isfinite(lone.robust_error).all()
    np.testing.assert_allclose(ordinary.robust_error, sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC3").bse)
