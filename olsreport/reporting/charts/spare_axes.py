"""Blank Axes. Making one and its ticks is nearly half of a chart's cost, so the last is wiped and used again.

Only `render` leads here, and it holds a lock.
"""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, ScalarFormatter

from olsreport.reporting.charts.style import GREY, INK, PALE, TEXT, TICK_PAD

_spare: list[Axes] = []


def blank_axes(width: float, height: float, accent: str) -> Axes:
    """Axes on a figure of their own, whose size is given in points."""
    if _spare:
        ax = _spare.pop()
    else:
        ax = Figure(dpi=72, frameon=False).add_axes((0, 0, 1, 1))
        ax.spines["bottom"].set_zorder(1)  # under the marks, or it would strike through the dots that lie on it
        ax.patch.set_visible(False)
        ax.yaxis.grid(True)
    figure_of(ax).set_size_inches(width / 72, height / 72, forward=False)
    ax.set_prop_cycle(color=[accent, GREY, INK, PALE])
    return ax


def keep_as_spare(ax: Axes) -> None:
    """Undo what Chart's methods do to linear axes. `Axes.clear` would undo anything, but costs more than new ones."""
    for artist in (*ax.lines, *ax.patches, *ax.texts, *ax.artists):
        artist.remove()
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(AutoLocator())
        axis.set_major_formatter(ScalarFormatter())
        axis.isDefault_majloc = axis.isDefault_majfmt = True
        axis.label.set_text("")
    ax.set_axis_on()
    ax.set_xlim(0, 1, auto=True)
    ax.set_ylim(0, 1, auto=True)
    ax.set_position((0, 0, 1, 1))
    _restyle_ticks(ax.xaxis, gridOn=False)
    _restyle_ticks(ax.yaxis, gridOn=True, labelcolor=GREY, labelsize=TEXT, pad=TICK_PAD)
    _spare[:] = [ax]


def figure_of(ax: Axes) -> Figure:
    assert isinstance(ax.figure, Figure)
    return ax.figure


def _restyle_ticks(axis: Axis, **style: Any) -> None:
    """Only if they differ, since matplotlib goes through every tick."""
    if not style.items() <= axis.get_tick_params().items():
        axis.set_tick_params(**style)
