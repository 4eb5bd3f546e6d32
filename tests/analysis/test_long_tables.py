"""What a long series or panel does to save time and memory changes no result."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from analysis.made_panels import panel, result
from analysis.made_series import monthly
from analysis.test_chunks import assert_same

import olsreport
from olsreport.analysis.model import expectations
from olsreport.analysis.panel.keys import Keys
from olsreport.analysis.panel.sums import Products, Sums
from olsreport.analysis.series import long_design
from olsreport.errors import RenderError
from olsreport.tables import ENTITY, PERIOD
from olsreport.tables.chunks import storage
from olsreport.tables.columns.conversion import Conversion


def figures(table, **options):
    return result(table, **options) | {"crosscheck": None}


def awkward_series():
    """With gaps, seasons, two lags of persistence, a later link, a step and two freaks."""
    table = monthly(150, persistence=(0.2, 0.5), season=8).assign(Shops=np.arange(150) % 7 + 3.0)
    table["Sales"] += 1.5 * table["Ads"].shift(fill_value=50) + 25 * (table.index >= 90)
    table.loc[[40, 120], "Sales"] += 40
    return table.drop([17, 60, 61])


@pytest.mark.parametrize("options", [{"predictors": ["Ads", "Price"]}, {"weight": "Shops"}])
def test_a_series_in_stretches_gives_the_result_of_the_whole(monkeypatch, options):
    whole = figures(awkward_series(), **options)
    assert {"unusual_row"} <= {finding["code"] for finding in whole["findings"]}
    monkeypatch.setattr(long_design, "HELD_CELLS", 0)
    monkeypatch.setattr(long_design, "STRETCH_CELLS", 900)
    monkeypatch.setattr(long_design, "map_in_threads", map)
    monkeypatch.setattr(expectations, "ROWS_AT_ONCE", 40)
    assert_same(figures(awkward_series(), **options), whole)


def test_a_long_series_never_holds_its_whole_design(monkeypatch):
    days, rng = pd.date_range("1950-01-01", periods=25_000), np.random.default_rng(0)
    ads, noise = rng.normal(size=(2, len(days)))
    table = pd.DataFrame({"Day": days, "Sales": ads + days.month % 5 + days.day_of_week % 3 + noise, "Ads": ads})
    monkeypatch.setattr(long_design, "HELD_CELLS", 100_000)
    olsreport.report(monthly(), response="Sales")  # so that its imports are not counted
    tracemalloc.start()
    try:
        fit = olsreport.report(table, response="Sales").analysis.series.fit
        largest = max(trace.size for trace in tracemalloc.take_snapshot().traces)
    finally:
        tracemalloc.stop()
    assert fit.time.rows.terms >= 15
    assert largest <= 8 * len(days) * 4


@pytest.mark.parametrize("keys", [np.repeat([5, 2, 5], 20), np.arange(60) % 7, np.arange(60)[::-1] % 50])
def test_sums_and_products_by_key_in_any_order(keys):
    values = np.random.default_rng(0).normal(size=(3, len(keys)))
    sums, products = np.zeros((3, 50)), np.zeros((50, 3, 3))
    Sums.by(keys, values).add_to(sums)
    Products.by(keys, values).add_to(products)
    for key in range(50):
        own = values[:, keys == key]
        assert sums[:, key] == pytest.approx(own.sum(axis=1))
        assert products[key] == pytest.approx(own @ own.T)


@pytest.mark.parametrize("disk_is_full", [False, True])
def test_a_panels_parquet_is_unpacked_once_if_there_is_room(tmp_path, monkeypatch, disk_is_full):
    def counted(conversion, raw):
        if len(conversion.numbers) > 1:  # a pass over the keys alone unpacks little
            loads.append(conversion.rows_before)
        return convert(conversion, raw)

    def refuse(*_):
        raise RenderError("full")

    table = panel(branches=30, keep=0.9).sample(frac=1, random_state=0).reset_index(drop=True)
    table.to_parquet(tmp_path / "panel.parquet", row_group_size=100)
    whole, loads, convert = figures(table), [], Conversion.__call__
    monkeypatch.setattr(storage, "CHUNK_ROWS", 100)
    monkeypatch.setattr(storage, "MEMORY_BYTES", 0)
    monkeypatch.setattr(Conversion, "__call__", counted)
    if disk_is_full:
        monkeypatch.setattr(storage.ChunkStore, "keep", refuse)
    found = figures(tmp_path / "panel.parquet")
    assert (loads.count(100) == 1) != disk_is_full
    for section in ("effects", "panel", "findings"):
        assert_same(found[section], whole[section])


@pytest.mark.parametrize("step", [1, 3, 1000])
@pytest.mark.parametrize("first", [-5, 7_000_000, 2**62])
def test_rows_find_their_entity_and_period_however_the_numbers_are_spaced(first, step):
    random = np.random.default_rng(0)
    entities, periods = (start + step * np.sort(random.choice(60, 50, replace=False)) for start in (first, 24_000))
    places = random.integers(0, 50, (2, 400))
    cells = pl.DataFrame({ENTITY: entities[places[0]], PERIOD: periods[places[1]]})
    np.testing.assert_array_equal(Keys(pl.Series(entities), periods).places(cells), places)
