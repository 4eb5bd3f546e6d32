"""Numbers such as -200 and 9999 that stand for a missing value. Fitted as they are, they decide the result."""

import re
from collections.abc import Collection, Mapping
from functools import partial

import polars as pl

from olsreport.errors import InputError
from olsreport.tables import cells
from olsreport.tables.columns.scan import Scan
from olsreport.tables.table import LINE

_USUAL_CODE = re.compile(r"-?(?:9{2,}[78]?(?:\.9+|\.25)?|9[78]|7{3,}|8{3,}|3276[78]|65535|214748364[78])|-9").fullmatch
_ROUND_NEGATIVE = re.compile(r"-[1-9](?:00+)?").fullmatch
_NEIGHBOURS = 2  # 9997 and 9998 go with 9999
# A survey has several codes, such as 8888 and 9999. Counted among the true values, one would hide the other.
_COMPANIONS = [sign * float(digit * length) for sign in (1, -1) for digit in "789" for length in range(3, 10)]
_FEWEST_VALUES = 5  # beside a code that could also be a level of an experiment


def check_codes(scan: Scan, marks: Mapping[str, tuple[str, str]], real: Collection[str]) -> None:
    """Refuse a code that is repeated and far from every other value. `marks` has each variable's key and mark."""
    allowed = cells.as_numbers(pl.Series(list(real), dtype=pl.String), ".").to_list()
    for name, (key, mark) in marks.items():
        profile = scan.profiles[key]
        for value in (profile.low, profile.high):
            code = cells.cell_text(value)
            if value in allowed or not (_USUAL_CODE(code) or _ROUND_NEGATIVE(code)):
                continue
            found = pl.concat(scan.map_column(key, partial(_around, key, mark, value)))
            count, line = int(found["count"].sum()), found["line"].min()
            if count > 1 and _stands_apart(value, found):
                raise InputError(
                    f"{name!r} is {code} on {count:,} rows, first on line {line!s}, and that is far from every other "
                    f"value. If it means missing, pass --missing={code}. If it is a true value, pass --real={code}."
                )


def _around(key: str, mark: str, code: float, chunk: pl.LazyFrame) -> pl.DataFrame:
    """For one chunk: how often the code occurs and where first, and the range and variety of the other values."""
    frame = chunk.select(LINE, key).collect()
    value = pl.col(key)
    others = value.filter(value.is_finite() & ((value - code).abs() > _reach(code)) & ~value.is_in(_COMPANIONS))
    return frame.with_columns(cells.as_numbers(frame[key], mark).alias(key)).select(
        count=(value == code).sum(),
        line=pl.col(LINE).filter(value == code).min(),
        low=others.min(),
        high=others.max(),
        some=others.unique().head(_FEWEST_VALUES).implode(),
    )


def _reach(code: float) -> int:
    return _NEIGHBOURS if abs(code) > 90 else 0


def _stands_apart(code: float, found: pl.DataFrame) -> bool:
    """Whether the gap to the other values is wider than their range, or a tenth of it for -200 among positives."""
    variety = len({value for some in found["some"].to_list() for value in some})
    if variety < (2 if _USUAL_CODE(cells.cell_text(code)) else _FEWEST_VALUES):
        return False
    low, high = found.select(pl.col("low").min(), pl.col("high").max()).row(0)
    gap = max(low - code, code - high)
    if _reach(code) and gap <= _reach(code) + 1:  # the values run on unbroken, through its neighbours
        return False
    if code <= -99 and low >= 0:
        return bool(low - code > (high - low) / 10)
    return bool(gap > high - low)
