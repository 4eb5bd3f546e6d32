"""What a column holds. Profiles of chunks add up to that of the whole column."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from olsreport.errors import InputError
from olsreport.tables import cells
from olsreport.tables.limits import MAX_CELL_LENGTH

# A number whose point or comma cannot be a thousands separator.
_SURE_MARK = re.compile(r"(?![+-]?[1-9]\d{0,2}[.,]\d{3}$)[+-]?\d*[.,]\d").match
LARGEST_EXACT = 2**53  # beyond it, different whole numbers may be the same float
FIRST_CELLS = 50  # a look at these often spares a look at them all


@dataclass(frozen=True)
class CellCount:
    """How many cells are of some sort, and the first of them."""

    count: int = 0
    line: int = 0
    text: str = ""

    def __add__(self, other: "CellCount") -> "CellCount":
        return replace(self or other, count=self.count + other.count)

    def __bool__(self) -> bool:
        return self.count > 0


@dataclass(frozen=True)
class Profile:
    """Counts of the sorts of cell in a column, and the range of its numbers."""

    numbers: int = 0  # with either decimal mark
    missing_marks: int = 0  # such as N/A
    words: CellCount = CellCount()  # all the other filled cells
    near_numbers: int = 0  # among the words
    dates: int = 0  # among the words
    point: CellCount = CellCount()  # numbers only with a decimal point
    comma: CellCount = CellCount()  # numbers only with a decimal comma
    either: CellCount = CellCount()  # different numbers with the two marks
    signs: dict[str, CellCount] = field(default_factory=dict)  # "" stands for the numbers, other than 0, without a sign
    low: float = math.inf
    high: float = -math.inf
    total: float = 0.0
    whole: bool = True
    extremes: frozenset[str] = frozenset()  # the first and the last word, or long code, in sorted order
    nested: bool = False  # lists, bytes and the like, which have no text
    temporal: bool = False  # stored as dates or timestamps

    def __add__(self, other: "Profile") -> "Profile":
        signs = dict(self.signs)
        for sign, count in other.signs.items():
            signs[sign] = signs.get(sign, CellCount()) + count
        extremes = sorted(self.extremes | other.extremes)
        return Profile(
            numbers=self.numbers + other.numbers,
            missing_marks=self.missing_marks + other.missing_marks,
            words=self.words + other.words,
            near_numbers=self.near_numbers + other.near_numbers,
            dates=self.dates + other.dates,
            point=self.point + other.point,
            comma=self.comma + other.comma,
            either=self.either + other.either,
            signs=signs,
            low=min(self.low, other.low),
            high=max(self.high, other.high),
            total=self.total + other.total,
            whole=self.whole and other.whole,
            extremes=frozenset(extremes[:1] + extremes[-1:]),
            nested=self.nested or other.nested,
            temporal=self.temporal or other.temporal,
        )

    @property
    def filled(self) -> int:
        return self.numbers + self.words.count

    @property
    def numeric(self) -> bool:
        """Mostly numbers, or attempts at them. The other cells are then typos, not a reason to call it text."""
        return self.filled > 0 and 2 * (self.numbers + self.near_numbers) >= self.filled

    @property
    def dated(self) -> bool:
        return 2 * self.dates > self.filled

    @property
    def constant(self) -> bool:
        if not self.words:
            return self.low == self.high and len(self.extremes) < 2
        return len(self.extremes) == 1 and not (self.numbers or self.numeric)


@dataclass(frozen=True)
class ProfiledColumn:
    """One chunk of a column: its profile, and its cells as numbers."""

    profile: Profile
    numbers: pl.Series  # null where a cell is no number
    settled: bool = False  # no other chunk can change what the numbers are


def profile_column(column: pl.Series, lines: pl.Series) -> ProfiledColumn:
    """Profile one chunk of a column."""
    if column.dtype.is_numeric():
        numbers = column.cast(pl.Float64)
        return ProfiledColumn(Profile(**_number_fields(numbers), extremes=_long_codes(column, numbers)), numbers, True)
    if column.dtype != pl.String:
        no_numbers = pl.Series(column.name, [], pl.Float64).clear(len(column))
        return ProfiledColumn(_profile_typed(column, lines), no_numbers)
    return profile_plain(column, lines) or _profile_any_text(cells.text_of(column), lines)


def _number_fields(numbers: pl.Series) -> dict[str, Any]:
    """The fields of a Profile that describe these numbers."""
    values = (numbers.drop_nulls() if numbers.has_nulls() else numbers).to_numpy()
    count = len(values)
    with np.errstate(all="ignore"):
        if not math.isfinite(total := values.sum()):
            count -= int(np.isnan(values).sum())
            values = values[np.isfinite(values)]
            total = values.sum()
    if not len(values):
        return {"numbers": count}
    whole = _are_whole(values[:FIRST_CELLS]) and _are_whole(values)
    low, high = float(values.min()), float(values.max())
    return {"numbers": count, "low": low, "high": high, "total": float(total), "whole": whole}


def _long_codes(column: pl.Series, numbers: pl.Series) -> frozenset[str]:
    """The extremes of ids so long that, as floats, they could all look the same."""
    if column.dtype.is_float():
        return frozenset()
    is_long = numbers >= LARGEST_EXACT
    return _extremes(column.filter(is_long)) if is_long.any() else frozenset()


def _are_whole(values: np.ndarray) -> bool:
    return bool((values == np.rint(values)).all())


def profile_plain(text: pl.Series, lines: pl.Series) -> ProfiledColumn | None:
    """The fast path, for plain numbers and missing marks that leave no doubt about the decimal mark."""
    if text.null_count() == len(text):
        return ProfiledColumn(Profile(), text.cast(pl.Float64), settled=True)
    start = text.head(FIRST_CELLS).to_list()
    sure = next((row for row, cell in enumerate(start) if cell and _SURE_MARK(cell)), None)
    mark = "," if sure is not None and "," in start[sure] else "."
    numbers, rest = cells.plain_numbers(text, mark)
    if len(rest) and not text.gather(rest).str.contains(cells.MISSING).all():
        return None
    if sure is None and text.str.contains(".", literal=True).any():
        return None
    fields = _number_fields(numbers)
    if sure is not None:
        fields["point" if mark == "." else "comma"] = CellCount(fields["numbers"], lines[sure], start[sure])
    if fields.get("low") or fields.get("high"):
        row = int(np.argmax(np.abs(numbers.to_numpy()) > 0))
        fields["signs"] = {"": CellCount(fields["numbers"], lines[row], text[row])}
    return ProfiledColumn(
        Profile(**fields, missing_marks=len(rest), extremes=_long_codes(text, numbers)), numbers, settled=True
    )


def _profile_any_text(text: pl.Series, lines: pl.Series) -> ProfiledColumn:
    """The slow path, which reads each cell with both decimal marks."""

    def count(mask: pl.Series) -> CellCount:
        rows = mask.arg_true()
        if rows.is_empty():
            return CellCount()
        return CellCount(len(rows), lines[rows[0]], text[rows[0]])

    _check_length(text, lines)
    point, comma, sign = cells.readings(text)
    no_point, no_comma = point.is_null(), comma.is_null()
    only_point = count(no_comma & ~no_point)
    only_comma = count(no_point & ~no_comma)
    either = count(point != comma)
    numbers = comma.fill_null(point) if only_comma.count > only_point.count else point.fill_null(comma)
    is_missing = text.str.contains(cells.MISSING)
    is_word = no_point & no_comma & ~is_missing
    words = text.filter(is_word)
    # A bare number gets the sign "", except for 0, which suits any unit.
    sign = sign.zip_with(sign.is_not_null() | (numbers == 0), pl.Series([""]))
    sign = sign.set(numbers.is_null(), None)
    profile = Profile(
        **_number_fields(numbers),
        missing_marks=int(is_missing.sum()),
        words=count(is_word),
        near_numbers=int(words.str.contains(cells.NEAR_NUMBER).sum()),
        dates=int(words.str.contains(cells.DATE).sum()),
        point=only_point,
        comma=only_comma,
        either=either,
        signs={name: count(sign == name) for name in sign.drop_nulls().unique(maintain_order=True)},
        extremes=_extremes(words),
    )
    mark_is_known = bool(only_point or only_comma or not either)
    return ProfiledColumn(profile, numbers.alias(text.name), settled=mark_is_known and not profile.words)


def _profile_typed(column: pl.Series, lines: pl.Series) -> Profile:
    """Dates, categoricals and nested values: their type says that they are no numbers."""
    rows = column.is_not_null().arg_true()
    if rows.is_empty():
        return Profile()
    words = CellCount(len(rows), lines[rows[0]], str(column[rows[0]]))
    if column.dtype.is_temporal():
        has_day = column.dtype in (pl.Date, pl.Datetime)  # unlike a duration or a time of day
        return Profile(words=words, dates=len(rows), extremes=_extremes(column.to_physical()), temporal=has_day)
    if column.dtype in (pl.Categorical, pl.Enum):
        return Profile(words=words, extremes=_extremes(column.unique().cast(pl.String)))
    return Profile(words=words, nested=True)


def _extremes(values: pl.Series) -> frozenset[str]:
    return frozenset(str(value) for value in (values.min(), values.max()) if value is not None)


def _check_length(text: pl.Series, lines: pl.Series) -> None:
    suspects = (text.str.len_bytes() > MAX_CELL_LENGTH).arg_true()
    for row in suspects:
        if len(text[row]) > MAX_CELL_LENGTH:
            raise InputError(
                f"Line {lines[row]} has a cell of {len(text[row]):,} characters, starting {text[row][:30]!r}; "
                f"the limit is {MAX_CELL_LENGTH:,}. Shorten it, or look for a quotation mark that is not closed."
            )
