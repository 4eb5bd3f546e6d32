"""Charts are judged by their marks: where each lands is read from the ticks, as a reader would."""

import io
import itertools
import re
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pdfplumber
import polars as pl
import pytest
from PIL import Image

import olsreport
from olsreport.outputs.html.svg import svg
from olsreport.outputs.pdf.printing import Charts, Printable, pdf_bytes
from olsreport.reporting.charts import spare_axes
from olsreport.reporting.charts.drawing import Label, Shape
from olsreport.reporting.charts.render import render, render_png
from olsreport.reporting.fonts import text_width

ACCENT, RED, RULE = "#14507a", "#ff0000", "#e3e6e9"


def drawn(draw, width=260, height=170):
    return render(draw, width, height, ACCENT)


def labels(drawing):
    return [mark for mark in drawing.marks if isinstance(mark, Label)]


def texts(drawing):
    return [label.text for label in labels(drawing)]


def pieces(drawing, colour):
    """The corners of each separate line, dot or area of this colour."""
    found = []
    for mark in drawing.marks:
        if isinstance(mark, Shape) and mark.colour == colour:
            for x, y, starts in mark.steps:
                if starts:
                    found.append([])
                found[-1].append((x, y))
    return [np.array(piece) for piece in found]


def x_ticks(x, width=260, **options):
    return texts(drawn(lambda chart: (chart.axes(x, [0, 1], "", "", **options), chart.ax.set_yticks([])), width))


def box(label):
    return label.x, label.y - 0.75 * label.size, label.x + text_width(label.text, label.size, label.bold), label.y + 1


def assert_legible(drawing):
    for left, top, right, bottom in map(box, labels(drawing)):
        assert left >= 0 and right <= drawing.width + 0.01 and top >= 0 and bottom <= drawing.height
    for one, other in itertools.combinations(labels(drawing), 2):
        a, b = box(one), box(other)
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1], (one.text, other.text)


def dates(start, end, unit):
    return np.arange(start, end, dtype=f"datetime64[{unit}]")


@pytest.mark.parametrize(
    ("x", "options", "expected"),
    [
        ([0, 3100.5], {}, "0 1,000 2,000 3,000"),
        ([-0.21, 0.21], {}, "−0.2 −0.1 0.0 0.1 0.2"),
        ([1, 2], {}, "1 2"),
        ([7, 7], {}, "7"),
        ([2019, 2020, 2021], {}, "2019 2020 2021"),
        ([1, 1000], {"log_x": True}, "1 10 100 1,000"),
        ([-5, 0, 0.2, 10], {"log_x": True}, "0.2 0.5 1 2 5 10"),
        ([1.1, 1.4], {"log_x": True}, "1.1 1.2 1.3 1.4"),
        (dates("2023-12-31", "2024-01-02", "h"), {}, "00:00 2023-12-31 12:00 00:00 2024-01-01 12:00 00:00 2024-01-02"),
        (dates("2023-12-30", "2024-01-02", "D"), {}, "12-30 2023 12-31 01-01 2024"),
        (dates("2024-07", "2024-10", "M"), {}, "2024-07 2024-08 2024-09"),
        (dates("1725", "2025", "Y").astype("datetime64[ns]"), {}, "1750 1800 1850 1900 1950 2000"),
    ],
)
def test_tick_labels(x, options, expected):
    assert x_ticks(x, **options) == expected.split()


@pytest.mark.parametrize("width", [226, 470])
def test_every_span_of_dates_has_ticks_and_a_year(width):
    for hours in np.geomspace(3, 300 * 8766, 45).astype(int):
        x = np.datetime64("2023-11-29T05") - np.array([hours, 0]).astype("timedelta64[h]")
        drawing = drawn(lambda chart, x=x: chart.axes(x, [0.5, 0.6], "Time", "Sales"), width)
        assert_legible(drawing)
        ticks = [text for text in texts(drawing) if re.fullmatch(r"[\d:-]+", text)]
        assert len(ticks) >= 2 and any(re.match(r"\d{4}", text) for text in ticks), hours


