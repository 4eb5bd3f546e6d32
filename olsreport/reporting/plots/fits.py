"""Pictures of the data with a fit through them."""

from typing import TYPE_CHECKING

import numpy as np

from olsreport.conclusions.base import Numbers
from olsreport.conclusions.plots import FitPlot, FittedPlot, LevelPlot, LinePlot
from olsreport.conclusions.rows import Flags, Rows, id_column
from olsreport.reporting.charts.style import GREY, INK, MAX_POINTS, PALE
from olsreport.reporting.context import Context
from olsreport.reporting.wording.grammar import clip
from olsreport.reporting.wording.weights import dot_sizes

if TYPE_CHECKING:
    from olsreport.reporting.charts.chart import Chart

DESCRIPTIONS = {LinePlot: "chart.scatter", LevelPlot: "chart.levels", FittedPlot: "chart.fitted"}
MOST_MARKED = 20
MEAN_TINT, ROW_TINT = 0.3, 0.11


def describe_fit(context: Context, plot: FitPlot, y: str, x: str) -> str:
    return context.words(DESCRIPTIONS[type(plot)], y=y, x=x)


def draw_fit(context: Context, plot: FitPlot, plain: bool, chart: "Chart") -> None:
    """A `plain` picture, for page 1, has no technical words."""
    match plot:
        case LinePlot():
            _against_number(context, plot, plain, chart)
        case LevelPlot():
            _by_level(context, plot, plain, chart)
        case FittedPlot():
            _against_fitted(context, plot, plain, chart)


def scatter_rows(
    context: Context, x: Numbers, y: Numbers, chart: "Chart", named: Flags | None = None, rows: Rows | None = None
) -> None:
    """The record's rows, or other `rows`, as dots. The unusual ones are named, unless `named` picks others."""
    rows = rows or context.rows
    chart.points(x[rows.sampled], y[rows.sampled], weights=rows.weight[rows.sampled])
    mark_rows(context, x, y, chart, named, rows)


def mark_rows(
    context: Context, x: np.ndarray, y: Numbers, chart: "Chart", named: Flags | None = None, rows: Rows | None = None
) -> None:
    rows = rows or context.rows
    marked = np.flatnonzero((rows.unusual if named is None else named) & np.isfinite(x) & np.isfinite(y))
    marked = marked[np.argsort(-rows.surprise[marked], kind="stable")][:MOST_MARKED]
    if len(marked):
        chart.mark(x[marked], y[marked], [context.words.row(row).opening for row in rows.take(marked).ids])


def named_on_page_one(context: Context) -> Flags:
    """The unusual rows, and any others that the text speaks of."""
    rows, also = context.rows, context.conclusions.summary.also_named
    return rows.unusual | id_column(rows.cells).is_in(list(also)).to_numpy()


def chart_notes(context: Context) -> list[str]:
    """What page 1's caption says of the named rows, and of the axes."""
    say, plots, named, notes = context.words, context.conclusions.plots, named_on_page_one(context), []
    if named.any():
        notes.append(say("chart.marked" if (named == context.rows.unusual).all() else "chart.also_marked"))
    if plots.log_x or plots.log_y:
        notes.append(say("chart.log_axes" if plots.log_x and plots.log_y else "chart.log_axis"))
        if isinstance(plots.page_one, LinePlot) and not context.conclusions.data.response.logged:
            notes.append(say("chart.bent_by_scale"))
    return notes


def response_axis(context: Context) -> tuple[float, str]:
    """What the response's values are multiplied by on an axis, and its title."""
    say = context.words
    if say.is_share(context.response):
        return 100, say("units.heading", name=say.label(context.response), unit="%")
    return 1, say.heading(context.response)


def density_note(context: Context) -> str | None:
    drawn = int(context.rows.sampled.sum())
    if drawn <= MAX_POINTS:
        return dot_sizes(context)
    is_whole = drawn == context.conclusions.data.rows_used
    return context.words("chart.density" if is_whole else "chart.sampled_density", count=drawn)


