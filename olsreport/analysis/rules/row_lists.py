"""The lists of rows that a report names."""

import numpy as np

from olsreport.analysis.passes.top_rows import TOP_ROWS
from olsreport.conclusions.answers import Worse, is_good_news
from olsreport.conclusions.rows import ExpectedBy, Review, Rows
from olsreport.tables import ENTITY


def review_list(rows: Rows, worse: Worse | None = None) -> Rows:
    """The unusual rows, the furthest out first. With `worse`, those that are good news are left out."""
    unusual = rows.take(np.flatnonzero(rows.unusual))
    unusual = unusual.take(unusual.standing_out(len(unusual)))
    wanted = [at for at, difference in enumerate(unusual.difference) if not is_good_news(difference, worse)]
    return unusual.take(np.array(wanted[:TOP_ROWS], np.intp))


def influence_list(rows: Rows) -> Rows:
    """The most influential first. Rows of leverage 1 tie, so their values order them, not their positions."""
    influential = rows.take(np.flatnonzero(rows.influential))
    return influential.take(np.lexsort((influential.actual, -influential.cook))[:TOP_ROWS])


def count_unusual(rows: Rows, whole: bool, basis: ExpectedBy, own_spread: bool) -> Review:
    return Review(int(rows.unusual.sum()), at_least=_may_be_more(rows, whole), basis=basis, own_spread=own_spread)


def list_is_cut(rows: Rows, whole: bool) -> bool:
    """Whether the review list may leave some out."""
    return int(rows.unusual.sum()) > TOP_ROWS or _may_be_more(rows, whole)


def _may_be_more(rows: Rows, whole: bool) -> bool:
    """Unless the rows are the `whole` table, only so many unusual ones have been kept."""
    return not whole and int(rows.unusual.sum()) >= TOP_ROWS


def entities_of(rows: Rows) -> list[str]:
    """Each row's entity or, where there is none, its own id."""
    return rows.cells[ENTITY].cast(str).to_list() if ENTITY in rows.cells else rows.ids
