"""Undo and redo. It takes back what was done by hand, and never throws training away."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from bpviz.project import Project
from bpviz.settings import Settings
from bpviz.training.run import Run
from bpviz.workbench.state import State

_DEPTH = 50


@dataclass(frozen=True)
class _Entry:
    text: str
    project: Project
    asked: Settings
    path: Path | None
    # Each run's own updates just after the change, which tells what has been trained since.
    updates: dict[Run, int] = field(default_factory=dict)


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
        return _Entry(text, state.project.copy(), state.run.asked, state.path)

    def push(self, before: _Entry, new_project: bool = False) -> None:
        """Call once the change has succeeded, with what `now` gave before it."""
        if new_project:  # only the last project is kept, since each holds its data and history
            self._past = []
        self._past, self._future = [*self._past[1 - _DEPTH :], self._settled(before)], []

    def undo(self) -> None:
        self._move(self._past, self._future, "Undid")

    def redo(self) -> None:
        self._move(self._future, self._past, "Redid")

    def _move(self, source: list[_Entry], destination: list[_Entry], verb: str) -> None:
        if not source:
            return
        state, entry = self.state, source.pop()
        leaving, project = self.now(entry.text), entry.project
        if project.lineage is state.project.lineage:
            for run, data in state.project.sources.items():
                trained_since = run.own_updates > entry.updates.get(run, 0)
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
        destination.append(self._settled(leaving))
        state.say(f"{verb}: {entry.text}.")

    def _settled(self, entry: _Entry) -> _Entry:
        return replace(entry, updates={run: run.own_updates for run in self.state.project.runs})
