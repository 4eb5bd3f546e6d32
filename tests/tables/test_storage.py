"""A chunk comes back from the disk as it went in, however it is packed."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from olsreport.tables.chunks import storage
from olsreport.tables.chunks.packing import pack

ROWS = 3000


@pytest.fixture(autouse=True)
def on_disk(monkeypatch):
    monkeypatch.setattr(storage, "MEMORY_BYTES", 0)


def with_one(column, value):
    """Not among the cells that are tried first."""
    return column.clone().scatter(1, value)


def columns(seed):
    random = np.random.default_rng(seed)
    size, decimals = 10.0 ** random.integers(0, 12), int(random.integers(0, 9))
    money = pl.Series((random.normal(size=ROWS) * size).round(decimals))
    whole = pl.Series(random.integers(-size, size, ROWS, endpoint=True))
    words = pl.Series(random.choice(["", "East", "东区", "a name that is longer than twelve bytes"], ROWS))
    plain = {"money": money, "whole": whole, "words": words, "noise": pl.Series(random.normal(size=ROWS))}
    gaps = np.flatnonzero(random.random(ROWS) < 0.3)
    return {
        **plain,
        **{f"{name} with gaps": column.clone().scatter(gaps, None) for name, column in plain.items()},
        **{f"money and {odd}": with_one(money, odd) for odd in (np.nan, np.inf, 1e300, 1e-300, 0.1 + 0.2)},
        **{f"whole and {odd}": with_one(whole, odd) for odd in (2**53 + 1, -(2**63), 2**31, -(2**31))},
        "names": pl.Series([f"shop {number}" for number in range(ROWS)]),
        "dates": pl.Series(random.integers(0, 20_000, ROWS)).cast(pl.Date),
        "empty": money.clear(ROWS),
    }


@pytest.mark.parametrize("seed", range(30))
def test_every_cell_comes_back(seed):
    frame = pl.DataFrame(columns(seed))
    assert_frame_equal(storage.ChunkStore().keep(frame)(), frame, check_exact=True)


@pytest.mark.parametrize("edge", [127, 128, 32_767, 32_768, 2**31 - 1, 2**31])
def test_the_number_that_stands_for_a_gap_is_never_a_value(edge):
    frame = pl.DataFrame({"whole": [edge, None, -edge], "money": [edge / 100, None, -edge / 100]})
    assert_frame_equal(storage.ChunkStore().keep(frame)(), frame, check_exact=True)


def test_money_and_repeated_texts_take_a_fraction_of_the_room():
    money, regions = pl.Series([100.43, None, -2.5] * 100), pl.Series(["East", "West", None] * 100)
    assert [pack(column)[1].itemsize for column in (money, regions)] == [2, 2]


def test_long_notes_on_a_few_rows_do_not_stay_in_memory():
    notes = pl.Series([f"{row} " + "word " * 1000 if row % 10 == 0 else None for row in range(ROWS)])
    assert pack(notes) is None


def test_a_narrowed_chunk_loads_only_its_columns():
    frame = pl.DataFrame(columns(0))
    wanted = ["whole", "names", "empty"]
    assert_frame_equal(storage.ChunkStore().keep(frame).narrowed(wanted)(), frame[wanted], check_exact=True)
