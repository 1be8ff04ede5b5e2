"""Judging a forecast on the values that have come since it was trained."""

from typing import Any

import numpy as np

from bpviz.analysis.rolling import judged, series_scores
from bpviz.data.roles import Roles
from bpviz.data.series.choosing import thinned, usable_origins
from bpviz.data.series.series import Series
from bpviz.data.series.timeline import Timeline
from bpviz.data.table import Table
from bpviz.errors import InputError
from bpviz.jobs.forecasting import framed_for
from bpviz.model import Model
from bpviz.model.forecaster import forecast_from
from bpviz.model.periods import MOST_ORIGINS, Period

_UNKNOWN = (
    "It is not known which of these values the network was trained on. If some were, the score "
    "flatters it."
)


def score_series(
    model: Model, table: Table, trained: Series | None
) -> tuple[dict[str, Any], list[str]]:
    """Of a `final_model`, from each origin that it has not met, with what to say of them."""
    framed = framed_for(model, table)
    timeline, origins = framed.timeline, usable_origins(framed.timeline, framed.framing.season)
    unseen = _unseen(timeline, trained.framed.timeline) if trained else None
    if unseen is not None:
        origins = origins[unseen[origins + 1]]
    period = Period.of(framed, thinned(origins, MOST_ORIGINS))
    if not period:
        raise InputError(f"{table.name} has no values after those that the network was trained on.")
    # The scale of the MASE comes from the values before the first that is scored, if there are any.
    start = (
        timeline.moments[origins].min() + 1 if unseen is not None else timeline.moments.max() + 1
    )
    series = Series(table, Roles("regress", (), ()), framed, (start, start), period.windows)
    found = judged(series, period, forecast_from(model.members, framed.framing, period))
    return series_scores(found), [_UNKNOWN] if unseen is None else []


def _unseen(new: Timeline, old: Timeline) -> np.ndarray | None:
    """For each slot, whether it lies after the end of the same series in training. With no times,
    that is known only if the new series starts as the old one did."""
    slots, ends = np.arange(len(new.values)), dict(zip(old.names, old.last_times, strict=True))
    if new.step.unit == "rows":
        firsts = dict(zip(old.names, old.values[old.starts[:-1]], strict=True))
        for track, name in enumerate(new.names):
            if firsts.get(name, first := new.values[new.starts[track]]) != first:
                return None
    last = np.array([ends.get(name, -np.inf) for name in new.names])[new.tracks]
    return new.times(slots) > last + new.step.size / 2
