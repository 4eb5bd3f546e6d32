"""Tagged PDF/A, by WeasyPrint, which may fetch nothing but the report's own assets."""

import errno
import logging
import re
import shutil
import sys
import threading
from collections.abc import Callable
from contextlib import closing, redirect_stdout
from functools import cache, partial
from io import StringIO
from typing import Any, NamedTuple

from olsreport.errors import InputError, RenderError
from olsreport.imports import quietly_import
from olsreport.outputs.pdf.archival import archival_picture, make_archival, with_identifier
from olsreport.reporting.charts.drawing import Drawing

PANGO = {
    "apt-get": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "dnf": "sudo dnf install pango",
    "apk": "sudo apk add pango harfbuzz-subset",
    "pacman": "sudo pacman -S pango",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in an MSYS2 shell)",
}

FONT_FACE = re.compile(r"@font-face[^}]*")
CHART_FONTS = " for Charts"  # ends the name of each family that the charts bring

Assets = dict[str, tuple[bytes, str]]  # the content and media type of each URL

_lock = threading.RLock()  # WeasyPrint makes no promise about threads
_kept_fonts: dict[tuple[Any, ...], Any] = {}  # at most the last PDF's, by the faces that they hold


class Printable(NamedTuple):
    """HTML, with what each URL in it stands for."""

    text: str
    assets: Assets
    chart_sizes: dict[str, tuple[float, float]]  # points
    built_in: bool = False  # made by our templates and sections alone


class Charts(NamedTuple):
    """What is painted into the places that a Printable leaves, with any fonts that only their labels need."""

    drawings: dict[str, Drawing]
    font_faces: str = ""
    assets: Assets = {}  # noqa: RUF012


@cache
def load_weasyprint() -> Any:
    try:
        with _lock, redirect_stdout(StringIO()):  # without Pango it prints advice of its own
            return quietly_import("weasyprint")
    except OSError as error:
        line = PANGO.get(sys.platform) or next((PANGO[tool] for tool in PANGO if shutil.which(tool)), PANGO["apt-get"])
        raise RenderError(
            f"A PDF needs the Pango library, which is missing. Install it with:\n  {line}\n"
            "HTML, JSON and xlsx work without it."
        ) from error


def pdf_bytes(page: Printable, get_charts: Callable[[], Charts], more_to_come: bool = False) -> bytes:
    """Lay out the pages, and then paint them.

    Args:
        page: The HTML.
        get_charts: Called only once the pages are laid out, so that another process can draw the charts meanwhile.
        more_to_come: Keep the fonts loaded, in temporary files, since the next PDF of a batch often has the same.
    """
    weasyprint = load_weasyprint()
    from olsreport.outputs.pdf.internals import FontConfiguration, free_fonts

    faces = (*page.assets.items(), *FONT_FACE.findall(page.text))
    with _lock:
        fonts = _kept_fonts.pop(faces, None) or FontConfiguration()
        while _kept_fonts:
            free_fonts(_kept_fonts.popitem()[1])
        stop_at_errors = partial(_stop_at_errors, threading.get_ident())
        weasyprint.LOGGER.addFilter(stop_at_errors)
        try:
            charts = cache(get_charts)
            pdf = _print(weasyprint, fonts, page, charts)
            if more_to_come and not charts().font_faces:
                _kept_fonts[faces] = fonts
            return pdf
        except weasyprint.urls.FatalURLFetchingError as error:
            raise InputError(str(error)) from None
        except OSError as error:
            fix = " Free some temporary space, or set TMPDIR to another disk." * (error.errno == errno.ENOSPC)
            raise RenderError(f"The PDF cannot be made: {error}.{fix}") from error
        finally:
            weasyprint.LOGGER.removeFilter(stop_at_errors)
            if not _kept_fonts:
                free_fonts(fonts)


def _print(weasyprint: Any, fonts: Any, page: Printable, get_charts: Callable[[], Charts]) -> bytes:
    from olsreport.outputs.pdf.built_in import BuiltInHTML
    from olsreport.outputs.pdf.internals import DrawnImage, fill_in_page_numbers, usual_compression

    images = {url: DrawnImage(Drawing(*size, [])) for url, size in page.chart_sizes.items()}
    options = {"pdf_variant": "pdf/a-3a", "cache": dict(images)}
    parse = BuiltInHTML if page.built_in else weasyprint.HTML
    source = parse(string=page.text, url_fetcher=partial(_fetch, weasyprint.urls, page.assets), base_url="file:///")
    document = source.render(fonts, **options)
    fill_in_page_numbers(document)

    charts = get_charts()
    if charts.font_faces:
        weasyprint.CSS(
            string=charts.font_faces, font_config=fonts, url_fetcher=partial(_fetch, weasyprint.urls, charts.assets)
        )
    for url, drawing in charts.drawings.items():
        images[url].drawing = drawing
        images[url].family_suffix = CHART_FONTS if charts.font_faces else ""
    with usual_compression():
        return with_identifier(document.write_pdf(finisher=make_archival, pdf_identifier=False, **options))


def _fetch(urls: Any, assets: Assets, url: str) -> Any:
    if url.startswith("data:"):
        content, media_type = _embedded(urls, url)
    elif url in assets:
        content, media_type = assets[url]
    else:
        raise urls.FatalURLFetchingError(
            f"A template refers to {url}, but a report loads nothing from outside. Use a data: URL."
        )
    return urls.URLFetcherResponse(url, content, {"Content-Type": media_type})


def _embedded(urls: Any, url: str) -> tuple[bytes, str]:
    """The content and media type of a data: URL. WeasyPrint lets only its own fatal error through."""
    try:
        with closing(urls.URLFetcher(allowed_protocols=["data"]).fetch(url)) as response:
            content, media_type = response.read(), response.content_type
        picture = archival_picture(content)
    except InputError as error:
        raise urls.FatalURLFetchingError(str(error)) from None
    except (OSError, ValueError) as error:
        raise urls.FatalURLFetchingError(f"A template's {url[:40]}… cannot be read: {error}.") from None
    return (picture, "image/png") if picture else (content, media_type)


def _stop_at_errors(thread: int, record: logging.LogRecord) -> bool:
    """WeasyPrint logs a picture or font that fails, even for Ctrl-C, and carries on without it."""
    if record.thread == thread and (record.levelno >= logging.ERROR or str(record.msg).startswith("Font-face")):
        cause = sys.exception()
        if cause and not isinstance(cause, Exception):
            raise cause
        message = re.sub(r"(data:\S{30})[^\s\"']+", r"\1…", record.getMessage())
        raise RenderError(f"The PDF cannot be made: {message}") from cause
    return True
