"""The first pass over a file: profile every column on all its rows, and note the rows that may not be data."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from operator import add
from typing import Any

import polars as pl

from olsreport.errors import InputError
from olsreport.tables.cells import QUOTED_LENGTH, SCALES, text_in
from olsreport.tables.chunks.storage import ChunkStore, Derived, narrowed_chunk
from olsreport.tables.cleaning.notes import SuspectRows, find_suspect_rows
from olsreport.tables.columns.plain_numbers import parse_with_numbers
from olsreport.tables.columns.profile import Profile, ProfiledColumn, profile_column
from olsreport.tables.sources.csv_parser import Unparsed
from olsreport.tables.sources.source import CELLS, RawChunk, Source
from olsreport.tables.table import LINE

EXACTLY_DISTINCT_ROWS = 2_000_000  # beyond this, a share of the values stands for all of them
_CHUNKS_TO_LOOK_BACK = (3, 10)  # an account first repeats in the next month, which may be some chunks on


@dataclass(frozen=True)
class ScannedChunk:
    """What the scan found in one chunk."""

    rows: int
    last_line: int
    profiles: dict[str, Profile]  # by key
    suspects: SuspectRows
    load: Any = None  # the RawChunk that gives these rows again
    converted: frozenset[str] = frozenset()  # columns kept as numbers, without their text
    has_short_rows: bool = False


@dataclass(frozen=True)
class Scan:
    """What the first pass found in a source, with the means to ask more of its rows.

    A column is known by its key, which is its place as text: "0", "1" and so on.
    """

    source: Source
    chunks: tuple[ScannedChunk, ...]
    _distinct: dict[str, bool] = field(default_factory=dict, init=False)

    @cached_property
    def rows(self) -> int:
        return sum(chunk.rows for chunk in self.chunks)

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """The profile of each whole column, by key."""
        profiles = {}
        for place in range(len(self.source.header.names)):
            key = str(place)
            of_chunks = [chunk.profiles[key] for chunk in self.chunks]
            profiles[key] = reduce(add, of_chunks) if of_chunks else Profile()
        return profiles

    @cached_property
    def keys(self) -> dict[str, str]:
        """The key of each column, by name. Only the first column, or an index, may have values but no name."""
        header = self.source.header
        keys: dict[str, str] = {}
        for place, name in enumerate(header.names):
            key = str(place)
            if name:
                keys[name] = key
            elif self.profiles[key].filled:
                if keys and place != header.index:
                    raise self._unnamed(key)
                keys[""] = key
        return keys

    @property
    def suspects(self) -> list[SuspectRows]:
        return [chunk.suspects for chunk in self.chunks]

    def summary_labels(self, except_lines: Sequence[int]) -> pl.DataFrame | None:
        """The cells that might label a total or an average, as in SuspectRows.labels."""
        found = [suspects.labels for suspects in self.suspects if suspects.labels is not None]
        if not found:
            return None
        return pl.concat(found).filter(~pl.col(LINE).is_in(except_lines))

    def map(self, work: Callable[[pl.LazyFrame], Any]) -> Iterator[Any]:
        """Make a pass over the raw chunks."""
        return self.source.mapper(partial(_apply, work), [chunk.load for chunk in self.chunks])

    def map_column(self, key: str, work: Callable[[pl.LazyFrame], Any]) -> Iterator[Any]:
        """A pass that needs only this column and LINE. A wide table may take one for each of its columns."""
        loads = [narrowed_chunk(chunk.load, {LINE, key}) for chunk in self.chunks]
        return self.source.mapper(partial(_apply, work), loads)

    def without(self, lines: Collection[int]) -> "Scan":
        """The scan as if these lines had never been there. Only the chunks that hold them are read again."""
        if not lines:
            return self
        dropped = pl.Series(sorted(lines), dtype=pl.Int64)
        last_lines = pl.Series([chunk.last_line for chunk in self.chunks], dtype=pl.Int64)
        shortened = {}
        start = 0
        for index, end in enumerate(dropped.search_sorted(last_lines, "right")):
            if end > start:
                shortened[index] = Derived(_WithoutLines(dropped[start:end]), self.chunks[index].load)
            start = end

        chunks = list(self.chunks)
        results = self.source.mapper(_ChunkScanner(None, find_suspects=False), list(shortened.values()))
        for (index, load), result in zip(shortened.items(), results, strict=True):
            chunks[index] = replace(result, load=load, last_line=chunks[index].last_line)
        return Scan(self.source, tuple(chunks))

    def rewritten(
        self, key: str, rewrite: Callable[[pl.Series], pl.Series], amend: Callable[[Profile], Profile] | None = None
    ) -> "Scan":
        """The scan with one column rewritten as each chunk is loaded. `amend` adds to the column's new profile."""
        loads = [Derived(partial(_rewrite, key, rewrite), chunk.load) for chunk in self.chunks]
        profiles = self.source.mapper(partial(_apply, partial(_profile_of, key)), loads)
        chunks = []
        for chunk, load, profile in zip(self.chunks, loads, profiles, strict=True):
            if key in chunk.converted:  # only the first profile saw its text
                old = chunk.profiles[key]
                profile = replace(profile, point=old.point, comma=old.comma, signs=old.signs)
            chunks.append(
                replace(chunk, load=load, profiles=chunk.profiles | {key: amend(profile) if amend else profile})
            )
        return Scan(self.source, tuple(chunks))

    def is_distinct(self, key: str) -> bool:
        """Whether no value occurs twice."""
        if key not in self._distinct:
            one_in = self.rows // EXACTLY_DISTINCT_ROWS + 1
            by_number = not self.profiles[key].words and not self.profiles[key].missing_marks
            hashes = pl.Series(dtype=pl.UInt64)
            for count, found in enumerate(self.map_column(key, partial(_hashes, key, by_number, one_in)), 1):
                hashes.append(found)
                looked_at = hashes if count in _CHUNKS_TO_LOOK_BACK else found
                if looked_at.n_unique() < len(looked_at):
                    break
            self._distinct[key] = hashes.n_unique() == len(hashes)
        return self._distinct[key]

    def levels(self, key: str, most: int) -> set[str]:
        """A column's different texts. The search stops once there are more than `most`."""
        levels: set[str] = set()
        for found in self.map_column(key, partial(_levels, key, most)):
            levels.update(found)
            if len(levels) > most:
                break
        return levels

    def has_match(self, key: str, pattern: str) -> bool:
        return any(self.map_column(key, partial(_has_match, key, pattern)))

    def texts(self, key: str, lines: Sequence[int]) -> dict[int, str]:
        """A column's cells on these lines."""
        texts: dict[int, str] = {}
        for found in self.map_column(key, partial(_cells, key, lines)):
            texts.update(found.iter_rows())
        return texts

    def _unnamed(self, key: str) -> InputError:
        line, text = next(found.row(0) for found in self.map_column(key, partial(_cells, key, None)) if found.height)
        hint = " If a cell holds the delimiter, put it in quotation marks." if self.source.origin.delimiter else ""
        return InputError(
            f"Line {line} has more cells than the header has names: {text[:QUOTED_LENGTH]!r} is in a column "
            f"without a name. Name the column or remove the cell.{hint}"
        )


