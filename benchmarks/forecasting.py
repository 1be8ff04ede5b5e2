"""Forecasts with no settings but the horizon, beside automatic exponential smoothing.

Run: python benchmarks/forecasting.py [short | long | walks] [--count 100] [--undated] [--cache DIR]
The error is MASE: the mean error over that of repeating the last season, within the known part.
"""

import argparse
import itertools
import sys
import time
import warnings
from pathlib import Path

import joblib
import numpy as np
from peers.series import COMPETITIONS, competition, long_series
from tabulating import print_header, print_row

import bpviz

MOST_SHORT, MOST_LONG, LEAST_COVERED, MOST_CLAIMS = 1.03, 0.8, 0.8, 0.05
ORIGINS, KNOWN_SHARE, SMOOTHED_VALUES = 24, 0.8, 1000


def smoothing(past, horizon, season):
    """The form with the least AICc. A long series gets a quicker start, and fewer forms."""
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    past = past.interpolate(limit_direction="both").reset_index(drop=True)
    kinds = ["add", "mul"] if past.min() > 0 else ["add"]
    seasonal = [None, *kinds] if 1 < season <= len(past) / 2 else [None]
    is_long, fits = len(past) > 340, []
    forms = itertools.product(kinds, [(None, False), ("add", False), ("add", True)], seasonal)
    for error, (trend, damped), cycle in forms:
        if (error, cycle) == ("add", "mul") or (is_long and trend and not damped):
            continue
        model = ETSModel(
            past[-SMOOTHED_VALUES:].reset_index(drop=True), error, trend, damped, cycle,
            season if cycle else None, "heuristic" if is_long else "estimated",
        )  # fmt: skip
        with warnings.catch_warnings(action="ignore"):
            fits.append(model.fit(disp=False))
    return (
        min(fits, key=lambda fit: np.nan_to_num(fit.aicc, nan=np.inf)).forecast(horizon).to_numpy()
    )


def judged(past, future, season, ahead, peer):
    """The MASE of bpviz, smoothing and repeating the season, and the share within the band."""
    scale = np.nanmean(np.abs(past.diff(season)))
    repeated = np.resize(past.ffill().to_numpy()[-season:], len(future))
    ways = ahead["value"].to_numpy(), peer(past, len(future), season), repeated
    within = (ahead["low"].to_numpy() <= future) & (future <= ahead["high"].to_numpy())
    errors = [np.nanmean(np.abs(future - way)) / scale for way in ways]
    return [*errors, within[np.isfinite(future)].mean()]


def short(options, peer):
    print_header("Series", "bpviz", "Smoothing", "Seasonal naive", "Of smoothing's", "Covered", "s")
    missed = False
    for title in COMPETITIONS:
        found, seconds = [], 0
        for past, future, season in competition(title, options.count):
            started, data = (
                time.perf_counter(),
                past.reset_index(drop=True) if options.undated else past,
            )
            ahead = bpviz.train(data, horizon=len(future)).forecast()
            seconds += time.perf_counter() - started
            found.append(judged(past, future, season, ahead, peer))
        own, smoothed, naive, covered = np.mean(found, axis=0)
        figures = (f"{value:.3f}" for value in (own, smoothed, naive, own / smoothed))
        print_row([title, *figures, f"{covered:.0%}", f"{seconds / len(found):.2f}"])
        missed |= covered < LEAST_COVERED or ("monthly" in title and own > MOST_SHORT * smoothed)
    return missed


def long(options, peer):
    """bpviz trains once, on the first four fifths. The smoothing is fitted anew at each origin."""
    print_header(
        "Series", "Values", "bpviz", "Smoothing", "Seasonal naive", "Of the better", "Covered", "s"
    )
    ratios, shares = [], []
    for title, values, season, horizon in long_series(options.folder):
        start, started = int(KNOWN_SHARE * len(values)), time.perf_counter()
        run = bpviz.train(values[:start], horizon=horizon)
        run.forecast()
        seconds, found = time.perf_counter() - started, []
        for end in np.random.default_rng(0).integers(start, len(values) - horizon, ORIGINS):
            past, future = values[:end], values.to_numpy()[end : end + horizon]
            if np.isfinite(past.iloc[-1]) and np.isfinite(future).any():
                with warnings.catch_warnings(action="ignore"):  # of gaps
                    found.append(judged(past, future, season, run.forecast(past), peer))
        own, smoothed, naive, covered = np.mean(found, axis=0)
        ratios.append(own / min(smoothed, naive))
        shares.append(covered)
        figures = (f"{value:.2f}" for value in (own, smoothed, naive, ratios[-1]))
        print_row([title, len(values), *figures, f"{covered:.0%}", f"{seconds:.1f}"])
    mean = np.exp(np.log(ratios).mean())
    print_row(["Geometric mean", *[""] * 4, f"{mean:.2f}", f"{np.mean(shares):.0%}", ""])
    return mean > MOST_LONG or np.mean(shares) < LEAST_COVERED


def walks(options, _):
    print_header(
        "Random walks of", "Horizon", "Claims skill", "Of the last value's error", "Covered"
    )
    random, claimed = np.random.default_rng(0), []
    for length, horizon in (60, 6), (200, 1), (200, 12), (1000, 24):
        found = []
        for _ in range(options.count):
            walk = 100 + random.normal(size=length + horizon).cumsum()
            run, future = bpviz.train({"value": walk[:length]}, horizon=horizon), walk[length:]
            ahead = run.forecast()
            errors = [np.abs(way - future).mean() for way in (ahead["value"], walk[length - 1])]
            within = np.mean((ahead["low"] <= future) & (future <= ahead["high"]))
            found.append(["clearly beats" in run.verdict, *errors, within])
        claims, own, last, covered = np.mean(found, axis=0)
        claimed.append(claims)
        print_row([length, horizon, f"{claims:.0%}", f"{own / last:.2f}", f"{covered:.0%}"])
    return np.mean(claimed) > MOST_CLAIMS


def main():
    parts = {"short": short, "long": long, "walks": walks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--count", type=int, default=100, help="series of each kind")
    parser.add_argument("--undated", action="store_true", help="leave the short series' dates out")
    parser.add_argument("--folder", default=str(Path(__file__).parents[2] / "shared/files"))
    parser.add_argument("--cache", help="a folder in which to keep the smoothing's forecasts")
    options = parser.parse_args()
    peer = joblib.Memory(options.cache, verbose=0).cache(smoothing)
    bpviz.train({"value": np.arange(30.0)})  # loads the kernels
    missed = [parts[name](options, peer) for name in parts if options.part in (None, name)]
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main())
