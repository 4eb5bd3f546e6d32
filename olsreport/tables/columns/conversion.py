"""Turn a raw chunk into a chunk of a DataTable: only the columns in use, typed and under their names."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import polars as pl

from olsreport.tables import cells
from olsreport.tables.chunks.storage import Derived
from olsreport.tables.columns.scan import Scan
from olsreport.tables.structure.labels import Labels
from olsreport.tables.table import ENTITY, ID, LINE, PERIOD, POSITION, Chunk


@dataclass(frozen=True)
class Conversion:
    """A function from a raw chunk to a typed one. The mappings go from a column's name to its key in the raw chunk."""

    numbers: dict[str, tuple[str, str]]  # the key and the decimal mark
    texts: dict[str, str]
    labels: Labels = field(default_factory=Labels)
    keeps_unlabelled: bool = False  # rows without their period or entity
    rows_before: int = 0
    copies: bool = False  # so that nothing a pass keeps of the chunk shares memory with the caller's arrays

    @property
    def keys(self) -> set[str]:
        return {key for key, _ in self.numbers.values()} | set(self.texts.values()) | self.labels.keys

    def __call__(self, raw: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
        frame = raw.select(LINE, *sorted(self.keys)).collect() if isinstance(raw, pl.LazyFrame) else raw
        start = self.rows_before + 1
        columns = [frame[LINE], pl.int_range(start, start + frame.height, eager=True).alias(POSITION)]
        for name, (key, decimal) in self.numbers.items():
            columns.append(cells.as_numbers(frame[key], decimal).alias(name))
        for name, key in self.texts.items():
            if name == ID and frame[key].dtype.is_integer():  # few ids are ever shown, so they become text later
                columns.append(frame[key].alias(name))
            else:
                columns.append(cells.text_of(frame[key]).alias(name))
        typed = pl.DataFrame(columns + self.labels(frame))
        lacking = [name for name in (PERIOD, ENTITY) if name in typed and typed[name].has_nulls()]
        if lacking and not self.keeps_unlabelled:
            typed = typed.drop_nulls(lacking)
        return _copy(typed) if self.copies else typed

    def making_only(self, names: Collection[str]) -> tuple["Conversion", set[str]]:
        """With the raw columns that it then needs. The labels stay, since they decide which rows there are."""
        numbers = {name: source for name, source in self.numbers.items() if name in names}
        fewer = replace(self, numbers=numbers, texts={name: key for name, key in self.texts.items() if name in names})
        return fewer, {LINE, *fewer.keys}

    def chunks(self, scan: Scan, emptied: Collection[int] = ()) -> tuple[Chunk, ...]:
        """A typed chunk for each scanned one that has rows and is not `emptied`. It is converted when it is loaded."""
        chunks = []
        rows_before = 0
        for place, scanned in enumerate(scan.chunks):
            if scanned.rows and place not in emptied:
                conversion = replace(self, rows_before=rows_before, copies=scan.source.borrowed)
                chunks.append(Derived(conversion, scanned.load))
            rows_before += scanned.rows
        return tuple(chunks)


def _copy(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame in memory of its own. `clone` shares the buffers, but adding a row needs new ones."""
    return pl.concat([frame, frame.head(1)], rechunk=True).head(frame.height)