def scan_source(source: Source, keep_text: Collection[str]) -> Scan:
    """Scan every chunk of a source.

    A streamed source cannot be read again, so its chunks are stored. If there are several, columns of numbers are
    stored as numbers, except those whose keys are in `keep_text`.
    """
    chunks = source.chunks()
    header_rows = source.header.rows if source.laid_out else None
    if source.streamed:
        is_small = isinstance(chunks, tuple)
        text_keys = None if is_small else frozenset(keep_text)
        scanner = _ChunkScanner(header_rows, find_suspects=True, store=ChunkStore(), keep_text=text_keys)
        scan = scanner if is_small else partial(scanner.with_shortcut, threading.Event())
        return Scan(source, tuple(source.mapper(scan, chunks)))  # type: ignore[arg-type]

    chunks = tuple(chunks)
    results = source.mapper(_ChunkScanner(header_rows, find_suspects=True), chunks)
    scanned = []
    for result, load in zip(results, chunks, strict=True):
        if len(result.suspects.blank):
            load = Derived(_WithoutLines(result.suspects.blank), load)
        scanned.append(replace(result, load=load))
    return Scan(source, tuple(scanned))


@dataclass(frozen=True)
class _ChunkScanner:
    """Scans one chunk, and keeps it if there is a store."""

    header_rows: Sequence[Sequence[str]] | None
    find_suspects: bool
    store: ChunkStore | None = None
    keep_text: frozenset[str] | None = None  # None keeps it all

    def __call__(self, load: RawChunk) -> ScannedChunk:
        frame = load()
        if isinstance(frame, pl.LazyFrame):
            frame = frame.collect()
        columns = _profiled(frame, {})
        suspects = find_suspect_rows(frame, columns, self.header_rows) if self.find_suspects else SuspectRows()
        return self._scanned(frame, columns, suspects)

    def with_shortcut(self, failed: threading.Event, load: RawChunk) -> ScannedChunk:
        """Try to parse plain numbers straight to numbers. Once that has `failed`, it is not worth another try."""
        if isinstance(load, Unparsed) and not failed.is_set() and (parsed := parse_with_numbers(load, self._converts)):
            frame, columns = parsed[0], _profiled(*parsed)
            suspects = find_suspect_rows(frame, columns, self.header_rows)
            if not suspects:
                return self._scanned(frame, columns, suspects)
        failed.set()
        return self(load)

    def _scanned(self, frame: pl.DataFrame, columns: dict[str, ProfiledColumn], suspects: SuspectRows) -> ScannedChunk:
        lines = frame[LINE]
        result = ScannedChunk(
            rows=frame.height - len(suspects.blank),
            last_line=lines[-1] if len(lines) else 0,
            profiles={key: column.profile for key, column in columns.items()},
            suspects=suspects,
            has_short_rows=CELLS in frame,
        )
        if self.store is None:
            return result

        numbers = []
        if not suspects:  # otherwise the chunk may be scanned again, which needs its text
            numbers = [column.numbers for key, column in columns.items() if self._converts(key, column)]
        if numbers:
            frame = frame.with_columns(numbers)
        if len(suspects.blank):
            frame = _WithoutLines(suspects.blank)(frame).collect()
        converted = frozenset(column.name for column in numbers if column.count())
        return replace(result, load=self.store.keep(frame), converted=converted, suspects=suspects.without_blank())

    def _converts(self, key: str, column: ProfiledColumn) -> bool:
        """Whether to store a column as numbers, without its text."""
        if self.keep_text is None or key in self.keep_text:
            return False
        profile = column.profile
        may_be_codes = key == "0" and profile.whole
        may_be_words = profile.missing_marks and not profile.numbers
        may_change_scale = any(sign.removesuffix("元").endswith(tuple(SCALES)) for sign in profile.signs)
        return column.settled and not (may_be_codes or may_be_words or may_change_scale)


