"""The record of how the rows depend on each other."""

import numpy as np

from olsreport.analysis.panel.keys import find_keys
from olsreport.analysis.result import Analysis
from olsreport.conclusions.structure import Structure
from olsreport.stats.extended import Indices
from olsreport.tables import PERIOD, DataTable


def describe_structure(analysis: Analysis) -> Structure:
    table = analysis.visible.table
    if table.roles.entity is not None:
        keys = analysis.panel.layout.keys if analysis.panel else find_keys(table)
        of_entities: dict = {"entity": table.roles.entity, "entities": len(keys.entities)}
        if table.calendar is None:
            return Structure(kind="grouped", **of_entities)
        return Structure(kind="panel", **of_entities, **_of_time(table, keys.periods))
    if not table.is_series:
        return Structure(kind="independent")
    periods = analysis.series.fit.series.periods if analysis.series else analysis.visible.rows.cells[PERIOD].to_numpy()
    return Structure(kind="series", **_of_time(table, periods))


def _of_time(table: DataTable, periods: Indices) -> dict:
    """`periods` are those that occur, each once."""
    assert table.calendar
    first, last = int(np.min(periods)), int(np.max(periods))
    return {
        "time": table.roles.time[0],
        "periods": len(periods),
        "step": table.calendar.unit if table.calendar.stride == 1 else "period",
        "first": table.calendar.label(first),
        "last": table.calendar.label(last),
        "missing_periods": last + 1 - first - len(periods),
    }
