"""Predicting a whole file from the window."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from bpviz.data.table import Column, Progress, Table
from bpviz.data.wording import counted
from bpviz.data.writing import save_table
from bpviz.errors import InputError
from bpviz.gui.dialogs.base import DATA_FILES, Dialog, ask_path, suggested_name
from bpviz.gui.widgets.basics import card, label
from bpviz.gui.widgets.score_card import ScoreCard
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.opening import read_rows
from bpviz.jobs.predicting import (
    echo_of,
    remarks_on,
    rows_without_target,
    with_out_of_fold,
    with_predictions,
)
from bpviz.jobs.scoring import Scored, score_if_labelled
from bpviz.jobs.transferring import reading_for_other_data, real_dataset
from bpviz.model import Model
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench

_Found = tuple[Table, int, list[str], Scored | None]

_MOST_WIDENED = 30


def predict_file(parent: QWidget, bench: Workbench) -> None:
    model, run, window = bench.view().model, bench.state.run, parent.window()
    reading, dataset = reading_for_other_data(run), real_dataset(bench.state.project)

    def start(path: Path) -> None:
        def work(report: Progress) -> _Found:
            table = read_rows(path, reading, report, model.encoder.like)
            notices = remarks_on(model, table)
            scored = score_if_labelled(model, table, dataset)
            return with_predictions(model, table), len(echo_of(table).columns), notices, scored

        def done(found: _Found) -> None:
            PredictionsDialog(window, bench, path, *found).open()

        bench.tasks.submit(
            "predict", Task(work, done, title=f"Predicting {path.name}"), at_once=True
        )

    ask_path(parent, "Choose a file of rows to predict", DATA_FILES, start)


def predict_blank_rows(parent: QWidget, bench: Workbench) -> None:
    model, dataset = bench.view().model, bench.state.run.dataset
    source = Path(bench.state.project.source.location or dataset.table.name)

    def work(_: Progress) -> _Found:
        echo = echo_of(table := rows_without_target(dataset))
        return with_predictions(model, table), len(echo.columns), list(echo.notices), None

    def done(found: _Found) -> None:
        PredictionsDialog(parent.window(), bench, source, *found).open()

    bench.tasks.submit("predict", Task(work, done, title="Predicting"), at_once=True)


def save_out_of_fold(parent: QWidget, bench: Workbench) -> None:
    run = bench.state.run
    if not (crossed := run.crossed):
        raise InputError(f"{run.name} has no out-of-fold predictions. Cross-validate it first.")
    model = Model.of(run, run.at(crossed.seen))

    def write(path: Path) -> str:
        save_table(with_out_of_fold(model, run.dataset), path)
        return f"Wrote {counted(len(crossed.rows), 'row')} to {path.name}."

    def save(path: Path) -> None:
        bench.attempt(bench.storage.write, path, lambda: write(path))

    name = suggested_name(run.dataset.table.name, "-out-of-fold.csv")
    ask_path(parent, "Save the out-of-fold predictions", "CSV (*.csv)", save, name)


class PredictionsDialog(Dialog):
    def __init__(
        self,
        window: QWidget,
        bench: Workbench,
        source: Path,
        table: Table,
        given: int,
        notices: list[str],
        scored: Scored | None = None,
    ) -> None:
        super().__init__(window, f"Predictions for {source.name}", (860, 640 if scored else 520))
        columns = (*table.columns[given:], *table.columns[:given])  # the answers first
        self.rows = Cells("Predictions")
        self.rows.fill(
            [c.name for c in columns],
            len(table),
            lambda r, c: _cell(columns[c], r),
            row_name=lambda r: str(r + 1),
            left=lambda c: columns[c].kind != "number",
        )
        self.rows.widen(range(min(len(columns) - given, _MOST_WIDENED)))

        def write(path: Path) -> str:
            save_table(table, path)
            return f"Wrote {counted(len(table), 'row')} to {path.name}."

        def save(path: Path) -> None:
            bench.attempt(bench.storage.write, path, lambda: write(path), also_spare=source)

        name = suggested_name(source.name, "-predicted.csv")
        remarks = [label("\n".join(notices[:5]), "warning", True)] if notices else []
        self.score = scored and ScoreCard(scored)
        self.finish(
            [*([self.score] if self.score else []), (card(self.rows), 1), *remarks],
            "Save…",
            lambda: ask_path(window, "Save the predictions", "CSV (*.csv)", save, name),
        )


def _cell(column: Column, row: int) -> str:
    if column.kind == "number" and column.name.startswith("p("):
        return f"{column.values[row]:.4f}"
    rounded = column.kind == "number" and column.name.startswith(("predicted ", "low ", "high "))
    return f"{column.values[row]:.7g}" if rounded else column.written(row)
