"""A PDF claims PDF/A-3a, so veraPDF must agree, whatever the user gave. All data here is invented."""

import base64
import io
import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pdfplumber
import pypdf
import pytest
from PIL import Image, ImageCms

import olsreport

SAMPLES = Path(__file__).parents[2] / "samples"
FONTS = Path(matplotlib.get_data_path(), "fonts/ttf")
ARABIC, HEBREW = ["فرع حلب 12", "الإسكندرية", "مُحَمَّد لا"], ["חיפה", "תל אביב", "יְרוּשָׁלַיִם"]
UNSEEN = ["a\x01b\x00c", "x\u202eyz\u200b\u200d\u2060\xad\ufeff", "e\u0301\u2028\uffff\U000e0041\u061cq"]
CMYK, CLEAR = Image.new("CMYK", (60, 20), (0, 255, 255, 0)), Image.new("RGBA", (60, 20), (0, 90, 0, 120))


def branches(names=(), y="Sales", x="Area"):
    """The first three are far from expected, so page 1 and its chart name them."""
    random = np.random.default_rng(1)
    area = random.uniform(10, 100, 30)
    sales = 3 * area + random.normal(0, 8, 30) + [150, -120, 130, *[0] * 27]
    return pd.DataFrame({"Branch": [*names, *(f"B{n}" for n in range(30 - len(names)))], y: sales, x: area})


def pdf(table=None, **options):
    table = branches() if table is None else table
    return olsreport.report(table, **{"id": "Branch", "sections": []} | options).render(".pdf")


def data_url(picture, kind):
    file = io.BytesIO()
    picture.save(file, kind)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def with_logo(path, picture, **saving):
    picture.save(path, **saving)
    return pdf(logo=path)


def with_drawn_logo(folder):
    (folder / "logo.svg").write_text(DRAWING, "utf-8")
    return pdf(logo=folder / "logo.svg")


def with_template(folder, style="", markup=""):
    for name, text in {"styles/custom.css": style, "parts/masthead.html.j2": markup}.items():
        (folder / name).parent.mkdir()
        (folder / name).write_text(text, "utf-8")
    return pdf(template=folder)


