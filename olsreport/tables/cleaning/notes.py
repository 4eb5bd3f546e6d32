"""Rows that may be no data: blank rows, headings, footnotes, a repeated header, and rows labelled as summaries."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from olsreport.tables import cells
from olsreport.tables.columns.profile import Profile, ProfiledColumn
from olsreport.tables.names import clean_name
from olsreport.tables.table import LINE, RowLeftOut

# The edges of a word. With \b, Polars takes 30 times as long over any text that is not ASCII.
_START, _END = r"(?:^|\W)", r"(?:\W|$)"
# Any label that might mark a summary. totals.py decides, with the sums.
SUMMARY = (
    rf"(?i){_START}(?:(?:sub|grand)?total[es]?|totaal|totaux|sum|summe|zwischensumme|(?:ins)?gesamt\w*|suma|soma|somme"
    r"|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio|média|gemiddelde?|overall|all|nation(?:al|wide)|world"
    rf"|whole|ø|combined|итого|всего|합계){_END}|^\s*(?:min|max|minimum|maximum|count|std|sd"
    r"|st(?:d|andard)?\.? ?dev(?:iation)?)[\s.:]*$"
    r"|[合总總小共累]\s*[计計]|[汇匯]\s*[总總]|总[和数额体]|平\s*均|均值|中位数|最[大小]值|标准差|全\s*[国國省市县区行部年体]"
)
_NOTE_WORDS = (
    r"(?i)^\s*(?:(?:(?:foot)?notes?|(?:data )?sources?|remarks?|quelle|hinweis|fuente|fonte|copyright"
    rf"|(?:generated|exported|printed|prepared|downloaded|updated|created) (?:on|by|at|from)){_END}"
    r"|n\.?b\.?[ :]|page \d|[*†©]|# |备?注\s*\d*\s*[:：]|[说說]明|(?:数据|资料|資料)?[来來]源|[制填]表)"
)
_KEY_AND_VALUE = r"^[^:：]{1,30}(?::$|: |：)"
_NOTE = f"{_NOTE_WORDS}|{_KEY_AND_VALUE}"
_MISTYPED = re.compile(rf"(?!\d+[-/年])[-+]?\d\S{{0,15}}$|{cells.NEAR_NUMBER}").match
_LABELS = {LINE: pl.Int64, "key": pl.String, "label": pl.String, "leading": pl.Boolean}
_LONGEST_NAME = 2  # words in the name of a case; more make a sentence


@dataclass(frozen=True)
class TextRow:
    """A row without numbers, or one that starts like a note or like the header."""

    line: int
    cells: dict[str, str]  # the filled ones, by key
    numbers: int  # how many of them are numbers

    @property
    def label(self) -> str:
        return clean_name(next(iter(self.cells.values())))

    @property
    def is_rule(self) -> bool:
        return all(re.match(cells.RULE, text) for text in self.cells.values())


@dataclass(frozen=True)
class SuspectRows:
    """The rows of one chunk that may not be data. It is true if any needs a decision, as blank ones do not."""

    blank: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.Int64))  # their lines
    text_rows: tuple[TextRow, ...] = ()
    labels: pl.DataFrame | None = None  # cells that match SUMMARY; `leading` where no number stands before them
    last_data_line: int = 0

    def __bool__(self) -> bool:
        return bool(self.text_rows) or self.labels is not None

    def without_blank(self) -> "SuspectRows":
        return replace(self, blank=self.blank.clear())


def find_suspect_rows(
    frame: pl.DataFrame, columns: Mapping[str, ProfiledColumn], header_rows: Sequence[Sequence[str]] | None
) -> SuspectRows:
    """Look through one chunk. Only a table with `header_rows` was laid out for people, with blank rows and notes."""
    if frame.is_empty():
        return SuspectRows()
    worded = [key for key, column in columns.items() if column.profile.words and _has_text_type(frame[key])]
    labels = _labels(frame, columns, worded)
    has_full_column = any(column.profile.numbers == frame.height for column in columns.values())
    if header_rows is None or (has_full_column and not worded):
        return SuspectRows(labels=labels, last_data_line=frame[LINE][-1])

    candidates = _rows_unlike_data(frame, columns, worded, header_rows)
    is_blank = pl.all_horizontal(pl.col(key).is_null() for key in columns)
    blank = candidates.filter(is_blank)[LINE]
    text_rows = []
    for values in candidates.filter(~is_blank).iter_rows(named=True):
        filled = {key: values[key] for key in columns if values[key]}
        row = TextRow(values[LINE], filled, values["numbers"])
        if _may_be_note(row, header_rows, len(columns)):
            text_rows.append(row)

    other_lines = pl.Series([*blank, *(row.line for row in text_rows)], dtype=pl.Int64)
    data_lines = frame[LINE].filter(~frame[LINE].is_in(other_lines.implode()))
    last_data_line = data_lines[-1] if len(data_lines) else 0
    return SuspectRows(blank, tuple(text_rows), labels, last_data_line)


def _rows_unlike_data(
    frame: pl.DataFrame, columns: Mapping[str, ProfiledColumn], worded: list[str], header_rows: Sequence[Sequence[str]]
) -> pl.DataFrame:
    """The rows that have no numbers, or start like a note or like the header: as text, with a count of "numbers"."""
    numbers = pl.DataFrame([column.numbers for column in columns.values()])
    counts = numbers.select(pl.sum_horizontal(pl.all().is_not_null()).alias("numbers"))
    is_unlike_data = pl.col("numbers") == 0
    if worded:
        first_text, place = pl.col(worded[0]), int(worded[0])
        names = [row[place] for row in header_rows if place < len(row)]
        starts_like_note = first_text.str.contains(_NOTE) & (pl.col("numbers") == 1)
        is_unlike_data = is_unlike_data | starts_like_note | first_text.is_in(names)
    return frame.hstack(counts).filter(is_unlike_data).with_columns(cells.text_in(key, frame) for key in columns)


def _has_text_type(column: pl.Series) -> bool:
    return column.dtype in (pl.String, pl.Categorical, pl.Enum)


def _labels(frame: pl.DataFrame, columns: Mapping[str, ProfiledColumn], worded: list[str]) -> pl.DataFrame | None:
    """The cells that might label a summary row."""
    found = []
    for key in worded:
        text = frame[key].cast(pl.String)
        if len(rows := text.str.contains(SUMMARY).arg_true()):
            before = [columns[str(place)].numbers.gather(rows).is_null() for place in range(int(key))]
            leading = pl.all_horizontal(pl.lit(True), *map(pl.lit, before))
            labels = pl.DataFrame({LINE: frame[LINE].gather(rows), "label": cells.text_of(text.gather(rows))})
            found.append(labels.with_columns(key=pl.lit(key), leading=leading).select(*_LABELS))
    return pl.concat(found) if found else None


def is_note(label: str, by_colon: bool = True) -> bool:
    """Whether a line starts like a note: with a word such as Source, or perhaps with any words and a colon."""
    return bool(re.search(_NOTE if by_colon else _NOTE_WORDS, label))


def repeats_header(row: TextRow, header_rows: Sequence[Sequence[str]]) -> bool:
    written = {int(key): clean_name(text) for key, text in row.cells.items()}
    for names in header_rows:
        filled = {place: name for place, name in enumerate(names) if name}
        if written == filled:
            return True
    return False


def _may_be_note(row: TextRow, header_rows: Sequence[Sequence[str]], width: int) -> bool:
    if row.is_rule or repeats_header(row, header_rows):
        return True
    if row.numbers:  # "Source: the bank, 2002" splits into a note and a number
        is_short = len(row.cells) <= max(2, width // 2 + 1)
        return row.numbers == 1 and is_short and is_note(row.label)
    first, *others = row.cells.values() or [""]
    if len(others) == 1 and not re.search(r"\w", first) and " " in others[0]:  # a legend, as in ": not available"
        return True
    return not any(re.match(cells.MISSING, text) or text == cells.UNCALCULATED for text in row.cells.values())


def classify_text_rows(
    found: Sequence[SuspectRows], profiles: Mapping[str, Profile], header_rows: Sequence[Sequence[str]]
) -> tuple[list[RowLeftOut], list[int]]:
    """Decide what each row of text is.

    Returns the headings and repeated headers, and the lines of the footnotes and rules. Any other row is data with
    cells missing.
    """
    rows: list[TextRow] = []
    for suspects in found:
        rows += suspects.text_rows
    last_data_line = max((suspects.last_data_line for suspects in found), default=0)
    if not last_data_line:
        return [], []
    is_text = {key: _is_text_column(rows, key, profile) for key, profile in profiles.items()}
    left_out, footnotes = [], []
    for row in rows:
        noted = is_note(row.label)
        among_numbers = [text for key, text in row.cells.items() if not is_text[key]]
        has_typo = not noted and any(map(_MISTYPED, among_numbers))
        follows_data = row.line == last_data_line + 1
        starts_with_text = is_text[next(iter(row.cells))]
        is_whole_case = follows_data and starts_with_text and _fills_numeric_columns(row, profiles)
        is_bare_name = not among_numbers and not noted and len(row.label.split()) <= _LONGEST_NAME
        if row.is_rule:
            footnotes.append(row.line)
        elif repeats_header(row, header_rows):
            left_out.append(RowLeftOut(row.line, "repeated_header", row.label))
        elif row.numbers and (row.line < last_data_line or is_whole_case):
            last_data_line = max(last_data_line, row.line)
        elif follows_data and is_bare_name:
            last_data_line = row.line  # a last case without values
        elif row.line > last_data_line and not has_typo:
            footnotes.append(row.line)
        elif noted or (len(row.cells) == 1 and not has_typo):
            left_out.append(RowLeftOut(row.line, "heading", row.label))
    return left_out, footnotes


def _is_text_column(text_rows: Sequence[TextRow], key: str, profile: Profile) -> bool:
    """Whether a column has more words than numbers, even without the rows in question."""
    other_words = profile.words.count - sum(key in row.cells for row in text_rows)
    return other_words > profile.numbers


def _fills_numeric_columns(row: TextRow, profiles: Mapping[str, Profile]) -> bool:
    return all(key in row.cells for key, profile in profiles.items() if profile.numeric)
