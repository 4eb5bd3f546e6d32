"""The cycles of the calendar that a series can follow: the year, the week and the day."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from olsreport.conclusions.series import SeasonKind
from olsreport.stats.extended import Array, Indices
from olsreport.tables import Calendar

DAY = np.timedelta64(1, "D")
DAYS_A_YEAR = 365.2425
THURSDAY = 3  # which 1970-01-01 was


class Cycle(NamedTuple):
    seasons: SeasonKind
    length: int  # in seasons
    days: float
    place: Callable[[np.ndarray], Array]  # of some moments, from 0 to `length`; the whole part is the season


def _month(moments: np.ndarray) -> Array:
    """Turning a moment into its month is slow, so it is done only for the first and the last."""
    if not len(moments):
        return np.empty(0)
    months = np.arange(moments.min().astype("datetime64[M]"), moments.max().astype("datetime64[M]") + 2)
    starts = months.astype(moments.dtype).astype(np.int64)
    ticks = moments.astype(np.int64)
    which = np.searchsorted(starts, ticks, side="right") - 1
    return (months.astype(np.int64) % 12)[which] + (ticks - starts[which]) / np.diff(starts)[which]


def _weekday(moments: np.ndarray) -> Array:
    return ((moments.astype("datetime64[D]").astype(np.int64) + THURSDAY) % 7).astype(float)


def _hour(moments: np.ndarray) -> Array:
    return 24 * ((moments - moments.astype("datetime64[D]")) / DAY)


MONTHS = Cycle("month", 12, DAYS_A_YEAR, _month)
QUARTERS = Cycle("quarter", 4, DAYS_A_YEAR, lambda moments: _month(moments) // 3)
WEEKDAYS = Cycle("weekday", 7, 7, _weekday)
HOURS = Cycle("hour", 24, 1, _hour)


def times_of(calendar: Calendar, periods: Indices) -> np.ndarray:
    """Where some periods stand on a chart's axis."""
    starts = calendar.starts(periods)
    return periods if starts is None else starts


def days_a_period(calendar: Calendar, periods: Indices) -> float | None:
    """On average. None for periods that are only numbered."""
    ends = calendar.starts(np.array([periods[0], periods[-1] + 1]))
    if ends is None:
        return None
    return float((ends[1] - ends[0]) / DAY / (periods[-1] + 1 - periods[0]))


def cycles_of(calendar: Calendar, periods: Indices) -> list[Cycle]:
    """Those that last two periods or more, the shortest first."""
    days = days_a_period(calendar, periods)
    if days is None:
        return []
    year = QUARTERS if calendar.unit == "quarter" else MONTHS
    return [cycle for cycle in (HOURS, WEEKDAYS, year) if cycle.days > 1.9 * days]
