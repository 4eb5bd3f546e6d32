"""A file or frame becomes typed chunks, with a record of what was left out.

files opens a Source, through delimited, workbook, webpage, parquet, frames or cluster; layout finds its header.
survey profiles all its rows; oddities and summaries set aside those that are no data, and short_rows
refuses those whose cells may have slipped.
roles, formats and categories decide what each column is, and reader puts the Table together.
"""

from olsreport.tables.groups import split, ungrouped
from olsreport.tables.names import match, natural_key, split_unit
from olsreport.tables.new_rows import read_new_rows
from olsreport.tables.reader import read
from olsreport.tables.table import (
    GROUP,
    ID,
    LINE,
    POSITION,
    Column,
    ColumnLeftOut,
    Mapper,
    Origin,
    Part,
    Roles,
    RowLeftOut,
    Table,
)

__all__ = [
    "GROUP",
    "ID",
    "LINE",
    "POSITION",
    "Column",
    "ColumnLeftOut",
    "Mapper",
    "Origin",
    "Part",
    "Roles",
    "RowLeftOut",
    "Table",
    "match",
    "natural_key",
    "read",
    "read_new_rows",
    "split",
    "split_unit",
    "ungrouped",
]
