# /// script
# dependencies = ["statsmodels", "pandas", "pyarrow", "polars", "polars-ds", "pyfixest"]
# ///
"""Peers on a large table: read it, and fit the first column on the rest with HC3 errors.

usage: large_fit.py statsmodels|pyfixest|polars-ds FILE     (FILE ends in .csv or .parquet)
Prints the first slope's error, then the seconds that the fit alone took.
"""

import sys
import time


def read_pandas(path):
    import pandas as pd

    return pd.read_csv(path, engine="pyarrow") if path.endswith(".csv") else pd.read_parquet(path)


def statsmodels(path):
    import statsmodels.api as sm

    data = read_pandas(path)
    return lambda: sm.OLS(data.iloc[:, 0], sm.add_constant(data.iloc[:, 1:])).fit(cov_type="HC3").bse.iloc[1]


def pyfixest(path):
    import pyfixest as pf

    data = read_pandas(path)
    formula = f"{data.columns[0]} ~ {' + '.join(data.columns[1:])}"
    return lambda: pf.feols(formula, data, vcov="HC3", lean=True, copy_data=False).se().iloc[1]


def polars_ds(path):
    import polars as pl
    import polars_ds as pds

    data = pl.read_csv(path) if path.endswith(".csv") else pl.read_parquet(path)
    fit = pds.lin_reg_report(*data.columns[1:], target=data.columns[0], add_bias=True, std_err="hc3")
    return lambda: data.select(fit.alias("fit")).unnest("fit").row(0)[2]


if __name__ == "__main__":
    peer, path = sys.argv[1:]
    run = {"statsmodels": statsmodels, "pyfixest": pyfixest, "polars-ds": polars_ds}[peer](path)
    start = time.perf_counter()
    print(run(), time.perf_counter() - start)
