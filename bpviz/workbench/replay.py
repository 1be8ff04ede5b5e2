"""One forecast to draw: from a past origin, beside what really happened, or of the real future."""

from dataclasses import dataclass

import numpy as np

from bpviz.analysis.score_text import number
from bpviz.data.series.describing import time_words
from bpviz.data.series.series import PERIODS, period_of
from bpviz.data.series.windows import Framed
from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.forecasting import check_known, final_model, has_sequel
from bpviz.model.forecaster import forecast_from
from bpviz.model.periods import Period
from bpviz.workbench.state import View

_PERIOD_WORDS = {"train": "trained on", "validation": "validation", "test": "test"}


@dataclass(frozen=True, eq=False)
class Replay:
    """The arrays have an entry for each step ahead."""

    origin: int
    values: np.ndarray
    low: np.ndarray
    high: np.ndarray
    caption: str
    problem: str = ""  # why there are no values


def replay_of(view: View, origin: int) -> Replay:
    """By the weights in view."""
    forecaster = view.model.forecaster
    series, slots = forecaster.series, np.array([origin])
    framed, timeline = series.framed, series.framed.timeline
    period, start = Period.of(framed, slots), f"From {time_words(framed, origin)}"
    values, low, high = (part[0] for part in forecaster.forecast(period))
    if origin == timeline.lasts[timeline.tracks[origin]]:
        return _checked(framed, Replay(origin, values, low, high, f"{start}: the future"))
    kind = _PERIOD_WORDS[PERIODS[period_of(timeline.moments[slots], series.bounds)[0]]]
    errors = np.abs(values - period.actual[0])[np.isfinite(period.actual[0])]
    off = f": off by {number(errors.mean(), 3)}" if errors.size else ""
    return Replay(origin, values, low, high, f"{start} ({kind}){off}")


def is_final(view: View, origin: int) -> bool:
    """Whether `final_replay` has a better answer than the weights in view."""
    series = view.run.dataset.series
    at_end = series is not None and origin in series.framed.timeline.lasts
    return at_end and not view.training and view.run.rests_on(view.snapshot)


def final_replay(view: View, origin: int, progress: Progress) -> Replay:
    """As it is written and exported."""
    model, series = final_model(view.run, view.snapshot, progress), view.run.dataset.series
    assert series
    assert model.encoder.framing
    framed = Framed(model.encoder.framing, series.framed.timeline, series.framed.columns)
    forecast = forecast_from(model.members, framed.framing, Period.of(framed, np.array([origin])))
    how = "trained on all" if has_sequel(view.run, view.snapshot) else "the future"
    values, low, high = (part[0] for part in forecast)
    return _checked(
        framed, Replay(origin, values, low, high, f"From {time_words(framed, origin)}: {how}")
    )


def _checked(framed: Framed, replay: Replay) -> Replay:
    try:
        check_known(framed, np.array([replay.origin]))
    except InputError as error:
        blank = replay.values * np.nan
        return Replay(replay.origin, blank, blank, blank, replay.caption, str(error))
    return replay
