"""Find rows that were pasted in twice: every error would be too small, and noise would pass for a link.

Honest rows can be identical too, when their values are few. So the response must otherwise be nearly always distinct.
"""

from functools import partial

import polars as pl

from olsreport.tables.chunks.storage import narrowed
from olsreport.tables.columns.scan import Scan
from olsreport.tables.table import LINE, POSITION, DataTable

COPIED_SHARE = 0.2
MOSTLY = 0.9
FEWEST_ORIGINALS = 10
FEWEST_COPIES = 5
ROWS_EXAMINED = 20_000
MOST_TIMES = 10  # that a pasted row occurs
_TIMES = "\x1ftimes"


def copied_rows(table: DataTable, scan: Scan) -> str | None:
    """What to tell the user, if there are many copies. One equals another row in every column, in use or not."""
    response = table.roles.response
    if table.roles.time or not table.chunks:  # a repeated period is refused when the periods are read
        return None
    if _rows_to_examine(narrowed(table, [response])) is None:  # as is usual, and far quicker to find
        return None
    rows = _rows_to_examine(table)
    if rows is None or not _has_copies(rows, table):
        return None
    in_use = {scan.keys[name] for name in table.columns}
    for key in set(scan.keys.values()) - in_use:
        if not scan.profiles[key].nested:
            texts = scan.texts(key, rows[LINE].to_list())
            rows = rows.with_columns(pl.Series(f"\x1f{key}", [texts.get(line) for line in rows[LINE]], pl.String))
    if not _has_copies(rows, table):
        return None
    originals = _originals(rows)
    first, second, *_ = originals.filter(pl.col(_TIMES) > 1)[LINE][0]
    return (
        f"{1 - len(originals) / len(rows):.0%} of the rows are exact copies of others: line {second} repeats line "
        f"{first}, although {response!r} otherwise differs from row to row. Copies make chance look like a link. "
        "Remove them, or pass --independent (in a job, independent = true) if each is an observation of its own."
    )


def _rows_to_examine(table: DataTable) -> pl.DataFrame | None:
    """Every row or, of a large table, those with some of the response's values. None if these rule copies out."""
    response = table.roles.response
    chosen = pl.col(response).is_finite()
    if (one_in := table.rows_read // ROWS_EXAMINED) > 1:
        chosen &= pl.col(response).hash() % one_in == 0
    parts, count = [], 0
    for rows in table.map(partial(_chosen_rows, chosen)):
        parts.append(rows)
        count += len(rows)
        if count > MOST_TIMES * ROWS_EXAMINED:
            return None
    rows = pl.concat(parts)
    values = rows[response].n_unique()
    return rows if len(rows) / MOST_TIMES <= values <= (1 - COPIED_SHARE) * len(rows) else None


def _chosen_rows(chosen: pl.Expr, chunk: pl.DataFrame) -> pl.DataFrame:
    return chunk.filter(chosen).drop(POSITION, strict=False)


def _originals(rows: pl.DataFrame) -> pl.DataFrame:
    """Each different row, with the lines that it is on and their number."""
    cells = [name for name in rows.columns if name != LINE]
    return rows.group_by(cells, maintain_order=True).agg(LINE, pl.len().alias(_TIMES))


def _has_copies(rows: pl.DataFrame, table: DataTable) -> bool:
    originals = _originals(rows)
    # A row that occurs very often, such as one of zeros, is a common case and no copy.
    times = originals[_TIMES].filter(originals[_TIMES].is_between(2, MOST_TIMES))
    if len(originals) < FEWEST_ORIGINALS or len(times) < FEWEST_COPIES or (times - 1).sum() < COPIED_SHARE * len(rows):
        return False
    distinct = [name for name in table.columns if originals[name].n_unique() >= MOSTLY * len(originals)]
    if table.roles.response not in distinct:
        return False
    # Where the response follows from one column, as a fee from a quantity, equal rows arise by chance. They then occur
    # any number of times, while pasting repeats rows equally often.
    return len(distinct) > 2 or times.unique_counts().to_numpy().max() >= MOSTLY * len(times)
