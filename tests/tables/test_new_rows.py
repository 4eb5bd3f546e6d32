"""Rows to predict are typed like the table that was fitted."""

import pandas as pd
import pytest
from tables.saving import HEADER, ROWS, text, with_commas, xlsx

from olsreport.errors import InputError
from olsreport.tables import GROUP, ID, LINE, POSITION, read_new_rows

SHOPS = [[*HEADER, "Doors"], *([*row, 2 + 2 * (line % 2)] for line, row in enumerate(ROWS))]


@pytest.fixture
def like(desk):
    return desk.read(SHOPS, categorical=("doors",))


def test_names_match_tolerantly_and_types_follow_the_model(desk, like):
    rows = read_new_rows(desk.save("doors,STAFF,area,shop\n4,7,200,Ince\n\n2,7,,Jarrow\n\nNote: plans\n"), like)
    assert rows.to_dict(as_series=False) == {
        LINE: [2, 4],
        POSITION: [1, 2],
        "Area (m²)": [200, None],
        "Staff": [7, 7],
        ID: ["Ince", "Jarrow"],
        "Doors": ["4", "2"],
    }


@pytest.mark.parametrize("save", [text, xlsx, lambda rows: pd.DataFrame(rows[1:], columns=rows[0])])
def test_a_single_row(desk, like, save):
    rows = read_new_rows(desk.save(save([["Area", "Staff", "Doors"], [200.5, 7, 4]])), like)
    assert rows.drop(LINE, POSITION).rows() == [(200.5, 7, "4")]


def test_every_scenario_is_predicted(desk, like):
    rows = [
        ["Shop", "Area", "Staff", "Doors"],
        *([n, 100 * k, 10 * k, 2] for n, k in zip("abc", (1, 2, 3), strict=True)),
    ]
    assert read_new_rows(desk.save([*rows, ["d", 600, 60, 2], ["Average", 300, 30, 2]]), like).height == 5


def test_categories_alone(desk):
    like = desk.read("y,kind\n1.5,north side\n2.5,far south end\n4,north side\n", predictors=("kind",))
    assert read_new_rows(desk.save("kind\nnorth side\nfar south end\n"), like)["kind"].len() == 2


@pytest.mark.parametrize(("content", "number"), [(text(SHOPS), 1234), (text(with_commas(SHOPS), ";"), 1.234)])
def test_the_model_settles_the_decimal_mark(desk, content, number):
    like = desk.read(content, predictors=("area",))
    assert read_new_rows(desk.save('Area\n"1,234"\n'), like)["Area (m²)"].to_list() == [number]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Area (ft²),Staff,Doors\n1,2,4\n", "unit of 'Area' has changed"),
        ("Area,Staff,Doors\n1 kg,2,4\n", "unit of 'Area' is kg"),
        ("Area,Doors\n1,4\n", "no column 'Staff'"),
        ("Area,Staff,Doors\n1,2,4\n1,2o,4\n", "Line 3, column 'Staff': '2o'"),
        ("Area,Staff,Doors\n1,many,4\n", "Line 2, column 'Staff': 'many'"),
        ("Area,Staff,Doors\n", "no rows"),
    ],
)
def test_refusals(desk, like, content, words):
    with pytest.raises(InputError, match=f"In the rows to predict: .*{words}"):
        read_new_rows(desk.save(content), like)


def test_each_row_keeps_its_group(desk):
    like = desk.read(SHOPS, group="doors")
    assert read_new_rows(desk.save("Area,Staff,DOORS\n1,2,4\n3,4,2\n"), like)[GROUP].to_list() == ["4", "2"]
    assert GROUP not in read_new_rows(desk.save("Area,Staff\n1,2\n"), like)
    with pytest.raises(InputError, match="Line 3, column 'Doors': '5' is none of the groups, which are '2', '4'"):
        read_new_rows(desk.save("Area,Staff,Doors\n1,2,4\n3,4,5\n"), like)


@pytest.mark.parametrize("content", ["Площадь~Штат\n1.250~7\n".encode("cp1251"), "Площадь,Штат\n1250.0,7\n"])
def test_the_overrides_of_the_main_file_apply_if_they_suit(desk, content):
    main = text(with_commas([["Shop", "Sales", "Площадь", "Штат"], *ROWS]), "~").encode("cp1251")
    like = desk.read(main, encoding="cp1251", delimiter="~", decimal=",")
    assert read_new_rows(desk.save(content), like).drop(LINE, POSITION).rows() == [(1250, 7)]


def test_a_short_row_is_refused(desk, like):
    with pytest.raises(InputError, match="Line 3 has too few cells"):
        read_new_rows(desk.save("Area,Staff,Doors,Rent\n1,2,4,9\n3,4,2\n"), like)
