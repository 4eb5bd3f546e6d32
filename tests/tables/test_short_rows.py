"""A row with too few cells never gives values under the wrong names."""

import random

import pytest
from tables.saving import HEADER, ROWS, VALUES, text, values


@pytest.mark.parametrize("seed", range(24))
def test_an_omitted_cell_is_refused_however_the_file_is_written(desk, tiny_chunks, seed):
    chance = random.Random(seed)
    if seed % 2:
        tiny_chunks()
    trailing = [""] * (seed % 3 == 0)
    rows = [[f'{shop}, "{shop}"' if seed % 4 > 1 else shop, *rest, 40 + len(shop), *trailing] for shop, *rest in ROWS]
    row = chance.randrange(len(rows))
    del rows[row][chance.randrange(1, 4)]
    content = text([[*HEADER, "Rent"], *rows], chance.choice(",;\t¦"), lineterminator=chance.choice(["\n", "\r\n"]))
    message = desk.refusal(content, delimiter=content[4], predictors=("area",))
    assert f"Line {row + 2} has too few cells" in message


def test_an_empty_last_cell_is_no_omission(desk):
    rows = [[*row, None if line == 2 else 40 + line] for line, row in enumerate(ROWS)]
    assert values(desk.read([[*HEADER, "Rent"], *rows], drop=("rent",))) == VALUES


def test_a_row_that_lacks_a_variable_is_missing(desk):
    assert values(desk.read([HEADER, *ROWS, ["Ince", 90.5, 7]]))[-1][-1] is None


@pytest.mark.parametrize(("extra", "rows_with_it"), [("refit", 0), ("refit", 2), ("refit", 7), (40, 5)])
def test_an_optional_last_column(desk, extra, rows_with_it):
    rows = [[*row, extra] if line < rows_with_it else row for line, row in enumerate(ROWS)]
    assert values(desk.read([[*HEADER, "Extra"], *rows], drop=("extra",))) == VALUES


@pytest.mark.parametrize(("others", "row"), [([], "Ince,90.5,7,refit"), ([""], "Ince,90.5,7,")])
def test_a_note_that_has_slipped(desk, others, row):
    content = text([[*HEADER, "Notes"], *([*row, *others] for row in ROWS)]) + row
    assert "Line 10 has too few cells" in desk.refusal(content, predictors=("area",))


def test_spaces_show_no_habit(desk):
    rows = [[*row, 40] if line % 2 else row for line, row in enumerate(ROWS)]
    content = text([["Shop", "Sales", "Area", "Staff", "Rent"], *rows], " ")
    assert "Line 2 has too few cells" in desk.refusal(content, predictors=("area",))


def test_a_short_row_in_a_table_to_transpose(desk):
    rows = [list(row) for row in zip(HEADER, *ROWS, strict=True)]
    del rows[2][3]
    assert "Line 3 has too few cells" in desk.refusal(rows, transpose=True)
