"""CSV and its relatives: work out the encoding, delimiter and layout from the start, then stream the rest."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from statistics import median_high, median_low
from typing import IO

import chardet
import numpy as np

from olsreport.errors import InputError
from olsreport.spec import Reading
from olsreport.tables.header.locate import HEAD_ROWS, locate_header
from olsreport.tables.header.row import Row
from olsreport.tables.limits import MAX_ROW_BYTES
from olsreport.tables.sources import csv_parser, grid
from olsreport.tables.sources.source import RawChunk, Source
from olsreport.tables.table import Origin

# Each chunk has a fixed cost, but each thread holds several times its size. The sums' last digits depend on it too.
CHUNK_BYTES = 8 * 2**20
ENCODING_BYTES = 6 * 2**20  # are searched for text that is not ASCII
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5", "cp932", "cp1252")

_DELIMITERS = "\t;|,，"  # a tie goes to the earlier, since commas also occur inside numbers
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
# Each column of a chunk has a fixed cost as well, so a wider table's chunks grow, to keep some 5,000 rows each.
_MANY_COLUMNS, _MOST_GROWTH = 250, 4
_SAMPLE_BYTES = 200_000
_SAMPLE_LINES = 30  # from each end of the head
_ASCII_SAMPLE_BYTES = 1000
_FEWEST_HEAD_LINES = 40  # below the header, however long they are
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_NOT_TEXT = "This is not a text file, a workbook or Parquet. Save the table as CSV or xlsx."


def read_delimited(file: IO[bytes], size: int, origin: Origin, reading: Reading) -> Source:
    """Open delimited text. `size` is only for the progress bar, and is 0 if it is not known."""
    encoding = encoding_of(file, reading)
    head = _head(file, encoding, reading.header_row or 0)
    if head.rstrip("\0").count("\0") > _stray_controls(len(head)):
        raise InputError(_NOT_TEXT)
    delimiter = _given_delimiter(reading.delimiter) if reading.delimiter else _found_delimiter(head)
    origin = replace(origin, encoding=encoding, delimiter=delimiter)
    if reading.transpose:
        return grid.read_grid(_even_rows(whole_text(file, encoding), delimiter), origin, reading)

    rows = [row for row in csv_parser.rows_of(head, delimiter, whole=False) if row.cells[:1] != ["sep="]]
    location = locate_header(rows, reading.header_row)
    body = [row for row in rows if row.line > location.last_line]
    body_line = body[0].line if body else head.count("\n") + 2
    width = len(location.header.names)
    cell_counts = [len(row.cells) for row in body if any(row.cells)]
    usual = max(width, median_low(cell_counts or [width]))

    chunk_bytes = int(CHUNK_BYTES * np.clip(width / _MANY_COLUMNS, 1, _MOST_GROWTH))

    def chunks() -> Iterable[RawChunk]:
        blocks = _without_lines(_blocks(file, encoding, chunk_bytes), body_line - 1)
        texts = csv_parser.text_chunks(blocks, delimiter, body_line, width)
        parsers = (csv_parser.Unparsed(text, delimiter, width, usual, encoding) for text in texts)
        first_two = tuple(islice(parsers, 2))
        if len(first_two) < 2 and size <= CHUNK_BYTES:
            return first_two  # as a tuple, a lone chunk is parsed without threads
        return chain(first_two, parsers)

    header = replace(location.header, names=(*location.header.names, ""))  # for cells beyond the last name
    return Source(header, location.describe(origin), chunks, streamed=True, expected_chunks=size // chunk_bytes + 1)


def _even_rows(text: str, delimiter: str) -> grid.Grid:
    """The rows of a table to transpose. One omitted cell would give all the later values to the wrong cases."""
    rows = list(csv_parser.rows_of(text, delimiter))
    variables = [row for row in rows if len(row.filled) > 2]
    width = max((max(row.filled) + 1 for row in variables), default=0)
    for row in variables:
        if len(row.cells) < width and len(row.numbers) > 1:
            raise InputError(
                f"Line {row.line} has too few cells, {len(row.cells)} of {width}, so its values may belong to other "
                "cases. Add the cell that is lacking, empty or as NA."
            )
    return [list(row.cells) for row in rows]


def encoding_of(file: IO[bytes], reading: Reading) -> str:
    """The encoding that was given, or else the one detected, under Python's name for it."""
    file.seek(0)
    start = file.read(ENCODING_BYTES)
    plain = start.translate(None, _CONTROLS)
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_utf16 and len(start) - len(plain) <= _stray_controls(len(start)):
        start = plain
    name = reading.encoding or chardet.detect(_encoding_sample(start), include_encodings=ENCODINGS)["encoding"]
    if name is None:
        raise InputError(_NOT_TEXT)
    try:
        "a".encode(name)
    except (LookupError, ValueError) as error:
        raise InputError(f"The encoding {name!r} is not known. Try utf-8, gb18030, big5 or cp1252.") from error
    return codecs.lookup(name).name.replace("ascii", "utf-8")


def _stray_controls(length: int) -> int:
    """How many control characters may have strayed into text. Binary files and UTF-16 have far more."""
    return length // 100