def test_dates_and_logs_are_placed_in_proportion():
    days = np.array(["2024-01-01", "2024-01-11", "2024-02-10"], dtype="datetime64[D]")

    def draw(chart):
        chart.axes(days, [1, 1000], "", "", log_y=True)
        chart.line(days, [1, 100, 1000], RED)

    drawing = drawn(draw)
    (line,) = pieces(drawing, RED)
    np.testing.assert_allclose((line[1] - line[0]) / (line[2] - line[0]), [10 / 40, 2 / 3], atol=1e-3)
    rules = [rule[0, 1] for rule in pieces(drawing, RULE)]
    np.testing.assert_allclose(line[:, 1], [rules[0], rules[2], rules[3]], atol=0.02)


def test_a_missing_value_leaves_a_gap():
    x, y = np.arange(8), np.array([1, 2, np.nan, 2, 3, 4, np.nan, 1])

    def draw(chart):
        chart.axes(x, [0, 5], "", "")
        chart.band(x[:6], y[:6] - 1, y[:6] + 1, "#00ff00")
        chart.line(x, y, RED)

    drawing = drawn(draw)
    assert [len(area) for area in pieces(drawing, "#00ff00")] == [4, 6]
    assert [round(np.ptp(line[:, 0]) / 33.7) for line in pieces(drawing, RED) if len(line) > 1] == [1, 2, 0]


def test_what_leaves_the_plot_is_cut_and_keeps_its_slope():
    def draw(chart):
        chart.axes([0, 10], [0, 10], "", "")  # so both run from 0 to 10.5
        chart.line([0, 10], [0, 21], RED)
        chart.band([0, 10], [0, 0], [0, 21], "#00ff00")
        chart.points([5, 5, 11], [5, 11, 5], "#0000ff")

    drawing = drawn(draw)
    (line,), (area,), (dot,) = (pieces(drawing, colour) for colour in (RED, "#00ff00", "#0000ff"))
    assert line[-1, 0] == pytest.approx(dot[0, 0], abs=0.05)  # it reaches 10.5 at x = 5
    assert (line[0, 1] - line[-1, 1]) / (line[0, 1] - dot[0, 1]) == pytest.approx(2.1, abs=0.01)
    assert area[:, 1].min() == pytest.approx(line[-1, 1], abs=0.05)


def test_many_points_become_a_density_that_is_darkest_where_they_are():
    x, y = np.random.default_rng(0).normal(size=(2, 20_000))

    def draw(chart):
        chart.axes([-4, 9], [-9, 4], "", "")
        chart.points(x, y)
        chart.points(0, 0, RED)

    drawing = drawn(draw)
    darkest, centre = [mark for mark in drawing.marks if isinstance(mark, Shape) and mark.width > 3][-2:]
    assert len(svg(drawing)) < 10_000
    np.testing.assert_allclose(np.mean(darkest.steps, axis=0)[:2], centre.steps[0][:2], atol=3)


@pytest.mark.parametrize("seed", range(5))
def test_labels_cover_no_other_text(seed):
    x, y = np.random.default_rng(seed).choice([0, 0.02, 0.5, 0.98, 1], (2, 12))

    def draw(chart):
        chart.axes(x, y, "A long title for the x axis", "A long title for the y axis, which goes on and on")
        chart.mark(x, y, [f"Branch number {at}" for at in range(12)])

    drawing = drawn(draw, 226, 120)
    assert_legible(drawing)
    assert "Branch number 0" in texts(drawing)


def test_a_label_takes_the_side_without_dots():
    def draw(chart):
        chart.axes([0, 10], [0, 10], "", "")
        chart.mark([5], [5], ["Here"])
        chart.points([5.5, 6], [5, 5], RED)

    drawing = drawn(draw)
    assert box(labels(drawing)[-1])[2] < pieces(drawing, "#1d232a")[0][0, 0]


@pytest.mark.parametrize("entries", [["Fit", "95% confidence"] * 3, ["many words " * 14, "很长的图例" * 15, "Last"]])
def test_a_legend_wraps_on_a_phone_and_loses_nothing(entries):
    def draw(chart):
        chart.legend(*[("line", RED, text) for text in entries])
        chart.axes([0, 1], [0, 1], "Area", "Sales")

    drawing = drawn(draw)
    assert_legible(drawing)
    in_reading_order = sorted(labels(drawing), key=lambda label: (round(label.y), label.x))
    assert (
        "".join(label.text for label in in_reading_order).replace(" ", "").startswith("".join(entries).replace(" ", ""))
    )


