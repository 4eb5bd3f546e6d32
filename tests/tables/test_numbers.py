"""A column's numbers are those that were meant, or the cell in doubt is named."""

import math

import pytest
from tables.saving import column, left_out, text, xlsx


def with_x(cells, delimiter=","):
    return text([["y", "x"], *([number**2 + 1, cell] for number, cell in enumerate(cells))], delimiter)


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        (["1,234.5", "987", "12,345,678"], [1234.5, 987, 12345678], None),
        (["1.234,5", "987", "1.000"], [1234.5, 987, 1000], None),
        (["1,234", "0,5", "12"], [1.234, 0.5, 12], None),
        (["1.234", "1.234.567", "12"], [1234, 1234567, 12], None),
        (["1.234", "2.500", "12"], [1.234, 2.5, 12], None),
        (["0,123", "1,234", "-2,500"], [0.123, 1.234, -2.5], None),
        (["1 234,5", "1\xa0000", "2\u202f000,25"], [1234.5, 1000, 2000.25], None),
        (["1'234.50", "12’000", "7"], [1234.5, 12000, 7], None),
        (["1,23,456", "12,34,567.5", "7"], [123456, 1234567.5, 7], None),
        (["6.8%", "0", "-1.5 %"], [6.8, 0, -1.5], "%"),
        (["$1,200.00", "-$3.50", "$-4", "($5.25)", "$ (6.00)", "7"], [1200, -3.5, -4, -5.25, -6, 7], "$"),
        (["12,50 €", "1.200,00 €", "-3 €"], [12.5, 1200, -3], "€"),
        (["(1.2)", "3.4-", "−5", "+6", "–7"], [-1.2, -3.4, -5, 6, -7], None),
        (["１２．５", "－３", "１，２３４．５"], [12.5, -3, 1234.5], None),
        (["1.5E+3", "2e-9", ".5", "5."], [1500, 2e-9, 0.5, 5], None),
        (["1,5E-3", "2,25", "3"], [0.0015, 2.25, 3], None),
        (["3.5万", "12万", "0.8万"], [3.5, 12, 0.8], "万"),
        (["12 kg", "7.5kg", "3 kg"], [12, 7.5, 3], "kg"),
        (["12 m²", "7.5 m²", "3 m²"], [12, 7.5, 3], "m²"),
        (["'12", '="7"', "3"], [12, 7, 3], None),
        (["TRUE", "false", "True"], [1, 0, 1], None),
        (["inf", "1", "-Infinity", "2"], [math.inf, 1, -math.inf, 2], None),
    ],
    ids=str,
)
@pytest.mark.parametrize("chunked", [False, True])
def test_formats(desk, tiny_chunks, cells, numbers, unit, chunked):
    if chunked:
        tiny_chunks(1)
    table = desk.read(with_x(cells))
    assert (column(table, "x"), table.columns["x"].unit) == (numbers, unit)


@pytest.mark.parametrize(
    "mark", ["", " ", "NA", "N/A", "n/a", "-", "—", "?", "#N/A", "#DIV/0!", "NaN", "NULL", ".", "…"]
)
def test_missing_marks(desk, mark):
    assert column(desk.read(with_x([1.5, mark, 2.5, 4])), "x") == [1.5, None, 2.5, 4]


@pytest.mark.parametrize(
    "cell",
    ["12.5o", "1..5", "1,2,3", "12 5", "about 3", "<0.5", "1-2", "(3", "12²", "2024-01-05", "1,5", "5%", "3万", "--5"],
)
def test_a_cell_that_does_not_fit_is_refused(desk, cell):
    message = desk.refusal(with_x([1.5, 2.5, cell, 4.5]))
    assert all(word in message for word in ("Line 4", "'x'", repr(cell))), message


def test_two_currencies_are_refused(desk):
    assert "'€3'" in desk.refusal(with_x(["$1", "$2", "€3"]))


def test_a_column_of_near_numbers_is_not_retyped(desk):
    assert "'12.5 stone'" in desk.refusal(with_x(["12.5 stone", "11.0 stone", "9.5 stone"]))


def test_a_typo_in_a_column_not_in_use_does_no_harm(desk):
    content = "y,x,z\n1.5,2,1.5\n2.5,7,2.o\n4.5,3,8\n"
    assert "'2.o'" in desk.refusal(content)
    assert left_out(desk.read(content, drop=("z",))) == {"z": "dropped"}
    assert left_out(desk.read(content, predictors=("x",))) == {"z": "not_named"}


@pytest.mark.parametrize(("cells", "delimiter"), [(["1,234", "5,678", "9"], ","), (["1.234", "5.678", "9"], ";")])
def test_an_ambiguous_column_asks_for_the_decimal_mark(desk, cells, delimiter):
    content, mark = with_x(cells, delimiter), cells[0][1]
    assert "--decimal" in desk.refusal(content)
    assert column(desk.read(content, decimal=mark), "x") == [1.234, 5.678, 9]
    assert column(desk.read(content, decimal=".,".replace(mark, "")), "x") == [1234, 5678, 9]


def test_other_columns_settle_the_mark(desk):
    assert column(desk.read("y;x\n0,5;1.234\n1,5;2.500\n2,5;17\n"), "x") == [1234, 2500, 17]
    assert column(desk.read('y,x\n0.5,"1,234"\n1.5,"2,500"\n2.5,17\n'), "x") == [1234, 2500, 17]


def test_a_wrong_decimal_option_is_refused(desk):
    assert "--decimal" in desk.refusal(with_x([1.5, 2.5, 3]), decimal=",")


def test_stored_numbers_are_never_thousands(desk):
    rows = [["y", "x"], ["0,5", 1.234], ["1,5", "n/a"], ["2,5", 2.125], ["3,5", 7]]
    assert column(desk.read(xlsx(rows)), "x") == [1.234, None, 2.125, 7]
    assert column(desk.read(xlsx(rows), decimal=","), "x") == [1.234, None, 2.125, 7]


def test_every_digit_is_kept(desk):
    cells = ["0.1234567890123456789", "-6.860120914", "1e-300", "123456789012345678901"]
    assert column(desk.read(with_x(cells)), "x") == list(map(float, cells))
