"""The HTML that both the web page and the PDF are made from."""

import base64
import html
import itertools
import math
import re
import string
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from olsreport import __version__
from olsreport.outputs.content import Content
from olsreport.outputs.files import creation_time
from olsreport.outputs.html.font_faces import font_faces, typeset
from olsreport.outputs.html.svg import svg
from olsreport.outputs.html.table_layout import SIZE, lay_out
from olsreport.outputs.logo import raster_logo, web_logo
from olsreport.outputs.pdf.printing import CHART_FONTS, Charts, Printable
from olsreport.reporting import fonts
from olsreport.reporting.charts.drawing import Drawing, Label
from olsreport.reporting.compose import has_plugins
from olsreport.reporting.document import Figure
from olsreport.reporting.templates import Templates

TEXT_WIDTH = {"A4": 470.0, "Letter": 487.0}  # points, within the margins of print.css
PHONE_WIDTH, GUTTER = 260.0, 18.0
FONT_FACES = "/* font faces */"
# With these in every PDF's fonts, English charts need none of their own, and the PDFs of a batch can share theirs.
COMMON_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + "−"


@dataclass
class Page:
    """For paper, pictures and fonts are assets that the PDF writer asks for. For the screen they are in the text."""

    content: Content
    paper: bool
    assets: dict[str, tuple[bytes, str]] = field(default_factory=dict)
    figures: dict[str, tuple[Figure, float]] = field(default_factory=dict)  # on paper, with their widths
    characters: set[str] = field(default_factory=set)  # that its fonts have

    def asset(self, content: bytes, media_type: str) -> str:
        if not self.paper:
            return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
        url = f"asset:{len(self.assets)}"
        self.assets[url] = content, media_type
        return url

    def logo(self, path: Path) -> str:
        return self.asset(raster_logo(path).png, "image/png") if self.paper else self.asset(*web_logo(path))

    def image(self, figure: Figure, width: float) -> str:
        """The URL of a chart, on paper. It is drawn later, since the layout needs only its size."""
        url = f"drawing:{len(self.figures)}"
        self.figures[url] = figure, width
        return url

    def svg(self, figure: Figure, width: float, tallest: float = math.inf) -> Markup:
        return svg(self._draw(figure, width, min(figure.height, tallest)))

    def draw_charts(self) -> Charts:
        """For paper. They bring fonts of their own only if their labels have characters that the text lacks."""
        drawings = {url: self._draw(figure, width, figure.height) for url, (figure, width) in self.figures.items()}
        labels = [mark.text for drawing in drawings.values() for mark in drawing.marks if isinstance(mark, Label)]
        if self.characters.issuperset("".join(labels)):
            return Charts(drawings)
        subsets, stand_ins = typeset(labels, self.content, paper=True)
        drawings = {url: _with_stand_ins(drawing, stand_ins) for url, drawing in drawings.items()}
        own = Page(self.content, paper=True)
        return Charts(drawings, font_faces(subsets, own.asset, CHART_FONTS), own.assets)

    def _draw(self, figure: Figure, width: float, height: float) -> Drawing:
        from olsreport.reporting.charts.render import render  # matplotlib then loads while the pages are laid out

        return render(figure.draw, width, height, self.content.context.look.accent)


def html_bytes(content: Content) -> bytes:
    return _with_fonts(Page(content, paper=False)).encode()


def paper_page(content: Content) -> tuple[Printable, Callable[[], Charts]]:
    """The pages, and the function that draws their charts."""
    page = Page(content, paper=True)
    text = _with_fonts(page)
    sizes = {url: (width, figure.height) for url, (figure, width) in page.figures.items()}
    built_in = content.context.look.template is None and not has_plugins(content.document)
    return Printable(text, page.assets, sizes, built_in), page.draw_charts


def _with_fonts(page: Page) -> str:
    text = _filled_template(page)
    texts = [html.unescape(piece) for piece in re.split(r"<[^>]*>", text)]
    texts.append(page.content.context.look.footer or "")  # on paper it is in an attribute alone
    if page.paper:
        texts.append(COMMON_CHARACTERS)
    subsets, stand_ins = typeset(texts, page.content, page.paper)
    page.characters = {char for char in set("".join(texts)) if ord(char) not in stand_ins}
    if stand_ins:
        text = text.translate(stand_ins)
    before, _, after = text.rpartition(f"<style>{FONT_FACES}</style>")
    return f"{before}<style>{font_faces(subsets, page.asset)}</style>{after}"


def _filled_template(page: Page) -> str:
    context, document = page.content.context, page.content.document
    look = context.look
    return Templates(look.template).render(
        "report.html.j2",
        document=document,
        first_page=document.first_page,
        look=look,
        say=context.words,
        paper=page.paper,
        page=page,
        width=TEXT_WIDTH[look.paper],
        phone_width=PHONE_WIDTH,
        gutter=GUTTER,
        lay_out=lay_out,
        table_size=SIZE,
        next_figure=itertools.count(1).__next__,
        next_table=itertools.count(1).__next__,
        logo=look.logo and page.logo(look.logo),
        created=creation_time(),
        version=__version__,
        font_faces=FONT_FACES,
        font_families=Markup(", ".join(f'"{name}"' for name in fonts.FAMILIES)),
    )


def _with_stand_ins(drawing: Drawing, stand_ins: dict[int, str]) -> Drawing:
    marks = list(drawing.marks)
    for index, mark in enumerate(marks):
        if isinstance(mark, Label):
            marks[index] = mark._replace(text=mark.text.translate(stand_ins))
    return drawing._replace(marks=marks)
