"""The rules, ticks and titles of a plain chart. matplotlib takes longer over these than over all the rest.

Once a chart's `ax` has been used there is no telling how they should look, and matplotlib draws them itself.
"""

import numpy as np
from matplotlib.axes import Axes

from olsreport.reporting.charts.recorder import Recorder
from olsreport.reporting.charts.style import (
    AXIS_WIDTH,
    GREY,
    INK,
    LINE_HEIGHT,
    PALE,
    RULE,
    RULE_WIDTH,
    TEXT,
    TICK_LENGTH,
    TICK_PAD,
)
from olsreport.reporting.charts.ticks import Ticks

BELOW_AXIS = 11.0  # points, down to the baseline of a tick's label
HALF_LETTER = 0.38  # of the font size, from the middle of a line to its baseline


def draw_frame(ax: Axes, x_ticks: Ticks, y_ticks: Ticks, recorder: Recorder) -> None:
    _draw_x_axis(ax, x_ticks, recorder)
    _draw_y_axis(ax, y_ticks, recorder)
    left, foot, right, _ = ax.bbox.extents
    recorder.add_line((left, foot), (right, foot), PALE, AXIS_WIDTH)


def _draw_x_axis(ax: Axes, ticks: Ticks, recorder: Recorder) -> None:
    left, foot, right, top = ax.bbox.extents
    has_rules = ax.xaxis.get_tick_params().get("gridOn")
    for x, text in zip(_places(ticks, ax.get_xlim(), left, right), ticks.values(), strict=True):
        if has_rules:
            recorder.add_line((x, foot), (x, top), RULE, RULE_WIDTH)
        recorder.add_line((x, foot), (x, foot - TICK_LENGTH), PALE, AXIS_WIDTH)
        for number, line in enumerate(text.split("\n")):
            recorder.add_text(x, foot - BELOW_AXIS - number * LINE_HEIGHT, line, TEXT, GREY, share_before=0.5)
    recorder.add_text(*ax.xaxis.label.get_position(), ax.get_xlabel(), TEXT, INK, share_before=0.5)


def _draw_y_axis(ax: Axes, ticks: Ticks, recorder: Recorder) -> None:
    left, foot, right, top = ax.bbox.extents
    style = ax.yaxis.get_tick_params()
    size, colour, pad = style.get("labelsize", TEXT), style.get("labelcolor", GREY), style.get("pad", TICK_PAD)
    for y, text in zip(_places(ticks, ax.get_ylim(), foot, top), ticks.values(), strict=True):
        if style.get("gridOn"):
            recorder.add_line((left, y), (right, y), RULE, RULE_WIDTH)
        recorder.add_text(left - pad, y - HALF_LETTER * size, text, size, colour, share_before=1)
    recorder.add_text(*ax.yaxis.label.get_position(), ax.get_ylabel(), TEXT, INK)


def _places(ticks: Ticks, limits: tuple[float, float], start: float, end: float) -> list[float]:
    shares = (np.array(list(ticks), float) - limits[0]) / (limits[1] - limits[0])
    return (start + shares * (end - start)).tolist()
