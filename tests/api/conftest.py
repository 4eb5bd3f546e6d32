import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def shops():
    """40 shops in three regions, with a labelled index. Sales follow area; shop K17 is far above the rest."""
    rng = np.random.default_rng(6)
    frame = pd.DataFrame(
        {"area": rng.uniform(20, 90, 40).round(1), "staff": rng.integers(2, 15, 40)},
        pd.Index([f"K{number}" for number in range(10, 50)], name="Shop"),
    )
    frame.insert(0, "sales", (10 + 2 * frame.area + rng.normal(0, 5, 40)).round(2))
    frame.loc["K17", "sales"] += 60
    return frame.assign(region=np.resize(["East", "North", "West"], 40))


@pytest.fixture
def shops_csv(shops, tmp_path):
    shops.to_csv(tmp_path / "shops.csv")
    return tmp_path / "shops.csv"
