"""A series' design with time in it: the constant, the calendar terms, the predictors, their lags and the response."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from olsreport.analysis.design.predictors import Predictor, terms_of
from olsreport.analysis.series.calendar_terms import CalendarTerms
from olsreport.analysis.structure.shifts import earlier
from olsreport.stats.basis import Basis
from olsreport.stats.extended import Array, Indices


@dataclass(frozen=True)
class TimeDesign:
    plain_basis: Basis
    plain_names: tuple[str, ...]
    plain_predictors: tuple[Predictor, ...]
    calendar_terms: CalendarTerms
    lagged: tuple[Predictor, ...] = ()  # those that also enter one period earlier

    @cached_property
    def offset(self) -> int:
        """How far the calendar terms push back the plain ones."""
        return len(self.calendar_terms.names)

    @cached_property
    def same_period(self) -> dict[Predictor, Predictor]:
        """Each plain predictor as it stands in this design."""
        return {p: replace(p, terms=p.terms + self.offset) for p in self.plain_predictors}

    @cached_property
    def period_before(self) -> dict[Predictor, Predictor]:
        first, lags = len(self.plain_names) - 1 + self.offset, {}
        for at, predictor in enumerate(self.lagged):
            name = f"lag({predictor.name})"
            lags[predictor] = Predictor(name, predictor.kind, (name,), np.array([first + at]))
        return lags

    @property
    def predictors(self) -> tuple[Predictor, ...]:
        return (*self.same_period.values(), *self.period_before.values())

    @property
    def names(self) -> tuple[str, ...]:
        constant, *terms, response = self.plain_names
        lags = [predictor.name for predictor in self.period_before.values()]
        return (constant, *self.calendar_terms.names, *terms, *lags, response)

    @cached_property
    def basis(self) -> Basis:
        plain, lagged = self.plain_basis, terms_of(self.lagged)
        origin = self._arranged(plain.origin, np.zeros(self.offset), plain.origin[lagged])
        power = self._arranged(plain.power, np.ones(self.offset, np.intp), plain.power[lagged])
        return Basis(origin, power, plain.intercept)

    def matrix(self, plain: Array, periods: Indices) -> Array:
        """A lag is NaN where the period before is not among these."""
        lags = earlier(plain[terms_of(self.lagged)], periods, 1) if self.lagged else plain[:0]
        return self._arranged(plain, self.calendar_terms.at(periods), lags)

    def usable(self, plain: Array, periods: Indices) -> Indices:
        """The places of the periods that have every term."""
        is_finite = np.isfinite(plain)
        usable = np.logical_and.reduce(is_finite)
        if self.lagged:
            has_values = np.logical_and.reduce(is_finite[terms_of(self.lagged)])
            usable &= np.append(False, has_values[:-1] & (np.diff(periods) == 1))
        return np.flatnonzero(usable)

    def at_latest(self, plain: Array, as_lag: Predictor | None = None) -> Array:
        """Some plain design points at the latest period, in an average season. One predictor may move as its lag."""
        time = self.calendar_terms.at(np.full(plain.shape[1], self.calendar_terms.last))
        time[self.calendar_terms.degree :] = 0
        moving = self._arranged(plain, time, plain[terms_of(self.lagged)])
        still = [self.same_period[as_lag]] if as_lag else []
        still += [lag for predictor, lag in self.period_before.items() if predictor is not as_lag]
        moving[terms_of(still)] = moving[terms_of(still), :1]
        return moving

    @staticmethod
    def _arranged(plain: np.ndarray, time: np.ndarray, lags: np.ndarray) -> np.ndarray:
        return np.concatenate([plain[:1], time, plain[1:-1], lags, plain[-1:]])
