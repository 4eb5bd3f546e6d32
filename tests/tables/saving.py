"""A small table, the ways to save it, and short cuts to read it back."""

import csv
import gzip
import html
import io
import zipfile

import polars as pl
import pytest

from olsreport.errors import InputError
from olsreport.spec import Model, Reading
from olsreport.tables import read

HEADER = ["Shop", "Sales (k€)", "Area (m²)", "Staff"]
ROWS = [
    ["Aston", 120.5, 310.2, 12],
    ["Bray", 98.1, 250.0, 9],
    ["Crewe", 143.7, 402.9, 17],
    ["Derby", 77.3, 180.4, 8],
    ["Ely", 201.9, 515.6, 21],
    ["Frome", 65.2, 149.8, 5],
    ["Goole", 110.4, 288.1, 14],
    ["Hythe", 156.8, 377.3, 13],
]
VALUES = [tuple(row[1:]) for row in ROWS]


def total(label, rows=ROWS):
    return [label, *(round(sum(column), 6) for column in list(zip(*rows, strict=True))[1:])]


def text(rows, delimiter=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **{"lineterminator": "\n", **options}).writerows(rows)
    return out.getvalue()


def xlsx(*sheets, merge=()):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Sheet{number}")
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    for cells in merge:
        book.worksheets[0].merge_cells(cells)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def xls(rows):
    import xlwt

    book, out = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for line, row in enumerate(rows):
        for place, cell in enumerate(row):
            sheet.write(line, place, cell)
    book.save(out)
    return out.getvalue()


def ods(rows):
    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return (
            f"<table:table-cell office:value-type={kind}><text:p>{html.escape(str(value))}</text:p></table:table-cell>"
        )

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return out.getvalue()


def webpage(rows):
    lines = ("".join(f"<td>{html.escape('' if cell is None else str(cell))}</td>" for cell in row) for row in rows)
    return f"<html><body><table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table></body></html>"


def frame(rows):
    return pl.DataFrame(rows[1:], schema=rows[0], orient="row", infer_schema_length=None)


def parquet(rows):
    out = io.BytesIO()
    frame(rows).write_parquet(out, row_group_size=3)
    return out.getvalue()


def with_commas(rows):
    return [[str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows]


WAYS = {
    "csv": text,
    "quoted": lambda rows: text(rows, quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
    "old mac": lambda rows: text(rows, lineterminator="\r"),
    "no last line feed": lambda rows: text(rows).rstrip("\n"),
    "bom": lambda rows: text(rows).encode("utf-8-sig"),
    "utf-16 tabs": lambda rows: text(rows, "\t", lineterminator="\r\n").encode("utf-16"),
    "semicolons": lambda rows: text(with_commas(rows), ";"),
    "quoted commas": lambda rows: text(with_commas(rows)),
    "pipes": lambda rows: text(rows, "|"),
    "gzip": lambda rows: gzip.compress(text(rows).encode()),
    "xlsx": xlsx,
    "xls": xls,
    "ods": ods,
    "html": webpage,
    "parquet": parquet,
    "polars": frame,
    "pandas": lambda rows: frame(rows).to_pandas(),
    "arrow": lambda rows: frame(rows).to_arrow(),
}


class Desk:
    """Saves content in a folder and reads it, with the options of Reading and Model as keywords."""

    def __init__(self, folder):
        self.path = folder / "table.dat"

    def save(self, content):
        content = text(content) if isinstance(content, list) else content
        if not isinstance(content, str | bytes):
            return content
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.path

    def read(self, content, group=None, **options):
        reading = {name: options.pop(name) for name in Reading.__struct_fields__ if name in options}
        return read(self.save(content), Reading(**reading), Model(**options), group=group)

    def refusal(self, content, **options):
        with pytest.raises(InputError) as caught:
            self.read(content, **options)
        return str(caught.value)


def rows_of(table):
    return pl.concat(table.map(lambda chunk: chunk), how="vertical_relaxed")


def values(table):
    return rows_of(table).select(pl.selectors.by_name(*table.columns)).rows()


def column(table, name):
    return rows_of(table)[name].to_list()


def left_out(table):
    return {column.name: column.reason for column in table.columns_left_out}
