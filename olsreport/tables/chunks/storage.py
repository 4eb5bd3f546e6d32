"""Ways to keep a chunk until the next pass: in memory, in a temporary file, or derived from another chunk."""

import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO, Any, Generic, NamedTuple, Protocol, TypeVar, runtime_checkable

import polars as pl

from olsreport.errors import RenderError
from olsreport.tables.chunks.packing import Packing, pack
from olsreport.tables.table import Chunk, DataTable

Value = TypeVar("Value")

CHUNK_ROWS = 250_000
CHUNK_CELLS = 1_500_000
MEMORY_BYTES = 32 * 2**20  # what a ChunkStore holds before it turns to the disk
REMEMBERED_BYTES = 4 * 2**30  # a larger table is read from its source on every pass
_STRING_OVERHEAD = 16  # bytes besides its text, which Polars' estimate leaves out


def rows_per_chunk(columns: int) -> int:
    return max(1, min(CHUNK_ROWS, CHUNK_CELLS // max(columns, 1)))


@dataclass(frozen=True)
class InMemory(Generic[Value]):
    """A value that is already loaded, in the form of a function that loads it."""

    value: Value

    def __call__(self) -> Value:
        return self.value


@runtime_checkable
class Narrowable(Protocol):
    """A chunk that loads sooner if only some columns are wanted."""

    def narrowed(self, names: Collection[str]) -> Callable[[], Any]: ...


@runtime_checkable
class NarrowableFunction(Protocol):
    def making_only(self, names: Collection[str]) -> tuple[Callable[[Any], Any], set[str]]:
        """The function for only these columns of its result, and the columns that it then needs."""


@dataclass(frozen=True)
class Derived(Generic[Value]):
    """A chunk that is a function of another. Unlike a closure, it can be pickled, and taken apart for Dask."""

    function: Callable[[Any], Value]
    source: Callable[[], Any]

    def __call__(self) -> Value:
        return self.function(self.source())

    def narrowed(self, names: Collection[str]) -> "Derived[Value]":
        if not isinstance(self.function, NarrowableFunction):
            return self
        function, needs = self.function.making_only(names)
        return Derived(function, narrowed_chunk(self.source, needs))


def derived(table: DataTable, function: Callable[[pl.DataFrame], pl.DataFrame]) -> DataTable:
    """The table with a function applied to each chunk as it is loaded."""
    return replace(table, chunks=tuple(Derived(function, chunk) for chunk in table.chunks))


def narrowed(table: DataTable, names: Collection[str]) -> DataTable:
    """For a pass that needs only these columns. Its chunks have the same rows, and may have other columns too."""
    return replace(table, chunks=tuple(narrowed_chunk(chunk, names) for chunk in table.chunks))


def narrowed_chunk(chunk: Callable[[], Any], names: Collection[str]) -> Callable[[], Any]:
    return chunk.narrowed(names) if isinstance(chunk, Narrowable) else chunk


@contextmanager
def temporary_space() -> Iterator[None]:
    """Explain a failure to write temporary data."""
    try:
        yield
    except OSError as error:
        raise RenderError(
            f"A large table needs temporary space in {tempfile.gettempdir()}, but writing there failed: "
            f"{error.strerror or error}. Free some space, or set TMPDIR to a folder on a larger disk."
        ) from error


class ChunkStore:
    """Keeps chunks: the first in memory, and the rest in a file that has no name, so that nothing outlives a kill."""

    def __init__(self) -> None:
        self._room = MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def keep(self, frame: pl.DataFrame) -> Chunk:
        strings = frame.height * frame.dtypes.count(pl.String())
        with self._lock:
            self._room -= int(frame.estimated_size()) + _STRING_OVERHEAD * strings
            if self._room >= 0:
                return InMemory(frame)
        arrays, empty, others = {}, {}, {}
        for column in frame:
            if column.null_count() == frame.height:
                empty[column.name] = column.dtype
            elif packed := pack(column):
                packing, array = packed
                arrays[column.name] = packing, self._write(array.data)
            else:
                others[column.name] = self._write(column.rechunk().to_frame().write_ipc(None).getbuffer())
        return _OnDisk(self, frame.columns, frame.height, arrays, empty, others)

    def _write(self, data: memoryview) -> "_Place":
        with self._lock, temporary_space():
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the chunks
                weakref.finalize(self, _close, self._file)
            start = self._file.seek(0, os.SEEK_END)
            self._file.write(data)
            self._file.flush()
        return _Place(start, data.nbytes)

    def read(self, place: "_Place") -> bytes:
        assert self._file is not None
        if hasattr(os, "pread"):  # which needs no lock, so threads do not wait for each other
            return os.pread(self._file.fileno(), place.size, place.start)
        with self._lock:
            self._file.seek(place.start)
            return self._file.read(place.size)


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk it tries once more to write
        file.close()


def remembered(chunks: tuple[Chunk, ...], size: int) -> tuple[Chunk, ...]:
    """Chunks that are slow to load, stored when they first are, if there is ample room for about `size` bytes."""
    with suppress(OSError):
        if size <= min(REMEMBERED_BYTES, shutil.disk_usage(tempfile.gettempdir()).free / 4):
            store = ChunkStore()
            return tuple(_Remembered(store, chunk) for chunk in chunks)
    return chunks


@dataclass
class _Remembered:
    store: ChunkStore
    source: Chunk
    stored: Chunk | None = None

    def __call__(self) -> pl.DataFrame:
        if self.stored:
            return self.stored()
        frame = self.source().rechunk()
        try:
            self.stored = self.store.keep(frame)
        except RenderError:  # the disk is full after all
            self.stored = self.source
        return frame

    def narrowed(self, names: Collection[str]) -> Chunk:
        return narrowed_chunk(self.stored or self.source, names)

    def __reduce__(self) -> tuple[Any, ...]:
        return InMemory, (self(),)


class _Place(NamedTuple):
    start: int
    size: int


@dataclass(frozen=True)
class _OnDisk:
    store: ChunkStore
    names: list[str]
    rows: int
    arrays: dict[str, tuple[Packing, _Place]]
    empty: dict[str, pl.DataType]
    others: dict[str, _Place]  # in Arrow's format

    def __call__(self) -> pl.DataFrame:
        return pl.DataFrame([self._column(name) for name in self.names])

    def _column(self, name: str) -> pl.Series:
        if name in self.empty:
            return pl.Series(name, dtype=self.empty[name]).clear(self.rows)
        if name in self.arrays:
            packing, place = self.arrays[name]
            return packing.unpack(name, self.store.read(place))
        return pl.read_ipc(self.store.read(self.others[name])).to_series()

    def narrowed(self, names: Collection[str]) -> "_OnDisk":
        return replace(self, names=[name for name in self.names if name in names])

    def __reduce__(self) -> tuple[Any, ...]:
        return InMemory, (self(),)  # another process cannot reach the file
