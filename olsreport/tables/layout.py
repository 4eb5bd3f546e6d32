"""Find the header among the first rows of a sheet, below its titles and above its data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from statistics import median_high

from olsreport.errors import InputError
from olsreport.tables import cells
from olsreport.tables.names import clean_name, split_unit
from olsreport.tables.source import Header, check_width
from olsreport.tables.table import Origin

HEAD_ROWS = 200  # the header must lie within these, unless --header-row says where it is

_YEAR = re.compile(r"(19|20)\d\d").fullmatch
_TYPO = re.compile(r"(?!(19|20)\d\d)[-<>~]?\d[\d.,]*\D{0,2}\d*").fullmatch
_RULE = re.compile(r"[-=_:+]{3,}").fullmatch
_UNIT = re.compile(
    rf"[(（\[].*[)）\]]|\w{{1,6}}/\w{{1,6}}|(in |per |[kmM])?({cells.CURRENCY}|{cells.MEASURE})"
    r"([ /'].*| ?\d+[a-z]*|m|k|bn)?|(?i:units?|单位"
    r"|count|number|no\.|pcs|persons?|people|percent|tonnes?|tons?|(thousand|million|billion)s?.*|[thsl])"
).fullmatch
_UNIT_LINE = re.compile(r"(?:单位|單位|\bunits?)\s*[:：]\s*([^)）]+)|\(\s*in ([^)]+)\)", re.I).search
_CHINESE = re.compile(r"[\u3040-\u9fff]").search


@dataclass(frozen=True)
class Row:
    line: int
    cells: Sequence[str]
    spaced: bool = False  # a space follows a delimiter, as in a sentence

    @cached_property
    def filled(self) -> dict[int, str]:
        """The cells that say something, by column. A ruled line has none."""
        filled = {place: text for place, cell in enumerate(self.cells) if (text := cell.strip())}
        return {} if all(map(_RULE, filled.values())) else filled

    @cached_property
    def numbers(self) -> set[int]:
        return {place for place, text in self.filled.items() if cells.looks_like_number(text)}

    @cached_property
    def words(self) -> set[int]:
        others = self.filled.keys() - self.numbers
        return {place for place in others if not _is_value(self.filled[place])}


@dataclass(frozen=True)
class Layout:
    header: Header
    first_line: int
    last_line: int  # the data lies below
    skipped_lines: tuple[int, ...]

    def describe(self, origin: Origin) -> Origin:
        return replace(origin, header_line=self.first_line, skipped_lines=self.skipped_lines)


def find_layout(head: Sequence[Row], header_row: int | None) -> Layout:
    rows = [row for row in head if row.filled]
    if not rows:
        raise InputError("The table is empty: it has no header and no rows.")
    check_width(max(len(row.filled) for row in rows))
    block = _given_header(rows, header_row) if header_row is not None else _found_header(rows)
    above = [row for row in rows if row.line < block[0].line]
    width = max(max(row.filled) for row in block) + 1
    header = _combine(block, width)
    found = (_UNIT_LINE(" ".join(row.filled.values())) for row in above)
    unit = next((clean_name(match[1] or match[2]) for match in found if match), None)
    return Layout(replace(header, unit=unit), block[0].line, block[-1].line, tuple(row.line for row in above))


def _is_value(text: str) -> bool:
    """Belongs among numbers, though it is none."""
    special = text.lower() in ("inf", "-inf", "true", "false", cells.UNCALCULATED.lower())
    return special or bool(re.match(cells.MISSING, text))


def _given_header(rows: list[Row], line: int) -> list[Row]:
    start = next((index for index, row in enumerate(rows) if row.line == line), None)
    if start is None:
        raise InputError(f"--header-row is {line}, but no row of names starts there. Lines are counted from 1.")
    return [rows[start], *filter(_is_unit_row, rows[start + 1 : start + 2])]


def _found_header(rows: list[Row]) -> list[Row]:
    body = [row for row in rows if row.numbers and len(row.filled) > 1] or [row for row in rows if row.numbers]
    width = median_high(len(row.filled) for row in body or rows)
    numeric = _numeric_columns(body)
    if not numeric:
        return [next(row for row in rows if len(row.filled) >= width)]
    last = _last_header_row(rows, numeric, width)
    block = [rows[last]]
    for above in reversed(rows[max(last - 2, 0) : last]):
        if not _extends(above, block, numeric):
            break
        block.insert(0, above)
    return block


def _numeric_columns(body: list[Row]) -> set[int]:
    places = set().union(*(row.numbers for row in body))
    return {p for p in places if sum(p in row.numbers for row in body) > sum(p in row.words for row in body)}


def _last_header_row(rows: list[Row], numeric: set[int], width: int) -> int:
    """The index of the row of names, or of units, that stands next above the data."""
    last: int | None = None
    data: list[Row] = []
    for index, row in enumerate(rows):
        previous = None if last is None else rows[last]
        if _names_columns(row, numeric, previous):
            if data and previous and not _were_settings(data, previous, rows[index - 1 :], width):
                break
            if (
                len(row.filled) > 1
                or (previous and _is_unit_row(row))
                or (width == 1 and not data)
                or min(row.filled) in numeric - {0}
            ):
                last, data = index, []
        elif row.numbers and (2 * len(row.filled) > width or previous) and not _is_setting(row):
            data.append(row)
            if sum(len(other.filled) >= width for other in data) >= 3:
                break
    if last is None:
        raise InputError(
            f"No header was found: line {(data or rows)[0].line} already holds numbers. Add a row of column names, "
            "pass --header-row if the names are numbers, or --transpose if they run down the first column."
        )
    return last


def _were_settings(data: list[Row], names: Row, rest: list[Row], width: int) -> bool:
    """Whether what passed for data was a few lines such as "Year, 2002", ended by a gap or by a wider header."""
    before, row, *below = rest
    is_header = len(row.filled) >= width and row.filled != names.filled and any(other.numbers for other in below)
    is_wider = all(len(other.filled) < len(row.filled) for other in data)
    after_gap = row.line > before.line + 1 and all(len(other.numbers) == 1 for other in data)
    return is_header and (is_wider or after_gap)


def _is_setting(row: Row) -> bool:
    """A line about the table, such as "Year:, 2002" or "# rows, 25"."""
    first = next(iter(row.filled.values()))
    return first.endswith((":", "：")) or first.startswith("# ")


def _names_columns(row: Row, numeric: set[int], previous: Row | None) -> bool:
    """Whether a row has words, or years, where the data has numbers."""
    if previous is not None and _is_unit_row(row):
        return True
    words = [row.filled[place] for place in row.words & numeric]
    values = [row.filled[place] for place in sorted(row.numbers)]
    if previous is None or not _is_complete(previous, numeric):
        years = [int(value) for value in values if _YEAR(value)]
        steps = {later - earlier for earlier, later in pairwise(years)}
        run_of_years = len(years) == len(values) > 1 and all(0 < abs(step) <= 10 for step in steps)
        words = [word for word in words if not _TYPO(word)] if previous else words
        return run_of_years or (bool(words) and (len(years) == len(values) or len(words) > len(values)))
    # Below a row that would do as the header, a row of typos or remarks must not pass for more of it.
    wider = len(row.filled) > len(previous.filled)
    distinct = len(set(words)) == len(numeric) > 1 or row.line > previous.line + 1
    named = len(words) > len(values) and not any(map(_TYPO, words))
    return named and (wider or distinct or len(set(previous.filled.values())) < len(previous.filled))


def _is_complete(row: Row, numeric: set[int]) -> bool:
    """Names every numeric column, except perhaps the first column."""
    return len(row.filled) > 1 and numeric - {min(numeric | row.filled.keys())} <= row.filled.keys()


def _is_unit_row(row: Row) -> bool:
    texts = [text for text in row.filled.values() if not re.match(cells.MISSING, text)]
    units = [text for text in texts if _UNIT(text)]
    is_case = len(texts) == 1 and texts[0] == row.filled.get(0)  # a group called M, with its values missing
    return not row.numbers and 2 * len(units) >= max(len(texts), 1) and not is_case


def _extends(above: Row, block: list[Row], numeric: set[int]) -> bool:
    """Whether the row above is part of the header, not a title."""
    top = block[0]
    if len(above.filled) > 1 and _is_unit_row(top) and len(block) == 1 and _is_complete(above, numeric):
        return True
    is_prose = above.spaced and not top.spaced
    has_values = any(not _YEAR(above.filled[place]) for place in above.numbers)
    if is_prose or has_values or _is_setting(above) or any(map(_UNIT_LINE, above.filled.values())):
        return False
    names = list(filter(None, _combine_names(block, max(numeric | top.filled.keys()) + 1)))
    if len(set(names)) < len(names) or not any(_is_complete(row, numeric) for row in block):
        return len(above.filled) > 1 or min(above.filled) > min(top.filled)
    covers = above.filled.keys() >= top.filled.keys() or min(above.filled) < min(top.filled)
    spans = any(split_unit(clean_name(text))[1] for text in above.filled.values())
    adjoins = above.line + "".join(above.cells).count("\n") + 1 >= top.line
    return len(above.filled) > 1 and adjoins and (covers or spans)


def _combine(block: list[Row], width: int) -> Header:
    written = tuple(tuple(clean_name(row.filled.get(place, "")) for place in range(width)) for row in block)
    names = _combine_names(block, width)
    spellings = [(alias, name) for row in written for alias, name in zip(row, names, strict=True) if alias and name]
    aliases = {alias: name for alias, name in spellings if sum(row.count(alias) for row in written) == 1}
    return Header(tuple(names), aliases if len(block) > 1 else {}, written)


def _combine_names(block: list[Row], width: int) -> list[str]:
    """One name for each column, from the header's rows. An upper cell spans the empty ones on its right."""
    units = block[-1] if len(block) > 1 and _is_unit_row(block[-1]) else Row(0, [])
    rows = [[clean_name(row.filled.get(place, "")) for place in range(width)] for row in block if row is not units]
    if len(rows) == 2 and _is_translation(*rows):
        del rows[1]
    spread = [accumulate(row, _spanned) for row in rows[:-1]]
    names = []
    for place, stack in enumerate(zip(*spread, rows[-1], strict=True)):
        used = any(row[place] for row in rows)
        names.append(_joined(stack, clean_name(units.filled.get(place, ""))) if used else "")
    return names


def _spanned(left: str, cell: str) -> str:
    return cell or left


def _is_translation(upper: list[str], lower: list[str]) -> bool:
    in_two_scripts = bool(_CHINESE("".join(upper))) != bool(_CHINESE("".join(lower)))
    return (
        in_two_scripts and len(set(upper)) == len(upper) and all(a or not b for a, b in zip(upper, lower, strict=True))
    )


def _joined(stack: Sequence[str], unit_cell: str) -> str:
    texts = list(dict.fromkeys(filter(None, stack)))
    no_unit = unit_cell in texts or re.match(cells.MISSING, unit_cell) or unit_cell.lower() in ("unit", "units", "单位")
    unit = None if no_unit else unit_cell.strip("()（）[] ")
    if len(texts) == 1 and (not unit or split_unit(texts[0])[1]):
        return texts[0]
    labels, units = zip(*map(split_unit, texts), strict=True)
    name, unit = " ".join(labels), unit or next(filter(None, reversed(units)), None)
    if not unit:
        return name
    return f"{name}（{unit}）" if _CHINESE(name) else f"{name} ({unit})"
