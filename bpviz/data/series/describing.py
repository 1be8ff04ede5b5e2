"""What was chosen for a series, in words."""

from dataclasses import replace

import numpy as np

from bpviz.data.series.framing import Framing
from bpviz.data.series.series import Series
from bpviz.data.series.windows import Framed
from bpviz.data.table import Column
from bpviz.data.wording import counted, listed, quoted


def time_column(framing: Framing, times: np.ndarray) -> Column:
    if framing.step.is_dated:
        column = Column(
            framing.layout.timing.name, "date", np.rint(times * 86_400_000) / 86_400_000
        )
        if framing.step.unit != "days" or framing.step.size >= 1:
            return column
        # A midnight keeps its time, or the column would have two forms.
        unit = "ms" if framing.step.size < 1 / 86_400 else "s"
        moments = (
            np.rint(times * 86_400_000).astype(np.int64).astype("M8[ms]").astype(f"M8[{unit}]")
        )
        texts = tuple(str(moment).replace("T", " ") for moment in moments)
        return replace(column, spellings=texts, spelled=np.arange(len(times), dtype=np.int32))
    digits = 9 - int(np.floor(np.log10(framing.step.size)))
    return Column(framing.layout.timing.name, "number", times.round(digits))


def time_words(framed: Framed, slot: int, ahead: int = 0) -> str:
    """Such as `2024-03-01`, or `step 80`."""
    column = time_column(framed.framing, framed.timeline.times(np.array([slot]), ahead))
    if column.kind == "date":
        return column.written(0).removesuffix(":00")
    name = "" if framed.framing.step.unit == "years" else f"{column.name} "
    return f"{name}{column.values[0]:.9g}"


def origin_words(framed: Framed, slot: int) -> str:
    name = framed.timeline.names[framed.timeline.tracks[slot]]
    return time_words(framed, slot) + (f" of {name}" if name else "")


def season_words(framing: Framing) -> str:
    spans = [framing.step.duration(length) for length in framing.seasons]
    return f"season{'s' * (len(spans) > 1)} of {listed(spans)}" if spans else "no season"


def framing_words(framed: Framed) -> str:
    framing, count = framed.framing, len(framed.timeline.names)
    step, layout = framing.step, framing.layout
    facts = [f"a step of {step.span(1)}"] if step.is_dated else []
    season = ("a " if len(framing.seasons) == 1 else "") + season_words(framing)
    facts.append(season if framing.is_smoothed else "no smoothing, as it follows a law of its own")
    past = [name for name in framing.others if name not in framing.known]
    inputs = [
        f"{counted(len(framing.lags), 'lag')}"
        + " of its logarithm" * (framing.scale.shift is not None)
    ]
    inputs += ["the calendar"] if framing.cycles else []
    inputs += [f"the past of {quoted(past, 3)}"] if past else []
    inputs += [f"the known future of {quoted(framing.known, 3)}"] if framing.known else []
    each = f" for each '{layout.group}' ({count:,})" if layout.group else ""
    return (
        f"Forecasting '{layout.target}' {step.span(framing.horizon)} ahead{each}, with "
        f"{', and '.join(facts)}. The network sees {listed(inputs)}."
    )


def wild_words(framed: Framed) -> list[str]:
    timeline = framed.timeline
    wild = timeline.known[np.isnan(timeline.trusted[timeline.known])]
    each = [f"{timeline.values[slot]:g} at {origin_words(framed, slot)}" for slot in wild[::-1]]
    if not each:
        return []
    return [
        f"{listed(each, 2)} {'lies' if len(each) == 1 else 'lie'} far beyond all earlier values. "
        "Such a value is scored, but no forecast builds on it."
    ]


def split_words(series: Series) -> str:
    timeline = series.framed.timeline
    moments, starts = timeline.moments[timeline.known], []
    ends = series.bounds[1], np.inf
    for name, start, end in zip(("validation", "the test"), series.bounds, ends, strict=True):
        if (held := np.flatnonzero((start <= moments) & (moments < end))).size:
            first = int(timeline.known[held[moments[held].argmin()]])
            starts.append(f"{name} from {time_words(series.framed, first)}")
    if not starts:
        return "No values are held out."
    return f"The latest values are held out: {listed(starts)}."


def window_words(framing: Framing) -> str:
    """What the numbers in a row of windows mean."""
    usual = "the smoothed course" if framing.is_smoothed else "the latest value"
    return f"Lags and answers are distances from {usual}, in typical steps of the series."