def test_a_heatmap_puts_each_text_in_its_row_and_column():
    values = [[1, 9, 9], [1, 1, 9], [-1, 0, 1]]
    cells = [["no", "no", "no"], ["ba", "no", "no"], ["ca", "cb", "no"]]
    drawing = drawn(lambda chart: chart.heatmap(["A", "B", "C"], values, cells), height=62)
    assert_legible(drawing)
    at = {label.text: label for label in labels(drawing)}
    assert set(at) == {"1  A", "2  B", "3  C", "1", "2", "ba", "ca", "cb"}
    for cell, row, column in (("ba", "2  B", "1"), ("ca", "3  C", "1"), ("cb", "3  C", "2")):
        assert abs(at[cell].y - at[row].y) < 1 and abs(at[cell].x - at[column].x) < 4
    # 90% of the accent, 90% of the grey and 5% of the grey, each on white.
    assert [mark.colour for mark in drawing.marks if isinstance(mark, Shape)] == ["#2c6287", "#6c757e", "#f7f7f8"]


PLUGINS = {
    "plot": lambda ax: ax.plot([1, 2, 3], [1, 3, 2], "s:", color=RED),
    "scatter": lambda ax: ax.scatter([1, 2], [1, 3], s=[30, 90], color=RED),
    "bar": lambda ax: ax.bar(["East", "West"], [1, 3], color=RED),
    "hist": lambda ax: ax.hist([1, 2, 2, 30], color=RED, log=True),
    "boxplot": lambda ax: ax.boxplot([[1, 2, 3, 9]], medianprops={"color": RED, "linewidth": 2}),
    "fill_between": lambda ax: ax.fill_between([1, 2], [1, 1], [2, 3], color=RED),
    "errorbar": lambda ax: ax.errorbar([1, 2], [1, 3], 0.5, color=RED, capsize=3),
    "annotate": lambda ax: ax.annotate("", (0.2, 0.2), (0.8, 0.8), arrowprops={"color": RED}),
}


def as_pdf_page(drawing):
    text = '<html lang="en"><title>Chart</title><img src="drawing:0" alt="Chart">'
    page = Printable(text, {}, {"drawing:0": (drawing.width, drawing.height)})
    return pdfplumber.open(io.BytesIO(pdf_bytes(page, lambda: Charts({"drawing:0": drawing})))).pages[0]


@pytest.mark.parametrize("name", PLUGINS)
def test_what_a_plugin_draws_is_in_every_format(name):
    def draw(chart):
        PLUGINS[name](chart.ax)

    drawing = drawn(draw)
    assert_legible(drawing)
    assert RED in svg(drawing) and "$" not in svg(drawing)
    page = as_pdf_page(drawing)
    marks = page.curves + page.lines + page.rects
    assert any((1, 0, 0) in (mark["stroking_color"], mark["non_stroking_color"]) for mark in marks)
    pixels = np.asarray(Image.open(io.BytesIO(render_png(draw, 260, 170, ACCENT))))
    assert (pixels == (255, 0, 0)).all(axis=2).any()


def test_rotated_text_stays_text_and_is_never_mathematics():
    drawing = drawn(lambda chart: chart.ax.text(0.5, 0.2, r"$x^$ <\b", rotation=90))
    assert re.search(r'rotate\(-90 [\d. ]+\)">\$x\^\$ &lt;\\b</text>', svg(drawing))
    first, second = (char for char in as_pdf_page(drawing).chars if char["text"] == "$")
    assert first["x0"] == pytest.approx(second["x0"]) and second["top"] < first["top"]


def test_a_curve_stays_round():
    def draw(chart):
        chart.ax.plot(0, 0, "o", markersize=80, markerfacecolor="none", color=RED)

    (ring,) = pieces(drawn(draw), RED)
    middles = (ring[1:] + ring[:-1]) / 2
    np.testing.assert_allclose(np.hypot(*(middles - (ring.min(0) + ring.max(0)) / 2).T), 40, atol=0.2)


