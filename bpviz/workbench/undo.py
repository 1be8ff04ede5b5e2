"""Undo and redo. It takes back what was done by hand, and never throws training away."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from bpviz.project import Project
from bpviz.settings import Settings
from bpviz.training.run import Run
from bpviz.workbench.state import State

_DEPTH = 50


class _InPlace(NamedTuple):
    """Settings that were changed in mid-run, with the values to put back."""

    run: Run
    values: dict[str, Any]


@dataclass(frozen=True)
class _Entry:
    text: str
    project: Project
    asked: Settings
    path: Path | None
    # Each run's own updates just after the change, which tells what has been trained since.
    updates: dict[Run, int] = field(default_factory=dict)
    in_place: _InPlace | None = None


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

    def push(self, before: _Entry, new_project: bool = False, going_on: bool = False) -> None:
        """Call once the change has succeeded, with what `now` gave before it. One that is
        `going_on` is undone with the last, if that was of its kind."""
        if going_on and self.undo_text == before.text:
            self._past[-1] = self._settled(self._past[-1])
            return
        if new_project:  # only the last project is kept, since each holds its data and history
            self._past = []
        run = before.project.current
        if values := {n: getattr(before.asked, n) for n in before.asked.differing(run.asked)}:
            before = replace(before, in_place=_InPlace(run, values))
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
                if run.own_updates > entry.updates.get(run, 0):  # trained since
                    project.sources.setdefault(run, data)
            _tell_apart(project)
        else:
            state.path = entry.path
        if entry.in_place:
            leaving = replace(leaving, in_place=_put_back(entry.in_place, project))
        state.switch(lambda: setattr(state, "project", project))
        destination.append(self._settled(leaving))
        state.say(f"{verb}: {entry.text}.")

    def _settled(self, entry: _Entry) -> _Entry:
        return replace(entry, updates={run: run.own_updates for run in self.state.project.runs})


def _put_back(change: _InPlace, project: Project) -> _InPlace | None:
    """As when they are typed, an ended or rewound run gets a branch with the settings.
    Otherwise the run itself changes, and the result reverses that."""
    run, values = change
    if values.keys() == {"threshold"}:  # it holds at every moment, and so needs no branch
        reverse: dict[str, Any] = {"threshold": run.asked.threshold}
        run.set_threshold(values["threshold"])
        return _InPlace(run, reverse)
    if run.rewound or run.latest.stopped:
        branch = run.branch(run.cursor.repositioned(stopped=0), project.fresh_name())
        branch.change(**values)
        project.add(branch)
        return None
    reverse = {name: getattr(run.asked, name) for name in values}
    run.change(**values)
    return _InPlace(run, reverse)


def _tell_apart(project: Project) -> None:
    """A run takes the name of one that it replaces, and the two may now meet."""
    names: set[str] = set()
    for run in project.runs:
        if run.name in names:
            run.name = project.fresh_name()
        names.add(run.name)
