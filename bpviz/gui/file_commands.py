"""The File menu's commands."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from bpviz.data.reading import read_text
from bpviz.data.table import Column, Progress, Table
from bpviz.data.writing import save_table
from bpviz.errors import BpvizError, InputError
from bpviz.export import is_importable
from bpviz.files import check_output
from bpviz.gui.dialogs.base import DATA_FILES, ask_path, suggested_name
from bpviz.gui.dialogs.exporting import ExportDialog
from bpviz.gui.dialogs.failure import show_message
from bpviz.gui.dialogs.forecasting import forecast_file, save_forecast
from bpviz.gui.dialogs.predicting import predict_file, save_out_of_fold
from bpviz.gui.dialogs.reading import ReadingDialog, can_preview, open_together
from bpviz.gui.dialogs.reporting import save_report
from bpviz.gui.dialogs.typed_table import TypedTableDialog
from bpviz.gui.dialogs.unsaved import QuitDialog, UnsavedWorkDialog, when_saved
from bpviz.gui.panels.weights import WeightsPanel
from bpviz.gui.preferences import recent_files, remember_file
from bpviz.gui.teaching_commands import TeachingCommands
from bpviz.gui.workspace import Workspace
from bpviz.jobs.forecasting import final_model
from bpviz.jobs.opening import EXAMPLE, mnist_test_file
from bpviz.jobs.setups.line import is_line
from bpviz.jobs.transferring import reading_for_other_data
from bpviz.model import Model
from bpviz.project import is_project
from bpviz.project.autosave import Leftover
from bpviz.project.saving import Saved
from bpviz.settings import Settings, make_settings
from bpviz.teaching.lessons import is_lesson
from bpviz.training.presets import PRESETS
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench
from bpviz.workbench.storage import NetworkRefused

Offer = tuple[str, Callable[[], None]]


def _described(left: Leftover) -> str:
    return f"{left.title} ({when_saved(left)})"


def _both_kept(theirs: Path, ours: Path) -> str:
    return (
        f"Another window or program has changed {theirs.name}, so that file keeps its work.\n\n"
        f"Yours is saved as {ours.name}, in {ours.parent}. This window saves there from now on."
    )


def _written(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


class FileCommands:
    def __init__(self, window: QWidget, bench: Workbench, workspace: Workspace) -> None:
        self.window, self.bench, self.workspace = window, bench, workspace
        self.teaching = TeachingCommands(workspace)

    def ask_open(self) -> None:
        title = "Open data, a project or an exported network"
        ask_path(self.window, title, DATA_FILES, self.open, several=self.open_together)

    def open_together(self, paths: list[Path]) -> None:
        open_together(self.window, self.bench, paths, self.open)

    def open(self, data: str | Path | None, asked: Settings | None = None) -> None:
        if is_line(data) or is_lesson(data):
            opener = self.teaching.open_setup if is_line(data) else self.teaching.open_lesson
            self.bench.attempt(opener, data)
            return
        asked, state = asked or make_settings(), self.bench.state
        is_path = data is not None and not str(data).startswith(EXAMPLE)
        is_data = is_path and not is_project(data) and not is_importable(data)

        def opened() -> None:
            if is_path:
                remember_file(str(data))
            if is_data:
                state.say(state.status.text, action=("See what was understood", self._show_data))

        self.bench.storage.open(
            Path(str(data)).expanduser().absolute() if is_path else data,
            asked,
            partial(self._refused, Path(str(data)) if is_data else None, asked, self.open),
            opened,
        )

    def _refused(
        self,
        data: Path | None,
        asked: Settings,
        retry: Callable[[Path, Settings], None],
        error: Exception,
    ) -> None:
        """Say why a file did not open and, if it is data, offer other ways to read it."""
        if not isinstance(error, InputError):
            raise error
        self.bench.state.say(str(error), "error")
        if data and can_preview(data) and not isinstance(error, NetworkRefused):
            ReadingDialog(
                self.window,
                self.bench,
                str(data),
                asked,
                lambda given: retry(data, asked.changed(**given)),
                str(error),
            ).open()
        else:
            show_message(self.window, "Could not open it", f"{error}\n\nYour work is as it was.")

    def open_preset(self, name: str) -> None:
        preset, asked = PRESETS[name], make_settings(preset=name)
        if preset.example:
            self.open(None, asked)
        else:
            title = f"Choose {preset.needs}"
            ask_path(
                self.window,
                title,
                DATA_FILES,
                lambda path: self.open(path, asked.changed(test=mnist_test_file(path))),
            )

    def ask_data_for_network(self) -> None:
        def use(path: Path, reading: Settings) -> None:
            self.bench.editor.use_on(path, reading, partial(self._refused, path, reading, use))

        ask_path(
            self.window,
            "Data for this network",
            DATA_FILES,
            lambda path: use(path, reading_for_other_data(self.bench.state.run)),
        )

    def paste(self) -> None:
        if is_line(text := QApplication.clipboard().text()):
            self.teaching.open_setup(text)
        else:
            self.bench.storage.open(read_text(text, make_settings()), make_settings())

    def type_table(self) -> None:
        state = self.bench.state

        def opened() -> None:
            state.say(state.status.text, action=("Type the weights", self._type_weights))

        TypedTableDialog(
            self.window, state.project.source.table, partial(self.bench.storage.open, opened=opened)
        ).open()

    def recent(self) -> list[Offer]:
        return [(name, partial(self.open, name)) for name in recent_files()]

    def recoverable(self) -> list[Offer]:
        storage = self.bench.storage
        held: list[Offer] = [
            (f"{work.title} (in memory only)", partial(storage.return_to, work))
            for work in storage.stranded()
        ]
        return held + [
            (_described(left), partial(storage.recover, left)) for left in storage.recoverable()
        ]

    def show_unsaved(self) -> None:
        UnsavedWorkDialog(self.window, self.bench.storage).open()

    def may_quit(self) -> bool:
        """If work would be lost, ask about it, and close the window again once that is settled."""
        bench = self.bench
        if bench.closed:
            return True
        bench.playback.pause()
        if not (at_risk := bench.storage.lost_by_quitting()):
            return True
        work = at_risk[0]

        def save() -> None:
            bench.storage.return_to(work)
            self.save(then=self._quit)

        def give_up() -> None:
            work.give_up()
            self._quit()

        if not any(dialog.isVisible() for dialog in self.window.findChildren(QuitDialog)):
            QuitDialog(self.window, work, save, give_up).open()
        return False

    def _quit(self) -> None:
        """Later, since closing joins the threads whose result may be being handed over now."""
        QTimer.singleShot(0, self.window, self.window.close)

    def offer_last_work(self) -> None:
        """The newest autosave or the last project, whichever was written later."""
        state, storage = self.bench.state, self.bench.storage
        left = max(storage.recoverable(), key=lambda left: left.saved, default=None)
        last = next((Path(name) for name in recent_files() if is_project(name)), None)
        if last and _written(last) > (left.saved if left else 0):
            text, offer = f"You last worked on {last.name}", ("Open it", partial(self.open, last))
        elif left:
            text = f"Your unsaved work is here too: {_described(left)}"
            offer = ("Restore it", partial(storage.recover, left))
        else:
            return
        state.say(f"Space trains this example. {text}.", action=offer)

    def save(self, then: Callable[[], None] = lambda: None) -> None:
        if path := self.bench.state.path:
            self._save_to(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], None] = lambda: None) -> None:
        def save(path: Path) -> None:
            if not is_project(path):  # the dialog asked only about the name without the suffix
                path = path.with_name(f"{path.name}.bpviz")
                check_output(path, named=False)
            self._save_to(path, then)

        self._ask_save("Save the project", "bpviz project (*.bpviz)", ".bpviz", save)

    def export(self) -> None:
        self.bench.playback.pause()
        view = self.bench.view()

        def ask(model: Model) -> None:
            if view.run in self.bench.state.project.runs:
                ExportDialog(self.window, self.bench, view, model).open()

        if view.run.problem.classify:
            ask(view.model)
            return

        def work(report: Progress) -> Model:
            """An export has error bars, which take too long for the dialog to work out."""
            self.bench.warmup.wait_for({view.run.problem.dtype}, report)
            model = final_model(view.run, view.snapshot, report)
            _ = model.error_bars
            return model

        self.bench.tasks.submit("export", Task(work, ask, title="Preparing the export"), True)

    def save_out_of_fold(self) -> None:
        save_out_of_fold(self.window, self.bench)

    def predict(self) -> None:
        answer = forecast_file if self.bench.state.run.dataset.series else predict_file
        answer(self.window, self.bench)

    def save_forecast(self) -> None:
        save_forecast(self.window, self.bench)

    def report(self) -> None:
        self.bench.playback.pause()
        self._ask_save(
            "Save a report", "Web page (*.html)", "-report.html", partial(save_report, self.bench)
        )

    def save_curves(self) -> None:
        curves = self.bench.state.run.curves()
        table = Table(
            "curves", tuple(Column(name, "number", values) for name, values in curves.items())
        )

        self._ask_write(
            "Save the curves", "CSV (*.csv)", "-curves.csv", lambda path: save_table(table, path)
        )

    def _show_data(self) -> None:
        self.workspace.bring_forward("data")

    def _type_weights(self) -> None:
        panel = self.workspace.bring_forward(WeightsPanel.id)
        assert isinstance(panel, WeightsPanel)
        panel.start_typing()

    def _save_to(self, path: Path, then: Callable[[], None]) -> None:
        def done(saved: Saved) -> None:
            remember_file(saved.path)
            if saved.instead_of:
                show_message(
                    self.window, "Both versions are kept", _both_kept(saved.instead_of, saved.path)
                )
            else:
                then()

        try:
            self.bench.storage.save(path, done)
        except BpvizError as error:
            self.bench.state.say(str(error), "error", ("Save as…", partial(self.save_as, then)))

    def _ask_save(
        self, title: str, kinds: str, ending: str, then: Callable[[Path], object]
    ) -> None:
        name = suggested_name(self.bench.state.project.source.table.name, ending)
        ask_path(self.window, title, kinds, lambda path: self.bench.attempt(then, path), name)

    def _ask_write(
        self, title: str, kinds: str, ending: str, write: Callable[[Path], object]
    ) -> None:
        self._ask_save(
            title, kinds, ending, lambda path: self.bench.storage.write(path, lambda: write(path))
        )