def _against_number(context: Context, plot: LinePlot, plain: bool, chart: "Chart") -> None:
    say, line = context.words, plot.line
    x, y = context.rows.cells[plot.source].to_numpy(), context.rows.actual
    plots, (scale, title) = context.conclusions.plots, response_axis(context)
    log_x, log_y = plain and plots.log_x, plain and plots.log_y
    floor = y.min() / 2 if log_y else -np.inf  # a straight fit may fall below zero, where a log axis cannot go
    entries = [("line", chart.accent, say("figure.trend" if plain else "figure.fit"))]
    if plot.mean_band:
        entries.append(("area", chart.tint(MEAN_TINT), say("figure.confidence")))
    reach = line.y
    if plot.row_band:
        entries.append(("area", chart.tint(ROW_TINT), say("figure.usual" if plain else "figure.prediction")))
        reach = np.append(plot.row_band.low, plot.row_band.high)
    if len(y) > 2:  # a band may run far beyond the data, and is then cut off
        reach = reach.clip(y.min() - np.ptp(y) / 2, y.max() + np.ptp(y) / 2)
    if plain and y.min() >= 0:
        reach = reach.clip(min=0)

    chart.legend(*entries)  # type: ignore[arg-type]
    shown = scale * np.hstack([y, line.y, reach]).clip(floor)
    chart.axes(x, shown, say.heading(plot.source), title, log_x=log_x, log_y=log_y)
    for band, tint in ((plot.row_band, ROW_TINT), (plot.mean_band, MEAN_TINT)):
        if band:
            chart.band(line.x, scale * band.low.clip(floor), scale * band.high.clip(floor), chart.tint(tint))
    scatter_rows(context, x, scale * y, chart, named_on_page_one(context) if plain else None)
    chart.line(line.x, scale * np.where(line.y > floor, line.y, np.nan))


def _against_fitted(context: Context, plot: FittedPlot, plain: bool, chart: "Chart") -> None:
    say, (scale, heading), log = context.words, response_axis(context), plain and context.conclusions.plots.log_y
    fitted, y = scale * plot.fitted, scale * context.rows.actual
    known = fitted[np.isfinite(fitted)]  # an audience may lack some, or all
    ends = np.quantile(known if len(known) else y, [0, 1])
    chart.legend(("line", chart.accent, say("figure.as_expected")))
    x_title, y_title = say.each("figure.expected", "figure.actual", y=heading)
    chart.axes(fitted, np.append(y, ends), x_title, y_title, log_x=log, log_y=log)
    scatter_rows(context, fitted, y, chart, named_on_page_one(context) if plain else None)
    chart.line(ends, ends)


def _by_level(context: Context, plot: LevelPlot, plain: bool, chart: "Chart") -> None:
    say, (scale, title) = context.words, response_axis(context)
    y, means, low, high = (scale * v for v in (context.rows.actual, plot.means, plot.band.low, plot.band.high))
    places = {level: float(at) for at, level in enumerate(plot.levels)}
    place = context.rows.cells[plot.source].replace_strict(places, default=np.nan).to_numpy()
    chart.legend(("point", GREY, say.nouns.opening), ("line", chart.accent, say("figure.mean")))
    shown = np.hstack([y[np.isfinite(place)], low, high])
    chart.rows([clip(level, 60) for level in plot.levels], shown, title, log=plain and context.conclusions.plots.log_y)
    jitter = np.random.default_rng(0).uniform(-0.3, 0.05, len(place))
    scatter_rows(context, y, place + jitter, chart, named_on_page_one(context) if plain else None)
    below = np.arange(len(plot.levels)) + 0.25
    chart.segments(low, below, high, below, chart.accent, 1.4)
    chart.points(means, below, chart.accent, 5.5)


def draw_deviation(context: Context, chart: "Chart") -> None:
    """One row's distance from the mean, as the part that the fit explains and the part that is left."""
    say, rows, plot = context.words, context.rows, context.conclusions.plots.deviation
    x, y, base = plot.x, rows.response, plot.deviation.base
    at, fitted, actual = x[plot.row], base + plot.deviation.explained, y[plot.row]
    chart.legend(
        ("area", chart.accent, say("figure.explained")),
        ("area", INK, say("figure.residual_part")),
        ("dashes", GREY, say("figure.baseline")),
    )
    x_label = say.heading(plot.source) if plot.source else say("table.fitted")
    chart.axes(x, np.hstack([y, plot.line.y, base]), x_label, say.heading(context.conclusions.model.response))
    chart.points(x[rows.sampled], y[rows.sampled], PALE)
    chart.line([x.min(), x.max()], [base, base], GREY, 0.8, dashed=True)
    chart.line(plot.line.x, plot.line.y, chart.tint(0.6), 1.1)
    chart.segments(at, base, at, fitted, chart.accent, 4.5)
    chart.segments(at, fitted, at, actual, INK, 2)
    chart.mark([at], [actual], [say.row(plot.deviation.id).opening])
