"""A round amount of each column to compare rows by: "where x is 100 higher"."""

from typing import NamedTuple

import numpy as np

from olsreport.analysis.census import Census


class Step(NamedTuple):
    size: float
    switch: bool  # the column holds only 0 and 1


def round_steps(census: Census) -> dict[str, Step]:
    """The power of ten nearest to the standard deviation that still lies within the range."""
    steps = {}
    for name, (low, high) in census.ranges.items():
        values = census.sample[name].to_numpy()
        span = high - low or 1.0
        size = 10.0 ** min(np.round(np.log10(values.std() or span)), np.floor(np.log10(span)))
        whole = bool((values == np.round(values)).all())
        steps[name] = Step(float(max(size, 1.0) if whole else size), whole and (low, high) == (0, 1))
    return steps
