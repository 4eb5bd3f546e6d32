"""Cells as people write them: numbers in their many formats, marks for a missing value, and text."""

import datetime
import re
from typing import Any

import polars as pl

# Stands in a cell whose formula was saved without a result.
UNCALCULATED = "#UNCALCULATED!"
QUOTED_LENGTH = 60  # a message quotes this much of a cell

MISSING = (
    r"(?i)^(?:n[./]?[ad]\.?|k\. ?a\.|nan|nat|null|none|nil|missing|<na>|\(null\)|\(blank\)|\\n|[-–—―－]{1,3}|[?？/:]"
    r"|\.{1,3}|…+|#(?:n/[ad]|nv|name\?|(?:div/0|value|valeur|wert|ref|bezug|num|zahl|null|spill|calc)!)"
    r"|无|暂无|缺失|缺|不详|未知)$"
)
RULE = r"^[-=_:+]{3,}$"  # a cell of a ruled line
DATE = (
    r"(?i)^(?:\d{4}[-/年]\d{1,2}(?:[-/月]\d{1,2})?[日月]?|\d{4}\.\d{1,2}\.\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}"
    r"|(?:\d{1,2}[- ])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- .]+(?:\d{1,2},? )?\d{2,4}"
    r"|\d{1,2}:\d\d(?::\d\d)?)(?:[ T].*)?$"
)
# Meant as a number, but not one: "<0.5", "12.5o", "1,2,3.4".
NEAR_NUMBER = rf"^(?:[<>≤≥~≈]=?\s*-?[\d.,]+|-?\d[\d,]*[.,]\d+\s*[^\d\s.,-][^\d]{{0,12}}|#{{4,}}|{UNCALCULATED})$"
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₫₪฿]|USD|EUR|GBP|CNY|RMB|JPY|CHF|HKD|INR|CAD|AUD|SEK|NOK|DKK|kr\.?|zł|Kč|元)"
MEASURE = (
    r"(?:[%‰]|[万亿千]元?|百万元?|万?[人个户家吨件台次]|[岁天米]|公[斤里]|平方米|k|K|M|B|bn|mn"
    r"|[km]?g|lbs?|[kcm]?m[²³]?|ft|m[lL]|k?Wh?|km/h|mph|°[CF]?|℃|ms|min|hrs?|hours?|days?|years?|yrs?)"
)
SCALES = {"k": 1e3, "K": 1e3, "千": 1e3, "万": 1e4, "百万": 1e6, "亿": 1e8}
SCALES |= {"m": 1e6, "M": 1e6, "mn": 1e6, "B": 1e9, "bn": 1e9}
SCALED = rf"(?P<before>{CURRENCY})?(?P<scale>{'|'.join(SCALES)})?(?P<after>元)?"  # the sign of $1.2M or 3.5万元

_WIDE = dict(
    zip("０１２３４５６７８９．，％（）＋－−–＄￥￡’\xa0\u202f\u2009\u3000", "0123456789.,%()+---$¥£'    ", strict=True)
)
_BLANK = " \t\r\n\x00\x1a\xa0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"
_SIGN = f"{CURRENCY}|{MEASURE}"
_DIGITS = r"[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?(?:[eE][+-]?[0-9]+)?"
_AMOUNT = rf"(?:{CURRENCY} *)?{_DIGITS}(?: *(?:{_SIGN}))?"
# A number as a spreadsheet formats it: with separators, a currency or unit, or an accountant's minus.
_FORMATTED = (
    rf"^(?:[+-]? *{_AMOUNT}|{CURRENCY} *[+-] *{_DIGITS}|{_AMOUNT}-|\( *{_AMOUNT} *\)"
    rf"|{CURRENCY} *\( *{_DIGITS} *\)|\({_DIGITS}\) *(?:{_SIGN}))$"
)
_ACCOUNTANTS_ZERO = rf"^(?:({CURRENCY}) *-{{1,2}}|-{{1,2}} *({CURRENCY}))$"
_MAY_BE_FORMATTED = r"^\P{L}*(?:\p{Lu}{1,3}|kr|zł|Kč|元)?\P{L}*(?:\d|[-–]$)|^[-–].{1,4}$|^(?i:true|false)$"
_EITHER_MARK = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_NO_ROWS = pl.Series(dtype=pl.UInt32)
_looks_formatted = re.compile(_FORMATTED).match
_narrow = str.maketrans(_WIDE)
_LARGEST_WHOLE = 1e18  # a larger float is shown with an exponent


def looks_like_number(cell: str) -> bool:
    """A quick judgement of one cell, for finding the header."""
    return bool(_looks_formatted(cell.translate(_narrow).lstrip("'"))) and not re.match(DATE, cell)


