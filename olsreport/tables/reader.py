"""From a file or frame to a Table: survey it, give the columns their roles, and convert those in use."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from olsreport.errors import InputError
from olsreport.spec import Model, Reading
from olsreport.tables import roles
from olsreport.tables.categories import tidied
from olsreport.tables.conversion import Conversion
from olsreport.tables.files import opened
from olsreport.tables.formats import Formats
from olsreport.tables.names import find, split_unit
from olsreport.tables.oddities import sort_prose
from olsreport.tables.parts import Held
from olsreport.tables.progress import Progress
from olsreport.tables.short_rows import check_short_rows
from olsreport.tables.source import Source
from olsreport.tables.summaries import find_summaries
from olsreport.tables.survey import Survey, take_survey
from olsreport.tables.table import GROUP, ID, Column, RowLeftOut, Table


@dataclass(frozen=True)
class _Body:
    """The rows of data, and the others."""

    survey: Survey
    left_out: tuple[RowLeftOut, ...]
    footnotes: tuple[int, ...]


def read(source: Any, reading: Reading, model: Model, *, group: str | None = None, progress: bool = False) -> Table:
    """Read a path, "-" for standard input, a folder of Parquet files, or a pandas, Polars, Arrow or Dask table."""
    with opened(source, reading) as (raw, sha256):
        if progress:
            raw = replace(raw, mapper=Progress(raw.mapper, raw.expected_chunks))
        body = _read_body(raw, reading, likely_text(raw, [model.id, group, *model.categorical]), group)
        assignment = roles.assign(body.survey, model, group)
        texts = _text_columns(assignment, body.survey)
        if any(piece.converted & set(texts.values()) for piece in body.survey.pieces):
            body = _read_body(raw, reading, texts.values(), group)  # rare: numbers at first, and text further down
        check_short_rows(body.survey, [assignment.roles.response, *assignment.roles.predictors])
        formats = Formats.of(body.survey.profiles.values(), raw.origin, reading.decimal, None)
        columns, numbers = _variables(assignment, body.survey, formats)
        origin = replace(
            raw.origin,
            sha256=sha256(),
            decimal=reading.decimal or formats.usual or ("." if raw.laid_out else None),
            skipped_lines=raw.origin.skipped_lines + body.footnotes,
        )
    categories = {key for column, key in texts.items() if column != ID}
    parts = Conversion(numbers, texts).parts(tidied(body.survey, categories))
    is_small = len(parts) == 1 and origin.format != "Dask" and not reading.scheduler
    return Table(
        columns=columns,
        roles=assignment.roles,
        origin=origin,
        parts=(Held(parts[0]()),) if is_small else parts,
        rows_read=body.survey.rows + len(body.left_out),
        rows_left_out=body.left_out,
        columns_left_out=assignment.left_out,
        mapper=raw.mapper,
        reading=reading,
    )


def likely_text(source: Source, wanted: Iterable[str | None]) -> set[str]:
    """The keys of columns whose numbers are probably codes, to be kept as written."""
    header = source.header
    names = {find(name, filter(None, header.names), header.aliases) for name in wanted if name is not None}
    return {str(place) for place, name in enumerate(header.names) if name in names or roles.ID_NAME(name)}


def check_rows(survey: Survey) -> None:
    if not survey.rows:
        raise InputError("The table has a header but no rows of data.")


def _read_body(source: Source, reading: Reading, keep_text: Collection[str], group: str | None) -> _Body:
    survey = take_survey(source, keep_text)
    prose, footnotes = sort_prose(survey.oddities, survey.profiles, source.header.rows)
    prose_lines = [*(row.line for row in prose), *footnotes]
    labels = survey.labels(prose_lines)
    survey = survey.without(prose_lines)
    summaries = find_summaries(survey, labels, reading.decimal, group)
    survey = survey.without([row.line for row in summaries])
    check_rows(survey)
    return _Body(survey, tuple(sorted([*prose, *summaries], key=lambda row: row.line)), tuple(footnotes))


def _text_columns(assignment: roles.Assignment, survey: Survey) -> dict[str, str]:
    chosen = assignment.roles
    names = {name: name for name in chosen.predictors if name in assignment.categorical}
    wanted = {**names, ID: chosen.id, GROUP: chosen.group}
    for name in filter(None, wanted.values()):
        if survey.profiles[survey.keys[name]].nested:
            raise InputError(f"The column {name!r} holds neither numbers nor text. Name another.")
    return {column: survey.keys[name] for column, name in wanted.items() if name is not None}


def _variables(
    assignment: roles.Assignment, survey: Survey, formats: Formats
) -> tuple[dict[str, Column], dict[str, tuple[str, str]]]:
    """Each variable, and the key and decimal mark of the numeric ones."""
    chosen = assignment.roles
    has_units = any(split_unit(name)[1] for name in survey.keys)
    columns, numbers = {}, {}
    for name in (chosen.response, *chosen.predictors, *([] if chosen.per is None else [chosen.per])):
        key = survey.keys[name]
        if name in assignment.categorical and name != chosen.per:
            columns[name] = Column(name, name, None, categorical=True)
        else:
            numbers[name] = key, formats.mark(name, survey.profiles[key])
            columns[name] = formats.column(name, survey.profiles[key], None if has_units else survey.source.header.unit)
    return columns, numbers
