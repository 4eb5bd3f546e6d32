"""The house style of chart, on matplotlib's Axes: light rules, titles at the top and foot, one accent colour."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from olsreport.reporting.charts.density import Density
from olsreport.reporting.charts.drawing import Drawing, Label, Shape
from olsreport.reporting.charts.frame import draw_frame
from olsreport.reporting.charts.heatmap import draw_heatmap
from olsreport.reporting.charts.labels import Labels, PointLabel
from olsreport.reporting.charts.layout import Layout, fix_ticks
from olsreport.reporting.charts.legend import Entry, legend_marks
from olsreport.reporting.charts.recorder import RecordingCanvas
from olsreport.reporting.charts.spare_axes import blank_axes, figure_of, keep_as_spare
from olsreport.reporting.charts.style import GREY, INK, MAX_POINTS, WHITE, tint
from olsreport.reporting.charts.values import kind_of, limits, side_by_side

MOST_NAMED = 8  # of the points that `mark` stresses
DOT_SCALES = (0.5, 3.0)  # the diameters of the lightest and the heaviest dots, as multiples of the usual one
LAYER = 2  # matplotlib's zorder for lines. All our marks share it, so each is painted over those before it


class Chart:
    """What a figure's `draw` function draws on. `render` makes one.

    Call `legend` if there is one, and then `axes`, `rows` or `heatmap`. After that, positions are in the data's units,
    and whatever lies outside the plot is cut off. Sizes are in points, and colours are `#RRGGBB`.

    Attributes:
        width, height: The size of the whole chart.
        accent: The report's colour.

    Example:
        >>> def draw(chart):
        ...     chart.legend(("line", chart.accent, "Trend"))
        ...     chart.axes([1, 2, 3], [2, 4, 5], "Area", "Sales")
        ...     chart.points([1, 2, 3], [2, 4, 5])
        ...     chart.line([1, 3], [2.2, 5.2])
        ...     chart.ax.axhline(3, linestyle=":")
    """

    def __init__(self, width: float, height: float, accent: str) -> None:
        self.width, self.height, self.accent = width, height, accent
        self._ax = blank_axes(width, height, accent)
        self._figure = figure_of(self._ax)
        self._canvas = RecordingCanvas(self._figure, width, height)
        self._layout = Layout(width, height)
        self._labels = Labels()
        self._legend: list[Shape | Label] = []
        self._finished = False
        self._plain = True  # linear axes in the house style: we draw their frame, and use them again

    @property
    def ax(self) -> Axes:
        """The matplotlib Axes, for anything that the methods here do not draw.

        Example:
            >>> chart.ax.hist([1, 2, 2, 3])
        """
        self._plain = False  # there is no telling what will be changed
        return self._ax

    def tint(self, strength: float, colour: str | None = None) -> str:
        """The accent, or `colour`, mixed with white: `chart.tint(0.2)` is pale, and `chart.tint(1)` is the accent."""
        return tint(colour or self.accent, strength)

    def legend(self, *entries: Entry) -> None:
        """A legend above the plot, which wraps to fit.

        Args:
            entries: Each is a sample ("point", "line", "dashes" or "area"), its colour and its text.

        Example:
            >>> chart.legend(("point", "#5c6670", "Stores"), ("line", chart.accent, "Trend"))
        """
        if entries:
            marks, height = legend_marks(entries, self.width, self._layout.legend_height)
            self._legend += marks
            self._layout.legend_height += height

    def axes(
        self,
        x: ArrayLike,
        y: ArrayLike,
        x_label: str,
        y_label: str,
        x_names: Sequence[str] = (),
        *,
        log_x: bool = False,
        log_y: bool = False,
    ) -> None:
        """Axes that hold these values. Nothing is drawn at them yet.

        Args:
            x, y: The values, which need not be equally many. An x of `datetime64` makes a date axis.
            x_label, y_label: The axes' titles.
            x_names: Labels for x = 0, 1, 2 and so on, instead of numbers.
            log_x, log_y: Whether that axis is logarithmic. It then holds only the positive values.

        Example:
            >>> months = np.arange("2024-01", "2024-04", dtype="datetime64[M]")
            >>> chart.axes(months, [3, 40, 900], "Month", "Sales", log_y=True)
        """
        self._x_axis(x, x_label, log_x)
        if len(x_names):
            self._ax.set_xlim(-0.5, len(x_names) - 0.5)
            self._ax.set_xticks(range(len(x_names)), x_names)
        if log_y:
            self.ax.set_yscale("log")  # through `ax`, since the chart is no longer plain
        self._ax.set_ylim(limits(y, log_y))
        self._ax.set_ylabel(y_label)
        self._layout.y_kind = kind_of(y)._replace(years=False)

    def rows(self, names: Sequence[str], x: ArrayLike, x_label: str, *, log: bool = False) -> None:
        """A named row for each of y = 0, 1, 2 and so on, downwards.

        Args:
            names: The rows' names. Long ones are shortened.
            x: The values that the x axis must hold.
            x_label: Its title.
            log: Whether it is logarithmic.

        Example:
            >>> chart.rows(["East", "West"], [0, 30, 45], "Sales")
        """
        self._x_axis(x, x_label, log)
        self._ax.xaxis.grid(True)
        self._ax.yaxis.set_tick_params(gridOn=False, labelcolor=INK, pad=6)
        self._ax.set_ylim(len(names) - 0.4, -0.6)
        self._ax.set_yticks(range(len(names)), [" ".join(str(name).splitlines()) for name in names])

    def heatmap(self, names: Sequence[str], values: ArrayLike, texts: Sequence[Sequence[str]]) -> None:
        """The cells below the diagonal of a square matrix. It needs about 16 points for each row, and 14 more.

        Args:
            names: The rows' names.
            values: From −1 to 1. Positive ones are shaded in the accent and negative ones in grey.
            texts: What to write in each cell, in the same shape as `values`.

        Example:
            >>> chart.heatmap(["Sales", "Area"], [[1, 0.8], [0.8, 1]], [["", ""], ["0.80", ""]])
        """
        draw_heatmap(self.ax, self._layout, names, np.asarray(values, dtype=float), texts, self.accent)

    def points(
        self, x: ArrayLike, y: ArrayLike, colour: str = GREY, size: float | None = None, weights: ArrayLike = 1.0
    ) -> None:
        """Dots or, when there are more than `MAX_POINTS`, their density in grey.

        Args:
            x, y: The positions. One with a NaN is left out.
            colour: The dots' colour.
            size: Their diameter. By default, the more there are, the smaller.
            weights: Each dot's area, as a multiple of the usual one. Within limits, so that every dot can be seen.

        Example:
            >>> chart.points([1, 2, 3], [2, 4, 5], chart.accent)
        """
        given = side_by_side(x, y)
        points = _complete(given)
        self._labels.dots.append(points)
        if len(points) > MAX_POINTS:
            self._ax.add_artist(Density(points, self._ax.bbox)).set_zorder(LAYER)
            return
        if not size:
            size = float(np.clip(14 / max(len(points), 1) ** 0.35, 1.7, 4))
            if self.height > 220:
                size *= 1.25
        scales = np.round(4 * np.sqrt(np.full(len(given), weights)).clip(*DOT_SCALES)) / 4
        for scale in np.unique(scales)[::-1]:
            own = _complete(given[scales == scale])
            self._plot(own, color=colour, linestyle="none", marker="o", markersize=size * scale, markeredgewidth=0)

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str | None = None, width: float = 1.4, dashed: bool = False
    ) -> None:
        """A line through the points, in their order.

        Args:
            x, y: The positions. A NaN leaves a gap, and a point between two gaps is a small dot.
            colour: By default the accent.
            width: The line's thickness.
            dashed: Whether it is dashed.

        Example:
            >>> chart.line([1, 2, 3, 4, 5], [2, 4, np.nan, 5, 6])
        """
        points, colour = side_by_side(x, y), colour or self.accent
        self._labels.lines.append(points)
        self._plot(points, color=colour, linewidth=width, linestyle="--" if dashed else "-")
        alone = [run[0] for run in _unbroken_runs(points) if len(run) == 1]
        if alone:
            self._plot(np.array(alone), color=colour, linestyle="none", marker="o", ms=1.5 * width, markeredgewidth=0)

    def segments(self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, colour: str, width: float) -> None:
        """Separate strokes. Thick ones serve as bars.

        Args:
            x0, y0, x1, y1: Where each starts and ends. A single value serves for all.
            colour: The strokes' colour.
            width: Their thickness.

        Example:
            >>> chart.segments(0, [0, 1], [30, 45], [0, 1], chart.accent, 8)
        """
        ends = _complete(side_by_side(x0, y0, x1, y1))
        gaps = np.full((len(ends), 2), np.nan)  # one line with gaps is far cheaper than many lines
        self._plot(np.hstack([ends, gaps]).reshape(-1, 2), color=colour, linewidth=width)

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> None:
        """The area between two lines. It is opaque, so draw it before what should lie on it.

        Args:
            x, low, high: The two lines' positions. A NaN in any of them leaves a gap.
            colour: Usually a tint.

        Example:
            >>> chart.band([1, 2, 3], [1, 3, 4], [3, 5, 6], chart.tint(0.2))
        """
        for run in _unbroken_runs(side_by_side(x, low, high)):
            outline = np.vstack([run[:, [0, 1]], run[::-1, [0, 2]]])
            self._ax.add_artist(Polygon(outline, closed=False, facecolor=colour, linewidth=0, zorder=LAYER))

    def mark(self, x: ArrayLike, y: ArrayLike, labels: Sequence[str]) -> None:
        """Stress some points, and name as many of the first eight as have room.

        Args:
            x, y: The positions, the most important first.
            labels: A name for each.

        Example:
            >>> chart.mark([3], [5], ["Store 8"])
        """
        points = side_by_side(x, y)
        self.points(x, y, WHITE, 7.5)
        self.points(x, y, INK, 5.5)
        self._labels.marks.append(_complete(points))
        for point, text in list(zip(points, labels, strict=True))[:MOST_NAMED]:
            self.label(point[0], point[1], text, bold=True)

    def label(self, x: Any, y: float, text: str, colour: str = INK, bold: bool = False, inside: bool = False) -> None:
        """Text beside a point, on the side where it hides the least. It is left out rather than cover another label.

        Args:
            x, y: The point.
            text: Plain text. It is shortened if it is long.
            colour, bold: Its style.
            inside: Put it on the point's left, which is inside a bar that ends there.

        Example:
            >>> chart.label(45, 1, "45%")
        """
        for point in _complete(side_by_side(x, y)):
            self._labels.wanted.append(PointLabel(point[0], point[1], str(text), colour, bold, inside))

    def finish(self) -> Drawing:
        """Lay the chart out and record it. `render` calls this, and nothing can be added afterwards."""
        if not self._finished:
            self._finished = True
            x_ticks, y_ticks = self._layout.apply(self._ax)
            self._labels.place(self._ax, self.width)
            recorder = self._canvas.recorder
            if self._plain:
                draw_frame(self._ax, x_ticks, y_ticks, recorder)
                self._ax.set_axis_off()
            else:
                fix_ticks(self._ax.xaxis, x_ticks)
                fix_ticks(self._ax.yaxis, y_ticks)
            self._figure.draw(recorder)
            recorder.drawing.marks.extend(self._legend)
            if self._plain:
                keep_as_spare(self._ax)
        return self._canvas.recorder.drawing

    def _x_axis(self, x: ArrayLike, title: str, log: bool = False) -> None:
        if log:
            self.ax.set_xscale("log")  # through `ax`, since the chart is no longer plain
        self._ax.set_xlim(limits(x, log))
        self._ax.set_xlabel(title)
        self._layout.x_kind = kind_of(x)

    def _plot(self, points: np.ndarray, **style: Any) -> None:
        if len(points):
            self._ax.add_artist(Line2D(points[:, 0], points[:, 1], zorder=LAYER, **style))


def _complete(rows: np.ndarray) -> np.ndarray:
    return rows[np.isfinite(rows).all(axis=1)]


def _unbroken_runs(rows: np.ndarray) -> list[np.ndarray]:
    """The stretches of rows between those that have a NaN."""
    complete = np.isfinite(rows).all(axis=1)
    edges = np.flatnonzero(np.diff(complete, prepend=False, append=False))
    return [rows[start:end] for start, end in edges.reshape(-1, 2)]
