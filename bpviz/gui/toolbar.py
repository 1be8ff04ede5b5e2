"""The buttons that are always in reach, the speed, and where training stands."""

import math
import time

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from bpviz.gui import theme
from bpviz.gui.actions import Actions
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Elided, Slider, button, label, menu_button, number, row
from bpviz.training.snapshot import epoch_text
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench
from bpviz.workbench.quantities import error_on_curve, training_error
from bpviz.workbench.state import View

_STEPS_IN_A_DECADE, _MAX = 3, 19
_ROOM_FOR_WORDS = 1200
_READABLE_SECONDS = 0.08  # figures that change faster than this are only a blur


def _speed_at(step: int) -> float:
    decade, within = divmod(step, _STEPS_IN_A_DECADE)
    return math.inf if step == _MAX else (1, 2, 5)[within] * 10**decade


class Toolbar(QWidget):
    def __init__(self, bench: Workbench, actions: Actions) -> None:
        super().__init__()
        self.bench, self.workspace = bench, actions.workspace
        self._icons: dict[QPushButton, str] = {}

        def tool(
            text: str, icon: str, command: str | QMenu, hint: str, kind: str = ""
        ) -> QPushButton:
            if isinstance(command, QMenu):
                made = menu_button(text, command, hint)
            else:
                keys = actions.named[command].shortcut().toString()
                made = button(text, actions.named[command].trigger, f"{hint} ({keys})", kind)
            self._icons[made] = icon
            return made

        self.open = tool(
            "Open",
            "folder-open-outline",
            "open",
            "Open a data file, a project or an exported network",
        )
        self.examples = tool(
            "Examples", "lightbulb-outline", actions.examples, "Data and settings to start from"
        )
        self.reset = tool("Reset", "restore", "reset", "Start again from the same first weights")
        self.train = tool("Train", "play", "train", "Train or pause", "primary")
        self.step = tool("Step", "debug-step-over", "step", "Make one update")
        self.epoch = tool("Epoch", "skip-next", "step_epoch", "Train to the end of this epoch")
        self.best_fit = tool(
            "Best fit",
            "auto-fix",
            "best_fit",
            "Try many networks, and keep a committee of the most accurate",
        )
        self.export = tool(
            "Export", "tray-arrow-up", "export", "Write the network for use elsewhere"
        )
        self.auto = button(
            "Auto",
            lambda: bench.playback.set_speed(
                None if self.auto.isChecked() else _speed_at(self.slider.value())
            ),
            "Pace the run to be watched in about ten seconds",
            "flat",
        )
        self.auto.setCheckable(True)
        self.slider = Slider("Speed in updates a second", _MAX)
        self.slider.setValue(_MAX // 2)
        self.slider.setFixedWidth(84)
        self.slider.valueChanged.connect(lambda step: bench.playback.set_speed(_speed_at(step)))
        self.speed, self.progress = label(tone="muted"), Elided(tone="title")
        self.progress.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        layout = row(
            self.open,
            self.examples,
            self.reset,
            self.train,
            self.step,
            self.epoch,
            label("Speed", "muted"),
            self.auto,
            self.slider,
            self.speed,
            (self.progress, 1),
            self.best_fit,
            self.export,
            spacing=GAP - 2,
        )
        for index in 11, 6, 2:
            layout.insertSpacing(index, GAP)
        self.setLayout(layout)
        self.setMinimumWidth(1)  # it gives up words, and so need not hold the window wide
        self._styled: object = None
        self._written: tuple[object, float] = (None, 0.0)
        self._epoch, self._error = 0.0, math.nan

    def show_view(self, view: View) -> None:
        speed, now = self.bench.playback.speed, time.perf_counter()
        searching, narrow = (
            self.bench.fitter.searching,
            self.width() < theme.look.px(_ROOM_FOR_WORDS),
        )
        if self._styled != (style := (theme.look, view.training, speed, searching, narrow)):
            self._styled = style
            self._restyle(view.training, speed, searching, narrow)
        moving = view.training or self.bench.playback.replaying or not view.ready
        asking = self.workspace.front().is_asking
        shown = (view.snapshot, len(view.run.history.curve), moving, view.committee, asking)
        wait = _READABLE_SECONDS if view.training else 0
        if shown != self._written[0] and now > self._written[1] + wait:
            self._written = (shown, now)
            moment = view.snapshot
            self._epoch = moment.epoch // 1 if view.training and moment.epoch > 20 else moment.epoch
            if moving:
                self.bench.tasks.cancel(self)
                self._error = error_on_curve(view)
            else:  # the curve has few points, and each is a mean over weights that were changing
                task = Task(lambda _: training_error(view), self._take_error)
                self.bench.tasks.submit(self, task)
            self._write_progress()

    def _take_error(self, error: float) -> None:
        self._error = error
        self._write_progress()

    def _write_progress(self) -> None:
        view = self.bench.view()
        if view.committee:  # which has no one epoch or error
            self.progress.say(f"Committee of {len(view.committee.seats)}")
        elif self.workspace.front().is_asking:
            self.progress.say(f"Epoch {epoch_text(self._epoch)}")
        else:
            self.progress.say(f"Epoch {epoch_text(self._epoch)}  ·  Error {number(self._error, 3)}")

    def _restyle(self, training: bool, speed: float | None, searching: bool, narrow: bool) -> None:
        self._icons[self.train] = "pause" if training else "play"
        self._icons[self.best_fit] = "stop" if searching else "auto-fix"
        self.best_fit.setText("Stop" if searching else "Best fit")
        self.best_fit.setMinimumWidth(theme.look.px(86))
        self.train.setText("Pause" if training else "Train")
        self.train.setMinimumWidth(theme.look.px(92))
        for made, name in self._icons.items():
            made.setIconSize(QSize(theme.look.px(16), theme.look.px(16)))
            made.setIcon(theme.icon(name, theme.look.card if made is self.train else None))
        for made in self.open, self.examples, self.export:  # the figures need their room
            made.setText("" if narrow or theme.look.presenting else made.accessibleName())
        for made in self.reset, self.step, self.epoch:
            cramped = narrow and not theme.look.presenting
            made.setText("" if cramped else made.accessibleName())
        self.auto.setChecked(speed is None)
        self.speed.setFixedWidth(theme.look.px(66))
        if speed is None:
            self.speed.setText("")
        else:
            self.speed.setText("Max" if math.isinf(speed) else f"{speed:,.0f}/s")
            with QSignalBlocker(self.slider):
                self.slider.setValue(next((s for s in range(_MAX) if _speed_at(s) >= speed), _MAX))
