"""Comparing settings from Python."""

from collections.abc import Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

from bpviz.api.runs import TrainedRun
from bpviz.errors import InputError
from bpviz.jobs.sweeping import Combination, Sweep, plan_sweep
from bpviz.settings import as_text

if TYPE_CHECKING:
    import pandas as pd


class SweepResult:
    """What `sweep` returns. Rows are counted from 0, best first, as in `table`."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep

    @property
    def table(self) -> "pd.DataFrame":
        """The varied settings, with the `mean` and `spread` of `measure` over seeds and folds."""
        import pandas as pd

        records = []
        for row in self.sweep.rows():
            facts = row.to_json()
            values = {n: as_text(v) if isinstance(v, tuple) else v for n, v in row.values.items()}
            facts["epochs_run"] = facts.pop("epochs")  # `epochs` may be a varied setting
            del facts["settings"]
            records.append(values | facts)
        return pd.DataFrame(records).astype({"mean": float, "spread": float})

    @property
    def measure(self) -> str:
        return self.sweep.title

    @property
    def notices(self) -> list[str]:
        return list(self.sweep.notices)

    @property
    def complete(self) -> bool:
        """False if the sweep was interrupted."""
        return self.sweep.done == self.sweep.total

    @property
    def best(self) -> dict[str, Any]:
        """The best values of the varied settings, as keywords for `train`."""
        return dict(self._row(0).values)

    def run(self, row: int = 0) -> TrainedRun:
        """Train a row of `table` again, with the first seed. Its project holds the sweep too."""
        project = self.sweep.project_for(self._row(row))
        project.current.train()
        return TrainedRun(project)

    def _row(self, position: int) -> Combination:
        rows = self.sweep.rows()
        if not 0 <= position < len(rows):
            raise InputError(f"There is no row {position}: they run from 0 to {len(rows) - 1}.")
        if position == 0 and not rows[0].runs:
            raise InputError(f"No run of this sweep gave a score. {rows[0].remark}".strip())
        return rows[position]

    def __repr__(self) -> str:
        return f"{self.measure}, best first:\n{self.table}"


def sweep(
    data: Any = None,
    vary: Mapping[str, Any] | None = None,
    seeds: int = 5,
    folds: int | None = None,
    executor: Executor | None = None,
    **settings: Any,
) -> SweepResult:
    """Train every combination of the values in `vary`, and rank them on validation rows.

    Ctrl+C returns the runs that have finished.
    """
    planned = plan_sweep(data, vary, seeds, folds, settings)
    try:
        planned.run(executor)
    except KeyboardInterrupt:
        planned.notices.append(f"Stopped after {planned.done:,} of {planned.total:,} runs.")
    return SweepResult(planned)
