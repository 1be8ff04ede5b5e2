"""Saving a forecast, and making one from a newer file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QWidget

from bpviz.data.table import Column, Progress, Table
from bpviz.data.wording import counted
from bpviz.data.writing import save_table
from bpviz.errors import InputError
from bpviz.gui.dialogs.base import DATA_FILES, Dialog, ask_path, suggested_name
from bpviz.gui.widgets.basics import card, label, neat_digits
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.forecasting import NOT_A_FORECAST, final_model, forecast_table
from bpviz.jobs.opening import read_rows
from bpviz.jobs.transferring import reading_for_other_data
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench


def fill_forecast(cells: Cells, table: Table) -> None:
    size = np.abs(table.columns[-3].values).max()
    decimals = int(np.clip(3 - np.floor(np.log10(size or 1)), 0, 12))

    def text(column: Column, row: int) -> str:
        if column not in table.columns[-3:]:
            return column.written(row).removesuffix(":00")
        return "" if column.missing[row] else neat_digits(f"{column.values[row]:,.{decimals}f}")

    cells.fill(
        table.names,
        len(table),
        lambda r, c: text(table.columns[c], r),
        left=lambda c: c < len(table.columns) - 3,
    )


def save_forecast(parent: QWidget, bench: Workbench) -> None:
    """Of the project's own series."""
    view, source = bench.view(), bench.state.project.source
    if not view.run.dataset.series:
        raise InputError("This run is no forecast. Choose forecast as its Answer.")
    _ask_to_save(
        parent, bench, source.table.name,
        lambda: forecast_table(final_model(view.run, view.snapshot), source.table)[0],
    )  # fmt: skip


def forecast_file(parent: QWidget, bench: Workbench) -> None:
    view, window = bench.view(), parent.window()
    if not (framing := view.run.dataset.encoder.framing):
        raise InputError(NOT_A_FORECAST)

    def start(path: Path) -> None:
        def work(report: Progress) -> tuple[Table, list[str]]:
            table = read_rows(path, reading_for_other_data(view.run), report, framing.like)
            return forecast_table(final_model(view.run, view.snapshot, report), table)

        def done(found: tuple[Table, list[str]]) -> None:
            ForecastDialog(window, bench, path, *found).open()

        task = Task(work, done, title=f"Forecasting from {path.name}")
        bench.tasks.submit("predict", task, at_once=True)

    ask_path(parent, "Choose a newer file of the series", DATA_FILES, start)


def _ask_to_save(
    parent: QWidget,
    bench: Workbench,
    name: str,
    make: Callable[[], Table],
    spare: Path | None = None,
) -> None:
    def write(path: Path) -> str:
        save_table(table := make(), path)
        return f"Wrote {counted(len(table), 'row')} to {path.name}."

    def save(path: Path) -> None:
        bench.attempt(bench.storage.write, path, lambda: write(path), also_spare=spare)

    ask_path(
        parent, "Save the forecast", "CSV (*.csv)", save, suggested_name(name, "-forecast.csv")
    )


class ForecastDialog(Dialog):
    def __init__(
        self, window: QWidget, bench: Workbench, source: Path, table: Table, notices: list[str]
    ) -> None:
        super().__init__(window, f"Forecast from {source.name}", (560, 480))
        self.rows = Cells("The forecast")
        fill_forecast(self.rows, table)
        remarks = [label("\n".join(notices[:5]), "warning", True)] if notices else []
        self.finish(
            [(card(self.rows), 1), *remarks],
            "Save…",
            lambda: _ask_to_save(window, bench, source.name, lambda: table, source),
        )
