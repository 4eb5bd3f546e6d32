"""Columns as short whole numbers, where each gives its value back. Bytes are most of a stored chunk's cost.

Most figures have few decimals, so 100.43 is kept as 10043. A text with few values is kept as its place among them.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

MOST_DECIMALS = 6
MOST_TEXTS, MOST_TEXT_BYTES = 500, 10_000  # of a column in one chunk, since they stay in memory
CELLS_TRIED = 200  # they tell how to try packing the rest
SHORT_TYPES = (np.int8, np.int16, np.int32)


@dataclass(frozen=True)
class Packing:
    """How to turn a bare array into its column again."""

    dtype: pl.DataType  # of the column
    stored_as: np.dtype
    scale: float = 1.0  # what its numbers were multiplied by
    gap: int | None = None  # stands for an empty cell
    texts: pl.Series | None = None

    def unpack(self, name: str, data: bytes) -> pl.Series:
        stored = np.frombuffer(data, self.stored_as)
        if self.texts is not None:
            return self.texts.gather(stored).alias(name)
        if self.dtype == pl.Int64:
            column = pl.Series(name, stored.astype(np.int64, copy=False))
        elif stored.dtype == np.float64:
            column = pl.Series(name, stored)
        else:
            column = pl.Series(name, stored / self.scale)
        if self.gap is not None:
            column.scatter(np.flatnonzero(stored == self.gap), None)
        return column


def pack(column: pl.Series) -> tuple[Packing, np.ndarray] | None:
    """None for a column that is better kept in Arrow's format. A bare array loads several times as fast."""
    if column.dtype == pl.String:
        return _pack_texts(column)
    if column.dtype not in (pl.Float64, pl.Int64):
        return None
    has_gaps = column.has_nulls()
    values = (column.fill_null(0) if has_gaps else column).to_numpy()
    scale = _likely_scale(values)
    short = None if scale is None else _shortened(values, scale)
    if scale is None or short is None:
        return None if has_gaps else (Packing(column.dtype, values.dtype), values)
    gap = np.iinfo(short.dtype).min if has_gaps else None
    if has_gaps:
        short[column.is_null().to_numpy()] = gap
    return Packing(column.dtype, short.dtype, scale, gap), short


def _spread_over(length: int) -> slice:
    return slice(None, None, length // CELLS_TRIED + 1)


@np.errstate(all="ignore")
def _likely_scale(values: np.ndarray) -> float | None:
    """The least power of ten that makes some of the values whole."""
    some = values[_spread_over(len(values))]
    for decimals in range(MOST_DECIMALS + 1):
        scale = 10.0**decimals
        if (np.rint(some * scale) / scale == some).all():
            return scale
    return None


@np.errstate(all="ignore")
def _shortened(values: np.ndarray, scale: float) -> np.ndarray | None:
    """The values times the scale. None unless dividing gives every one back exactly, though -0 as 0."""
    scaled = values * scale
    np.rint(scaled, out=scaled)
    largest = max(scaled.max(initial=0), -scaled.min(initial=0))
    for kind in SHORT_TYPES:
        if largest <= np.iinfo(kind).max:  # which leaves the least number free to stand for a gap
            short = scaled.astype(kind)
            scaled /= scale
            return short if (scaled == values).all() else None
    return None


def _pack_texts(column: pl.Series) -> tuple[Packing, np.ndarray] | None:
    some = column[_spread_over(len(column))]
    if 2 * some.n_unique() > len(some):
        return None
    different = column.drop_nulls().unique()
    if len(different) > MOST_TEXTS or different.str.len_bytes().sum() > MOST_TEXT_BYTES:
        return None
    texts = different.to_list()  # in memory of their own, or they would keep all the chunk's text alive
    places = column.cast(pl.Enum(texts)).to_physical().cast(pl.Int16).fill_null(len(texts)).to_numpy()
    return Packing(column.dtype, places.dtype, texts=pl.Series([*texts, None], dtype=pl.String)), places
