"""Series whose law is known."""

import numpy as np
import pandas as pd


def monthly(count=96, seed=0, noise=1.0):
    steps = np.arange(count)
    sales = 100 + 0.5 * steps + 15 * np.sin(steps * np.pi / 6)
    sales += noise * np.random.default_rng(seed).normal(size=count)
    return pd.DataFrame({"date": pd.date_range("2010", periods=count, freq="MS"), "sales": sales})


def shops(count=300, seed=0, sizes=(("North", 1), ("South", 20))):
    """Daily sales with a weekly cycle, which a promotion lifts by 40%."""
    random, steps, parts = np.random.default_rng(seed), np.arange(count), []
    for shop, size in sizes:
        promo = random.random(count) < 0.15
        sales = (100 + 10 * np.sin(steps * 2 * np.pi / 7)) * np.where(promo, 1.4, 1)
        columns = {
            "day": pd.date_range("2024", periods=count),
            "shop": shop,
            "promo": np.where(promo, "yes", "no"),
            "sales": size * (sales + random.normal(size=count)),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def river(count=600, seed=0):
    """Its level follows the rain of three steps before."""
    rain, junk, noise = np.random.default_rng(seed).normal(size=(3, count))
    return pd.DataFrame(
        {"rain": rain, "junk": junk, "level": 10 + 3 * np.roll(rain, 3) + noise / 3}
    )