def _encoding_sample(start: bytes) -> bytes:
    """The bytes to detect the encoding from. Plain ASCII says nothing, so they begin at the first other line."""
    if start.isascii():
        return start[:_ASCII_SAMPLE_BYTES]
    first = int(np.argmax(np.frombuffer(start, np.uint8) > 127))
    if b"\0" in start[:first]:  # UTF-16, which must not be cut within a character
        return start[:_SAMPLE_BYTES]
    line_start = start.rfind(b"\n", 0, first) + 1
    return start[line_start : line_start + _SAMPLE_BYTES]


def whole_text(file: IO[bytes], encoding: str) -> str:
    data = bytearray()
    for block in _blocks(file, encoding, CHUNK_BYTES):
        data += block
        grid.check_size(len(data))
    return csv_parser.decode(bytes(data), 1, encoding)


def _blocks(file: IO[bytes], encoding: str, size: int) -> Iterator[bytes]:
    """The file as UTF-8, in blocks of bytes that mostly end with a line, and the last of which does."""
    blocks = _raw_blocks(file, size)
    if not encoding.startswith("utf-8"):
        blocks = _recoded(blocks, encoding)
    returns = b""  # carriage returns at the end of a block, whose line feed may be in the next
    last_byte = b"\n"
    for index, block in enumerate(blocks):
        if index == 0:
            block = block.removeprefix(codecs.BOM_UTF8)
        data = returns + block
        kept = data.rstrip(b"\r")
        returns = data[len(kept) :]
        last_byte = kept[-1:] or last_byte
        yield csv_parser.with_plain_line_ends(kept)
    if last_byte != b"\n":
        yield b"\n"


def _raw_blocks(file: IO[bytes], size: int) -> Iterator[bytes]:
    file.seek(0)
    while block := file.read(size):
        yield block + file.readline(size)


def _recoded(blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        for block in chain(blocks, [b""]):
            text = decoder.decode(block, final=not block)
            line += text.count("\n")
            yield text.encode()
    except UnicodeError as error:
        raise csv_parser.undecodable(line + block.count(b"\n", 0, getattr(error, "start", 0)), encoding) from error


def _head(file: IO[bytes], encoding: str, header_row: int) -> str:
    """The first lines, among which the header is sought. There are fewer if they are very long."""
    wanted = header_row + HEAD_ROWS
    data, seen = b"", 0
    for block in _blocks(file, encoding, _SAMPLE_BYTES):
        data += block
        seen += block.count(b"\n")
        has_enough = len(data) > _SAMPLE_BYTES and seen > header_row + _FEWEST_HEAD_LINES
        if seen > wanted or has_enough or len(data) > MAX_ROW_BYTES:
            break
    lines = data.split(b"\n", wanted)
    whole_lines = lines[:-1] or lines
    return csv_parser.decode(b"\n".join(whole_lines), 1, encoding)


def _without_lines(blocks: Iterable[bytes], lines: int) -> Iterator[bytes]:
    """Skip the first lines, and join the closing line feed to its block so that a small file is one chunk."""
    last = b""
    for block in blocks:
        if lines:
            *skipped, block = block.split(b"\n", lines)
            lines -= len(skipped)
            if lines:
                block = b""
        if len(block) > 1:
            yield last
            last = block
        else:
            last += block
    yield last


def _given_delimiter(name: str) -> str:
    delimiter = _DELIMITER_NAMES.get(name.lower(), name)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"The delimiter must be one character, such as ';', or the word tab or space, not {name!r}.")
    return delimiter


def _found_delimiter(head: str) -> str:
    """The delimiter that the file declares, or the best of those that split most lines. Spaces are the last resort."""
    if declared := re.match(r'sep=([^"\r\n])\r?\n', head):
        return declared[1]
    lines = head.split("\n")
    first, rest = lines[:_SAMPLE_LINES], lines[_SAMPLE_LINES:]
    sample = "\n".join(first + rest[-_SAMPLE_LINES:])
    for candidates in (_DELIMITERS, " "):
        splits = {}
        for delimiter in candidates:
            if delimiter in sample and (rows := _split_sample(sample, delimiter)):
                splits[delimiter] = rows
        if len(splits) > 1:
            return max(splits, key=lambda delimiter: _merit(splits[delimiter]))
        if splits:
            return next(iter(splits))
    return ","


def _merit(rows: list[Row]) -> tuple[bool, int]:
    """How good a split is: whether it has a row of names, and then how much of the text is in unbroken numbers."""
    has_names = any(len(row.filled) > 1 and row.holds_only_years for row in rows)
    characters = 0
    for row in rows:
        characters += sum(len(row.filled[place]) for place in row.numbers)
    return has_names, characters


def _split_sample(sample: str, delimiter: str) -> list[Row]:
    """The rows, if this delimiter splits them as a table would be split, and otherwise none."""
    rows = []
    for line in filter(str.strip, sample.splitlines()):
        cells = re.sub(r'"[^"]*"', "_", line).split(delimiter)
        if delimiter == " ":  # a run of spaces is one delimiter
            cells = list(filter(None, cells))
        rows.append(Row(0, cells))
    if delimiter == " ":
        is_plausible = any(row.numbers for row in rows)
    else:
        is_plausible = sum(len(row.cells) > 1 for row in rows) >= min(3, len(rows))
    return rows if is_plausible and _splits_most_data(rows) else []


def _splits_most_data(rows: list[Row]) -> bool:
    with_digits = [row for row in rows if re.search(r"\d", "".join(row.cells))]
    return median_high(len(row.cells) for row in with_digits or rows) > 1
