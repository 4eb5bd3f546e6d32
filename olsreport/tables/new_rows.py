"""Read the rows to predict, typed like the table that the model was fitted to."""

from typing import Any

import polars as pl

from olsreport.errors import InputError
from olsreport.spec import Reading
from olsreport.tables.conversion import Conversion
from olsreport.tables.files import opened
from olsreport.tables.formats import Formats
from olsreport.tables.names import find, fold, match
from olsreport.tables.oddities import sort_prose
from olsreport.tables.reader import check_rows, likely_text
from olsreport.tables.survey import take_survey
from olsreport.tables.table import ID, Table


def read_new_rows(source: Any, like: Table) -> pl.DataFrame:
    """LINE, POSITION, ID if there is the same identifier, and the predictors under their names in `like`."""
    try:
        return _read(source, like)
    except InputError as error:
        raise InputError(f"In the rows to predict: {error}") from error


def _read(source: Any, like: Table) -> pl.DataFrame:
    predictors = [like.columns[name] for name in like.roles.predictors]
    categories = [column.name for column in predictors if column.categorical]
    with opened(source, Reading()) as (raw, _):
        survey = take_survey(raw, likely_text(raw, [like.roles.id, *categories]))
    # Every row is something to predict, even one called Average; only footnotes and repeats of the header are not.
    prose, footnotes = sort_prose(survey.oddities, survey.profiles, raw.header.rows)
    repeats = [row.line for row in prose if row.reason == "repeated_header"]
    survey = survey.without(repeats + (footnotes if len(categories) < len(predictors) else []))
    check_rows(survey)
    keys, aliases = survey.keys, raw.header.aliases
    formats = Formats.of(survey.profiles.values(), raw.origin, None, like.origin.decimal)
    numbers, texts = {}, {}
    if like.roles.id is not None and (id_ := find(like.roles.id, keys, aliases)) is not None:
        texts[ID] = keys[id_]
    for column in predictors:
        name = match(column.name, keys, aliases)
        profile = survey.profiles[keys[name]]
        if column.categorical:
            texts[column.name] = keys[name]
            continue
        numbers[column.name] = keys[name], formats.mark(name, profile)
        unit = formats.column(name, profile, raw.header.unit).unit
        if unit and column.unit and fold(unit) != fold(column.unit):
            raise InputError(f"The unit of {column.label!r} is {unit}, but the model's is {column.unit}. Convert it.")
    return pl.concat(raw.mapper(lambda part: part(), Conversion(numbers, texts).parts(survey)), rechunk=True)