def test_a_translucent_area_is_mixed_with_white_and_hides_nothing():
    def draw(chart):
        chart.ax.scatter([1], [1], color=RED)
        chart.ax.fill_between([0, 2], 0, 2, color="#0000ff", alpha=0.2, linewidth=0)

    colours = [mark.colour for mark in drawn(draw).marks]
    assert colours.index("#ccccff") < colours.index(RED)


def test_a_png_has_its_size_and_real_chinese_letters():
    def picture(text):
        return render_png(lambda chart: chart.axes([0, 1], [0, 1], text, ""), 144, 72, ACCENT, dpi=100)

    assert Image.open(io.BytesIO(picture("销"))).size == (200, 100)
    assert len({picture(text) for text in ("销", "售", "ŷ", "$a$", "\U0001f600", "")}) == 6  # missing ones look alike


def scatter(chart):
    chart.legend(("point", RED, "Stores"))
    chart.axes([0, 1000], [-3, 3], "Area", "Sales")
    chart.mark([5], [1], ["Here"])


CHARTS = [
    scatter,
    lambda chart: (chart.rows([f"Row {at}" for at in range(30)], [0, 5], "Sales"), chart.points([1] * 2000, 3)),
    lambda chart: (chart.axes([0, 1], [1, 2], "", "", ["May", "June"]), chart.band([0, 1], 1, 2, RED)),
    lambda chart: chart.axes(dates("2024-01", "2024-03", "D"), [1, 90], "", "", log_y=True),
    lambda chart: chart.ax.bar(["East", "West"], [1, 2]),
    lambda chart: chart.ax.plot([1, 2], [30, 50]),
    lambda chart: chart.heatmap("AB", np.eye(2), ["ab", "cd"]),
]


@pytest.mark.parametrize("seed", range(12))
def test_our_own_frame_is_where_matplotlib_would_draw_it(seed):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(2, 9)) * 10.0 ** random.integers(-3, 7, size=(2, 1))
    names = [f"Shop 门店 {number}" for number in range(random.integers(1, 30))]

    def draw(chart):
        if seed % 3 == 0:
            chart.rows(names, x, "Sales")
        else:
            chart.axes(x, y, "Area", "Sales" * (seed % 2), names if seed % 3 == 1 else ())
        chart.points(x, y)

    ours, theirs = drawn(draw).marks, drawn(lambda chart: (draw(chart), chart.ax)).marks
    for one, other in zip(ours, theirs, strict=True):
        if isinstance(one, Label):
            assert one[:2] == pytest.approx(other[:2], abs=0.2) and one[2:] == other[2:]
        else:
            assert np.allclose(one.steps, other.steps, atol=0.02) and one[1:] == other[1:]


def test_a_chart_is_the_same_whatever_was_drawn_before_it():
    for draw in CHARTS:
        spare_axes._spare.clear()
        first = drawn(draw)
        for earlier in CHARTS:
            render(earlier, 470, 120, RED)
            assert drawn(draw) == first


def test_the_callers_settings_survive_threads_and_failures():
    plain = [drawn(draw) for draw in CHARTS]
    with matplotlib.rc_context({"font.size": 30, "axes.grid": True, "timezone": "Asia/Shanghai"}):
        before = dict(matplotlib.rcParams.copy())
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(drawn, CHARTS * 2)) == plain * 2
        with pytest.raises(NotImplementedError, match="pcolormesh"):
            drawn(lambda chart: chart.ax.imshow(np.eye(2)))
        assert dict(matplotlib.rcParams.copy()) == before


@pytest.mark.parametrize("name", ["Region", "Telecommunications"])
def test_a_column_heading_is_not_broken_inside_a_word(name):
    random = np.random.default_rng(0)
    columns = {
        f"Amount of {word} held": random.normal(900, 99, 30).round(1) for word in ("cash", "stock", "land", "debt")
    }
    table = pl.DataFrame({"Sales": random.normal(size=30).round(2), **columns, name: ["N", "S", "E"] * 10})
    report = olsreport.report(table, predictors=[*columns, name], sections=["data"])
    with pdfplumber.open(io.BytesIO(report.render(".pdf"))) as pdf:
        words = [word["text"] for page in pdf.pages[1:] for word in page.extract_words(use_text_flow=True)]
    assert name in words
    assert not [word for word in words if len(word) > 3 and word != name and name.startswith(word)]
