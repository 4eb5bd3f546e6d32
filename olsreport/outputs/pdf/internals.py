"""By WeasyPrint's internals: a Drawing as an image, the contents' page numbers, the release of fonts, and compression.

Given SVG, WeasyPrint sets each label letter by letter, which takes a sixth of a report's time and leaves no words to
search for. This uses its own text functions, which are not public: hence the upper bound on its version.
"""

import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import pydyf
from weasyprint.draw.text import draw_emojis, draw_first_line
from weasyprint.formatting_structure.boxes import TextBox
from weasyprint.matrix import Matrix
from weasyprint.text.ffi import ffi, pangoft2
from weasyprint.text.fonts import FontConfiguration
from weasyprint.text.line_break import create_layout

from olsreport.reporting.charts.drawing import Drawing, Label, Shape
from olsreport.reporting.fonts import FAMILIES

PIXELS_PER_POINT = 96 / 72
UNKNOWN_PAGE = "000"
ROUND = 1  # PDF's number for a round end or corner


def free_fonts(fonts: FontConfiguration) -> None:
    # Pango 1.50 never frees a font map's configuration, a quarter of a megabyte, unless it is replaced.
    pangoft2.pango_fc_font_map_set_config(ffi.cast("PangoFcFontMap *", fonts.font_map), ffi.NULL)
    fonts.__del__()  # removes its temporary font files now, rather than whenever the collector runs


@contextmanager
def usual_compression() -> Iterator[None]:
    """pydyf asks for zlib's highest level, which takes over three times as long for a file that is 3% smaller."""
    pydyf.zlib = SimpleNamespace(compressobj=lambda level: zlib.compressobj())
    try:
        yield
    finally:
        pydyf.zlib = zlib


def fill_in_page_numbers(document: Any) -> None:
    """After each link of the contents, in place of the digits that print.css leaves. All digits are equally wide."""
    page_of = {f"#{name}": number for number, page in enumerate(document.pages, 1) for name in page.anchors}
    for page in document.pages:
        if not page.links:
            continue
        for box in page._page_box.descendants():
            if isinstance(box, TextBox) and box.element_tag == "a::after" and box.text == UNKNOWN_PAGE:
                number = str(page_of.get(box.element.get("href"), ""))
                box.position_x += box.width * (1 - len(number) / len(UNKNOWN_PAGE))
                box.text = box.pango_layout.text = number


@dataclass
class DrawnImage:
    """Stands in WeasyPrint's cache of images, with the two methods that it calls on one."""

    drawing: Drawing  # an empty one of the same size will do until the pages are painted
    family_suffix: str = ""  # of the fonts that the charts bring, if they do

    def get_intrinsic_size(self, resolution: float, font_size: float) -> tuple[float, float, float]:
        width, height, _ = self.drawing
        return width * PIXELS_PER_POINT, height * PIXELS_PER_POINT, width / height

    def draw(self, stream: Any, width: float, height: float, style: Any) -> None:
        stream.transform(a=width / self.drawing.width, d=height / self.drawing.height)
        stream.set_line_join(ROUND)
        families = tuple(name + self.family_suffix if name in FAMILIES else name for name in style["font_family"])
        styles: dict[tuple[float, bool], Any] = {}
        for mark in self.drawing.marks:
            stream.set_color_rgb(*_rgb(mark.colour), stroke=isinstance(mark, Shape) and mark.width > 0)
            if isinstance(mark, Shape):
                _draw_shape(stream, mark)
                continue
            if (font := (mark.size, mark.bold)) not in styles:
                styles[font] = style.copy()
                styles[font].update(font_family=families, font_size=mark.size, font_weight=700 if mark.bold else 400)
            _draw_label(stream, mark, styles[font])


def _draw_shape(stream: Any, shape: Shape) -> None:
    stream.set_line_width(shape.width)
    stream.set_line_cap(int(shape.round_ends))
    stream.set_dash(shape.dashes, 0)
    stream.stream.append("\n".join(f"{x:g} {y:g} {'m' if start else 'l'}" for x, y, start in shape.steps).encode())
    if shape.width:
        stream.stroke()
    else:
        stream.fill()


def _draw_label(stream: Any, label: Label, style: Any) -> None:
    layout = create_layout(label.text, style, None, None, 0)
    box = SimpleNamespace(text=label.text, style=style, pango_layout=layout, baseline=0)
    cos, sin = math.cos(math.radians(label.angle)), math.sin(math.radians(label.angle))
    stream.begin_text()
    emojis = draw_first_line(stream, box, "clip", "none", Matrix(cos, -sin, -sin, -cos, label.x, label.y))
    stream.end_text()
    if not label.angle:  # a colour font's pictures, which WeasyPrint can only set upright
        draw_emojis(stream, style, label.x, label.y, emojis)


def _rgb(colour: str) -> list[float]:
    return [round(part / 255, 3) for part in bytes.fromhex(colour[1:])]
