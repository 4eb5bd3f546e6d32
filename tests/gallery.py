"""Invented tables of every kind that page 1 must speak well of.

`python tests/gallery.py FOLDER` saves their reports in both languages, to be read.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import olsreport


def tables():
    """Each name gives a table and its options."""
    random = np.random.default_rng(7)
    normal, uniform = random.normal, random.uniform
    n = 80
    stores = {"Store ID": [f"S{i:03}" for i in range(1, n + 1)]}
    area, staff, price = uniform(100, 900, n).round(), random.integers(3, 30, n), uniform(2, 9, n).round(2)
    region = random.choice(["North", "South", "East", "West"], n)
    lift = np.select([region == "North", region == "West"], [60, -35], 0)
    size = np.exp(normal(4, 0.8, n))
    heat = uniform(0, 36, n).round(1)
    twin = area + normal(0, 8, n)
    spiked = 40 + 0.3 * area + normal(0, 15, n)
    spiked[[5, 17]] += [140, -120]
    lever = np.append(normal(10, 1, 19), 30)
    many = normal(size=(600, 200))
    big = uniform(1, 100, 50_000)
    long_names = [f"Quarterly weighted average of consolidated exposure number {i:02}" for i in range(20)]
    levels = random.integers(0, 500, 5000)
    yield from {
        "noise": ({**stores, "Sales": normal(100, 20, n), "Area": area, "Staff": staff, "Price": price}, {}),
        "negative": ({**stores, "Units sold": 900 - 70 * price + normal(0, 60, n), "Price ($)": price}, {}),
        "weak": ({"Score": normal(70, 10, 2000) + 0.06 * big[:2000], "Attendance (%)": big[:2000]}, {}),
        "missed_curve": ({"Energy (kWh)": 200 + (heat - 18) ** 2 + normal(0, 20, n), "Temperature (°C)": heat}, {}),
        "curve": ({"Energy (kWh)": 200 + (heat - 15) ** 2 + normal(0, 20, n), "Temperature (°C)": heat}, {"degree": 2}),
        "category": (
            {**stores, "Sales (EUR)": 300 + lift + normal(0, 20, n), "Region": region},
            {"predictors": "Region"},
        ),
        "logged": (
            {"Cost": size**0.8 * np.exp(normal(0, 0.2, n)), "Weight (kg)": size},
            {"formula": "log(Cost) ~ log(Weight)"},
        ),
        "twins": (
            {**stores, "Sales": 0.3 * area + normal(0, 40, n), "Floor area": area, "Shelf area": twin, "Staff": staff},
            {},
        ),
        "exact": ({"Total cost": 5 + 2 * staff + 3 * price, "Staff": staff, "Price": price}, {}),
        "several": (
            {
                **stores,
                "Sales (€)": 0.3 * area + 6 * staff + lift + normal(0, 30, n),
                "Area (m²)": area,
                "Staff": staff,
                "Region": region,
                "Price": price,
            },
            {"predictors": ["Area", "Staff", "Region", "Price"]},
        ),
        "interaction": (
            {"Sales": area * np.where(region == "North", 0.6, 0.2) + normal(0, 25, n), "Area": area, "Region": region},
            {"formula": "Sales ~ Area * Region"},
        ),
        "outliers": ({**stores, "Revenue": spiked, "Area": area}, {"per": "Area"}),
        "one_row": ({"y": np.append(normal(5, 1, 19), 14), "x": lever}, {}),
        "five_rows": ({"y": [2.1, 3.9, 6.2, 7.8, 10.1], "x": [1, 2, 3, 4, 5]}, {}),
        "origin": ({"Fuel (l)": 0.07 * area + normal(0, 3, n), "Distance (km)": area}, {"intercept": False}),
        "extremes": ({"Dose": 1e-9 * (area + normal(0, 80, n)), "Particles": 1e15 * area, "Stamp": 1e12 + staff}, {}),
        "long_names": (
            {
                "Response " * 6 + "measure": many[:60, :3].sum(axis=1) + normal(0, 0.5, 60),
                **dict(zip(long_names, many[:60].T * 1e6, strict=False)),
            },
            {},
        ),
        "wide": ({"y": many[:, :6].sum(axis=1) + normal(size=600), **{f"x{i}": x for i, x in enumerate(many.T)}}, {}),
        "long": ({"Claims": 3 * big + normal(0, 0.5 * big), "Exposure": big, "Age": uniform(18, 80, 50_000)}, {}),
        "many_levels": (
            {
                "Price": normal(0, 9, 500)[levels] + big[:5000] + normal(0, 5, 5000),
                "Size": big[:5000],
                "Town": [f"Town {i}" for i in levels],
            },
            {"predictors": ["Size", "Town"]},
        ),
        "chinese": (
            {
                "门店编号": range(1, n + 1),
                "销售额（万元）": spiked + lift,
                "面积（平方米）": area,
                "区域": [{"North": "华北", "South": "华南", "East": "华东", "West": "西部"}[r] for r in region],
            },
            {"predictors": ["面积", "区域"]},
        ),
    }.items()


GALLERY = {name: (pl.DataFrame(columns), options) for name, (columns, options) in tables()}


def gallery_report(name, **more):
    table, options = GALLERY[name]
    return olsreport.report(table, **options | more)


if __name__ == "__main__":
    for name in sys.argv[2:] or GALLERY:
        for lang in ("en", "zh"):
            gallery_report(name, lang=lang).save(Path(sys.argv[1], f"{name}-{lang}.pdf"))
