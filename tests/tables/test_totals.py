"""Total, subtotal and average rows are left out, and rows that only resemble them stay."""

import random

import pytest
from tables.saving import HEADER, ROWS, VALUES, frame, total, values

from olsreport.tables.cleaning import totals

NORTH, SOUTH = ROWS[:4], ROWS[4:]
MEAN = [round(value / 8, 1) for value in total("")[1:]]


@pytest.fixture(autouse=True, params=["whole", "chunked"])
def size(request, tiny_chunks):
    if request.param == "chunked":
        tiny_chunks()


def subjects(table):
    assert all(row.reason == "summary" for row in table.rows_left_out)
    return [row.subject for row in table.rows_left_out]


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "Grand total", "合计", "合  计", "Summe", "全国", "All shops"])
@pytest.mark.parametrize("place", [0, 8])
def test_a_total_above_or_below(desk, label, place):
    table = desk.read([HEADER, *ROWS[:place], total(label), *ROWS[place:]])
    assert (values(table), subjects(table), table.rows_read) == (VALUES, [label], 9)
    assert table.rows_left_out[0].line == place + 2


def test_a_plain_label_needs_no_sums(desk):
    rows = [["Total", 1, 2, 3], ["Average", *MEAN], ["Median", 115.4, 299.1, 12.5], ["Max", 201.9, 515.6, 21]]
    table = desk.read([HEADER, *ROWS, *rows])
    assert (values(table), subjects(table)) == (VALUES, ["Total", "Average", "Median", "Max"])


def test_a_nation_is_only_near_the_sum_of_its_provinces(desk):
    nation = ["全国", *(round(value * 1.02, 1) for value in total("")[1:])]
    assert values(desk.read([HEADER, nation, *ROWS])) == VALUES


@pytest.mark.parametrize("labels", [("Subtotal",) * 2, ("Total",) * 2, ("North total", "South total"), ("小计",) * 2])
@pytest.mark.parametrize("above", [False, True])
def test_subtotals(desk, labels, above):
    first, second = total(labels[0], NORTH), total(labels[1], SOUTH)
    body = [first, *NORTH, second, *SOUTH] if above else [*NORTH, first, *SOUTH, second]
    table = desk.read([HEADER, *body, total("All")])
    assert (values(table), subjects(table)) == (VALUES, [*labels, "All"])


def test_a_subtotal_knows_its_group(desk):
    rows = [["N", *row] for row in [*NORTH, total("Total", NORTH)]] + [["S", *row] for row in SOUTH]
    table = desk.read([["Region", *HEADER], *rows], group="region")
    assert [(row.line, row.group) for row in table.rows_left_out] == [(6, "N")]


def test_a_total_in_a_frame(desk):
    data = frame([HEADER, *ROWS]).to_pandas().set_index("Shop")
    data.loc["Total"] = data.sum()
    assert values(desk.read(data)) == VALUES


@pytest.mark.parametrize(
    "name", ["Total Wine", "Total", "All Saints", "National Bank", "Average Joe's", "全国连锁", "Max"]
)
def test_a_name_like_a_label_is_data(desk, name):
    table = desk.read([HEADER, *NORTH[:2], [name, *ROWS[2][1:]], *ROWS[3:]])
    assert (values(table), table.rows_left_out) == (VALUES, ())


@pytest.mark.parametrize("place", [0, 7])
def test_total_wine_at_the_edge_is_data(desk, place):
    rows = [["Total Wine", *row[1:]] if index == place else row for index, row in enumerate(ROWS)]
    assert values(desk.read([HEADER, *rows])) == VALUES


@pytest.mark.parametrize("levels", [("Good", "Average", "Poor"), ("Partial", "Total"), ("Min", "Max")])
@pytest.mark.parametrize("first", [False, True])
def test_a_level_like_a_label_is_data(desk, levels, first):
    for seed in range(10):
        rng = random.Random(seed)
        rows = [[rng.choice(levels), rng.randint(1, 5), round(rng.gauss(50, 9), 1)] for _ in range(24)]
        rows = [row if first else row[::-1] for row in [["kind", "x", "y"], *rows]]
        assert desk.read(rows, predictors=("x", "kind")).rows_left_out == ()


@pytest.mark.parametrize("label", ["England", ""])
@pytest.mark.parametrize("place", [0, 8])
@pytest.mark.parametrize("large", [False, True])
def test_a_sum_with_a_doubtful_label_is_refused(desk, monkeypatch, label, place, large):
    if large:
        monkeypatch.setattr(totals, "_EVERY_ROW", 0)
    message = desk.refusal([HEADER, *ROWS[:place], total(label), *ROWS[place:]])
    assert f"Line {place + 2}" in message
    assert label in message


def test_subtotals_with_doubtful_labels_are_refused(desk):
    assert "Line 2 ('North')" in desk.refusal([HEADER, total("North", NORTH), *NORTH, total("South", SOUTH), *SOUTH])


def test_subtotals_in_a_large_table(desk, monkeypatch):
    monkeypatch.setattr(totals, "_EVERY_ROW", 0)
    assert (
        values(desk.read([HEADER, *NORTH, total("North total", NORTH), *SOUTH, total("South total", SOUTH)])) == VALUES
    )


def test_small_counts_are_not_taken_for_sums(desk):
    for seed in range(60):
        rng = random.Random(seed)
        rows = [[rng.randint(0, 4), rng.randint(0, 3), rng.randint(0, 1)] for _ in range(rng.randint(8, 14))]
        assert desk.read([["y", "a", "b"], *rows], predictors=("a", "b")).rows_read == len(rows)


def test_a_doubling_series_is_data(desk):
    assert desk.read([["y", "x"], *([3 * 2**power, 2**power] for power in range(12))]).rows_read == 12


@pytest.mark.parametrize(
    "labels", ["Mean,Std. Dev.,Min,Max,N", "N,Mean,Variance,Median,Skew", "Mean,N", "Min,Max,SD,Range"]
)
def test_a_block_of_statistics(desk, labels):
    labels = labels.split(",")
    known = {"N": [8, 8, 8], "Mean": [value / 8 for value in total("")[1:]]}
    footer = [[label, *known.get(label, [50.5 + place, 99.5, 3])] for place, label in enumerate(labels)]
    table = desk.read([HEADER, *ROWS, [], *footer])
    assert (values(table), [row.subject for row in table.rows_left_out]) == (VALUES, labels)


def test_max_and_min_among_people(desk):
    names = ["Ada", "Ben", "Cai", "Dov", "Max", "Min", "Noa", "Oli"]
    assert values(desk.read([HEADER, *([name, *row] for name, row in zip(names, VALUES, strict=True))])) == VALUES


def test_a_mean_without_a_label_is_refused(desk):
    assert "Line 10 has no label and equals the mean" in desk.refusal([HEADER, *ROWS, ["", *MEAN]])
    assert values(desk.read([HEADER, *ROWS, ["Ø", *MEAN]])) == VALUES
    assert len(values(desk.read([HEADER, *ROWS, ["Centre", *MEAN]]))) == 9


def test_a_sum_in_only_a_few_of_a_wide_tables_columns_is_refused(desk):
    draw = random.Random(3)
    header = ["Shop", *(f"Line {number}" for number in range(300))]
    rows = [[f"S{number}", *(draw.randrange(100, 900) for _ in range(300))] for number in range(12)]
    sums = [sum(row[place] for row in rows) if place in (2, 4, 6) else "" for place in range(1, 301)]
    assert "Line 14" in desk.refusal([header, *rows, ["Zed", *sums]])
