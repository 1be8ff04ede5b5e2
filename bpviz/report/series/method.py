"""The sentences of a forecast's method that come before its network's, and after."""

import numpy as np

from bpviz.analysis.remarks import band_words
from bpviz.data.series.describing import season_words, time_words
from bpviz.data.series.framing import Framing
from bpviz.data.series.series import PERIODS, Series, period_of
from bpviz.data.wording import counted, listed, quoted
from bpviz.model.error_bars import LEVEL
from bpviz.report.series.results import SeriesResults

_MOST_NAMED = 12
_USES = "training", "validation", "testing"


def before_fitting(series: Series) -> list[str]:
    framing = series.framing
    return [*_data(series), *_periods(series), *_course(series), *_inputs(framing)]


def after_fitting(results: SeriesResults) -> list[str]:
    return [_trust(results), *_scoring(results), *_band(results), _future(results)]


def _data(series: Series) -> list[str]:
    framing, timeline = series.framing, series.framed.timeline
    layout, step = framing.layout, framing.step
    held = f"{counted(len(timeline.known), 'value')} of '{layout.target}'"
    if layout.group:
        held += f", in {len(timeline.names):,} series told apart by '{layout.group}'"
    spacing = step.span(1) if step.is_dated or step.unit == "years" else f"{step.size:g}"
    order = f"at a step of {spacing}" if layout.timing.columns else "in the order of the rows"
    codes = [f"{code:g}" for code in layout.sentinels.get(layout.target, ())]
    meaning = "missing" if layout.replacement is None else f"{layout.replacement:g}"
    return [
        f"The data ({series.table.name}) hold {held}, {order}.",
        f"A value of {' or '.join(codes)} is taken as {meaning}." if codes else "",
        *timeline.notices,
        f"From an origin, the model forecasts the next {step.span(framing.horizon)} at once.",
    ]


def _periods(series: Series) -> list[str]:
    if not series.holds_out:
        return ["All values are used for training."]
    timeline, parts = series.framed.timeline, []
    moments = timeline.moments[timeline.known]
    periods = period_of(moments - 1, series.bounds)
    for at, use in enumerate(_USES):
        if (own := np.flatnonzero(periods == at)).size:
            start = time_words(series.framed, timeline.known[own[moments[own].argmin()]])
            parts.append(f"{own.size:,} ({own.size / len(moments):.0%}) for {use} from {start}")
    return [f"The values are divided by time into {listed(parts)}."]


def _course(series: Series) -> list[str]:
    framing, shift = series.framing, series.framing.scale.shift
    scale = "on its own scale"
    if shift is not None:
        scale = f"as the logarithm of its value plus {shift:.4g}" if shift else "as its logarithm"
    if not framing.is_smoothed:
        return [
            f"The series is modelled {scale}, with no smoothing: a network gives its change from "
            "the latest value, as a correction to that value."
        ]
    seasons = "a " * (len(framing.seasons) == 1) + season_words(framing)
    effects = [effect.column for effect in framing.effects]
    timeline = series.framed.timeline
    tested = timeline.moments[timeline.lasts].max() >= series.bounds[1]
    fitted = "the values before the test period" if tested else "all values"
    return [
        f"The series is modelled {scale}.",
        f"The fitted effect of {quoted(effects, _MOST_NAMED)} is taken out before smoothing, and "
        "put back after." * bool(effects),
        f"A weighted blend of exponential smoothers over the last {framing.window:,} values, with "
        f"{seasons}, gives its course, which a network then corrects.",
        f"The smoothing is fitted to {fitted}.",
    ]


def _inputs(framing: Framing) -> list[str]:
    usual = "the course" if framing.is_smoothed else "the latest value"
    past = [name for name in framing.others if name not in framing.known]
    inputs = [f"{counted(len(framing.lags), 'lag')} ({_ranges(framing.lags)} steps back)"]
    if any(tap.column == framing.layout.target for tap in framing.taps):
        inputs.append("the latest value")
    inputs += ["the calendar"] if framing.cycles else []
    inputs += [f"values of {quoted(past, _MOST_NAMED)} up to the origin"] if past else []
    if framing.known:
        inputs.append(
            f"the past and future of {quoted(framing.known, _MOST_NAMED)}, which is taken as known"
        )
    clipped = ", and unusually large corrections are clipped for training"
    return [
        f"Each of the network's rows is one origin, whose inputs are {listed(inputs)}.",
        f"Lags and corrections are distances from {usual}, in typical steps of the series"
        f"{clipped * (framing.is_smoothed and not framing.others)}.",
    ]


def _ranges(lags: tuple[int, ...]) -> str:
    runs = np.split(lags, np.flatnonzero(np.diff(lags) > 1) + 1)
    return listed([f"{run[0]} to {run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs])


def _trust(results: SeriesResults) -> str:
    if not (results.series.framing.is_smoothed and "validation" in results.rolled):
        return "The network's correction is used in full."
    return (
        f"The forecast uses {results.model.forecaster.trust:.0%} of the network's correction, a "
        "share that is set by how much it helps in the validation period."
    )


def _scoring(results: SeriesResults) -> list[str]:
    scale, crossed = results.series.framing.scale, results.model.crossed
    counts = [
        f"{results.scores[split]['rows']:,} for {use}"
        for split, use in zip(PERIODS, _USES, strict=True)
        if split in results.scores
    ]
    sentences = [
        "Negative forecasts are set to 0." * scale.non_negative,
        f"Forecasts are capped at {scale.ceiling:g}." if scale.ceiling is not None else "",
        f"Scores are from rolling origins ({listed(counts)}), with no training between them, and "
        "count only values within the origin's own period.",
    ]
    if crossed:
        sentences.append(
            f"Out-of-fold scores are from {counted(crossed.fold_count, 'fold')}, each forecast by "
            "networks trained on earlier origins alone, with the same smoothing."
        )
    if "test" not in results.scores:
        sentences.append("There is no test period, so no score is independent of the fitting.")
    return sentences


def _band(results: SeriesResults) -> list[str]:
    if not results.model.forecaster.framing.widths:
        return []
    covered = results.scores.get("test", {}).get("covered")
    source = "the smoothing's errors" if results.series.framing.is_smoothed else "the changes"
    source += " at each step ahead" + " before the test period" * ("test" in results.scores)
    if "validation" in results.scores:
        source += ", scaled by the network's effect on the errors in the validation period"
    return [
        f"The width of the {LEVEL:.0%} band comes from {source}.",
        band_words(covered) if covered is not None else "",
    ]


def _future(results: SeriesResults) -> str:
    if not results.future:
        return "No forecast of the future is made."
    band = " Its band draws on the errors of every period." * results.series.holds_out
    if not results.retrained:
        return f"The forecast of the future uses these same weights.{band}"
    again = (
        f"{'each' if results.model.members[1:] else 'the'} network is trained again on the whole "
        "series, for as many epochs as led to its weights"
    )
    if results.series.framing.is_smoothed:
        again = f"the scale and the smoothing are chosen afresh, and {again}"
        again += "; the share of its correction is kept"
    return f"For the forecast of the future, {again}.{band}"
