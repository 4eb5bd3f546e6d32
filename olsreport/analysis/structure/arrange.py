"""Make a table ready for its design."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from olsreport.analysis.design.formula import Formula
from olsreport.analysis.structure.shifts import shifted_values
from olsreport.conclusions.data import Shifted
from olsreport.errors import InputError
from olsreport.spec import Model
from olsreport.tables import ENTITY, GROUP, ID, PERIOD, PERIOD_TEXT, POSITION, Column, DataTable, match
from olsreport.tables.chunks.storage import InMemory, derived, narrowed

MAX_PERIODS = 1_000_000  # a series is held in memory


def arrange(table: DataTable, model: Model) -> tuple[DataTable, dict[str, Shifted]]:
    """The table with a series in order and named by its periods, and with a column for each lag() and diff()."""
    table = _without_lone_period(_without_lone_entity(table))
    if table.is_series:
        table = _in_order(table)
    shifts = _shifts_in(table, model)
    return (_with_shifts(table, shifts) if shifts else table), shifts


def _without_lone_entity(table: DataTable) -> DataTable:
    """One branch's months, as --by makes them, are a series."""
    if table.roles.entity is None or _has_several(table, ENTITY):
        return table
    return replace(derived(table, _without_entity), roles=replace(table.roles, entity=None))


def _without_entity(chunk: pl.DataFrame) -> pl.DataFrame:
    return chunk.drop(ENTITY)


def _without_lone_period(table: DataTable) -> DataTable:
    """The branches of one month, as in a job with a file for each, are unrelated rows."""
    if table.calendar is None or table.roles.entity is None or _has_several(table, PERIOD):
        return table
    roles = replace(table.roles, time=(), entity=None, id=table.roles.entity)
    return replace(derived(table, _named_by_entity), roles=roles, calendar=None)


def _named_by_entity(chunk: pl.DataFrame) -> pl.DataFrame:
    return chunk.drop(ID, PERIOD, PERIOD_TEXT, strict=False).rename({ENTITY: ID})


def _has_several(table: DataTable, column: str) -> bool:
    seen = set()
    for values in narrowed(table, [column]).map(lambda chunk: chunk[column].unique().head(2).to_list()):
        seen.update(values)
        if len(seen) > 1:
            return True
    return False


def _in_order(table: DataTable) -> DataTable:
    if table.rows_read > MAX_PERIODS:
        raise InputError(
            f"The series has {table.rows_read:,} periods, and the limit is {MAX_PERIODS:,}. "
            "Sum or average it over longer periods, or keep its latest rows."
        )
    rows = pl.concat(table.map(lambda chunk: chunk), rechunk=True).sort(PERIOD)
    rows = rows.with_columns(rows[PERIOD_TEXT].alias(ID))
    return replace(table, chunks=(InMemory(rows),), mapper=map)


def _shifts_in(table: DataTable, model: Model) -> dict[str, Shifted]:
    shifts = {}
    for variable in Formula.parse(model.formula).variables if model.formula else ():
        if not variable.operations:
            continue
        if table.calendar is None:
            raise InputError("lag() and diff() need a column of periods, and this table has none. Name it with --time.")
        source = match(variable.source, [*table.columns, *(column.name for column in table.columns_left_out)])
        if source not in table.columns or table.columns[source].categorical:
            raise InputError(f"lag() and diff() take a column of numbers that vary, and {source!r} is not one.")
        shifted = Shifted(source, variable.operations)
        shifts[shifted.name] = shifted
    return shifts


def _with_shifts(table: DataTable, shifts: dict[str, Shifted]) -> DataTable:
    """Earlier rows may be in any chunk, so the columns that are shifted come into memory."""
    wanted = {POSITION, PERIOD, *(shifted.source for shifted in shifts.values())}
    # A branch that changes region starts afresh, or its lags would show the new audience the old one's figures.
    owner = [ENTITY, *([GROUP] if table.roles.group else [])] if table.roles.entity is not None else []
    wanted.update(owner)
    rows = pl.concat(narrowed(table, wanted).map(lambda chunk: chunk[sorted(wanted)]))
    keys = rows[PERIOD].to_numpy()
    if owner:
        apart = np.ptp(keys) + 1 + max(shifted.reach for shifted in shifts.values())
        keys = keys + apart * rows[owner].to_struct().rank("dense").to_numpy().astype(np.int64)

    by_position, columns = {}, dict(table.columns)
    positions = rows[POSITION].to_numpy()
    for name, shifted in shifts.items():
        by_position[name] = np.full(positions.max() + 1, np.nan)
        by_position[name][positions] = shifted_values(shifted.operations, rows[shifted.source].to_numpy(), keys)
        if np.isnan(by_position[name]).all():
            raise InputError(
                f"No row has the earlier periods that {name} needs. Use a shorter lag, or a longer series."
            )
        columns[name] = Column(name, name, columns[shifted.source].unit if shifted.keeps_unit else None)
    return replace(derived(table, partial(_add_columns, by_position)), columns=columns)


def _add_columns(by_position: dict[str, np.ndarray], chunk: pl.DataFrame) -> pl.DataFrame:
    positions = chunk[POSITION].to_numpy()
    return chunk.with_columns(
        pl.Series(name, values[positions], nan_to_null=True) for name, values in by_position.items()
    )
