"""The cross-check of a long series sees only its last weeks, where the trend and the yearly waves nearly coincide."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter

import olsreport
from olsreport.analysis.crosscheck import series, theirs_gls
from olsreport.errors import CrossCheckError


def test_a_slightly_different_persistence_fails_the_check_of_years_of_hours(monkeypatch):
    rng, hours = np.random.default_rng(1), np.arange(30_000)
    x, errors = rng.normal(size=len(hours)), lfilter([1], [1, -0.97], rng.normal(size=len(hours)))
    table = pl.DataFrame(
        {
            "time": [datetime(2021, 1, 1) + timedelta(hours=int(hour)) for hour in hours],
            "x": x,
            "sales": 500 + 0.05 * hours + 3 * x + 20 * np.sin(hours * 2 * np.pi / 24 + 1) + errors,
        }
    )

    def request_with_a_fault(*arguments):
        request = theirs_gls.GlsRequest(*arguments)
        return replace(request, coefficients=tuple(0.999 * value for value in request.coefficients))

    assert olsreport.report(table, response="sales").to_dict()["crosscheck"]["max_relative_difference"] < 1e-8
    monkeypatch.setattr(series, "GlsRequest", request_with_a_fault)
    with pytest.raises(CrossCheckError):
        olsreport.report(table, response="sales").to_dict()


def test_the_tolerances_stay_narrow_when_errors_never_fade():
    rng, hours = np.random.default_rng(1), np.arange(500)
    x = rng.normal(size=len(hours))
    times = [datetime(2021, 1, 1) + timedelta(hours=int(hour)) for hour in hours]
    sales = 500 + 3 * x + 20 * np.sin(hours * 2 * np.pi / 24 + 1) + rng.normal(size=len(hours)).cumsum()
    check = olsreport.report(pl.DataFrame({"time": times, "x": x, "sales": sales}), response="sales").to_dict()
    tolerances = {found["quantity"]: found["tolerance"] for found in check["crosscheck"]["comparisons"]}
    assert tolerances["time_coefficients"] < 1e-6
    assert tolerances["time_robust_errors"] < 0.005
