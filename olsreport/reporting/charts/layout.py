"""The margins round the plot, measured once everything is drawn. matplotlib's own layout takes several times as long.

Lengths are in points, from the chart's bottom left corner.
"""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedFormatter, FixedLocator, NullLocator
from matplotlib.transforms import Affine2D, IdentityTransform

from olsreport.reporting.charts.style import LINE_HEIGHT, TEXT, TICK_PAD
from olsreport.reporting.charts.ticks import Ticks, choose_ticks
from olsreport.reporting.charts.values import Kind
from olsreport.reporting.fonts import shorten, text_width
from olsreport.reporting.wording.grammar import cut_apart

PAGE = IdentityTransform()
TITLE_HEIGHT = 16.0
FOOT = 26.0  # for one line of tick labels, and the title below them
RIGHT_MARGIN = 3.0
LABEL_GAP = 5.0  # the least between two tick labels
LONGEST_NAME = 0.42  # of the chart's width
SMALLEST_TEXT = 4.5


@dataclass
class Layout:
    """What a chart has asked for so far. `apply` then places the plot and its titles, and chooses the ticks."""

    width: float
    height: float
    legend_height: float = 0
    x_kind: Kind = field(default_factory=Kind)
    y_kind: Kind = field(default_factory=Kind)
    foot: float = FOOT
    columns: tuple[float, float] | None = None  # the plot's left and right, where the chart sets them itself

    def apply(self, ax: Axes) -> tuple[Ticks, Ticks]:
        """Returns the ticks of x and of y that there is room for."""
        top = self._place_top_titles(ax)
        tall = max(top - self.foot, 1)
        most = min(4 if self.height < 200 else 6, max(1, int(tall / 18)))
        y_ticks = choose_ticks(ax.yaxis, self.y_kind, tall, most)
        if self.columns:
            left, right = self.columns
        else:
            y_ticks = self._shortened(y_ticks)
            pad = ax.yaxis.get_tick_params().get("pad", TICK_PAD)
            left, right = 1 + pad + max(map(_width, y_ticks.values()), default=0), self.width - RIGHT_MARGIN

        x_ticks = choose_ticks(ax.xaxis, self.x_kind, right - left, int(np.clip((right - left) / 45, 3, 7)))
        x_ticks = self._shortened(x_ticks)
        angle = math.radians(ax.xaxis.get_major_ticks(1)[0].label1.get_rotation())
        floor = self.foot + max((_extra_depth(text, angle) for text in x_ticks.values()), default=0)
        tall = max(top - floor, 1)
        ax.set_position((left / self.width, floor / self.height, (right - left) / self.width, tall / self.height))

        ax.xaxis.label.set(text=shorten(ax.get_xlabel(), TEXT, self.width), verticalalignment="baseline")
        ax.xaxis.set_label_coords((left + right) / 2, 3, PAGE)
        return self._thinned(ax, x_ticks, angle), _fitted_to_height(ax, y_ticks)

    def _shortened(self, ticks: Ticks) -> Ticks:
        short = cut_apart(ticks.values(), lambda text: shorten(text, TEXT, LONGEST_NAME * self.width))
        return {value: short[text] for value, text in ticks.items()}

    def _place_top_titles(self, ax: Axes) -> float:
        """The y axis's title lies flat above the plot, and a plugin's title above that. Returns the plot's top."""
        top = self.height - self.legend_height
        if ax.get_title():
            ax.title.set(text=shorten(ax.get_title(), TEXT, 0.9 * self.width), horizontalalignment="left")
            ax.title.set(position=(0, 0), transform=Affine2D().translate(0, top - 8))
            top -= TITLE_HEIGHT
        title = ax.yaxis.label
        title.set(text=shorten(ax.get_ylabel(), TEXT, self.width), rotation=0)
        title.set(horizontalalignment="left", verticalalignment="baseline")
        ax.yaxis.set_label_coords(0, top - 8, PAGE)
        if ax.get_ylabel():
            return top - TITLE_HEIGHT
        if top == self.height and not self.columns:
            return top - TEXT / 2  # for the upper half of a tick label
        return top

    def _thinned(self, ax: Axes, ticks: Ticks, angle: float) -> Ticks:
        """Every tick, or every second, third and so on: the most whose labels do not touch."""
        places = ax.get_xaxis_transform().transform([(value, 0) for value in ticks] or np.empty((0, 2)))[:, 0]
        spans = []
        for place, text in zip(places, ticks.values(), strict=True):
            length = _width(text)
            if angle:
                length = min(length, TEXT / 2)  # slanted labels pass beneath each other
            start = max(0, min(place - length / 2, self.width - length))
            spans.append((start, start + length))
        for every in range(1, len(ticks)):
            neighbours = itertools.pairwise(sorted(spans[::every]))
            if all(end + LABEL_GAP <= start for (_, end), (start, _) in neighbours):
                return dict(list(ticks.items())[::every])
        return dict(list(ticks.items())[:1])


def _fitted_to_height(ax: Axes, ticks: Ticks) -> Ticks:
    """Crowded labels get smaller first, since a row without its name is of no use, and only then fewer."""
    if len(ticks) < 2:
        return ticks
    places = ax.get_yaxis_transform().transform([(0, value) for value in ticks])[:, 1]
    gap = max(float(np.diff(np.sort(places)).min()), 0.01)
    if gap >= TEXT:
        return ticks
    every = math.ceil(SMALLEST_TEXT / gap)
    ax.yaxis.set_tick_params(labelsize=round(min(TEXT, gap * every), 1))
    return dict(list(ticks.items())[::every])


def fix_ticks(axis: Axis, ticks: Ticks) -> None:
    """Ticks are most of a chart's cost, so matplotlib is given only those that will be seen."""
    axis.set_major_locator(FixedLocator(list(ticks)))
    axis.set_major_formatter(FixedFormatter(list(ticks.values())))
    axis.set_minor_locator(NullLocator())


def _width(label: str) -> float:
    return max(text_width(line, TEXT) for line in label.split("\n"))


def _extra_depth(label: str, angle: float) -> float:
    """How much further down a label reaches than one flat line does."""
    return label.count("\n") * LINE_HEIGHT + _width(label) * abs(math.sin(angle))
