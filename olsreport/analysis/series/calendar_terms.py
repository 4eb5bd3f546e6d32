"""Terms for the trend and the seasons, chosen from the response alone."""

from dataclasses import dataclass, replace

import numpy as np

from olsreport.analysis.series.cycles import Cycle, cycles_of, days_a_period
from olsreport.conclusions.series import CURVE, TREND, season_term
from olsreport.stats.autoregression import Filter, choose_autoregression
from olsreport.stats.distributions import f_tail
from olsreport.stats.extended import Array, Indices, has_full_rank, triangle_of
from olsreport.tables import Calendar

CURVE_P, SEASON_P = 0.05, 0.2  # seasons are let in easily: missing them makes false links, and having them costs little
CYCLES_FOR_A_WAVE, CYCLES_FOR_EACH_SEASON = 1.5, 2
MORE_WAVES = (3, 6, 12)  # tried where a season lasts several periods
SPARE_DF = 6  # what the terms must leave, besides the predictors
LATEST = 20_000  # periods that are enough to choose by


@dataclass(frozen=True)
class Seasons:
    """One cycle, as some smooth waves or as a level for each season. Either way its terms sum to zero over it."""

    cycle: Cycle
    waves: int = 0
    levels: tuple[int, ...] = ()  # the seasons that occur; the last takes what the others leave

    @property
    def names(self) -> list[str]:
        if self.waves:
            shapes = [f"{shape} {wave}" for shape in ("sin", "cos") for wave in range(1, self.waves + 1)]
            return [season_term(self.cycle.seasons, shape) for shape in shapes]
        return [season_term(self.cycle.seasons, str(level + 1)) for level in self.levels[:-1]]

    def at(self, places: Array) -> Array:
        if self.waves:
            # Each wave is a power of the first. A sine and a cosine for each would be half of a long series' time.
            waves = [np.exp(2j * np.pi * places / self.cycle.length)]
            while len(waves) < self.waves:
                waves.append(waves[-1] * waves[0])
            return np.array([wave.imag for wave in waves] + [wave.real for wave in waves])
        indicators = (np.floor(places) == np.array(self.levels)[:, None]).astype(float)
        return indicators[:-1] - indicators[-1]


@dataclass(frozen=True)
class CalendarTerms:
    """The trend counts periods from the middle of the series. Its square is centred, so the trend is the mean rate."""

    calendar: Calendar
    first: int
    last: int
    degree: int = 1
    seasons: tuple[Seasons, ...] = ()

    @property
    def names(self) -> list[str]:
        return [*(TREND, CURVE)[: self.degree], *(name for seasons in self.seasons for name in seasons.names)]

    def at(self, periods: Indices) -> Array:
        time = periods - (self.first + self.last) / 2
        terms = np.array([time, time**2 - (self.last - self.first) ** 2 / 12])[: self.degree]
        moments = self.calendar.starts(periods) if self.seasons else None
        if moments is None:
            return terms
        return np.vstack([terms, *(seasons.at(seasons.cycle.place(moments)) for seasons in self.seasons)])

    def with_response(self, response: Array, periods: Indices) -> Array:
        """The design of the response on a constant and these terms."""
        return np.vstack([np.ones(len(periods)), self.at(periods), response])


def choose_calendar_terms(
    response: Array, periods: Indices, calendar: Calendar, predictor_terms: int, roots: Array
) -> CalendarTerms:
    """A straight trend always, and then seasons and a curve where the response shows them.

    `roots` are those of the periods' weights.
    """
    room = len(periods) - predictor_terms - 1
    terms = CalendarTerms(calendar, int(periods[0]), int(periods[-1]), degree=1 if room >= 3 else 0)
    if room <= SPARE_DF + 1:
        return terms
    response, periods = response[-LATEST:] - response.mean(), periods[-LATEST:]
    chooser = _Chooser(response, periods, roots[-LATEST:], most_terms=room - SPARE_DF)
    candidates = [_candidates(cycle, terms, periods) for cycle in cycles_of(calendar, periods)]
    for seasons in filter(None, candidates):
        terms = chooser.best(terms, [replace(terms, seasons=(*terms.seasons, one)) for one in seasons], SEASON_P)
    return chooser.best(terms, [replace(terms, degree=2)], CURVE_P)


def _candidates(cycle: Cycle, terms: CalendarTerms, periods: Indices) -> list[Seasons]:
    days, moments = days_a_period(terms.calendar, periods), terms.calendar.starts(periods)
    assert days and moments is not None
    cycles = (periods[-1] + 1 - periods[0]) * days / cycle.days + 0.01  # years differ a little in length
    candidates = []
    if cycles >= CYCLES_FOR_A_WAVE:
        candidates.append(Seasons(cycle, waves=1))
    if cycles >= CYCLES_FOR_EACH_SEASON:
        candidates.append(Seasons(cycle, levels=tuple(np.unique(cycle.place(moments).astype(int)).tolist())))
        if cycle.days / days > 2 * cycle.length and cycle.seasons != "weekday":
            candidates += [Seasons(cycle, waves=waves) for waves in MORE_WAVES]
    return [seasons for seasons in candidates if seasons.names]


@dataclass(frozen=True)
class _Chooser:
    response: Array
    periods: Indices
    roots: Array
    most_terms: int

    def best(self, terms: CalendarTerms, richer: list[CalendarTerms], threshold: float) -> CalendarTerms:
        """Of the richer terms that pass, the best by Akaike's criterion; or else the terms as they were."""
        best, lowest = terms, np.inf
        for candidate in richer:
            design, count = candidate.with_response(self.response, self.periods), len(candidate.names)
            if count > self.most_terms or not has_full_rank(design[:-1]):
                continue
            if not has_full_rank(design):  # the response is nothing but these terms
                return candidate if has_full_rank(terms.with_response(self.response, self.periods)) else terms
            # Persistent errors would hide seasons, and pass for a curve.
            whiten = choose_autoregression(design * self.roots, self.periods).filter(self.periods)
            before, after = (self._residual_squares(these, whiten) for these in (terms, candidate))
            added, df = count - len(terms.names), len(self.periods) - count - 1
            criterion = len(self.periods) * np.log(after / before) + 2 * added
            if f_tail((before - after) / added / (after / df), added, df) < threshold and criterion < lowest:
                best, lowest = candidate, criterion
        return best

    def _residual_squares(self, terms: CalendarTerms, whiten: Filter) -> float:
        filtered = whiten(terms.with_response(self.response, self.periods) * self.roots)
        return float(triangle_of(filtered)[-1, -1] ** 2)
