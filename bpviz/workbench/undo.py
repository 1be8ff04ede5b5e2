"""Undo and redo. It takes back what was done by hand, and never throws training away."""

import time
from dataclasses import dataclass
from pathlib import Path

from bpviz.project import Project
from bpviz.settings import Settings
from bpviz.workbench.state import State

_DEPTH = 50


@dataclass(frozen=True)
class _Entry:
    text: str
    project: Project
    asked: Settings
    path: Path | None
    moment: float


class UndoStack:
    def __init__(self, state: State) -> None:
        self.state = state
        self._past: list[_Entry] = []
        self._future: list[_Entry] = []

    @property
    def undo_text(self) -> str:
        return self._past[-1].text if self._past else ""

    @property
    def redo_text(self) -> str:
        return self._future[-1].text if self._future else ""

    def now(self, text: str) -> _Entry:
        state = self.state
        return _Entry(
            text,
            state.project.copy(),
            state.run.asked,
            state.path,
            time.perf_counter(),
        )

    def push(self, before: _Entry, new_project: bool = False) -> None:
        """Call once the change has succeeded, with what `now` gave before it."""
        if new_project:  # only the last project is kept, since each holds its data and history
            self._past = []
        self._past, self._future = [*self._past[1 - _DEPTH :], before], []

    def undo(self) -> None:
        self._move(self._past, self._future, "Undid")

    def redo(self) -> None:
        self._move(self._future, self._past, "Redid")

    def _move(self, source: list[_Entry], destination: list[_Entry], verb: str) -> None:
        if not source:
            return
        state, entry = self.state, source.pop()
        destination.append(self.now(entry.text))
        project = entry.project
        if project.lineage is state.project.lineage:
            for run, data in state.project.sources.items():
                trained_since = run.stopwatch.started > entry.moment
                if run not in project.sources and trained_since:
                    if run.name in [other.name for other in project.runs]:
                        run.name = project.fresh_name()
                    project.sources[run] = data
        else:
            state.path = entry.path
        state.switch(lambda: setattr(state, "project", project))
        run = state.run
        changed = entry.asked.differing(run.asked)
        if changed and not run.latest.stopped:  # a setting that was changed in mid-run
            run.change(**{name: getattr(entry.asked, name) for name in changed})
        state.say(f"{verb}: {entry.text}.")
