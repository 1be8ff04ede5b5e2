"""Series of every kind, each with a briefly trained forecast and newer data to forecast from."""

import functools
import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import bpviz
from bpviz.api.runs import Predictor
from bpviz.model import Model

SENTINEL = -999.0
ODD_NAME, ODD_LABEL = 'temp */ """\\ @ %d $x', "=1 */ 温'"


def monthly(t, random):
    sales = 100 * np.exp(t / 40 + np.sin(t * np.pi / 6) / 3 + random.normal(0, 0.04, len(t)))
    return {"month": pd.date_range("2010-01-01", periods=len(t), freq="MS"), "sales": sales}


def sine(t, random):
    return {"level": np.sin(t * 0.37) + np.sin(t * 0.11)}


def hourly(t, random):
    """On a level so high that float32 could not follow it."""
    load = 3e7 + 9 * np.sin(t * np.pi / 12) - 14 * (t // 24 % 7 > 4) + random.normal(0, 1, len(t))
    load[random.choice(np.arange(1, 600), 40)] = SENTINEL
    return {"time": pd.date_range("2023-01-02", periods=len(t), freq="h"), "load": load}


def known(t, random):
    """The last label is one that only some taps have met."""
    temp, event = random.normal(15, 6, len(t)), random.choice(["none", "Fair", ODD_LABEL], len(t))
    event[[-7, -3]] = "Air"
    sold = 80 + 3 * abs(temp - 15) + 20 * (event == "Fair") + 9 * (t % 7 == 2)
    sold += random.normal(0, 2, len(t))
    sold[-5:] = np.nan
    days = pd.date_range("2022-01-01", periods=len(t))
    return {"day": days, ODD_NAME: temp, "event": event, "sold": sold}


def past(t, random):
    rain = random.normal(0, 1, len(t) + 3).cumsum() + np.arange(len(t) + 3) / 4
    river = 2 * rain[:-3] + random.normal(0, 0.3, len(t))
    rain[[*random.choice(250, 12), -4]] = SENTINEL
    return {"rain": rain[3:], "gate": random.choice(["open", "shut"], len(t)), "river": river}


def shops(t, random):
    means = np.repeat([300, 40, 5], len(t)) * np.tile(1 + 0.9 * np.sin(t * np.pi / 6), 3)
    return {
        "month": np.tile(pd.date_range("2015-01-01", periods=len(t), freq="MS"), 3),
        "shop": np.repeat(["a", "b", "c"], len(t)),
        "units": random.poisson(means).astype(float),
    }


LOG = {"target_transform": "log"}
RECIPES = {
    "monthly": (monthly, 96, {"horizon": 12, **LOG}),
    "sine": (sine, 400, {"horizon": 6, "dtype": "float64"}),
    "hourly": (hourly, 2400, {"horizon": 4}),
    "known": (known, 400, {"horizon": 5, "target": "sold", "known": [ODD_NAME, "event"]}),
    "past": (past, 300, {"horizon": 3, "target": "river", "use": ["rain", "gate"]}),
    "group": (shops, 60, {"horizon": 1, "group": "shop", "ceiling": 330, **LOG}),
    "committee": (monthly, 72, {"horizon": 3, "effort": "quick"}),
}


@dataclass
class Call:
    """What an export is passed: lists of cells, with None for a missing label."""

    history: list
    others: dict
    time: float | None  # days since 1970

    def latest(self, count):
        cut = len(self.history) - count
        return Call(self.history[cut:], {n: own[cut:] for n, own in self.others.items()}, self.time)


@dataclass
class SeriesCase:
    model: Model
    newer: pd.DataFrame  # of one series, with no gap in its window

    @property
    def framing(self):
        return self.model.encoder.framing

    @property
    def gappy(self):
        """With gaps at the start, across the window's edge, a season apart, and near the end."""
        frame, framing = self.newer.copy(), self.framing
        target = framing.layout.target
        last, gap = frame[target].last_valid_index(), framing.layout.sentinels.get(target, [np.nan])
        edge = last - framing.window
        rows = [0, 3, edge, edge + 1, edge + 2, last - 2 - framing.season, last - 2]
        frame.loc[rows, target] = np.nan
        frame.loc[last - 1, target] = gap[0]
        frame.loc[[5, last - 9], target] = 0  # which has no logarithm, and is no lone fault
        frame.loc[[last - 5, last - 1], list(framing.others)] = None
        return frame

    def call(self, frame):
        framing, layout = self.framing, self.framing.layout
        count = frame[layout.target].last_valid_index() + 1
        others = {
            name: [
                None if pd.isna(cell) and layout.columns[name] != "number" else cell
                for cell in frame[name][: count + framing.horizon * (name in framing.known)]
            ]
            for name in framing.others
        }
        time = frame.iloc[count - 1, 0].timestamp() / 86400 if framing.cycles else None
        return Call(frame[layout.target][:count].tolist(), others, time)

    def check(self, found, frame):
        """Against the app's forecast from that file, to a small share of the band."""
        with warnings.catch_warnings(action="ignore"):
            wanted = Predictor(self.model).forecast(frame).iloc[:, -3:].to_numpy().T
        share = 1e-4 if self.model.dtype == "float32" else 1e-8
        allowed = share * (wanted[2] - wanted[1]).max()
        np.testing.assert_allclose(np.array(found, float), wanted, 0, allowed, strict=True)


def reframed(model, **changes):
    framing = replace(model.encoder.framing, **changes)
    members = tuple(replace(m, encoder=replace(m.encoder, framing=framing)) for m in model.members)
    return replace(model, encoder=members[0].encoder, committee=model.committee and members)


@functools.cache
def series_named(name):
    make, length, settings = RECIPES[name]
    frame, newer = (
        pd.DataFrame(make(np.arange(length + more), np.random.default_rng(more)))
        for more in (0, 31)
    )
    run = (
        bpviz.fit(frame, **settings)
        if name == "committee"
        else bpviz.train(frame, epochs=3, **settings)
    )
    # A network that is hardly trusted would hide its faults.
    return SeriesCase(reframed(run.final, trust=0.8), newer[: length + 31])
