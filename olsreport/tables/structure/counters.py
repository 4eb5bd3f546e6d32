"""Columns of numbers that say which or when, and so are never the default response."""

import re
from functools import partial

import polars as pl

from olsreport.tables import cells
from olsreport.tables.columns import roles
from olsreport.tables.columns.scan import Scan
from olsreport.tables.names import split_unit
from olsreport.tables.structure.vocabulary import names_codes, names_counter, names_entity, time_part

_FEWEST_BLOCKS = 3
_YEARS = (1800, 2100)
_LONG_CODE = 100
_ENDS_LIKE_CODE = re.compile(r"(?:(?<!pa)(?<!b)id|idno|code)$", re.I).search
_MOST_LEVELS = 1000


def says_which_or_when(scan: Scan, name: str) -> bool:
    """Whether a column is a date or a part of one, holds codes under a name such as Trial, or numbers its blocks."""
    key = scan.keys[name]
    profile = scan.profiles[key]
    part = time_part(name)
    if any(profile.signs) or split_unit(name)[1]:
        return False
    if part and name.lower() not in ("time", "t", "时间"):
        return True
    if not profile.whole or (roles.MEASURE_NAME(name) and not part):
        return False
    # A time that is measured, or an area, seldom repeats.
    if (part or names_codes(name)) and len(scan.levels(key, _MOST_LEVELS)) <= min(_MOST_LEVELS, scan.rows / 2):
        return True
    if _YEARS[0] <= profile.low <= profile.high <= _YEARS[1] and re.search("year|yr|年", name, re.I):
        return True
    if profile.low >= _LONG_CODE and (_ENDS_LIKE_CODE(name) or (names_entity(name) and not scan.is_distinct(key))):
        return True
    return names_counter(name) or (profile.low == 1 and profile.high >= _FEWEST_BLOCKS and _counts_up(scan, key))


def _counts_up(scan: Scan, key: str) -> bool:
    """Whether a column stays the same or rises by one, from each row to the next."""
    return all(scan.map_column(key, partial(_steps_by_one, key)))


def _steps_by_one(key: str, chunk: pl.LazyFrame) -> bool:
    numbers = cells.as_numbers(chunk.select(key).collect().to_series(), ".")
    return bool(numbers.drop_nulls().diff().is_between(0, 1).all())
