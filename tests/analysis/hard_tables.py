"""Seeded tables that are valid but hard on floating point. Each comes with its options."""

import numpy as np
import polars as pl


def hard_table(seed):
    random = np.random.default_rng(seed)
    width = int(random.integers(1, 5))
    n = int(random.choice([width + 2, width + 3, 12, 30, 100, 1500], p=[0.07, 0.08, 0.2, 0.35, 0.22, 0.08]))
    x, options = random.normal(size=(width, n)), {}

    def happens(chance=0.25):
        return random.random() < chance

    if happens() and width > 1:  # a near-identity
        x[-1] = x[:-1].sum(axis=0) + 10.0 ** -random.uniform(4, 12) * random.normal(size=n)
    if happens():  # a leverage near 1
        x[0, 0] = 10.0 ** random.uniform(1, 9)
    if happens() and n > 2 * width + 2:
        options["degree"] = int(random.integers(2, min(10, (n - 2) // width) + 1))
    noise = 10.0 ** -random.uniform(4, 16) if happens() else 1.0
    y = (random.normal(size=width) * (random.random(width) < 0.7)) @ x + x[0] * (noise < 1)
    y += noise * random.normal(size=n)
    columns = {}
    if happens() and n >= 30:
        level = random.integers(0, random.integers(2, 7), n)
        level[:3] = [0, 1, 7 if happens() else 1]
        y += level
        if happens(0.6):  # groups whose responses all agree
            y = np.where(level <= random.integers(0, 6), 2.0 * level, y)
        columns["kind"] = [f"k{code}" for code in level]
    if happens(0.15):
        y[random.integers(n)] = 10.0 ** random.uniform(3, 10)
    if happens():
        x += 10.0 ** random.uniform(2, 10, (width, 1))
    if happens():
        y += 10.0 ** random.uniform(2, 10)
    if happens():
        x, y = x * 10.0 ** random.uniform(-9, 9, (width, 1)), y * 10.0 ** random.uniform(-9, 15)
    if happens(0.2):
        options["intercept"] = False
    columns |= {f"x{j}": values for j, values in enumerate(x)}
    return pl.DataFrame({"y": y, **columns}), {"response": "y", "predictors": list(columns), **options}
