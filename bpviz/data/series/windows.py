"""What a series shows from each starting point, or origin. Nothing here looks past the origin,
except at the columns whose future the user has said is known."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpviz.data.features import without_codes
from bpviz.data.matching import conform, match_columns
from bpviz.data.series.effects import total_effect
from bpviz.data.series.framing import GAP_FADE, Framing, Layout, Tap
from bpviz.data.series.steps import Step, Unit
from bpviz.data.series.timeline import Timeline, lay_out
from bpviz.data.table import Column, Table

_VALUES_AT_ONCE = 2**19


@dataclass(frozen=True, eq=False)
class Windows:
    origins: np.ndarray  # slots of the timeline
    table: Table  # the network's raw inputs
    course: np.ndarray  # (origins, horizon)
    unit: np.ndarray


@dataclass(frozen=True, eq=False)
class Framed:
    framing: Framing
    timeline: Timeline
    columns: Mapping[str, Column]  # of the file

    @classmethod
    def of(cls, table: Table, framing: Framing) -> "Framed":
        """Any file that holds the columns of the training file."""
        layout = framing.layout
        columns = columns_of(table, layout, framing.others)
        return cls(framing, timeline_of(table, layout, columns, framing.step), columns)

    @cached_property
    def effects(self) -> np.ndarray:
        return total_effect(self.framing.effects, self.columns, self.timeline)

    @cached_property
    def filled(self) -> np.ndarray:
        values = self.framing.scale.forward(self.timeline.trusted) - self.effects
        return filled(self.timeline, values, self.framing.season)

    def actual(self, origins: np.ndarray, before: float = np.inf) -> np.ndarray:
        """What came next, in the user's units; NaN where that was not known `before` a moment."""
        ahead, timeline = np.arange(self.framing.horizon) + 1, self.timeline
        values = timeline.around(timeline.values, origins, ahead)
        return np.where(timeline.moments[origins, None] + ahead < before, values, np.nan)

    def wanted(self, windows: Windows, before: float = np.inf) -> np.ndarray:
        """The corrections that would have been right."""
        actual = self.framing.scale.forward(self.actual(windows.origins, before))
        return (actual - windows.course) / windows.unit[:, None]

    def at(self, origins: np.ndarray) -> Windows:
        framing, size = self.framing, max(_VALUES_AT_ONCE // self.framing.window, 1)
        # Many full windows go quicker through the matrix, which costs as much as `window` of them.
        by_matrix = len(origins) > 2 * framing.window
        blocks = [
            self._block(origins[start : start + size], by_matrix)
            for start in range(0, max(len(origins), 1), size)
        ]
        course, unit, lags = map(np.concatenate, zip(*blocks, strict=True))
        columns = [Column("", "number", np.ascontiguousarray(values)) for values in lags.T]
        columns += [self.tapped(tap, origins) for tap in framing.taps]
        if framing.cycles:
            columns.append(Column("", "date", self.timeline.times(origins)))
        named = zip(columns, framing.input_names, strict=True)
        table = Table("", tuple(Column(name, c.kind, c.values, c.labels) for c, name in named))
        return Windows(origins, table, course, unit)

    def tapped(self, tap: Tap, origins: np.ndarray) -> Column:
        column, offsets = self.columns[tap.column], np.array([tap.offset, 0])
        values, now = self.timeline.around(self._spread[tap.column], origins, offsets).T
        if column.labels:
            return column.with_values(np.nan_to_num(values, nan=-1).astype(np.int32))
        return column.with_values(values - now if tap.relative else values.copy())

    @cached_property
    def _spread(self) -> dict[str, np.ndarray]:
        own = {self.framing.layout.target: self.timeline.trusted}
        return own | {n: self.timeline.spread(self.columns[n].values) for n in self.framing.others}

    def _block(self, origins: np.ndarray, by_matrix: bool) -> tuple[np.ndarray, ...]:
        framing, count = self.framing, len(self.framing.lags)
        windows = self.timeline.around(self.filled, origins, np.arange(1 - framing.window, 1))
        course = np.empty((len(origins), len(framing.offsets)))
        if (full := ~np.isnan(windows[:, 0]) & by_matrix).any():
            course[full] = np.einsum("in,hn->ih", windows[full], framing.matrix)
        if not full.all():
            course[~full] = framing.smoothing.course(windows[~full], framing.offsets)
        steps = self.timeline.ages(origins).clip(2, framing.window) - 1
        moves = np.nansum(np.abs(np.diff(windows)), axis=1) / steps
        unit = framing.least_unit + framing.unit_follows * moves
        lags = (windows[:, framing.offsets[:count] - 1] - course[:, :count]) / unit[:, None]
        effects = np.nan_to_num(
            self.timeline.around(self.effects, origins, framing.offsets[count:])
        )
        return course[:, count:] + effects, unit, np.nan_to_num(lags)


def columns_of(table: Table, layout: Layout, others: tuple[str, ...]) -> dict[str, Column]:
    """Under their names in the training file, and without their sentinels."""
    times = [*layout.timing.columns, *([layout.group] if layout.group else [])]
    inputs = [*times, *others]
    found = match_columns(
        table,
        list(layout.columns),
        layout.header,
        inputs,
        [layout.target],
        [*inputs, layout.target],
    )
    columns = {
        n: conform(found[n], n, layout.columns[n], (), table) for n in [*inputs, layout.target]
    }
    for name in layout.sentinels.keys() & columns.keys():
        values = without_codes(columns[name].values, layout.sentinels[name], layout.replacement)
        columns[name] = columns[name].with_values(values)
    return columns


def timeline_of(
    table: Table, layout: Layout, columns: Mapping[str, Column], step: Step | Unit
) -> Timeline:
    times = layout.timing.read(columns) if layout.timing.columns else None
    group = columns[layout.group] if layout.group else None
    return lay_out(table, columns[layout.target], times, group, step)


def filled(timeline: Timeline, values: np.ndarray, season: int) -> np.ndarray:
    """In a gap, the series returns to what it was a season before, or else stays where it was."""
    gaps = np.flatnonzero(np.isnan(values))
    gaps = gaps[gaps <= timeline.lasts[timeline.tracks[gaps]]]
    result = values.tolist()
    for at, age in zip(gaps.tolist(), timeline.ages(gaps).tolist(), strict=True):
        result[at] = result[at - 1]
        if 1 < season < age - 1:
            result[at] = result[at - season] + GAP_FADE * (result[at] - result[at - season - 1])
    return np.array(result)