def _profiled(frame: pl.DataFrame, known: dict[str, ProfiledColumn]) -> dict[str, ProfiledColumn]:
    lines, keys = frame[LINE], [key for key in frame.columns if key not in (LINE, CELLS)]
    return {key: known.get(key) or profile_column(frame[key], lines) for key in keys}


def _apply(work: Callable[[pl.LazyFrame], Any], chunk: RawChunk) -> Any:
    return work(chunk().lazy())


def _rewrite(key: str, rewrite: Callable[[pl.Series], pl.Series], chunk: pl.DataFrame | pl.LazyFrame) -> pl.LazyFrame:
    frame = chunk.lazy()
    return frame.with_columns(rewrite(frame.select(key).collect().to_series()).alias(key))


def _profile_of(key: str, chunk: pl.LazyFrame) -> Profile:
    frame = chunk.select(LINE, key).collect()
    return profile_column(frame[key], frame[LINE]).profile


@dataclass(frozen=True)
class _WithoutLines:
    lines: pl.Series

    def __call__(self, frame: pl.DataFrame | pl.LazyFrame) -> pl.LazyFrame:
        return frame.lazy().filter(~pl.col(LINE).is_in(self.lines.implode()))

    def making_only(self, names: Collection[str]) -> tuple["_WithoutLines", set[str]]:
        return self, {LINE, *names}


def _hashes(key: str, by_number: bool, one_in: int, frame: pl.LazyFrame) -> pl.Series:
    """The hashes of a column's values, or of a sample of them. Equal values are in the sample together."""
    dtype = frame.collect_schema()[key]
    is_typed = dtype.is_temporal() or (by_number and dtype.is_integer())
    values = pl.col(key) if is_typed else text_in(key, frame)
    hashes = frame.select(values.drop_nulls().hash()).collect().to_series()
    if one_in > 1:
        return hashes.filter(hashes % one_in == 0)
    return hashes


def _levels(key: str, most: int, frame: pl.LazyFrame) -> list[str]:
    levels = frame.select(pl.col(key).unique()).select(text_in(key, frame).drop_nulls().unique())
    return levels.head(most + 1).collect().to_series().to_list()


def _has_match(key: str, pattern: str, frame: pl.LazyFrame) -> bool:
    return frame.select(text_in(key, frame).str.contains(pattern).any()).collect().item()


def _cells(key: str, lines: Sequence[int] | None, frame: pl.LazyFrame) -> pl.DataFrame:
    """The filled cells on these lines, or else the first one."""
    filled = frame.select(LINE, text_in(key, frame)).drop_nulls()
    if lines is None:
        return filled.head(1).collect()
    return filled.filter(pl.col(LINE).is_in(lines)).collect()
