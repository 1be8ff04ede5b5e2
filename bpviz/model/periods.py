"""The origins of one period of a series, ready to be forecast from in every frame."""

from dataclasses import dataclass

import numpy as np

from bpviz.data.series.series import Series, origins_in
from bpviz.data.series.windows import Framed, Windows
from bpviz.model.rows import TableRows
from bpviz.remembering import while_it_lives

MOST_ORIGINS, _MOST_VALUES = 2000, 200_000


@dataclass(frozen=True, eq=False)
class Period:
    """What came next is NaN wherever it is a gap, or lies beyond the period."""

    windows: Windows
    rows: TableRows
    actual: np.ndarray  # (origins, horizon), in the user's units
    wanted: np.ndarray  # the same, as corrections to the course

    @classmethod
    def of(cls, framed: Framed, origins: np.ndarray, end: float = np.inf) -> "Period":
        windows = framed.at(origins)
        actual, wanted = framed.actual(origins, end), framed.wanted(windows, end)
        return cls(windows, TableRows(windows.table), actual, wanted)

    def __bool__(self) -> bool:
        return bool(np.isfinite(self.actual).any())


@while_it_lives
def period_of(series: Series, name: str) -> Period:
    most = min(MOST_ORIGINS, _MOST_VALUES // series.framing.horizon)
    origins, end = origins_in(series.framed, series.bounds, name, most), series.end_of(name)
    origins = origins[np.isfinite(series.framed.actual(origins, end)).any(axis=1)]
    return Period.of(series.framed, origins, end)
