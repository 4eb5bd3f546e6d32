"""Whether a model's assumptions fail by enough to matter."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from olsreport.stats.checks import CheckSums
from olsreport.stats.solver import Solution
from olsreport.stats.spread import Spread

CHECK_P = 0.01
CURVATURE_SHARE = 0.05
SPREAD_RATIO = 1.5
SKEW = 1.0
COLLINEAR_VIF = 10.0
ROWS_PER_TERM = 10


class Check(NamedTuple):
    code: Literal["curvature", "unequal_variance", "non_normal"]
    p: float  # NaN where the test does not apply
    size: float
    size_that_matters: float

    @property
    def failed(self) -> bool:
        return bool(self.p < CHECK_P and abs(self.size) >= self.size_that_matters)


@dataclass(frozen=True)
class Checks:
    curvature: Check
    unequal_variance: Check
    non_normal: Check

    @classmethod
    def of(cls, solution: Solution, sums: CheckSums, spread: Spread | None) -> Self:
        return cls(
            Check("curvature", *sums.reset(solution), CURVATURE_SHARE),
            Check("unequal_variance", sums.breusch_pagan(solution), spread.ratio if spread else np.nan, SPREAD_RATIO),
            Check("non_normal", *sums.skewness(solution), SKEW),
        )

    @property
    def all(self) -> tuple[Check, ...]:
        return self.curvature, self.unequal_variance, self.non_normal
