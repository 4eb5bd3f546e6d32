"""From a file or frame to a Table: survey it, give the columns their roles, and convert those in use."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import polars as pl

from olsreport.errors import InputError
from olsreport.spec import Model, Reading
from olsreport.tables import cells, oddities, roles
from olsreport.tables.files import opened
from olsreport.tables.formats import Formats
from olsreport.tables.names import find, split_unit
from olsreport.tables.parts import Held, Step
from olsreport.tables.progress import Progress
from olsreport.tables.source import Source
from olsreport.tables.summaries import find_summaries
from olsreport.tables.survey import Survey, take_survey
from olsreport.tables.table import GROUP, ID, LINE, POSITION, Column, Part, RowLeftOut, Table


@dataclass(frozen=True)
class Conversion:
    """Makes a part of a chunk. The mappings go from a column of the part to its key in the chunk."""

    numbers: dict[str, tuple[str, str]]  # with the decimal mark
    texts: dict[str, str]
    rows_before: int = 0

    def __call__(self, chunk: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
        keys = {*(key for key, _ in self.numbers.values()), *self.texts.values()}
        frame = chunk.lazy().select(LINE, *sorted(keys)).collect()
        start = self.rows_before + 1
        columns = [frame[LINE], pl.int_range(start, start + frame.height, eager=True).alias(POSITION)]
        columns += [cells.as_numbers(frame[key], mark).alias(name) for name, (key, mark) in self.numbers.items()]
        for name, key in self.texts.items():
            is_plain_id = name == ID and frame[key].dtype.is_integer()  # few ids are ever shown
            columns.append((frame[key] if is_plain_id else cells.text_of(frame[key])).alias(name))
        return pl.DataFrame(columns)

    def parts(self, survey: Survey) -> tuple[Part, ...]:
        pieces = [piece for piece in survey.pieces if piece.rows]
        starts = accumulate((piece.rows for piece in pieces), initial=0)
        return tuple(Step(replace(self, rows_before=start), p.chunk) for p, start in zip(pieces, starts, strict=False))


@dataclass(frozen=True)
class Body:
    """The rows of data, and the others."""

    survey: Survey
    left_out: tuple[RowLeftOut, ...]
    footnotes: tuple[int, ...]


def read(source: Any, reading: Reading, model: Model, *, group: str | None = None, progress: bool = False) -> Table:
    """Read a path, "-" for standard input, a folder of Parquet files, or a pandas, Polars, Arrow or Dask table."""
    with opened(source, reading) as (raw, fingerprint):
        if progress:
            raw = replace(raw, mapper=Progress(raw.mapper, raw.expected_chunks))
        keep_text = likely_text(raw, [model.id, group, *model.categorical])
        body = read_body(raw, reading, keep_text, group)
        assignment = roles.assign(body.survey, model, group)
        chosen, keys = assignment.roles, body.survey.keys
        texts = {name: keys[name] for name in chosen.predictors if name in assignment.categorical}
        texts |= {role: keys[name] for role, name in ((ID, chosen.id), (GROUP, chosen.group)) if name is not None}
        if any(piece.converted & set(texts.values()) for piece in body.survey.pieces):
            body = read_body(raw, reading, texts.values(), group)  # rare: numbers at first, and text further down
        sha256 = fingerprint()

    survey = body.survey
    formats = Formats.of(survey.profiles.values(), raw.origin, reading.decimal, None)
    has_units = any(split_unit(name)[1] for name in keys)
    columns, numbers = {}, {}
    for name in (chosen.response, *chosen.predictors, *([] if chosen.per is None else [chosen.per])):
        profile = survey.profiles[keys[name]]
        if name in texts:
            columns[name] = Column(name, name, None, categorical=True)
        else:
            numbers[name] = keys[name], formats.mark(name, profile)
            columns[name] = formats.column(name, profile, None if has_units else raw.header.unit)

    parts = Conversion(numbers, texts).parts(survey)
    is_small = len(parts) == 1 and raw.origin.format != "Dask" and not reading.scheduler
    decimal = reading.decimal or formats.usual or "."
    origin = replace(
        raw.origin,
        sha256=sha256,
        decimal=decimal if raw.laid_out else None,
        skipped_lines=raw.origin.skipped_lines + body.footnotes,
    )
    return Table(
        columns=columns,
        roles=chosen,
        origin=origin,
        parts=(Held(parts[0]()),) if is_small else parts,
        rows_read=survey.rows + len(body.left_out),
        rows_left_out=body.left_out,
        columns_left_out=assignment.left_out,
        mapper=raw.mapper,
    )


def likely_text(source: Source, wanted: Iterable[str | None]) -> set[str]:
    """The keys of columns whose numbers are probably codes, to be kept as written."""
    header = source.header
    names = {find(name, filter(None, header.names), header.aliases) for name in wanted if name is not None}
    return {str(place) for place, name in enumerate(header.names) if name in names or roles.ID_NAME(name)}


def read_body(source: Source, reading: Reading, keep_text: Collection[str], group: str | None = None) -> Body:
    survey = take_survey(source, keep_text)
    found = [piece.oddities for piece in survey.pieces]
    left_out, footnotes = oddities.sort_prose(found, survey.profiles, source.header.rows)
    prose_lines = [*(row.line for row in left_out), *footnotes]
    survey = survey.without(prose_lines) if prose_lines else survey
    labels = [odd.labels.filter(~pl.col(LINE).is_in(prose_lines)) for odd in found if odd.labels is not None]
    summaries = find_summaries(survey, pl.concat(labels) if labels else None, reading.decimal, group)
    survey = survey.without([row.line for row in summaries]) if summaries else survey
    if not survey.rows:
        raise InputError("The table has a header but no rows of data.")
    return Body(survey, tuple(sorted([*left_out, *summaries], key=lambda row: row.line)), tuple(footnotes))
