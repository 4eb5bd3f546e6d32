"""Columns whose cells mean something only together: codes for missing, 862K beside 1.2M, durations and bands."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import polars as pl

from olsreport.errors import InputError
from olsreport.spec import Reading
from olsreport.tables import cells
from olsreport.tables.columns.number_style import NumberStyle
from olsreport.tables.columns.profile import CellCount, Profile
from olsreport.tables.columns.scan import Scan
from olsreport.tables.names import find
from olsreport.tables.structure.vocabulary import names_codes

_DURATION = r"^(?:(?P<days>\d+) days?,? )?(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>[0-5]\d(?:\.\d+)?)$"
_SECONDS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_DURATION_NAME = re.compile(r"duration|elapsed|dauer|durée|时长|耗时|用时", re.I).search
_BAND = re.compile(
    r"\d.*\b(?:or|and) (?:less|fewer|more|over|under|above|below|older|younger)\b|\d ?\+(?: \w+)?$|以[上下内]"
    r"|^(?:under|over|below|above|up to|(?:less|more|fewer) than) \D?\d"
    r"|^\d{1,3} ?(?:-|–|~|to) ?\d{1,3}(?: ?[^\W\d]+)?$",
    re.I,
).search
_MOST_BANDS = 20


def as_meant(scan: Scan, reading: Reading, variables: Collection[str], in_ones: Collection[str] = ()) -> Scan:
    """The scan with such columns rewritten.

    Args:
        scan: The rows, without headings and footnotes.
        reading: Gives the codes for missing, and the decimal mark.
        variables: The columns that are asked for as numbers, so that 00:01:25 in them is no time of day.
        in_ones: The columns in which 1.2M must be 1,200,000, even if every cell is in millions.
    """
    header = scan.source.header
    style = NumberStyle.of(scan.profiles.values(), scan.source.origin, reading.decimal, None)
    asked_for = {find(name, scan.keys, header.aliases) for name in variables}
    unscaled = {find(name, scan.keys, header.aliases) for name in in_ones}
    for name, key in scan.keys.items():
        if scan.profiles[key].nested:
            continue
        scan = _emptied(scan, name, _missing_codes(scan, name, reading.missing, name in asked_for), style)
        profile = scan.profiles[key]
        if (name in asked_for or _DURATION_NAME(name)) and _holds_durations(scan, key):
            # 1:25 is 85 minutes or 85 seconds, so it gets no unit.
            is_seconds = not scan.has_match(key, r"^\d+:\d\d$") or scan.has_match(key, r":\d\d:")
            scan = scan.rewritten(key, _as_seconds, partial(_with_unit, "s" if is_seconds else ""))
        elif _holds_bands(scan, key):
            scan = scan.rewritten(key, _as_levels)
        elif (currency := _shared_by_scales(profile, name in unscaled)) is not None:
            try:
                mark = style.mark(name, profile)
            except InputError:
                continue  # it is raised again if the column is used
            scan = scan.rewritten(key, partial(_in_ones, mark), partial(_with_unit, currency))
    return scan


def without_spared_codes(scan: Scan, reading: Reading, variables: Collection[str], style: NumberStyle) -> Scan:
    """Empty the codes in columns such as Area, which were spared as identifiers but turned out to be variables."""
    for name in filter(names_codes, variables):
        scan = _emptied(scan, name, _missing_codes(scan, name, reading.missing, is_variable=True), style)
    return scan


def _emptied(scan: Scan, name: str, codes: list[str], style: NumberStyle) -> Scan:
    if not codes:
        return scan
    key = scan.keys[name]
    return scan.rewritten(key, partial(_without_codes, codes, style.likely_mark(scan.profiles[key])))


def _missing_codes(scan: Scan, name: str, options: Collection[str], is_variable: bool) -> list[str]:
    """The codes that apply to a column. One without COLUMN= spares identifiers, since a branch may be number 99."""
    codes = []
    for option in options:
        column, equals, code = option.rpartition("=")
        if equals and column:
            if find(column, scan.keys, scan.source.header.aliases) == name:
                codes.append(code.strip())
        elif is_variable or (name and not names_codes(name)):
            codes.append(option.strip())
    return codes


def _without_codes(codes: list[str], mark: str, column: pl.Series) -> pl.Series:
    is_code = cells.text_of(column).is_in(codes)
    if column.dtype.is_numeric() or column.dtype == pl.String:
        numbers = cells.as_numbers(pl.Series(codes), ".").drop_nulls()
        is_code |= cells.as_numbers(column, mark).is_in(numbers.implode())
    return pl.select(pl.when(~is_code.fill_null(False)).then(column)).to_series()


def _holds_durations(scan: Scan, key: str) -> bool:
    profile = scan.profiles[key]
    if profile.numbers or profile.temporal or not re.match(_DURATION, profile.words.text):
        return False
    return all(scan.map_column(key, partial(_all_durations, key)))


def _all_durations(key: str, chunk: pl.LazyFrame) -> bool:
    if chunk.collect_schema()[key] == pl.Duration:
        return True
    text = cells.text_in(key, chunk)
    return bool(chunk.select((text.str.contains(_DURATION) | text.str.contains(cells.MISSING)).all()).collect().item())


def _as_seconds(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Duration:
        return column.dt.total_microseconds() / 1e6
    parts = cells.text_of(column).str.extract_groups(_DURATION).struct.unnest().cast(pl.Float64)
    seconds = pl.sum_horizontal(pl.col(part) * length for part, length in _SECONDS.items())
    return parts.select(pl.when(pl.col("seconds").is_not_null()).then(seconds)).to_series()


def _holds_bands(scan: Scan, key: str) -> bool:
    """Whether a few repeating values such as "5 hours" are levels, since another is "4 or less hours"."""
    profile = scan.profiles[key]
    are_bounds = not profile.numbers and profile.near_numbers and profile.words.text[0] in "<>≤≥"
    if not (are_bounds or (profile.numbers and _BAND(profile.words.text))):
        return False
    is_one_typo = profile.words.count == 1 and not any(profile.signs)
    return not is_one_typo and len(scan.levels(key, _MOST_BANDS)) <= min(_MOST_BANDS, profile.filled / 2)


def _as_levels(column: pl.Series) -> pl.Series:
    return cells.text_of(column).cast(pl.Categorical)


def _shared_by_scales(profile: Profile, in_ones: bool) -> str | None:
    """If a column mixes scales such as K and M: its currency, or "". Otherwise None."""
    scales: dict[float, int] = {}
    currencies = set()
    for sign, found in profile.signs.items():
        parts = re.fullmatch(cells.SCALED, sign)
        if not parts:
            return None
        scale = cells.SCALES.get(parts["scale"], 1)
        scales[scale] = scales.get(scale, 0) + found.count
        currencies.add(parts["before"] or parts["after"] or "")
    currencies.discard("")
    large = scales.keys() - {1}
    is_metres = profile.signs.keys() <= {"m", ""}
    if not large or is_metres or len(currencies) > 1:
        return None
    # One bare number among thousands, or the reverse, is more likely a slip.
    if in_ones or len(large) > 1 or (len(scales) > 1 and min(scales.values()) > 1):
        return next(iter(currencies), "")
    return None


def _in_ones(mark: str, column: pl.Series) -> pl.Series:
    if column.dtype.is_numeric():
        return column
    read = cells.readings(cells.text_of(column))
    scale = read["sign"].str.extract_groups(f"^{cells.SCALED}$").struct.field("scale")
    factor = scale.replace_strict(cells.SCALES, default=1.0, return_dtype=pl.Float64)
    return (read[mark] * factor).round_sig_figs(15)


def _with_unit(unit: str, profile: Profile) -> Profile:
    return replace(profile, signs={unit: CellCount(profile.numbers)})
