"""Show as NumPy: the script, to read, copy and save."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from bpviz.data.table import Progress
from bpviz.errors import BpvizError
from bpviz.gui.dialogs.base import Dialog, ask_path, suggested_name
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import button, label
from bpviz.gui.widgets.code import Code
from bpviz.teaching.script import Script, script_writer
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench


def show_as_numpy(parent: QWidget, bench: Workbench) -> None:
    """An untrained run is trained out of sight first, to learn where it would stop."""
    bench.playback.pause()
    project = bench.state.project
    write, name = script_writer(project), suggested_name(project.source.table.name, "_train.py")

    def work(report: Progress) -> Script:
        bench.warmup.wait_for({project.current.problem.dtype}, report)
        return write(report)

    def done(script: Script) -> None:
        ScriptDialog(parent.window(), bench, script, name).open()

    bench.tasks.submit("script", Task(work, done, title="Writing the script"), at_once=True)


class ScriptDialog(Dialog):
    def __init__(self, parent: QWidget, bench: Workbench, script: Script, name: str) -> None:
        super().__init__(parent, "Show as NumPy", (900, 860))
        self.resize(self.width(), min(self.height(), parent.height() - 6 * GAP))
        self.bench, self.script, self.name = bench, script, name
        self.code, self.said = Code("The script"), label(tone="good")
        self.code.say(script.preview)
        QApplication.clipboard().dataChanged.connect(self._make_whole)
        self.copy = button("Copy" if script.stands_alone else "Copy…", self._copy, kind="primary")
        self.save = button("Save…", self._save)
        about = label(script.about, "muted", wrap=True)
        self.finish([about, (self.code, 1)], extra=[self.copy, self.save, self.said])
        self.copy.setDefault(True)
        self.copy.setFocus()

    def _make_whole(self) -> None:
        """The packed numbers are shown cut short, and must not be copied so with a selection."""
        script, clipboard = self.script, QApplication.clipboard()
        if script.abridged in (text := clipboard.text()):
            clipboard.setText(text.replace(script.abridged, script.packed))

    def _copy(self) -> None:
        if self.script.stands_alone:
            self._put_on_clipboard(self.script.text)
            return

        def write(path: Path) -> None:
            self._write(path, lambda: self.script.text_reading(path), self._put_on_clipboard)

        name = self.name.removesuffix(".py") + "-numbers.npz"
        ask_path(self, "Save the numbers that the script will read", "NumPy (*.npz)", write, name)

    def _put_on_clipboard(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self._say("Copied, with its numbers." if self.script.stands_alone else "Copied.")

    def _save(self) -> None:
        def saved(files: list[Path]) -> None:
            self._say(f"Wrote {' and '.join(file.name for file in files)}.")

        def write(path: Path) -> None:
            self._write(path, lambda: self.script.save(path), saved)

        ask_path(self, "Save the script", "Python (*.py)", write, self.name)

    def _write(self, path: Path, work: Callable[[], object], done: Callable) -> None:
        def failed(error: Exception) -> None:
            if not (isinstance(error, BpvizError) and isValid(self)):
                raise error
            self.said.clear()
            self.complain(str(error))

        task = Task(lambda _: work(), done, failed, f"Writing {path.name}", vital=True)
        self.bench.tasks.submit(path, task)

    def _say(self, words: str) -> None:
        self.bench.state.say(words, "good")
        if isValid(self):  # it may have been closed while the file was written
            self.complain("")
            self.said.setText(words)
