import shutil
import zipfile

import pytest
from api.tools import BANK_ZH, ROOT, html_text, install, pdf_pages, python, uv

CLUTTER = shutil.ignore_patterns("__pycache__")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """From a copy, so that no build folder is left in the checkout or taken from it."""
    source = tmp_path_factory.mktemp("source")
    for folder in ("olsreport", "templates"):
        shutil.copytree(ROOT / folder, source / folder, ignore=CLUTTER)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    uv("build", source, "--out-dir", source / "dist")  # the wheel is made from the sdist, so both are tried
    return source, next((source / "dist").glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package_and_the_templates(built):
    source, wheel = built
    expected = {
        f"{package}/{path.relative_to(source / folder).as_posix()}"
        for folder, package in (("olsreport", "olsreport"), ("templates", "olsreport_templates"))
        for path in (source / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_installed_wheel_makes_reports_outside_the_checkout(built, tmp_path):
    site = tmp_path / "site"
    install(built[1], site)
    places = "import olsreport.reporting.templates as t; print(t.__file__, t.BUILT_IN, sep='\\n')"
    for place in python("-c", places, cwd=tmp_path, PYTHONPATH=site).stdout.splitlines():
        assert place.startswith(str(site))
    shutil.copy(BANK_ZH, tmp_path / "data.csv")
    script = next(site.glob("bin/olsreport*"))
    python(script, "data.csv", "-o", "out.pdf", "-o", "out.html", cwd=tmp_path, PYTHONPATH=site)
    assert "不良贷款" in pdf_pages((tmp_path / "out.pdf").read_bytes())[0]
    assert "不良贷款" in html_text((tmp_path / "out.html").read_bytes())
