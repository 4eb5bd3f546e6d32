"""Labels that hold for several rows, and answers typed in any case."""

import io
import zipfile

import pytest
from tables.saving import HEADER, ROWS, column, ods, text, xlsx

from olsreport.tables import GROUP


def with_region(labels):
    return [["Region", *HEADER], *([label, *row] for label, row in zip(labels, ROWS, strict=True))]


@pytest.mark.parametrize("save", [text, xlsx])
@pytest.mark.parametrize("size", [20, 64, 10_000])
def test_a_label_holds_for_its_block(desk, tiny_chunks, save, size):
    tiny_chunks(size)
    content = save(with_region(["East", "", "", "", "", "West", "", ""]))
    assert column(desk.read(content, group="region"), GROUP) == ["East"] * 5 + ["West"] * 3
    assert column(desk.read(content, categorical=("region",)), "Region") == ["East"] * 5 + ["West"] * 3


@pytest.mark.parametrize("labels", ["a..b.a..", ".a..b...", "abcde..."])
def test_other_gaps_are_missing(desk, labels):
    labels = [None if label == "." else label for label in labels]
    assert column(desk.read(with_region(labels), group="region"), GROUP) == labels


def test_cells_merged_downwards_in_ods(desk):
    plain, merged = zipfile.ZipFile(io.BytesIO(ods(with_region(["East", None, None, *"abcd", None])))), io.BytesIO()
    cell = b'office:value-type="string"><text:p>East'
    gap = b'<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row><table:table-row>'
    with zipfile.ZipFile(merged, "w") as archive:
        for name in plain.namelist():
            xml = plain.read(name).replace(cell, b'table:number-rows-spanned="3" ' + cell)
            xml = xml.replace(b"<table:table-cell/>", b"<table:covered-table-cell/>", 2)
            xml = xml.replace(
                b"<table:table-row>", b'<table:table-row><table:table-cell table:number-columns-repeated="2"/>'
            )
            archive.writestr(name, xml.replace(b"<table:table-row>", gap, 1))
    assert column(desk.read(merged.getvalue(), group="region"), GROUP) == ["East"] * 3 + [*"abcd", None]


@pytest.mark.parametrize(
    ("written", "meant"),
    [("Yes no YES No yes no no no", "yes no yes no yes no no no"), ("AA Aa aa AA Aa aa AA Aa",) * 2],
)
def test_only_answers_ignore_case(desk, written, meant):
    assert column(desk.read(with_region(written.split()), predictors=("region",)), "Region") == meant.split()
