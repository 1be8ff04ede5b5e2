"""Opening, copying and recording set-ups and lessons."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from bpviz.errors import InputError
from bpviz.gui.dialogs.base import DATA_FILES, ask_path
from bpviz.gui.sight import sight_of
from bpviz.gui.workspace import Workspace
from bpviz.jobs.setups.line import from_line
from bpviz.jobs.setups.rebuilding import FileWanted, Rebuilder
from bpviz.jobs.setups.setup import Setup
from bpviz.teaching.lessons import SUFFIX, built_in, lesson_file, read_lesson
from bpviz.workbench.sharing import copy_setup, open_setup

_LESSONS = f"Lessons (*{SUFFIX})"


class TeachingCommands:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.bench = workspace, workspace.bench

    def copy_setup(self) -> None:
        copy_setup(self.bench, sight_of(self.workspace), QApplication.clipboard().setText)

    def open_setup(self, line: str) -> None:
        self._open(from_line(line), Rebuilder(self.bench.storage.folders()))

    def open_lesson(self, name: str | Path) -> None:
        lesson = read_lesson(path := lesson_file(name))
        if not lesson.steps:
            raise InputError(f"The lesson {path.name} has no [[steps]].")
        self.bench.lessons.begin(lesson, path)

    def ask_open_lesson(self) -> None:
        open_it = partial(self.bench.attempt, self.open_lesson)
        ask_path(self.workspace, "Open a lesson", _LESSONS, open_it)

    def record_lesson(self) -> None:
        begin = partial(self.bench.attempt, self.bench.author.begin)
        ask_path(self.workspace, "Where to keep the lesson", _LESSONS, begin, f"lesson{SUFFIX}")

    def edit_lesson(self) -> None:
        """One that came with bpviz is edited as a copy."""
        path, edit = self.bench.lessons.path, partial(self.bench.attempt, self.bench.author.edit)
        if not self.bench.lessons.lesson:
            raise InputError("Open a lesson first, or record a new one.")
        if path in built_in().values():
            name = path.name.partition("-")[2]
            ask_path(self.workspace, "Where to keep your copy", _LESSONS, edit, name)
        else:
            edit(path)

    def find_lessons_file(self) -> None:
        if isinstance(wanted := self.bench.lessons.fault, FileWanted):
            ask_path(self.workspace, f"Find {wanted.name}", DATA_FILES, self.bench.lessons.use_file)

    def _open(self, setup: Setup, rebuilder: Rebuilder) -> None:
        def use(name: str, path: Path) -> None:
            rebuilder.chosen[name] = path
            rebuilder.folders.append(path.parent)
            self._open(setup, rebuilder)

        def failed(error: Exception) -> None:
            if not isinstance(error, FileWanted):
                raise error
            title, then = f"Find {error.name}", partial(use, error.name)
            find = partial(ask_path, self.workspace, title, DATA_FILES, then)
            self.bench.state.say(str(error), "warning", ("Find it…", find))

        open_setup(self.bench, setup, rebuilder, failed)
