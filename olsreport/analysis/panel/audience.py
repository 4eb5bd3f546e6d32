"""An audience's part of a panel."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from olsreport.analysis.audiences.withheld import FEWEST_OTHERS
from olsreport.analysis.model.visible import Visible
from olsreport.analysis.panel.expectations import RowsInEntities
from olsreport.analysis.panel.keys import Keys
from olsreport.analysis.panel.layout import each_chunk
from olsreport.analysis.panel.result import PanelAnalysis
from olsreport.conclusions.rows import Rows
from olsreport.stats.extended import Indices
from olsreport.stats.fitting import DesignRows
from olsreport.tables import GROUP, POSITION


def own_part(panel: PanelAnalysis, own: Visible) -> PanelAnalysis:
    """Its rows, and the entities all of whose rows are its own."""
    layout = panel.layout
    entity_rows, period_rows = np.zeros_like(layout.entity_rows), np.zeros_like(layout.period_rows)
    for entities, periods in each_chunk(own.table, panel.expectations.design, partial(_places, layout.keys)):
        np.add.at(entity_rows, entities, 1)
        np.add.at(period_rows, periods, 1)
    is_own = entity_rows == layout.entity_rows
    exposed = bool(0 < (~is_own).sum() < FEWEST_OTHERS)

    # A level is an average of rows, so it would give away one or two that are not the audience's.
    of_others = layout.period_rows - period_rows
    expectations = replace(
        panel.expectations,
        hidden_periods=exposed | ((of_others > 0) & (of_others < FEWEST_OTHERS)),
        hidden_entities=~is_own & (layout.entity_rows - entity_rows < FEWEST_OTHERS),
    )
    averages = None
    if panel.entities and not exposed:
        averages = panel.entities.take(np.flatnonzero(is_own[panel.entities.cells[POSITION].to_numpy() - 1]))
    rows = _own_rows(panel.rows, own, expectations)
    return replace(panel, expectations=expectations, rows=rows, entities=averages or None, own=is_own, exposed=exposed)


def _places(keys: Keys, rows: DesignRows) -> tuple[Indices, Indices]:
    return keys.places(rows.cells)


def _own_rows(everyones: Rows, own: Visible, expectations: RowsInEntities) -> Rows:
    """Those that stand out among all rows stand out for the audience too."""
    unusual = everyones.cells.filter(everyones.unusual).filter(pl.col(GROUP) == own.audience)
    kept = own.rows.cells
    cells = pl.concat([kept, unusual], how="vertical_relaxed").unique(POSITION).sort(POSITION)
    positions = cells[POSITION].to_numpy()
    sampled = np.isin(positions, kept[POSITION].to_numpy()[own.rows.sampled])
    rows = expectations.assess(DesignRows(expectations.design.matrix(cells), cells), sampled)
    return replace(rows, unusual=rows.unusual & np.isin(positions, unusual[POSITION].to_numpy()))
