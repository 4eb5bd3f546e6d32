"""olsreport's side of peers/large_fit.py: prints the first slope's HC3 error, then the seconds of the fit alone.

usage: fit_arrays.py FILE.parquet
"""

import sys
import time

import pandas  # noqa: F401 - like the peers' libraries, it loads before the clock starts
import polars as pl

from olsreport import fit

if __name__ == "__main__":
    table = pl.read_parquet(sys.argv[1])
    X, y = table[:, 1:].to_numpy(order="c"), table[:, 0].to_numpy()
    del table
    start = time.perf_counter()
    print(list(fit(X, y).terms["hc3_std_error"])[1], time.perf_counter() - start)
