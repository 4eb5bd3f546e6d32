"""A matplotlib renderer that records a Drawing.

matplotlib's own SVG and PDF backends measure text in fonts that lack Chinese, and their files cannot share the report's
fonts. This one keeps text as text, and reduces all else to opaque, straight segments that are already clipped.
"""

import re
from typing import Any

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase, GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, weight_dict
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, Transform

from olsreport.reporting.charts import geometry
from olsreport.reporting.charts.drawing import DOT_LENGTH, Drawing, Label, Shape
from olsreport.reporting.charts.style import tint
from olsreport.reporting.clean_text import clean_text
from olsreport.reporting.fonts import text_width

LINE_ENDS = re.compile(r"[\t\n\r]")
DESCENT = 0.24  # of the font size


class RecordingCanvas(FigureCanvasBase):
    """Makes matplotlib use the recorder whenever it measures something on this figure."""

    def __init__(self, figure: Figure, width: float, height: float) -> None:
        super().__init__(figure)
        self.recorder = Recorder(width, height)

    def get_renderer(self) -> "Recorder":
        return self.recorder


class Recorder(RendererBase):
    """Collects the marks in `drawing`. The figure has 72 dots to the inch, so matplotlib's pixels are points."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.drawing = Drawing(width, height, [])
        self._page = Bbox.from_extents(0, 0, width, height)
        self._translucent_areas = 0

    def draw_path(self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None) -> None:
        path, box = geometry.straightened(path, transform), self._clip_box(gc)
        has_area = len(path) > 2  # matplotlib asks for even a tick to be filled
        if has_area and rgbFace is not None and _opacity(gc, rgbFace):
            self._fill(geometry.clip_area(path, box), _flattened(gc, rgbFace), _opacity(gc, rgbFace) < 1)
        if _has_stroke(gc):
            dashes = gc.get_dashes()[1]
            shape = Shape(
                self._steps(geometry.clip_line(path, box)),
                _flattened(gc, gc.get_rgb()),
                round(gc.get_linewidth(), 2),
                round_ends=gc.get_capstyle() == "round",
                dashes=() if dashes is None else tuple(np.ravel(dashes).tolist()),
            )
            if shape.steps:
                self.drawing.marks.append(shape)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        """A marker is drawn whole if its centre is within the plot, and otherwise not at all."""
        centres = np.asarray(trans.transform(path.vertices))
        if len(centres) == 1 and not centres.any():
            # matplotlib passes a lone shape, such as fill_between's, as a marker at the page's origin.
            self.draw_path(gc, marker_path, marker_trans, rgbFace)
            return
        centres = centres[geometry.within(centres, self._clip_box(gc))]
        diameter = geometry.circle_diameter(marker_path, marker_trans)
        filled = rgbFace is not None and _opacity(gc, rgbFace) > 0
        one_colour = filled and (not _has_stroke(gc) or to_hex(gc.get_rgb()) == to_hex(rgbFace))
        if diameter and one_colour:
            if _has_stroke(gc):
                diameter += gc.get_linewidth()
            self._dots(centres, _flattened(gc, rgbFace), diameter)
            return
        unclipped = self.new_gc()
        unclipped.copy_properties(gc)
        unclipped.set_clip_rectangle(None)
        for x, y in centres:
            self.draw_path(unclipped, marker_path, marker_trans + Affine2D().translate(x, y), rgbFace)

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        y = self.drawing.height - y
        box = gc.get_clip_rectangle()
        if box is None or box.contains(x, y):
            self.add_text(x, y, s, prop.get_size_in_points(), _flattened(gc, gc.get_rgb()), _is_bold(prop), angle)

    def add_text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        colour: str,
        bold: bool = False,
        angle: float = 0,
        share_before: float = 0,
    ) -> None:
        """One line, on the baseline y above the chart's foot, with a share of its length before x."""
        if not text:
            return
        text = LINE_ENDS.sub(" ", clean_text(text))
        length, width = text_width(text, size, bold), self.drawing.width
        x -= share_before * length
        if not angle and -length < x < width:  # a label that overhangs the chart's edge is moved in, not cut
            x = max(0, min(x, width - length))
        self.drawing.marks.append(Label(*self._place(x, y), text, size, colour, bold, angle))

    def add_line(self, start: tuple[float, float], end: tuple[float, float], colour: str, width: float) -> None:
        self.drawing.marks.append(Shape([(*self._place(*start), True), (*self._place(*end), False)], colour, width))

    def draw_image(self, *arguments: Any, **options: Any) -> None:
        raise NotImplementedError("a chart holds no pixels: use pcolormesh instead of imshow")

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        return text_width(clean_text(s), size, _is_bold(prop)), size, DESCENT * size

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.drawing.width, self.drawing.height

    def _clip_box(self, gc: GraphicsContextBase) -> Bbox:
        box = gc.get_clip_rectangle()
        return self._page if box is None else box

    def _fill(self, outline: Path, colour: str, translucent: bool) -> None:
        shape = Shape(self._steps(outline), colour)
        if not shape.steps:
            return
        if translucent:
            # It is opaque now, so it goes beneath whatever was meant to show through it.
            self.drawing.marks.insert(self._translucent_areas, shape)
            self._translucent_areas += 1
        else:
            self.drawing.marks.append(shape)

    def _dots(self, centres: np.ndarray, colour: str, diameter: float) -> None:
        """All in one path, which keeps the file small."""
        if len(centres):
            ends = np.repeat(centres.round(2), 2, axis=0)
            ends[1::2, 0] += DOT_LENGTH
            path = Path(ends, np.tile([Path.MOVETO, Path.LINETO], len(centres)))
            self.drawing.marks.append(Shape(self._steps(path), colour, round(diameter, 2), round_ends=True))

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return round(float(x), 2), round(float(self.drawing.height - y), 2)

    def _steps(self, path: Path) -> list[tuple[float, float, bool]]:
        """matplotlib counts upwards from the foot, and a Drawing downwards from the top."""
        vertices = np.asarray(path.vertices) * (1, -1) + (0, self.drawing.height)
        x, y = (vertices.round(2) + 0.0).T.tolist()  # adding zero turns −0 into 0
        return list(zip(x, y, (np.asarray(path.codes) == Path.MOVETO).tolist(), strict=True))


def _has_stroke(gc: GraphicsContextBase) -> bool:
    return round(gc.get_linewidth(), 2) > 0 and _opacity(gc, gc.get_rgb()) > 0


def _opacity(gc: GraphicsContextBase, colour: Any) -> float:
    if gc.get_forced_alpha() or len(colour) == 3:
        return gc.get_alpha()
    return colour[3]


def _flattened(gc: GraphicsContextBase, colour: Any) -> str:
    """As it would look on white. PDF/A and grey printers both prefer that to transparency."""
    return tint(to_hex(colour), _opacity(gc, colour))


def _is_bold(font: FontProperties) -> bool:
    weight = font.get_weight()
    if isinstance(weight, str):
        weight = weight_dict[weight]
    return weight >= 600
