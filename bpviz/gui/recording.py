"""Recording a run as an animation."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer

from bpviz.errors import InputError
from bpviz.gui.capture import write_gif
from bpviz.gui.dialogs.base import ask_path, suggested_name
from bpviz.gui.frames import clean_frame
from bpviz.gui.workspace import Workspace

_FRAMES, _GIF_WIDTH = 60, 960


def ask_save_animation(workspace: Workspace) -> None:
    if not workspace.bench.state.run.latest.seen:
        raise InputError("Train the network first: the animation shows it learning.")
    name = suggested_name(workspace.bench.state.project.source.table.name, ".gif")
    ask_path(
        workspace,
        "Save the run as an animation",
        "GIF (*.gif)",
        lambda path: workspace.bench.attempt(Recording, workspace, path),
        name,
    )


class Recording(QObject):
    """Moves the cursor through the run, and takes a frame each time the panels have caught up."""

    def __init__(self, workspace: Workspace, path: Path) -> None:
        workspace.bench.storage.check(path)
        super().__init__(workspace)
        self.workspace, self.bench, self.path = workspace, workspace.bench, path
        self.bench.playback.pause()
        self.run, self.frames = self.bench.state.run, list[np.ndarray]()
        self._before = self.run.standing
        self._status, self._size = self.bench.state.status, workspace.splitters["right"].size()
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._advance)
        self._timer.start()
        self._seek()

    def _seek(self) -> None:
        self.bench.playback.seek((len(self.frames) / (_FRAMES - 1)) ** 2 * self.run.latest.seen)
        self.bench.state.say(
            f"Recording frame {len(self.frames) + 1} of {_FRAMES}…", action=("Cancel", self._end)
        )
        self._status = self.bench.state.status
        self.workspace.show_view(self.bench.view())

    def _advance(self) -> None:
        state, stage = self.bench.state, self.workspace.splitters["right"]
        if state.run is not self.run or self.bench.playback.training or stage.size() != self._size:
            self._end()
        elif not any(panel.busy for panel in self.workspace.in_sight()):
            self.frames.append(clean_frame(self.workspace, _GIF_WIDTH))
            if len(self.frames) < _FRAMES:
                self._seek()
                return
            frames, path = self.frames, self.path
            self._end()
            self.bench.attempt(self.bench.storage.write, path, lambda: write_gif(frames, path))

    def _end(self) -> None:
        self._timer.stop()
        state = self.bench.state
        if state.run is self.run and not self.bench.playback.training:
            self.bench.playback.return_to(self._before)
        if state.status is self._status:
            state.say("The recording was stopped." if len(self.frames) < _FRAMES else "")
        self.deleteLater()
