"""Forecasting the real future, with networks that have learnt from the whole series."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.series.describing import origin_words, time_column, wild_words
from bpviz.data.series.effects import is_often_blank
from bpviz.data.series.preparing import prepare_series
from bpviz.data.series.windows import Framed
from bpviz.data.table import Column, Progress, Table
from bpviz.data.wording import counted, quoted
from bpviz.errors import InputError
from bpviz.model import Member, Model
from bpviz.model.folding import LEAST_HISTORY_MB
from bpviz.model.forecaster import forecast_from
from bpviz.model.periods import Period
from bpviz.settings import Settings
from bpviz.training.crossed import Seat, Sequel
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

NOT_A_FORECAST = "This network is no forecast. Train one with a horizon, or use predict."


def final_model(
    run: Run, snapshot: Snapshot | None = None, progress: Progress | None = None
) -> Model:
    """What leaves the app. For a table it is the run's own model. A finished forecast is trained
    again on the whole series, if its settings describe it; otherwise it keeps its weights."""
    snapshot = snapshot or run.cursor
    model = Model.of(run, snapshot)
    if not (series := run.dataset.series):
        return model
    judged, members, origin = model.forecaster, model.members, model.origin
    if sequel := sequel_of(run, snapshot, progress):
        members = tuple(Member.of(seat.run, share=seat.share) for seat in sequel.seats)
        series = sequel.seats[0].run.dataset.series or series
        origin += ", trained again on the whole series"
    widths = judged.widths_for(series, ("train", "validation", "test"))
    framing = replace(series.framing, trust=judged.trust, widths=widths)
    members = tuple(replace(m, encoder=replace(m.encoder, framing=framing)) for m in members)
    first = members[0]
    return Model(first.encoder, first.network, origin, committee=members if members[1:] else ())


def has_sequel(run: Run, snapshot: Snapshot) -> bool:
    """Whether `final_model` differs from the weights in view."""
    series = run.dataset.series
    described = run.committee or run.is_repeatable
    return bool(series and series.holds_out and run.rests_on(snapshot) and described)


def sequel_of(run: Run, snapshot: Snapshot, progress: Progress | None = None) -> Sequel | None:
    if (kept := run.sequel) and kept.seen == snapshot.seen:
        return kept
    if not has_sequel(run, snapshot):
        return None
    latest, seats = run.latest, run.committee.seats if run.committee else (Seat(run, 1),)
    with suppress(InputError):  # such as first weights that fit only the run's own inputs
        whole, trained = _whole_series(run), list[Seat]()
        for at, seat in enumerate(seats):
            moment = seat.run.cursor if run.committee else snapshot
            again = Run.start(whole, _settings_again(moment), seat.run.name)

            def tell(now: Run, at: int = at) -> None:
                if progress:
                    progress((at + now.latest.epoch / (now.settings.epochs or 1)) / len(seats))

            if again.train(progress=tell).latest.stopped == "diverged":
                return None
            again.history.thin(0, again.spacing(), again.latest.seen)
            trained.append(Seat(again, seat.share))
        sequel = Sequel(tuple(trained), snapshot.seen)
        if run.latest is latest:
            run.sequel = sequel
        return sequel
    return None


def _whole_series(run: Run) -> Dataset:
    """The season and the smoothing are chosen afresh."""
    series = run.dataset.series
    assert series
    asked = run.asked.changed(validation=0, test=0, horizon=series.framing.horizon)
    return prepare_series(series.table, asked, series.framing)


def _settings_again(moment: Snapshot) -> Settings:
    """As many epochs as led to these weights."""
    return moment.settings.changed(
        validation=0, test=0, stop="never", epochs=math.ceil(moment.epoch),
        history_mb=LEAST_HISTORY_MB,
    )  # fmt: skip


def framed_for(model: Model, table: Table) -> Framed:
    if not model.encoder.framing:
        raise InputError(NOT_A_FORECAST)
    return Framed.of(table, model.encoder.framing)


def check_known(framed: Framed, origins: np.ndarray) -> None:
    """Taking typical values for a future that the user meant to give would mislead."""
    framing, timeline = framed.framing, framed.timeline
    if not framing.known:  # the window asks in every frame
        return
    has_row = np.where(timeline.rows >= 0, 1.0, np.nan)
    sparse = {name for name in framing.known if is_often_blank(framed.columns[name])}
    for tap in (tap for tap in framing.taps if tap.offset > 0):
        blank = framed.tapped(replace(tap, relative=False), origins).missing
        if tap.column in sparse:  # as a column of holidays is
            blank = np.isnan(timeline.around(has_row, origins, np.array([tap.offset])))[:, 0]
        if blank.any():
            raise InputError(
                f"The forecast needs {quoted(framing.known)} for the "
                f"{framing.step.span(framing.horizon)} after "
                f"{origin_words(framed, origins[blank.argmax()])}. End the file with "
                f"{counted(framing.horizon, 'row')} that have that filled in, and "
                f"'{framing.layout.target}' blank."
            )


def forecast_table(model: Model, table: Table) -> tuple[Table, list[str]]:
    """The next steps after the table's end, with remarks on how it was read."""
    framed = framed_for(model, table)
    framing, timeline, layout = framed.framing, framed.timeline, framed.framing.layout
    if not model.is_finite:
        raise InputError("Training diverged, so there is no forecast. Lower the learning rate.")
    check_known(framed, timeline.lasts)
    latest, scale = timeline.trusted[timeline.lasts], framing.scale
    if scale.shift is not None and (latest < -scale.shift).any():
        raise InputError(
            f"'{layout.target}' ends below 0 in {table.name}, and this network learnt its "
            "logarithm, from values that never did. Train on this file."
        )
    future = forecast_from(model.members, framing, Period.of(framed, timeline.lasts))
    horizon = framing.horizon
    ahead = np.tile(np.arange(horizon) + 1, len(timeline.lasts))
    columns = [time_column(framing, timeline.times(timeline.lasts.repeat(horizon), ahead))]
    if layout.group:
        tracks = np.arange(len(timeline.names), dtype=np.int32).repeat(horizon)
        columns.append(Column(layout.group, "category", tracks, timeline.names))
    taken = {layout.target, *(column.name for column in columns)}
    ends = [f"{end} {layout.target}" if taken & {"low", "high"} else end for end in ("low", "high")]
    named = zip((layout.target, *ends), future, strict=True)
    columns += [Column(name, "number", values.ravel()) for name, values in named]
    notices = [*table.notices, *timeline.notices, *wild_words(framed)]
    wanted = min(max(framing.lags[-1] + 1, 2 * framing.season), framing.window)
    if (ages := timeline.ages(timeline.lasts)).min() < wanted:
        notices.append(
            f"The forecast from {origin_words(framed, timeline.lasts[ages.argmin()])} rests on "
            f"{counted(ages.min(), 'value')}. It needs {wanted} to be sound, and uses up to "
            f"{framing.window}."
        )
    return Table(table.name, tuple(columns), dialect=table.dialect), notices
