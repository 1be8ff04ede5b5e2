"""The series behind a dataset, and the periods that it is divided into."""

from dataclasses import dataclass

import numpy as np

from bpviz.data.roles import Roles
from bpviz.data.series.choosing import thinned, usable_origins
from bpviz.data.series.framing import Framing
from bpviz.data.series.windows import Framed, Windows
from bpviz.data.table import Column, Table

PERIODS = ("train", "validation", "test")
_FEWEST_ROWS = 4
_LARGEST = 2.5  # times the mean correction


@dataclass(frozen=True, eq=False)
class Series:
    """`table` and `roles` are the file's. `windows` has an origin for each row of the dataset."""

    table: Table
    roles: Roles
    framed: Framed
    bounds: tuple[int, int]  # the moments at which validation and test begin
    windows: Windows

    @property
    def framing(self) -> Framing:
        return self.framed.framing

    @property
    def moments(self) -> np.ndarray:
        return self.framed.timeline.moments[self.windows.origins]

    @property
    def holds_out(self) -> bool:
        timeline = self.framed.timeline
        return bool(self.bounds[0] <= timeline.moments[timeline.lasts].max())

    def end_of(self, period: str) -> float:
        return dict(zip(PERIODS, self.bounds, strict=False)).get(period, np.inf)

    def periods_of_rows(self) -> np.ndarray:
        """For each row of the file: its place in `PERIODS`, 3 past the end, or 4 for none."""
        timeline, found = self.framed.timeline, np.full(len(self.table), 4)
        slots = np.flatnonzero(timeline.rows >= 0)
        periods = period_of(timeline.moments[slots] - 1, self.bounds)
        found[timeline.rows[slots]] = np.where(
            slots > timeline.lasts[timeline.tracks[slots]], 3, periods
        )
        return found

    def as_table(self) -> Table:
        """What the network learns from. A value that is unknown by the end of its row's period is
        made up from the row's other ones, since the kernels take no blanks."""
        periods = period_of(self.moments, self.bounds)
        ends = np.append(self.bounds, np.inf)[periods]
        wanted = self.framed.wanted(self.windows, ends[:, None])
        steps = np.arange(self.framing.horizon)
        for row in np.flatnonzero(np.isnan(wanted).any(axis=1)):
            real = ~np.isnan(wanted[row])
            wanted[row] = np.interp(steps, steps[real], wanted[row, real]) if real.any() else 0
        if self.framing.is_smoothed and not self.framing.others:
            # Nothing foretells a holiday or a fault then, and squared errors would dwell on them.
            most = _LARGEST * np.abs(wanted[periods == 0]).mean(axis=0)
            wanted = wanted.clip(-most, most)
        named = zip(self.framing.answer_names, np.ascontiguousarray(wanted.T), strict=True)
        targets = (Column(name, "number", values) for name, values in named)
        return Table(self.table.name, (*self.windows.table.columns, *targets))

    def apart(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """The `earlier` rows whose answers all come before those of the `later` ones."""
        if not len(later):
            return earlier
        reach = self.moments[earlier] + self.framing.horizon
        return earlier[
            : max(np.searchsorted(reach, self.moments[later].min(), "right"), _FEWEST_ROWS)
        ]


def period_of(moments: np.ndarray, bounds: tuple[int, int]) -> np.ndarray:
    """An origin belongs to the period of the first value that it forecasts."""
    return np.searchsorted(bounds, moments + 1, "right")


def origins_in(framed: Framed, bounds: tuple[int, int], period: str, most: int) -> np.ndarray:
    """In order of time."""
    origins = usable_origins(framed.timeline, framed.framing.season)
    moments = framed.timeline.moments[origins]
    chosen = np.flatnonzero(period_of(moments, bounds) == PERIODS.index(period))
    chosen = chosen[np.argsort(moments[chosen], kind="stable")]
    return origins[chosen[thinned(np.arange(len(chosen)), most)]]
