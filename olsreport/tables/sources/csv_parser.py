"""Split delimited text into chunks that end where a row ends, and parse a chunk into cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np
import polars as pl

from olsreport.errors import InputError
from olsreport.tables.chunks.storage import rows_per_chunk
from olsreport.tables.header.row import Row
from olsreport.tables.limits import MAX_CELL_LENGTH, MAX_ROW_BYTES
from olsreport.tables.sources.source import CELLS
from olsreport.tables.table import LINE

_QUOTE, _NEWLINE, _RETURN = b'"\n\r'


@dataclass(frozen=True)
class TextChunk:
    """Whole rows of delimited text, not yet parsed."""

    data: bytes  # UTF-8
    first_line: int
    lines: int
    regular: bool  # every quotation mark is where the CSV standard allows it, so Polars can parse it


def text_chunks(blocks: Iterable[bytes], delimiter: str, first_line: int, width: int) -> Iterator[TextChunk]:
    """Cut blocks of bytes where a row ends, and carry the rest over to the next. Chunks of blank lines are skipped."""
    rest, line = b"", first_line
    is_blank = re.compile(rb"[ \r\n%b]*" % re.escape(delimiter.encode())).fullmatch
    for block, lines in _with_few_lines(blocks, width):
        lines += rest.count(b"\n")
        data = rest + block
        end, regular = _last_row_end(data, delimiter)
        data, rest = data[:end], data[end:]
        if len(rest) > MAX_ROW_BYTES:
            raise _unclosed(line + data.count(b"\n"))
        if data:
            lines -= rest.count(b"\n")
            if not is_blank(data):
                yield TextChunk(data, line, lines, regular)
            line += lines
    if rest:
        yield TextChunk(rest, line, rest.count(b"\n") + 1, regular=False)


def _with_few_lines(blocks: Iterable[bytes], width: int) -> Iterator[tuple[bytes, int]]:
    """Each block and its line feeds. One of nearly empty lines is divided, as each becomes a whole row of cells."""
    most = rows_per_chunk(width)
    for block in blocks:
        is_end = np.frombuffer(block, np.uint8) == _NEWLINE
        lines = int(np.count_nonzero(is_end))
        if lines <= most or 2 * lines * width <= len(block):
            yield block, lines
            continue
        cuts = [0, *(np.flatnonzero(is_end)[most - 1 :: most] + 1), len(block)]
        for start, end in pairwise(cuts):
            yield block[start:end], int(np.count_nonzero(is_end[start:end]))


def with_plain_line_ends(data: bytes) -> bytes:
    """Make a lone carriage return a line feed, since Polars takes only LF and CRLF."""
    if b"\r" not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    following = codes[np.minimum(np.flatnonzero(codes == _RETURN) + 1, len(codes) - 1)]
    if (following == _NEWLINE).all():
        return data
    return re.sub(rb"\r+\n|\r", b"\n", data)


def _last_row_end(data: bytes, delimiter: str) -> tuple[int, bool]:
    """Where the last whole row ends, and whether the quotation marks are all where the CSV standard allows them."""
    end = data.rfind(b"\n") + 1
    if b'"' not in data:
        return end, True
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    is_edge = np.zeros(256, bool)  # by byte: whether it may stand outside a quotation mark
    is_edge[[_QUOTE, _NEWLINE, _RETURN, delimiter.encode()[0]]] = True
    before_opening = codes[np.maximum(quotes[::2] - 1, 0)]
    after_closing = codes[np.minimum(quotes[1::2] + 1, len(codes) - 1)]
    if is_edge[before_opening].all() and is_edge[after_closing].all():
        # After an odd number of marks, a line break is inside a cell.
        while (marks_before := int(np.searchsorted(quotes, end))) % 2:
            end = data.rfind(b"\n", 0, quotes[marks_before - 1]) + 1
        return end, True
    # As in Excel, a quotation mark opens a cell only at its start: the one in `12" pipe` is text.
    mark = re.escape(delimiter.encode())
    cell = rb'(?: *+"(?:[^"]++|"")*+"|(?! *"))(?:(?!%b)[^\n])*+' % mark
    rows = re.match(rb"(?:%b(?:%b%b)*+\n)*+" % (cell, mark, cell), data)
    return rows.end() if rows else 0, False


def rows_of(text: str, delimiter: str, first_line: int = 1, *, whole: bool = True) -> Iterator[Row]:
    """Parse with Python's forgiving reader. Unless the text is `whole`, its last row may be cut short."""
    lines = list(io.StringIO(text))
    if delimiter == " ":
        lines = [line.strip() + "\n" for line in lines]
    reader = csv.reader([*lines, ""], delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            span = lines[start : reader.line_num]
            if reader.line_num > start + 1 and whole:  # a stray quotation mark would swallow the rows below
                list(csv.reader(span, delimiter=delimiter, skipinitialspace=True, strict=True))
            yield Row(first_line + start, cells, spaced=f"{delimiter} " in "".join(span))
            start = reader.line_num
    except csv.Error as error:
        raise _unclosed(first_line + start) from error


@dataclass(frozen=True)
class Unparsed:
    """A raw chunk: LINE, `width` columns, one more for whatever a row has beyond them, and CELLS if a row is short."""

    text: TextChunk
    delimiter: str
    width: int
    usual: int  # number of cells, which a trailing delimiter makes larger than the width
    encoding: str

    def __call__(self) -> pl.DataFrame:
        """With every cell as text."""
        frame = self.typed({})
        if frame is not None:
            return frame
        # The slower reader takes longer rows, and can say where a fault is.
        text = decode(self.text.data, self.text.first_line, self.encoding)
        return self._with_short_rows(_frame_of(rows_of(text, self.delimiter, self.text.first_line), self.width))

    def head(self, lines: int) -> pl.DataFrame | None:
        """Its first lines, of which it must have more, as text. None if Polars cannot parse them."""
        data = b"".join(islice(io.BytesIO(self.text.data), lines))
        return replace(self, text=replace(self.text, data=data, lines=lines)).typed({})

    def typed(self, types: Mapping[str, pl.DataType]) -> pl.DataFrame | None:
        """With these columns parsed to these types, and the others as text. None if Polars cannot do that."""
        text, delimiter = self.text, self.delimiter
        if not text.regular or delimiter == " " or not delimiter.isascii():
            return None
        schema = {str(place): types.get(str(place), pl.String()) for place in range(self.width + 1)}
        try:
            frame = pl.read_csv(
                text.data, has_header=False, separator=delimiter, schema=schema, missing_columns="insert"
            )
            if types and frame.height != text.lines:  # a line break may have been in one of those cells
                return None
            frame = frame.with_columns(_lines(frame, text)).rechunk()
            if frame[str(self.width - 1)].has_nulls():  # some rows may be short
                frame = self._with_short_rows(frame.hstack([_cell_counts(text, delimiter)]))
        except pl.exceptions.PolarsError:
            return None
        return frame

    def _with_short_rows(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Keep CELLS for the short rows alone."""
        short = pl.when((pl.col(CELLS) < self.usual) & pl.col(str(self.width - 1)).is_null()).then(CELLS)
        frame = frame.with_columns(short)
        return frame if frame[CELLS].count() else frame.drop(CELLS)


def _lines(frame: pl.DataFrame, chunk: TextChunk) -> pl.Expr:
    """The line on which each row starts, allowing for line breaks inside cells."""
    lines = pl.int_range(chunk.first_line, chunk.first_line + frame.height, dtype=pl.Int64)
    if frame.height != chunk.lines:
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)).cast(pl.Int64)
        lines = lines + breaks.cum_sum() - breaks
    return lines.alias(LINE)


def _cell_counts(chunk: TextChunk, delimiter: str) -> pl.Series:
    """How many cells each row has. Polars gives null alike for a cell that is empty and for one that is not there."""
    codes = np.frombuffer(chunk.data, np.uint8)
    ends = (codes == ord(delimiter)) | (codes == _NEWLINE)
    if b'"' in chunk.data:
        ends &= ~np.logical_xor.accumulate(codes == _QUOTE)
    row_ends = np.flatnonzero(codes[np.flatnonzero(ends)] == _NEWLINE)
    return pl.Series(CELLS, np.diff(row_ends, prepend=-1), pl.Int64)


def _frame_of(rows: Iterable[Row], width: int) -> pl.DataFrame:
    records = []
    for row in rows:
        named = [cell or None for cell in row.cells[:width]]
        lacking = [None] * (width - len(row.cells))
        first_extra = next(filter(str.strip, row.cells[width:]), None)
        records.append([*named, *lacking, first_extra, row.line, len(row.cells)])
    texts = {str(place): pl.String for place in range(width + 1)}
    return pl.DataFrame(records, schema={**texts, LINE: pl.Int64, CELLS: pl.Int64}, orient="row")


def decode(data: bytes, first_line: int, encoding: str) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise undecodable(first_line + data.count(b"\n", 0, error.start), encoding) from error


def undecodable(line: int, encoding: str) -> InputError:
    return InputError(
        f"Line {line} is not text in the encoding {encoding}. "
        "Name the right one with --encoding, such as gb18030 or cp1252, or save the file as UTF-8."
    )


def _unclosed(line: int) -> InputError:
    return InputError(
        f"Line {line} has a quotation mark that is not closed, or a cell of over {MAX_CELL_LENGTH:,} characters. "
        'Close or remove the mark; inside a quoted cell, write it twice ("").'
    )
