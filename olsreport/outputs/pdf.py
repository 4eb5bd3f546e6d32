"""Tagged PDF/A, by WeasyPrint, which may fetch nothing but the report's own assets."""

import shutil
import sys
import threading
import unicodedata
from contextlib import redirect_stdout
from io import StringIO
from typing import TYPE_CHECKING, Any
from urllib.request import DataHandler, Request

from olsreport.errors import InputError, RenderError
from olsreport.imports import quietly_import

if TYPE_CHECKING:
    from olsreport.outputs.page import Page

PANGO = {
    "apt-get": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "dnf": "sudo dnf install pango",
    "apk": "sudo apk add pango harfbuzz-subset",
    "pacman": "sudo pacman -S pango",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in an MSYS2 shell)",
}

_lock = threading.Lock()  # WeasyPrint makes no promise about threads


def load_weasyprint() -> Any:
    try:
        with _lock, redirect_stdout(StringIO()) if "weasyprint" not in sys.modules else StringIO():  # it prints advice
            return quietly_import("weasyprint")
    except OSError as error:
        line = PANGO.get(sys.platform) or next((PANGO[tool] for tool in PANGO if shutil.which(tool)), PANGO["apt-get"])
        raise RenderError(
            f"A PDF needs the Pango library, which is missing. Install it with:\n  {line}\n"
            "HTML, JSON and xlsx work without it."
        ) from error


def pdf_bytes(page: "Page") -> bytes:
    if page.missing_characters:
        listed = ", ".join(
            f"{char} (U+{ord(char):04X} {unicodedata.name(char, 'unnamed')})" for char in page.missing_characters[:8]
        )
        raise InputError(f"No font at hand has {listed}. Add one that does with --font, or make HTML instead.")
    weasyprint = load_weasyprint()
    urls = weasyprint.urls

    def fetch(url: str) -> Any:
        if url.startswith("data:"):
            embedded = DataHandler().data_open(Request(url))
            return urls.URLFetcherResponse(url, embedded.read(), dict(embedded.headers))
        if url not in page.assets:
            raise urls.FatalURLFetchingError(url)
        content, media_type = page.assets[url]
        return urls.URLFetcherResponse(url, content, {"Content-Type": media_type})

    fonts = weasyprint.text.fonts.FontConfiguration()
    try:
        with _lock:
            document = weasyprint.HTML(string=page.text, url_fetcher=fetch, base_url="file:///")
            # The fonts are subsets already.
            return document.write_pdf(font_config=fonts, pdf_variant="pdf/a-3a", full_fonts=True)
    except urls.FatalURLFetchingError as error:
        raise InputError(
            f"A template or logo refers to {error}, but a report loads nothing from outside. Embed it as a data: URL."
        ) from None
    finally:
        fonts.__del__()  # removes its temporary font files now, rather than whenever the collector runs
