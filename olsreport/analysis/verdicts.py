"""What can be said of each predictor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from olsreport.analysis.design import Predictor, columns_of
from olsreport.analysis.regression import Regression
from olsreport.stats.extended import Array, Indices
from olsreport.stats.inference import Test, holm, joint_inflation
from olsreport.stats.solver import Moments

VERDICT_P = 0.05
JOINT_P = 0.01
TWIN_CORRELATION = 0.8

Code = Literal["established", "fragile", "alone_only", "not_established", "exact_fit"]


@dataclass(frozen=True)
class Verdict:
    predictor: Predictor
    code: Code
    together: Test
    alone: Test
    holm_together: float
    holm_alone: float
    unique_r_squared: float
    vif: float
    hinges_on: tuple[int, ...] = ()  # positions of the rows that make it fragile
    reversed_by: Predictor | None = None


class JointTest(NamedTuple):
    predictors: tuple[Predictor, ...]
    p: float


def tested_columns(predictor: Predictor, everyone: Sequence[Predictor]) -> Indices:
    """A predictor is tested with its interactions. Without them, the test would depend on where the other's zero is."""
    return columns_of([other for other in everyone if set(predictor.sources) <= set(other.sources)])


def first_verdicts(full: Regression, simple: Sequence[Regression], moments: Moments) -> list[Verdict]:
    """Before any row is dropped, so none is fragile yet."""
    together = [full.fit.test(tested_columns(p, full.predictors)) for p in full.predictors]
    alone = [model.fit.test(model.predictors[0].columns) for model in simple]
    holm_together = holm(np.array([test.p for test in together]))
    holm_alone = holm(np.array([0.0 if m.fit.solution.exact else t.p for m, t in zip(simple, alone, strict=True)]))
    exact = full.fit.solution.exact
    verdicts = []
    for j, predictor in enumerate(full.predictors):
        passes_alone = holm_alone[j] < VERDICT_P and not exact
        code: Code = (
            "established" if holm_together[j] < VERDICT_P else "alone_only" if passes_alone else "not_established"
        )
        verdicts.append(
            Verdict(
                predictor,
                "exact_fit" if exact else code,
                together[j],
                alone[j],
                float(holm_together[j]),
                float(holm_alone[j]),
                together[j].ss / full.fit.solution.ss_total,
                joint_inflation(simple[j].fit.solution, full.fit.solution),
                reversed_by=_reverser(predictor, full, simple[j], moments) if passes_alone else None,
            )
        )
    return verdicts


def joint_tests(verdicts: Sequence[Verdict], full: Regression, correlation: Array) -> tuple[list[JointTest], JointTest]:
    """Groups that fail singly but pass together, and the test of the predictors that are left.

    Close twins are tried first, so that bystanders are not named with them.
    """

    def test(predictors: Sequence[Predictor]) -> JointTest:
        return JointTest(tuple(predictors), full.fit.test(columns_of(list(predictors))).p if predictors else np.nan)

    failing = [v.predictor for v in verdicts if v.code in ("alone_only", "not_established")]
    clusters = [cluster for cluster in _clusters(failing, correlation) if len(cluster) > 1]
    groups = [joint for joint in map(test, clusters) if joint.p * len(clusters) < JOINT_P]
    rest = test([p for p in failing if not any(p in group.predictors for group in groups)])
    if len(rest.predictors) > 1 and rest.p < JOINT_P:
        return [*groups, rest], test([])
    return groups, rest


def _clusters(predictors: Sequence[Predictor], correlation: Array) -> list[list[Predictor]]:
    clusters: list[list[Predictor]] = []
    for predictor in predictors:
        close = np.any(abs(correlation[predictor.columns]) >= TWIN_CORRELATION, axis=0)
        joined = [cluster for cluster in clusters if any(close[member.columns].any() for member in cluster)]
        clusters = [cluster for cluster in clusters if cluster not in joined]
        clusters.append(
            sorted([predictor, *(member for cluster in joined for member in cluster)], key=predictors.index)
        )
    return clusters


def _reverser(predictor: Predictor, full: Regression, alone: Regression, moments: Moments) -> Predictor | None:
    """If the slope changes sign together, the predictor that lends it most of its slope alone."""
    if predictor.kind not in ("number", "log") or len(tested_columns(predictor, full.predictors)) > 1:
        return None
    solution, column = full.fit.solution, predictor.columns[0]
    slope = alone.fit.solution.beta[-1]
    if slope * solution.beta[solution.places(column)] >= 0:
        return None
    products = moments.products(solution.intercept)[column]
    others = [other for other in full.predictors if other is not predictor]
    return max(
        others, key=lambda other: slope * products[other.columns] @ solution.beta[solution.places(other.columns)]
    )
