"""The tables of a forecast."""

from dataclasses import replace

import numpy as np

from bpviz.analysis.rolling import Rolled, by_step, series_scores
from bpviz.analysis.scores import CROSSED
from bpviz.data.series.choosing import thinned
from bpviz.data.series.describing import time_column
from bpviz.data.table import Column
from bpviz.data.wording import listed
from bpviz.model.error_bars import LEVEL
from bpviz.report.results import TITLES
from bpviz.report.series.results import SeriesResults, origins_of
from bpviz.report.sheet import Sheet
from bpviz.report.tables import as_percent, figures_for

OWN = "this model"
_FAIREST_ROWS, _OTHER_ROWS = 200_000, 20_000  # of a period; a test period never has more


def ways_of(found: Rolled) -> dict[str, np.ndarray]:
    """The errors of each way to forecast, by its title."""
    return {way.capitalize(): errors for way, errors in {OWN: found.errors, **found.others}.items()}


def errors_by_step(found: Rolled) -> dict[str, np.ndarray]:
    real = np.isfinite(found.period.actual)
    return {way: by_step(errors, real) for way, errors in ways_of(found).items()}


def score_sheets(results: SeriesResults) -> list[Sheet]:
    return [_scores(results), _steps(results)]


def _scores(results: SeriesResults) -> Sheet:
    rows, framing = [], results.series.framing
    for split, found in results.rolled.items():
        for way, errors in ways_of(found).items():
            own = series_scores(replace(found, errors=errors, others={}))
            figures = own["mae"], own["rmse"], as_percent(own["mape"]), own["mase"]
            rows.append([TITLES[split], way, own["rows"], *figures])
    caption = (
        f"Scores for {results.targets[0]}, over each period's origins and steps ahead. MASE "
        f"divides each error by its series' mean change over {framing.step.span(framing.season)} "
        "in the training period."
    )
    if any((found.period.actual == 0).any() for found in results.rolled.values()):
        caption += " MAPE is undefined where an actual value is 0."
    heading = ["Period", "Forecast by", "Origins", "MAE", "RMSE", "MAPE (%)", "MASE"]
    return replace(Sheet.of("scores", caption, heading, rows), keys=2)


def steps_caption(results: SeriesResults) -> str:
    target, origins = results.targets[0], origins_of(results.fairest)
    return f"Mean absolute error in {target} by steps ahead, from {origins}."


def _steps(results: SeriesResults) -> Sheet:
    found = results.rolled[results.fairest]
    counts = np.isfinite(found.period.actual).sum(axis=0)
    parts = {"Ahead": np.arange(len(counts)) + 1, "Origins": counts, **errors_by_step(found)}
    return Sheet("steps-ahead", steps_caption(results), _numbers(parts))


def future_sheets(results: SeriesResults) -> list[Sheet]:
    if not results.future:
        return []
    framing, columns = results.series.framing, results.future.columns
    caption = (
        f"The forecast of {results.targets[0]} for the {framing.step.span(framing.horizon)} after "
        f"the last value. Low and high bound the {LEVEL:.0%} band."
    )
    return [Sheet("forecast", caption, columns, len(columns) - 3, _figures(results))]


def row_sheet(results: SeriesResults) -> Sheet:
    """Each scored origin and step, the fairest period first."""
    framing, timeline = results.series.framing, results.series.framed.timeline
    splits, parts, cut = list(reversed(results.rolled)), [], []
    for at, split in enumerate(splits):
        count = len(results.rolled[split].errors)
        picks = thinned(np.arange(count), (_OTHER_ROWS if at else _FAIREST_ROWS) // framing.horizon)
        parts.append(_scored(results, split, picks))
        if len(picks) < count:
            cut.append(f"{len(picks):,} of the {count:,} {TITLES[split].lower()} origins")
    periods = np.arange(len(splits), dtype=np.int32).repeat([len(part[0]) for part in parts])
    origins, ahead, actual, errors, low, high = map(np.concatenate, zip(*parts, strict=True))
    tracks = timeline.tracks[origins].astype(np.int32)
    keys = (
        Column("Period", "category", periods, tuple(TITLES[split] for split in splits)),
        *([Column("Series", "category", tracks, timeline.names)] if framing.layout.group else []),
        replace(time_column(framing, timeline.times(origins)), name="Origin"),
        *_numbers({"Ahead": ahead}),
        replace(time_column(framing, timeline.times(origins, ahead)), name="Time"),
    )
    values = {"Actual": actual, "Forecast": actual - errors, "Error": errors}
    caption = (
        f"Each scored forecast of {results.targets[0]}. The origin is the time of the latest value "
        "that it knew, and the error is the actual value less the forecast."
    )
    if np.isfinite(low).any():
        values |= {"Low": low, "High": high}
        caption += f" Low and high bound the {LEVEL:.0%} band."
    caption += f" It lists {listed(cut)}, evenly spread; the scores use all." * bool(cut)
    return Sheet("predictions", caption, (*keys, *_numbers(values)), len(keys), _figures(results))


def _scored(results: SeriesResults, split: str, picks: np.ndarray) -> list[np.ndarray]:
    found = results.rolled[split]
    period = found.period
    rows, steps = np.nonzero(np.isfinite(period.actual[picks]))
    if split == CROSSED:  # the band is that of the networks in use, not of the folds'
        band = [np.full(period.actual.shape, np.nan)] * 2
    else:
        band = [*results.model.forecaster.forecast(period)[1:]]
    cells = (each[picks[rows], steps] for each in (period.actual, found.errors, *band))
    return [period.windows.origins[picks[rows]], steps + 1, *cells]


def _numbers(parts: dict[str, np.ndarray]) -> tuple[Column, ...]:
    return tuple(Column(name, "number", values.astype(float)) for name, values in parts.items())


def _figures(results: SeriesResults) -> int:
    return figures_for(results.series.framed.timeline.values)
