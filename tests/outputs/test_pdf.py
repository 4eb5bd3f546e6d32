import io
import logging
import re
from pathlib import Path

import pdfplumber
import polars as pl
import pypdf
import pytest
from gallery import gallery_report

import olsreport

SAMPLES = Path(__file__).parents[2] / "samples"
MARGIN = 62


def text_of(content):
    return "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages)


def font_names(reader):
    fonts = (font.get_object() for page in reader.pages for font in page["/Resources"]["/Font"].values())
    return {font["/BaseFont"].split("+")[1] for font in fonts}


@pytest.fixture(scope="module", params=["bank.csv", "bank_zh.csv"])
def bank(request):
    return olsreport.report(SAMPLES / request.param).render(".pdf")


def test_the_bank_report_prints_the_textbook_figures(bank):
    text = text_of(bank)
    for figure in (
        "0.037895",
        "0.7116",
        "0.5351",
        "0.4904",
        "0.2689",
        "312.6504",
        "19.704",
        "0.7976",
        "0.3439",
        "0.0051",
    ):
        assert figure in text
    assert len(bank) < 400_000


def test_it_is_tagged_pdf_a_with_bookmarks_and_page_numbers(bank):
    reader = pypdf.PdfReader(io.BytesIO(bank))
    root = reader.trailer["/Root"]
    assert re.search(rb'pdfaid:part="3"', xmp := root["/Metadata"].get_data())
    assert b'pdfaid:conformance="A"' in xmp
    assert root["/MarkInfo"]["/Marked"]
    assert len([entry for entry in reader.outline if not isinstance(entry, list)]) == 8
    assert f"2 / {len(reader.pages)}" in reader.pages[1].extract_text()


def test_every_figure_is_a_vector_with_alternative_text(bank):
    def figures(element):
        element = element.get_object()
        if isinstance(element, list):
            return [figure for child in element for figure in figures(child)]
        if not isinstance(element, dict):
            return []
        return [element] * (element.get("/S") == "/Figure") + (figures(element["/K"]) if "/K" in element else [])

    reader = pypdf.PdfReader(io.BytesIO(bank))
    found = figures(reader.trailer["/Root"]["/StructTreeRoot"])
    assert len(found) == 15
    assert all(len(figure["/Alt"]) > 8 for figure in found)
    assert not any(page.images for page in reader.pages)


def test_only_the_bundled_fonts_are_used(bank):
    assert all(name.startswith("Report-") for name in font_names(pypdf.PdfReader(io.BytesIO(bank))))


@pytest.mark.parametrize(
    ("name", "lang"),
    [
        ("long_names", "en"),
        ("wide", "zh"),
        ("extremes", "en"),
        ("long", "en"),
        ("exact", "zh"),
        ("five_rows", "en"),
        ("interaction", "en"),
        ("origin", "zh"),
    ],
)
def test_any_table_stays_on_the_page(name, lang, caplog):
    report = gallery_report(name, lang=lang)
    with caplog.at_level(logging.WARNING):
        content = report.render(".pdf")
    assert not caplog.records
    with pdfplumber.open(io.BytesIO(content)) as pdf:
        assert len(pdf.pages) <= 17
        assert report.first_page.limits[-6:] in pdf.pages[0].extract_text().replace("\n", " " * (lang == "en"))
        for page in pdf.pages:
            ink = [char for char in page.chars if char["text"].strip()]
            assert min(char["x0"] for char in ink) > MARGIN - 1
            assert max(char["x1"] for char in ink) < page.width - MARGIN + 1
    assert len(content) < 400_000


def test_the_same_input_gives_the_same_bytes(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    first, second = (olsreport.report(SAMPLES / "line.csv") for _ in range(2))
    for ending in (".pdf", ".html", ".json", ".xlsx"):
        assert first.render(ending) == second.render(ending)
    assert "2023-11-14" in text_of(first.render(".pdf"))


def test_a_character_that_no_font_has_is_named():
    report = olsreport.report(pl.DataFrame({"y": [1, 3, 2, 5, 4], "ราคา": [1, 2, 3, 4, 6]}))
    with pytest.raises(olsreport.InputError, match="THAI CHARACTER"):
        report.render(".pdf")
    assert "ราคา" in report.render(".html").decode()


@pytest.mark.parametrize("url", ["{secret}", "http://127.0.0.1:9/x.png", "x.png"])
def test_rendering_loads_nothing_from_outside(url, tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    (tmp_path / "parts").mkdir()
    link = url.format(secret=(tmp_path / "secret.txt").as_uri())
    (tmp_path / "parts/masthead.html.j2").write_text(f'<link rel="attachment" href="{link}"><img alt="x" src="{link}">')
    with pytest.raises(olsreport.InputError, match="loads nothing from outside"):
        olsreport.report(SAMPLES / "line.csv", template=tmp_path).render(".pdf")


def test_the_contents_give_the_page_that_each_section_starts_on(bank):
    reader = pypdf.PdfReader(io.BytesIO(bank))
    sections = [entry for entry in reader.outline if not isinstance(entry, list)][1:]
    with pdfplumber.open(io.BytesIO(bank)) as pdf:
        lines = pdf.pages[1].extract_text_lines()[2 : 2 + len(sections)]
        right_margin = pdf.pages[1].width - 62.5
    assert [int(line["text"].split()[-1]) for line in lines] == [
        reader.get_destination_page_number(section) + 1 for section in sections
    ]
    assert [line["x1"] for line in lines] == pytest.approx([right_margin] * len(sections), abs=0.3)


@pytest.mark.parametrize(("sample", "brief"), [("bank.csv", False), ("bank_zh.csv", True)])
def test_the_short_way_for_built_in_templates_prints_the_same_file(tmp_path, monkeypatch, sample, brief):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    (tmp_path / "styles").mkdir()
    (tmp_path / "styles" / "custom.css").write_text("/* any override takes WeasyPrint's general way */")
    awkward = "R&D <b>\"up\"</b> ]]> &amp; &#0; <!-- 'x'"
    look = {
        "title": awkward,
        "footer": awkward,
        "organisation": awkward,
        "comment": f"{awkward}\r\nmore",
        "brief": brief,
    }
    built_in, general = (
        olsreport.report(SAMPLES / sample, template=template, **look).render(".pdf") for template in (None, tmp_path)
    )
    assert awkward in text_of(built_in)
    assert built_in == general
