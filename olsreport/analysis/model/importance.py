"""Each predictor's part in a model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from olsreport.analysis.design.predictors import Predictor, tested_terms
from olsreport.analysis.model.regression import FittedModel, Regression
from olsreport.stats.inference import joint_inflation
from olsreport.stats.shapley import shapley_shares


@dataclass(frozen=True)
class Importance:
    """In shares of what the intercept and any controls leave unexplained."""

    together: float
    alone: dict[Predictor, float]
    shapley: dict[Predictor, float]
    shapley_orders: int | None  # how many orders of entry were sampled; None when all count
    unique: dict[Predictor, float]  # what would be lost without it
    inflation: dict[Predictor, float]  # its variance inflation factor

    def by_share(self, predictors: Iterable[Predictor]) -> list[Predictor]:
        """The most important first."""
        return sorted(predictors, key=lambda predictor: -self.shapley[predictor])


def importance_in(model: FittedModel) -> Importance:
    predictors, solution, first = model.predictors, model.solution, model.base_terms
    total = solution.ss_beyond(first)
    shares = shapley_shares(solution, [predictor.terms for predictor in predictors], first)

    def share(regression: Regression) -> float:
        if not len(model.controls):
            return regression.fit.r_squared  # to its last digit
        return float(np.divide(total - regression.solution.ss_residual, total))

    return Importance(
        together=share(model.together),
        alone={p: share(model.alone[p]) for p in predictors},
        shapley=dict(zip(predictors, shares.values.tolist(), strict=True)),
        shapley_orders=shares.orders,
        unique={p: float(np.divide(model.fit.extra_squares(tested_terms(p, predictors)), total)) for p in predictors},
        inflation={p: joint_inflation(model.alone[p].solution, solution, first) for p in predictors},
    )
