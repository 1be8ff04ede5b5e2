"""The numbers that a forecast's tables and figures share, all in the user's units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bpviz.analysis.rolling import Rolled, rolled
from bpviz.analysis.scores import scored_splits, scores
from bpviz.data.series.series import Series
from bpviz.data.table import Progress, Table
from bpviz.errors import InputError
from bpviz.jobs.forecasting import check_known, final_model, forecast_table
from bpviz.model import Model
from bpviz.report.results import TITLES, Results
from bpviz.training.run import Run

MOST_SERIES = 4  # that have figures of their own


@dataclass(frozen=True, eq=False)
class SeriesResults(Results):
    """Its `dataset` holds windows, and its `model` answers with corrections."""

    future: Table | None = None
    no_future: str = ""  # why
    retrained: bool = False

    @classmethod
    def of(cls, run: Run, progress: Progress) -> "SeriesResults":
        model = Model.of(run)
        series = model.forecaster.series
        try:
            check_known(series.framed, series.framed.timeline.lasts)
            final = final_model(run, progress=progress)
            future = forecast_table(final, series.table)[0]
        except InputError as error:
            return cls(run, model, no_future=str(error))
        return cls(run, model, future, retrained=final.origin != model.origin)

    @property
    def series(self) -> Series:
        return self.model.forecaster.series

    @cached_property
    def targets(self) -> list[str]:
        return [self.series.framing.layout.target]

    @property
    def names(self) -> list[str]:
        series = self.series.framed.timeline.names[:MOST_SERIES]
        return [*super().names, self.series.framing.layout.timing.name, *series]

    @cached_property
    def rolled(self) -> dict[str, Rolled]:
        """For each period, and out of fold; from the least fair to the fairest."""
        return {s: rolled(self.model, s) for s in scored_splits(self.model, self.dataset)}

    @cached_property
    def scores(self) -> dict[str, dict[str, Any]]:
        return scores(self.model, self.dataset)

    @property
    def importance_title(self) -> str:
        return "Rise in the corrections' RMSE"

    @property
    def importance_caption(self) -> str:
        return (
            "Importance of the network's inputs: the harm done to its corrections by shuffling "
            f"each among {origins_of(self.splits[-1])}. It is in typical steps of the series, not "
            f"in its units. The forecast uses {self.model.forecaster.trust:.0%} of the corrections."
        )

    @property
    def left_out(self) -> list[str]:
        if (count := len(self.series.framed.timeline.names)) <= MOST_SERIES:
            return []
        return [f"Only the first {MOST_SERIES} of the {count:,} series have figures of their own."]


def origins_of(split: str) -> str:
    return f"the {TITLES[split].lower()} origins"
