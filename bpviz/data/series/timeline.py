"""A file's rows laid out on even steps, one series after another."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpviz.data.matching import as_category
from bpviz.data.series.steps import Step, Unit, find_step, is_regular
from bpviz.data.table import Column, Table
from bpviz.data.wording import counted
from bpviz.errors import InputError

FEW_REPEATS = 0.05  # as when the clocks go back
_MOST_CROWDED, _LEAST_FILLED = 0.4, 0.2
_WILD, _SETTLED = 1.0, 16  # in ranges of the earlier values, and how many there must be
_OTHERWISE = "Or set task to regress, to fit it as a table."


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each series has a run of slots, from its first value to its last row. The first four arrays
    have an entry for each slot, and the rest for each series."""

    values: np.ndarray  # of the target; NaN in a gap
    rows: np.ndarray  # of the table; -1 where there is none
    tracks: np.ndarray  # the series that it belongs to
    moments: np.ndarray  # steps from the start of the earliest series
    starts: np.ndarray  # with the end of the last one
    lasts: np.ndarray  # the slot of the latest value
    last_times: np.ndarray
    names: tuple[str, ...]
    step: Step
    notices: tuple[str, ...] = ()

    @cached_property
    def known(self) -> np.ndarray:
        """The slots that hold a value."""
        return np.flatnonzero(~np.isnan(self.values))

    @cached_property
    def trusted(self) -> np.ndarray:
        """The values, without any that lies far beyond all before it. One fault would otherwise
        bend every later forecast. If the next value stays out there, that one is believed."""
        parts = np.split(self.values, self.starts[1:-1])
        return np.where(np.concatenate(list(map(_breaks_records, parts))), np.nan, self.values)

    def ages(self, slots: np.ndarray) -> np.ndarray:
        """How many steps each has behind it, with its own."""
        return slots - self.starts[self.tracks[slots]] + 1

    def times(self, slots: np.ndarray, ahead: np.ndarray | int = 0) -> np.ndarray:
        tracks = self.tracks[slots]
        return self.step.after(self.last_times[tracks], slots - self.lasts[tracks] + ahead)

    def around(self, values: np.ndarray, slots: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """(slots, offsets) of `values`, with NaN beyond either end of a series."""
        places, tracks = slots[:, None] + offsets, self.tracks[slots, None]
        found = values.take(places, mode="clip")
        found[(places < self.starts[tracks]) | (places >= self.starts[tracks + 1])] = np.nan
        return found

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From a value for each row of the table to one for each slot."""
        return np.where(self.rows >= 0, values[self.rows], np.nan)

    def before(self, moment: int) -> "Timeline":
        """As it was known then."""
        return replace(self, values=np.where(self.moments < moment, self.values, np.nan))


def _breaks_records(values: np.ndarray) -> np.ndarray:
    low, high = (np.append(np.nan, end.accumulate(values)[:-1]) for end in (np.fmin, np.fmax))
    beyond = np.fmax(low - values, values - high)
    return (
        (beyond > _WILD * (high - low)) & (high > low) & (np.isfinite(values).cumsum() > _SETTLED)
    )


def lay_out(
    table: Table,
    target: Column,
    times: np.ndarray | None,
    group: Column | None,
    step: Step | Unit,
) -> Timeline:
    """Given only a unit, it finds the step. Without `times`, rows are in order."""
    groups = (
        as_category(group) if group else Column("", "category", np.zeros(len(table), int), ("",))
    )
    codes, values, notices = groups.values, target.values, list[str]()
    placed = (codes >= 0) & (True if times is None else np.isfinite(times))
    if lost := np.count_nonzero(~placed & ~np.isnan(values)):
        notices.append(
            f"Left out {counted(lost, 'row')} with no time{' or group' if group else ''}."
        )
    present = np.unique(codes[placed & ~np.isnan(values)])
    if not present.size:
        raise InputError(f"{table.name} has no values of '{target.name}' to forecast from.")
    rows = np.flatnonzero(placed & np.isin(codes, present))
    if times is not None and np.mean(np.diff(times[rows]) < 0) > 0.5 < len(rows) - 1:
        notices.append("The file has its newest rows first, and is read from the oldest.")
    rows = rows[np.lexsort((rows if times is None else times[rows], codes[rows]))]
    tracks, values = np.searchsorted(present, codes[rows]), values[rows].astype(float)
    if times is None:
        times = np.arange(len(rows)) - np.searchsorted(tracks, tracks) + 1.0
    else:
        times = times[rows]
    notices += _repeats(table, rows, times, tracks, values)
    own = find_step(times, tracks, step if isinstance(step, str) else _unit_of(step))
    step = own if isinstance(step, str) else _same_step(table, step, own)
    if step.openings and step.size < 1:
        notices.append("The hours of the week at which nothing is ever recorded are passed over.")

    parts = np.split(np.arange(len(rows)), np.flatnonzero(np.diff(tracks)) + 1)
    parts = [part[np.isfinite(values[part]).argmax() :] for part in parts]
    if any(idle := [_before_launch(values[part]) for part in parts]):
        notices.append(f"Left out {counted(sum(idle), 'zero')} from before the series began.")
        parts = [part[count:] for part, count in zip(parts, idle, strict=True)]
    ticks = step.ticks(times)
    slots = [_slots(ticks[part], step.size) for part in parts]
    kept, counts = np.concatenate(parts), np.array([each[-1] + 1 for each in slots])
    notices += _unevenness(table, rows[kept], times[kept], slots, step)
    starts = np.append(0, counts.cumsum()).astype(int)
    places = (np.concatenate(slots) + np.repeat(starts[:-1], list(map(len, parts)))).astype(int)
    return _filled_in(
        places, rows[kept], values[kept], times[kept], starts, step,
        tuple(groups.labels[code] for code in present), notices,
    )  # fmt: skip


def _filled_in(
    places: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    times: np.ndarray,
    starts: np.ndarray,
    step: Step,
    names: tuple[str, ...],
    notices: list[str],
) -> Timeline:
    """Rows that share a slot give it their mean."""
    size, real = starts[-1], ~np.isnan(values)
    counts = np.bincount(places[real], minlength=size)
    means = np.bincount(places[real], values[real] / counts[places[real]], size)
    slot_rows, tracks = np.full(size, -1), np.repeat(np.arange(len(names)), np.diff(starts))
    slot_rows[places] = rows
    latest = np.searchsorted(places[real], starts[1:]) - 1
    lasts, both = (
        places[real][latest],
        (np.split(x[real], latest[:-1] + 1) for x in (times, places)),
    )
    last_times = np.array([_on_the_beat(own, at, step) for own, at in zip(*both, strict=True)])
    # Series with no times are taken to end together.
    ends = np.zeros(len(names)) if step.unit == "rows" else step.ticks(last_times) / step.size
    moments = np.arange(size) + (np.rint(ends - ends[0]).astype(int) - lasts)[tracks]
    gaps = (counts == 0) & (np.arange(size) < lasts[tracks])
    if gaps.any():
        edges = np.flatnonzero(np.diff(gaps, prepend=False, append=False))
        notices.append(
            f"No value at {counted(int(gaps.sum()), 'step')}; the longest gap is "
            f"{step.span(int((edges[1::2] - edges[::2]).max()))}. Gaps are filled from earlier "
            "values alone, and are not scored."
        )
    return Timeline(
        np.where(counts > 0, means, np.nan), slot_rows, tracks, moments - moments.min(), starts,
        lasts, last_times, names, step, tuple(notices),
    )  # fmt: skip


def _before_launch(values: np.ndarray) -> int:
    """How many zeros lead a series that is never 0 after them."""
    first = int(np.argmax(np.abs(values) > 0))
    return first if min(first, len(values) - first) >= _SETTLED // 2 and values[first:].all() else 0


def _on_the_beat(times: np.ndarray, places: np.ndarray, step: Step) -> float:
    """The last time, less its own jitter or shift, which the future does not share."""
    if step.unit != "days":
        return times[-1]
    carried = step.after(times[-9:], places[-1] - places[-9:])
    last = float(np.quantile(carried, 0.5, method="lower"))
    minute = round(last * 1440) / 1440
    return minute if abs(minute - last) < step.size / 50 else last


def _unit_of(step: Step) -> Unit:
    return "days" if step.is_dated else step.unit


def _same_step(table: Table, trained: Step, own: Step) -> Step:
    def length(step: Step) -> float:
        return step.size * (30.4 if step.unit == "months" else 1)

    if not 0.7 < length(own) / length(trained) < 1.4:
        sizes = [step.span(1) if step.is_dated else f"{step.size:g}" for step in (own, trained)]
        raise InputError(
            f"{table.name} has a step of {sizes[0]}, but this network learnt from a step of "
            f"{sizes[1]}; give it rows at that step, or train on this file."
        )
    return trained


def _slots(ticks: np.ndarray, size: float) -> np.ndarray:
    """Counting from row to row lets a logger's clock drift."""
    spans = np.diff(ticks)
    if not spans.any() or is_regular(spans[spans > 0], size):
        return np.append(0, np.rint(spans / size).cumsum())
    return np.rint((ticks - ticks[0]) / size)


def _repeats(
    table: Table, rows: np.ndarray, times: np.ndarray, tracks: np.ndarray, values: np.ndarray
) -> list[str]:
    again = (np.diff(times) == 0) & (np.diff(tracks) == 0)
    if not (clashes := np.flatnonzero(again & (np.abs(np.diff(values)) > 0))).size:
        return [f"Left out {counted(int(again.sum()), 'repeated row')}."] if again.any() else []
    places = f"{table.where(rows[clashes[0]])} and {table.where(rows[clashes[0] + 1])}"
    if len(clashes) > max(FEW_REPEATS * len(rows), 2):
        raise InputError(
            f"{table.name} has several values for one time, as on {places}. Name the column that "
            f"tells its series apart as group, or keep one total for each time. {_OTHERWISE}"
        )
    return [
        f"A time is repeated in {counted(len(clashes), 'row')}, as on {places}; it has the mean."
    ]


def _unevenness(
    table: Table, rows: np.ndarray, times: np.ndarray, slots: list[np.ndarray], step: Step
) -> list[str]:
    jumps = np.concatenate([np.diff(each, prepend=np.nan) for each in slots])
    crowded = np.count_nonzero((jumps == 0) & (np.diff(times, prepend=np.nan) > 0))
    usual = f"the usual step is {step.span(1) if step.is_dated else format(step.size, 'g')}"
    if len(rows) < _LEAST_FILLED * (len(slots) + np.nansum(jumps)):
        at = int(np.nanargmax(jumps))
        raise InputError(
            f"The times in {table.name} are mostly gaps: {usual}, but {table.where(rows[at])} "
            f"comes {step.span(int(jumps[at]))} after {table.where(rows[at - 1])}. Correct that "
            f"time, or keep one stretch of the rows. {_OTHERWISE}"
        )
    if crowded > _MOST_CROWDED * len(rows):
        raise InputError(
            f"The times in {table.name} are too uneven to forecast: {usual}, but "
            f"{counted(crowded, 'row')} come much sooner. Resample them to one step. {_OTHERWISE}"
        )
    if not crowded:
        return []
    return [
        f"The times are uneven: {usual}. Each row goes to the nearest step, and "
        f"{counted(crowded, 'row')} that share one are averaged."
    ]
