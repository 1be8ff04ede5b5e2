"""The line at the foot of the window: one message, one button, and progress."""

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QProgressBar, QWidget

from bpviz.gui import theme
from bpviz.gui.dialogs.changed_file import ChangedFileDialog
from bpviz.gui.widgets.basics import Elided, button, row, set_tone
from bpviz.gui.widgets.rate import RateControl
from bpviz.kernels.machine.cache import first_time_notice
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench
from bpviz.workbench.keys import with_keys
from bpviz.workbench.state import Status, View


class StatusLine(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench, self.text = bench, Elided(lines=2)
        self.button = button(
            "", self._act, with_keys("What the status line offers (Ctrl+Return)"), "primary"
        )
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumWidth(160)
        self.progress.setAccessibleName("Progress")
        self.cancel = button("Cancel", self._cancel)
        self.rate = RateControl(bench)
        self.news = button("The file has changed…", lambda: bench.attempt(bench.updater.review))
        buttons = self.button, self.news, self.progress, self.cancel
        self.setLayout(row((self.text, 1), *buttons, self.rate))
        self._shown: object = None
        self._task: Task | None = None
        self._said_before = Status()

    def show_view(self, view: View) -> None:
        self.rate.show_view(view)
        self._show_news()
        task, status = self.bench.tasks.shown, self.bench.state.status
        compiling = self.bench.warmup.compiling and not view.ready
        if task is not self._task:
            self._task, self._said_before = task, status
        if task:
            # A refusal of something else is news, even while long work goes on.
            if status is self._said_before or status.tone not in ("warning", "error"):
                status = Status(f"{task.title}…")
            self.progress.setValue(int(100 * task.share))
        elif compiling and status.tone == "info":
            status = Status(first_time_notice())
        if self._shown != (shown := (status, task, compiling, theme.look)):
            self._shown = shown
            self.setFixedHeight(2 * QFontMetrics(theme.look.font()).height() - 2)
            self.text.say(status.text)
            set_tone(self.text, status.tone)
            self.button.setText(status.action[0].replace("&", "&&") if status.action else "")
            self.button.setVisible(status.action is not None)
            self.progress.setMaximum(100 if task and not task.vital else 0)
            self.progress.setVisible(bool(task or compiling))
            self.cancel.setText("Stop, and keep the best" if task and task.stop else "Cancel")
            self.cancel.setAccessibleName(self.cancel.text())
            self.cancel.setVisible(bool(task and not task.vital))

    def _show_news(self) -> None:
        """A changed file stays a click away, when other messages take the line."""
        updater = self.bench.updater
        self.news.setVisible(bool(updater.change) and not updater.is_offering)
        if change := updater.take_reviewed():
            ChangedFileDialog(self.window(), self.bench, change).open()

    def _act(self) -> None:
        self.button.clearFocus()  # it is about to go, and the workspace takes the focus
        if action := self.bench.state.status.action:
            self.bench.attempt(action[1])

    def _cancel(self) -> None:
        self.cancel.clearFocus()
        if (task := self.bench.tasks.shown) and task.stop:
            task.stop()
        elif task:
            task.cancelled = True
            self.bench.state.say(f"{task.title}: cancelled.")
            self.bench.state.revision += 1