def cell_text(value: Any) -> str:
    """A Python value as a person would have typed it: 4 rather than 4.0, and a date without its midnight."""
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_WHOLE:
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def stripped(text: pl.Expr) -> pl.Expr:
    """Text without the space around it; null where nothing is left."""
    # `when` would leave the last text behind each null, and later steps would copy a long note once for every gap.
    return text.str.strip_chars(_BLANK).replace("", None)


def as_text(column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """Any column as the text that its cells show."""
    if dtype.is_float():
        whole = column.cast(pl.Int64, strict=False)
        return pl.when(whole == column).then(whole.cast(pl.String)).otherwise(column.fill_nan(None).cast(pl.String))
    if dtype == pl.Duration:
        return column.dt.to_string("polars")
    if dtype.is_temporal():
        return column.cast(pl.String).str.replace(r"\.0+$", "").str.strip_suffix(" 00:00:00")
    return stripped(column.cast(pl.String))


def text_in(key: str, chunk: pl.DataFrame | pl.LazyFrame) -> pl.Expr:
    """An expression for the text of one column of a chunk."""
    return as_text(pl.col(key), chunk.collect_schema()[key]).alias(key)


def text_of(cells: pl.Series) -> pl.Series:
    """The text of each cell."""
    return cells.to_frame("cell").select(as_text(pl.col("cell"), cells.dtype).alias(cells.name)).to_series()


def as_numbers(cells: pl.Series, decimal: str) -> pl.Series:
    """A column as Float64; null where a cell is no number with this decimal mark."""
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64)
    text = cells.cast(pl.String)
    numbers, rest = plain_numbers(text, decimal)
    if rest.is_empty():
        return numbers
    formatted = readings(text_of(text.gather(rest)))[decimal]
    return numbers.scatter(rest, formatted)


def plain_numbers(text: pl.Series, decimal: str) -> tuple[pl.Series, pl.Series]:
    """The fast path: the numbers that are written as a program would write them, and where the other cells are."""
    bare = text
    if decimal == ",":
        bare = text.set(text.str.contains(".", literal=True), None).str.replace(",", ".", literal=True)
    numbers = bare.cast(pl.Float64, strict=False)
    if numbers.is_nan().any():
        numbers = numbers.fill_nan(None)
    if numbers.null_count() == text.null_count():
        return numbers, _NO_ROWS
    return numbers, (numbers.is_null() & text.is_not_null()).arg_true()


def readings(text: pl.Series) -> pl.DataFrame:
    """What each cell means with a decimal point (".") and with a decimal comma (","), and its "sign", such as %."""
    plain = {mark: plain_numbers(text, mark)[0] for mark in ".,"}
    simple = pl.DataFrame(plain).with_columns(sign=pl.lit(None, pl.String))
    unread = simple["."].is_null() & simple[","].is_null() & text.str.contains(_MAY_BE_FORMATTED)
    rest = (unread | text.str.contains(_EITHER_MARK)).arg_true()
    if rest.is_empty():
        return simple
    formatted = _formatted_readings(text.gather(rest))
    return pl.DataFrame([column.scatter(rest, formatted[column.name]) for column in simple])


def _formatted_readings(text: pl.Series) -> pl.DataFrame:
    """The slow path: thousands separators, signs, accountants' negatives and full-width digits."""
    cell, digits = pl.col("cell"), pl.col("digits")
    narrow = cell.str.replace_many(_WIDE).str.strip_prefix("'").str.replace(r'^="(.*)"$', "$1")
    truth = narrow.str.replace(r"^(?i:true)$", "1").str.replace(r"^(?i:false)$", "0")
    factor = pl.when(cell.str.contains(r"^[^0-9]*[-(]|-$")).then(-1.0).otherwise(1.0)
    return (
        text.to_frame("cell")
        .lazy()
        .select(truth.str.replace(_ACCOUNTANTS_ZERO, "${1}0${2}"))
        .select(pl.when(cell.str.contains(_FORMATTED)).then(cell))
        .with_columns(digits=cell.str.replace(r"kr\.", "").str.extract(_DIGITS, 0))
        .select(
            (factor * _value(digits, ".", ",")).alias("."),
            (factor * _value(digits, ",", ".")).alias(","),
            sign=cell.str.replace(_DIGITS, "").str.replace_all(r"[-+() ]", "").replace("", None),
        )
        .collect()
    )


def _value(digits: pl.Expr, decimal: str, thousands: str) -> pl.Expr:
    """The number that the digits make with these marks; null where the separators are out of place."""
    western = rf"[1-9][0-9]{{0,2}}(?:[{thousands}' ][0-9]{{3}})+"
    indian = rf"[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    valid = digits.str.contains(rf"^(?:{western}|{indian}|[0-9]*)(?:[{decimal}][0-9]*)?(?:[eE][+-]?[0-9]+)?$")
    bare = digits.str.replace_many([thousands, "'", " ", decimal], ["", "", "", "."])
    return pl.when(valid).then(bare.cast(pl.Float64, strict=False))
