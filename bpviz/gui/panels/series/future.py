"""The forecast as numbers to take away, beside a large plot."""

from PySide6.QtWidgets import QHeaderView

from bpviz.data.series.describing import framing_words
from bpviz.data.table import Table
from bpviz.errors import InputError
from bpviz.gui.dialogs.forecasting import fill_forecast, forecast_file, save_forecast
from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.series.fit import SeriesFitPanel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import button, column, label, row
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.forecasting import final_model, forecast_table
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View


class _LargeFit(SeriesFitPanel):
    id = "large series"
    title = "The series"


class FuturePanel(Panel):
    id = "future"
    title = "Forecast"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.fit, self.rows = _LargeFit(bench), Cells("The forecast")
        self.about, self.waiting = label("", "muted", True), label("", "muted", True)
        self.save = button(
            "Save forecast…", lambda: bench.attempt(save_forecast, self, bench), kind="primary"
        )
        self.newer = button(
            "From a newer file…",
            lambda: forecast_file(self, bench),
            "Forecast from the end of another file of the same series, with these weights",
        )
        numbers = column(self.waiting, (self.rows, 1), row(self.save, self.newer), spacing=4)
        self.setLayout(column(self.about, (row((self.fit, 3), (numbers, 2)), 1), margin=GAP))

    @property
    def busy(self) -> bool:
        return super().busy or self.fit.busy

    def show_view(self, view: View) -> None:
        super().show_view(view)
        self.fit.show_view(view)

    def rebuild(self) -> None:
        self._asked: object = None
        assert self.view.run.dataset.series
        self.about.setText(framing_words(self.view.run.dataset.series.framed))
        self._wait("")

    def refresh(self) -> None:
        view, table = self.view, self.bench.state.project.source.table
        if self._asked == (asked := (view.answering, view.training)):
            return
        self._asked = asked
        self.bench.tasks.cancel((self.id, ""))
        if view.training or not view.run.latest.seen:
            self._wait(
                "The numbers come once it has trained." + " Space trains." * (not view.training)
            )
            return
        self._wait(
            "Training again on the whole series…" if view.run.rests_on(view.snapshot) else ""
        )
        self.compute(
            lambda report: forecast_table(final_model(view.run, view.snapshot, report), table)[0],
            self._show,
            failed=self._refused,
        )

    def _refused(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self._wait(str(error))

    def _wait(self, words: str) -> None:
        self.waiting.setText(words)
        self.waiting.setVisible(bool(words))
        self.rows.fill((), 0, str)
        self.save.setEnabled(False)

    def _show(self, table: Table) -> None:
        self.waiting.hide()
        fill_forecast(self.rows, table)
        self.rows.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.save.setEnabled(True)
