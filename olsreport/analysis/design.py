"""The recipe that turns rows into a design matrix. It is learnt once, then replayed on every chunk and on new rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

import numpy as np
import polars as pl

from olsreport.spec import Model
from olsreport.stats.basis import INTERCEPT, Basis
from olsreport.stats.extended import BLOCK, Array, Indices, batch_length
from olsreport.stats.limits import refuse_too_many_terms
from olsreport.tables import Table

CELLS_AT_ONCE = 3_200_000

Kind = Literal["number", "log", "curve", "category", "interaction"]
Levels = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Predictor:
    """Terms that are tested together: one number, its powers, a category's levels or an interaction."""

    name: str
    kind: Kind
    sources: tuple[str, ...]  # the table's columns
    columns: Indices  # the design's rows


@dataclass(frozen=True)
class Response:
    name: str
    source: str
    log_base: float | None = None  # set when the response is the plain logarithm of its source

    @property
    def restorable(self) -> bool:
        """Whether fitted values can be given in the source's own units."""
        return self.name == self.source or self.log_base is not None

    def restore(self, values: Array) -> Array:
        with np.errstate(over="ignore"):
            return values if self.log_base is None else self.log_base**values


class Encoder(Protocol):
    """Plain columns or a formula."""

    intercept: bool
    transforms: bool  # whether finite cells can give a term that is not finite
    response: Response
    predictors: tuple[Predictor, ...]
    names: tuple[str, ...]  # of the design's rows but the last
    power: Indices

    def encode(self, frame: pl.DataFrame) -> Array:
        """The raw design of complete rows. Without the response's column, its row is zero."""


@dataclass(frozen=True)
class Design:
    encoder: Encoder
    basis: Basis
    levels: Levels
    response: Response
    predictors: tuple[Predictor, ...]

    @classmethod
    def learn(cls, encoder: Encoder, levels: Levels, rows: pl.DataFrame) -> "Design":
        raw = encoder.encode(rows.head(BLOCK) if encoder.power.max() == 1 else rows)
        basis = Basis.choose(raw[:, np.isfinite(raw).all(axis=0)], encoder.power, encoder.intercept)
        return cls(encoder, basis, levels, encoder.response, encoder.predictors)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.encoder.names, self.response.name)

    @property
    def sources(self) -> tuple[str, ...]:
        """The table's columns that the predictors are made from."""
        return tuple(dict.fromkeys(name for p in self.encoder.predictors for name in p.sources))

    def matrix(self, frame: pl.DataFrame) -> Array:
        return self.basis.apply(self.encoder.encode(frame))

    def pieces(self, frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Slices whose design matrices are small. An empty frame is one slice."""
        length = batch_length(len(self.names), CELLS_AT_ONCE)
        return (frame.slice(start, length) for start in range(0, max(len(frame), 1), length))

    def keeping(self, columns: Indices) -> "Design":
        """Without the other terms, and without predictors that have none left."""
        kept = (replace(p, columns=p.columns[np.isin(p.columns, columns)]) for p in self.predictors)
        return replace(self, predictors=tuple(p for p in kept if len(p.columns)))


def columns_of(predictors: Sequence[Predictor]) -> Indices:
    return np.sort(np.concatenate([p.columns for p in predictors]))


def level_codes(values: pl.Series, levels: tuple[str, ...]) -> Indices:
    """-1 for a value that is none of the levels."""
    return values.cast(pl.Enum(levels), strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()


class ColumnEncoder:
    """Each number with its powers, and each category as indicators of its levels after the first."""

    transforms = False

    def __init__(self, table: Table, model: Model, levels: Levels) -> None:
        self.intercept = model.intercept
        self.response = Response(table.roles.response, table.roles.response)
        self._levels = levels
        names, power, predictors = [INTERCEPT], [1], []
        has_constant = model.intercept
        for name in table.roles.predictors:
            start = len(names)
            kind: Kind = "category" if name in levels else "curve" if model.degree > 1 else "number"
            if kind == "category":
                # Without an intercept, the first category needs no baseline.
                names += [f"{name}[{level}]" for level in levels[name][has_constant:]]
                power += [1] * (len(names) - start)
                has_constant |= len(levels[name]) > 1
            else:
                names += [name, *(f"{name}^{k}" for k in range(2, model.degree + 1))]
                power += range(1, model.degree + 1)
            predictors.append(Predictor(name, kind, (name,), np.arange(start, len(names))))
        refuse_too_many_terms(len(names))
        self.names, self.power, self.predictors = tuple(names), np.array([*power, 1]), tuple(predictors)

    def encode(self, frame: pl.DataFrame) -> Array:
        raw = np.empty((len(self.power), len(frame)))
        raw[0] = 1
        for p in self.predictors:
            if p.kind == "category":
                levels = self._levels[p.name]
                coded = np.arange(len(levels) - len(p.columns), len(levels))
                raw[p.columns] = level_codes(frame[p.name], levels) == coded[:, None]
            else:
                raw[p.columns[0] : p.columns[-1] + 1] = frame[p.name].to_numpy()
        raw[-1] = frame[self.response.source].to_numpy() if self.response.source in frame else 0
        return raw