DRAWING = f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 50">
<image width="40" height="50" href="{data_url(CMYK, "jpeg")}"/><circle cx="40" cy="25" r="20" opacity=".4"/>
<text x="65" y="32" font-family="Absent">Acme 银行</text></svg>"""
PICTURES = [
    data_url(CMYK, "jpeg"),
    data_url(CLEAR, "png"),
    data_url(CLEAR.convert("RGB"), "jpeg"),
    # A template's drawing takes its fonts from the system, which may have none for Chinese.
    "data:image/svg+xml;base64," + base64.b64encode(DRAWING.replace("银行", "Bank").encode()).decode(),
]
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
CASES = {
    "english": lambda _: olsreport.report(SAMPLES / "bank.csv").render(".pdf"),
    "chinese": lambda _: olsreport.report(SAMPLES / "bank_zh.csv", footer="机密").render(".pdf"),
    "series": lambda _: olsreport.report(SAMPLES / "series/defaults.csv").render(".pdf"),
    "panel": lambda _: olsreport.report(SAMPLES / "monthly/extract_zh.csv").render(".pdf"),
    "clear logo": lambda folder: with_logo(folder / "logo.png", CLEAR),
    "logo with a profile": lambda folder: with_logo(folder / "logo.jpg", CLEAR.convert("RGB"), icc_profile=PROFILE),
    "cmyk logo": lambda folder: with_logo(folder / "logo.jpg", CMYK),
    "svg logo": with_drawn_logo,
    "pictures in a template": lambda folder: with_template(
        folder,
        f"h1 {{ background: url({PICTURES[1]}); opacity: 0.8; font-family: serif }}",
        "".join(f'<img src="{url}" alt="{"long " * 8000}" height="20">' for url in PICTURES),
    ),
    "unseen characters": lambda _: pdf(
        branches(UNSEEN[:2]), title="T\x07\ud800\tx", organisation="O\x1b", footer="f\x02\tg", comment="c\x0b\r\nd"
    ),
    "format characters": lambda _: pdf(branches(UNSEEN[2:])),
    "emoji": lambda _: pdf(branches(["😀 a", "☺\ufe0f ❤\ufe0f", "⚡"])),
    "private use": lambda _: pdf(branches(["a\ue000"]), font=FONTS / "STIXNonUni.ttf"),
    "arabic": lambda _: pdf(
        branches(ARABIC, "المبيعات", "المساحة"), font=FONTS / "DejaVuSans.ttf", sections=["review"]
    ),
    "hebrew": lambda _: pdf(branches(HEBREW, "מכירות", "שטח"), lang="zh", sections=["review"]),
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return cache(lambda name: CASES[name](tmp_path_factory.mktemp("case")))


@pytest.mark.skipif(not shutil.which("verapdf"), reason="verapdf is not on PATH; conda-forge has it")
def test_verapdf_accepts_every_kind_of_report(made, tmp_path):
    """One test, since Java is slow to start."""
    for name in CASES:
        (tmp_path / f"{name}.pdf").write_bytes(made(name))
    spoilt = pypdf.PdfWriter(clone_from=io.BytesIO(made("cmyk logo")))
    del spoilt.root_object["/OutputIntents"]
    spoilt.write(tmp_path / "spoilt.pdf")

    ran = subprocess.run(["verapdf", "--flavour", "3a", "--format", "json", tmp_path], capture_output=True)
    assert ran.stdout, ran.stderr
    faults = {
        Path(job["itemDetails"]["name"]).stem: [
            rule["description"] for rule in job["validationResult"][0]["details"]["ruleSummaries"]
        ]
        for job in json.loads(ran.stdout)["report"]["jobs"]
    }
    assert faults.pop("spoilt")
    assert faults == {name: [] for name in CASES}


def lines_from_the_left(content):
    """The letters of page 1 in the order in which they stand on the paper."""
    with pdfplumber.open(io.BytesIO(content)) as document:
        lines = {}
        for letter in sorted(document.pages[0].chars, key=lambda letter: letter["x0"]):
            lines.setdefault(round(letter["matrix"][5]), []).append(letter["text"])
    return ["".join(letters) for _, letters in sorted(lines.items(), reverse=True)]


def test_arabic_runs_leftwards_in_text_and_chart_and_is_copied_as_plain_letters(made):
    lines = lines_from_the_left(made("arabic"))
    assert lines[0] == "Regression report: " + "المبيعات"[::-1]
    assert any(line.endswith("12 " + "فرع حلب"[::-1]) and len(line) < 15 for line in lines)  # a chart's label


def test_a_hebrew_name_does_not_swap_places_with_the_next():
    lines = lines_from_the_left(pdf(branches(["אב", "B", "גד"], x="שטח")))
    assert any("שטח"[::-1] + ". " + "גד"[::-1] in line for line in lines)


def test_a_soft_hyphen_does_not_push_the_headline_off_the_page():
    with pdfplumber.open(io.BytesIO(pdf(branches(["abc", "xyz\xad", "eq"])))) as document:
        assert max(letter["x1"] for letter in document.pages[0].chars) < 540


def test_the_footer_is_set_in_the_bundled_font():
    fonts = pypdf.PdfReader(io.BytesIO(pdf(footer="机密"))).pages[0]["/Resources"]["/Font"].values()
    assert all("+Report-" in font.get_object()["/BaseFont"] for font in fonts)


def test_ids_that_differ_by_a_control_character_stay_apart_in_the_data():
    report = olsreport.report(branches(["N\x01E", "NE"]), id="Branch", title="A\x00\x0bB", sections=["review"])
    assert report.first_page.title == "A B"
    assert r'"N\u0001E"' in report.render(".json").decode() and b'"NE"' in report.render(".json")
    assert b"\x01" not in report.render(".html")


@pytest.mark.parametrize(
    ("style", "markup", "cause"),
    [
        ("h1 { color: device-cmyk(0 1 1 0) }", "", "device-cmyk"),
        (r'h1::after { content: "\10FFFD" }', "", r"U\+10FFFD"),
        ("", '<img alt="a" src="data:image/png;base64,A">', "cannot be read"),
        ("", f'<img alt="a" src="{data_url(Image.new("1", (6000, 6000)), "png")}">', "million pixels"),
    ],
    ids=["cmyk colour", "no glyph", "broken picture", "huge picture"],
)
def test_a_template_that_would_break_the_standard_is_refused(tmp_path, style, markup, cause):
    with pytest.raises(olsreport.InputError, match=cause):
        with_template(tmp_path, style, markup)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_named_in_another_encoding_is_reported_on(tmp_path):
    path = tmp_path / os.fsdecode(b"sales\xff.csv")
    path.write_text(branches().to_csv(index=False))
    assert b'"sales?.csv"' in olsreport.report(path).render(".json")
