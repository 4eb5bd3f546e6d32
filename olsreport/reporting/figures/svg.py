"""A matplotlib renderer for compact SVG, with text as text.

matplotlib's own reads global settings, which a library may not change, and measures text in fonts that lack Chinese.
"""

import re
from html import escape
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.path import Path
from matplotlib.transforms import Transform

from olsreport.reporting.fonts import FAMILIES, text_width

CAPS = {"butt": "", "round": ' stroke-linecap="round"', "projecting": ' stroke-linecap="square"'}
CONTROL = re.compile(r"[\x00-\x1f\ufffe\uffff]")


class SvgRenderer(RendererBase):
    """Straight segments and horizontal text, in points."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self._size = width, height
        self._elements: list[str] = []

    def svg(self) -> str:
        width, height = self._size
        family = ",".join(f"'{name}'" for name in FAMILIES)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height:g}" width="{width:g}pt" '
            f'height="{height:g}pt" font-family="{family},sans-serif">{"".join(self._elements)}</svg>'
        )

    def draw_path(self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None) -> None:
        points = (transform.transform(path.vertices) * (1, -1) + (0, self._size[1])).round(2).tolist()
        moves = np.asarray(path.codes) == Path.MOVETO
        steps = "".join(f"{'M' if move else 'L'}{x:g} {y:g}" for move, (x, y) in zip(moves, points, strict=True))
        style = f'fill="{_colour(rgbFace) if rgbFace is not None else "none"}"'
        if gc.get_linewidth():
            style += f' stroke="{_colour(gc.get_rgb())}" stroke-width="{gc.get_linewidth():g}"{CAPS[gc.get_capstyle()]}'
            style += ' stroke-dasharray="3 2"' * (gc.get_dashes()[1] is not None)
        self._elements.append(f'<path d="{steps}" {style}/>')

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        weight = ' font-weight="bold"' * (prop.get_weight() == "bold")
        self._elements.append(
            f'<text x="{x:.1f}" y="{y:.1f}" font-size="{prop.get_size():g}" fill="{_colour(gc.get_rgb())}"{weight}>'
            f"{escape(CONTROL.sub(' ', s))}</text>"
        )

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> tuple[float, float, float]:
        return text_width(s, prop.get_size()), prop.get_size(), 0.2 * prop.get_size()

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._size


def _colour(rgb: Any) -> str:
    return "#" + "".join(f"{round(255 * part):02x}" for part in rgb[:3])
