"""One fitted model, with its terms named."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from olsreport.analysis.design import Predictor
from olsreport.stats.inference import Inference, variance_inflation
from olsreport.stats.solver import Moments


class Term(NamedTuple):
    name: str
    estimate: float
    std_error: float
    p_value: float
    hc3_std_error: float
    hc3_p_value: float
    vif: float
    column: int  # the design's row


@dataclass(frozen=True)
class Regression:
    predictors: tuple[Predictor, ...]
    fit: Inference
    terms: tuple[Term, ...]  # an audience's report may withhold some

    @classmethod
    def of(cls, predictors: Sequence[Predictor], fit: Inference, moments: Moments, names: Sequence[str]) -> Self:
        s = fit.solution
        numbers = (s.estimate, fit.std_error, fit.p_value, fit.hc3_std_error, fit.hc3_p_value)
        table = zip(*(a.tolist() for a in (*numbers, variance_inflation(moments, s), s.columns)), strict=True)
        return cls(tuple(predictors), fit, tuple(Term(names[row[-1]], *row) for row in table))

    @property
    def complete(self) -> bool:
        return len(self.terms) == len(self.fit.solution.columns)

    def terms_of(self, predictor: Predictor) -> list[Term]:
        columns = set(predictor.columns.tolist())
        return [term for term in self.terms if term.column in columns]
