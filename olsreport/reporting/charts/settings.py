"""The house style as matplotlib's settings. Those are global, so ours are in force only while a chart is drawn."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib

from olsreport.reporting.charts.style import (
    AXIS_WIDTH,
    DASHES,
    GREY,
    INK,
    PALE,
    RULE,
    RULE_WIDTH,
    TEXT,
    TICK_LENGTH,
    TICK_PAD,
)

HOUSE_STYLE = {
    "font.family": ["DejaVu Sans"],  # always there. Only its line height is used: the text is set in our own fonts
    "font.size": TEXT,
    "text.color": INK,
    "text.parse_math": False,  # a column may be called "$ per $100"
    "lines.linewidth": 1.4,
    "lines.markersize": 4.0,
    "lines.solid_capstyle": "butt",
    "lines.dashed_pattern": list(DASHES),
    "lines.scale_dashes": False,
    "axes.axisbelow": True,
    "axes.edgecolor": PALE,
    "axes.labelcolor": INK,
    "axes.linewidth": AXIS_WIDTH,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": TEXT,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,  # or else matplotlib measures every tick to place even an empty title
    "grid.color": RULE,
    "grid.linewidth": RULE_WIDTH,
    "xtick.color": PALE,
    "xtick.labelcolor": GREY,
    "xtick.major.pad": 2.8,
    "xtick.major.size": TICK_LENGTH,
    "xtick.major.width": AXIS_WIDTH,
    "ytick.labelcolor": GREY,
    "ytick.left": False,
    "ytick.major.pad": TICK_PAD,
    "ytick.major.size": 0.0,
    "legend.frameon": False,
    "legend.labelcolor": GREY,
}
# Reading the backend would load pyplot, and matplotlib remembers the first epoch that it uses for the whole process.
LEFT_ALONE = ("backend", "date.epoch")

_lock = threading.RLock()


@contextmanager
def house_settings() -> Iterator[None]:
    """Put our settings in force, for one thread at a time, and then restore the caller's."""
    with _lock:
        # matplotlib validates each setting that it is given, so it is given only those that differ.
        changes = {name: value for name, value in _our_settings().items() if matplotlib.rcParams[name] != value}
        with matplotlib.rc_context(changes):
            yield


@cache
def _our_settings() -> dict[Any, Any]:
    defaults = matplotlib.rcParamsDefault
    return {name: defaults[name] for name in defaults if name not in LEFT_ALONE} | HOUSE_STYLE
