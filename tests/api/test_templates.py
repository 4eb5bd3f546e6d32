import shutil

import pytest
from api.tools import BANK, BANK_ZH, ROOT, command, html_text, pdf_pages

import olsreport


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")

    def render(files, data=BANK):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return olsreport.report(data, template=tmp_path if files else None, sections=["review"]).render(".html")

    return render


def test_one_part_is_replaced_and_the_rest_inherited(page):
    plain = html_text(page({}))
    changed = html_text(page({"parts/footer.html.j2": "\ufeff<footer>Risk office</footer>"}))
    assert changed == plain.removesuffix(f"olsreport {olsreport.__version__}") + "Risk office"


def test_one_style_is_added_after_ours(page):
    plain = page({})
    changed = page({"styles/custom.css": "@page { @top-left { content: 'x' } }\nh1 { color: {{ look.accent }}; }"})
    assert changed.index(b"h1 { color: #14507a; }") > changed.index(b".masthead {")
    assert html_text(changed) == html_text(plain)


@pytest.mark.parametrize(
    ("data", "language", "ours", "own"), [(BANK, "en", "Contents", "Inside"), (BANK_ZH, "zh", "目录", "索引")]
)
def test_one_message_is_replaced(page, data, language, ours, own):
    plain = html_text(page({}, data))
    assert ours in plain
    assert html_text(page({f"locales/{language}.toml": f'contents = "{own}"'}, data)) == plain.replace(ours, own)


def test_a_part_may_include_a_new_file_beside_a_job(page):
    files = {"parts/footer.html.j2": '{% include "parts/legal.html.j2" %}', "parts/legal.html.j2": "Small print"}
    assert html_text(page(files | {"job.toml": ""})).endswith("Small print")


def test_a_copy_of_all_our_templates_changes_nothing(page, tmp_path):
    plain = page({})
    shutil.copytree(ROOT / "templates", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.otf"))
    assert page({"notes.txt": ""}) == plain


def test_the_example_reaches_the_pdf():
    report = olsreport.report(BANK, template=ROOT / "examples/house-style", comment="Fine.", sections=["review"])
    first, second, *_ = pdf_pages(report.render(".pdf"))
    assert all(text in first for text in ("Draft for the risk committee", "Our view", report.first_page.title))
    assert "Branches to visit" in second


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("parts/footer.html.j2", "\n\n{% if %}", "Expected an expression"),
        ("parts/footer.html.j2", "\n\n{{ look.fotter }}", "fotter"),
        ("parts/footer.html.j2", "\n\n{{ 1 / 0 }}", "division"),
        ("parts/footer.html.j2", "\n\n{{ version | shout }}", "shout"),
        ("parts/footer.html.j2", "\n\n{{ say('absent') }}", "absent"),
        ("parts/footer.html.j2", "\n\n{% include 'absent.j2' %}", "absent.j2"),
        ("parts/footer.html.j2", "\n\n机密".encode("gbk"), "not UTF-8"),
        ("styles/custom.css", "\n\nh1 { color: {{ acent }} }", "acent"),
        ("styles/custom.css", "{# two\nlines #} h1 {\n color red }", ""),
        ("locales/en.toml", "\n\ncontents = Inside", "Invalid value"),
        ("locales/en.toml", "\n\ncontnets = 'Inside'", "Did you mean 'contents'"),
        ("locales/en.toml", "\n\ncontents = 5", "text in quotes"),
        ("locales/en.toml", "\n\ntitle = 'On {y'", "not a valid message"),
        ("locales/en.toml", "\n\ntitle = 'On {y:.2f}'", "the form :.2f"),
        ("locales/en.toml", "[headline]\nreview = '{claim}'\nreview_many = '{oops}'", "uses {oops}"),
    ],
)
def test_a_mistake_names_its_file_and_line(page, tmp_path, name, content, cause):
    with pytest.raises(olsreport.InputError) as caught:
        page({name: content})
    assert all(part in str(caught.value) for part in (str(tmp_path / name), "line 3", cause))


@pytest.mark.parametrize(
    ("name", "hint"),
    [("parts/foter.html.j2", "Did you mean 'parts/footer.html.j2'"), ("print.css", "belongs at styles/print.css")],
)
def test_a_file_that_would_be_ignored_is_named(page, name, hint):
    with pytest.raises(olsreport.InputError, match=hint):
        page({"styles/custom.css": "", name: ""})


def test_a_folder_that_overrides_nothing_is_refused(page, tmp_path):
    with pytest.raises(olsreport.InputError, match="Nothing in"):
        page({"notes.txt": ""})
    with pytest.raises(olsreport.InputError, match="does not exist"):
        olsreport.report(BANK, template=tmp_path / "absent")


def test_the_command_line_shows_the_place_and_writes_nothing(tmp_path):
    (tmp_path / "report.html.j2").write_text("\n{{ absent }}")
    done = command(BANK, "--template", tmp_path, "-o", tmp_path / "out.pdf", check=False)
    assert done.returncode == 2
    assert done.stderr == f"Error: {tmp_path / 'report.html.j2'}, line 2: 'absent' is undefined\n"
    assert not (tmp_path / "out.pdf").exists()
