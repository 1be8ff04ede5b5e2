"""Changes made by hand: to settings, to weights and to the list of runs.

A change never overwrites training. It goes on from the cursor or starts again, as a new run if
the current one has been trained.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bpviz.analysis.diagnosis import Finding, apply_remedy
from bpviz.analysis.naming import Weight
from bpviz.data.rarity import rare_class
from bpviz.data.table import Progress
from bpviz.data.wording import listed
from bpviz.errors import InputError
from bpviz.jobs.changing import coded_ahead, needs_new_dataset, with_new_dataset
from bpviz.jobs.fitting.chosen import is_distilled, users_settings
from bpviz.jobs.transferring import on_other_data
from bpviz.project import Source
from bpviz.settings import Settings, label, place
from bpviz.teaching.walkthrough.walk import Walk
from bpviz.training import changes
from bpviz.training.defaults import resolve
from bpviz.training.racing import race_from
from bpviz.training.restarting import restarted
from bpviz.training.revising import outdated, revised
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot, epoch_text
from bpviz.workbench.background import Background, Task
from bpviz.workbench.playback import Playback
from bpviz.workbench.state import State
from bpviz.workbench.undo import UndoStack

# Raising one of these on a finished run lets that same run go on.
_LIMITS = {"epochs", "patience", "stop", "goal", "rise", "history_mb", "threads"}
_THRESHOLD = "change threshold"


def _is_spare(run: Run, runs: list[Run]) -> bool:
    """Whether replacing it loses no training: it has none, or only what another run holds too."""
    if run.crossed:
        return False
    if run.own_updates or not run.latest.updates:
        return not run.own_updates
    errors = run.history.curve["train_error"]
    return any(
        other is not run
        and other.latest.updates >= run.latest.updates
        and np.array_equal(other.history.curve["train_error"][: len(errors)], errors, True)
        for other in runs
    )


class Editor:
    def __init__(self, state: State, playback: Playback, tasks: Background) -> None:
        self.state, self.playback, self.tasks = state, playback, tasks
        self.history = UndoStack(state)
        self._pending: dict[str, Any] = {}
        self._pending_for: Run | None = None

    def change(self, **given: Any) -> None:
        """Change settings. Training settings take effect at the cursor; others restart."""
        state, run = self.state, self.state.run
        if self.tasks.has("data") and self._pending_for is run:  # build on what is being prepared
            given = self._pending | given
        if given.keys() == {"threshold"}:
            self.set_threshold(given["threshold"])
            return
        moment = run.cursor if run.rewound else run.latest
        shown = changes.asked_at(run.asked, run.settings, moment.settings)
        shown = shown.changed(threshold=run.asked.threshold)
        asked = revised(shown, **given)
        wanted = given
        given = {name: getattr(asked, name) for name in asked.differing(shown)}
        self.tasks.cancel("data")
        if not given:
            return
        text = "change " + ", ".join(label(name).lower() for name in given if name in wanted)
        live = run.latest.updates > 0 and not outdated(shown, asked).run
        before, source = run.cursor.settings, state.project.source
        stale = outdated(shown, asked)
        if (run.committee and stale.dataset) or (is_distilled(run) and stale.run):
            asked = revised(users_settings(run), **wanted)
        if live and self._can_go_on(asked, given, moment):
            self._change_in_mid_run(given, text)
        elif needs_new_dataset(run, source, asked):
            self._pending, self._pending_for = wanted, run
            self._start_in_background(
                text, lambda report: with_new_dataset(run, source, asked, report)
            )
            return
        else:
            self.adopt(restarted(run, asked), text)
        if "optimizer" in wanted:
            self._tell_of_the_rate(before, wanted)

    def set_threshold(self, level: Any, going_on: bool = False) -> None:
        """It needs no training, and makes no new run. The rest of a drag is `going_on`, and is
        undone with its start."""
        run, before = self.state.run, self.history.now(_THRESHOLD)
        run.set_threshold(level)
        if (level := run.asked.threshold) == before.asked.threshold:
            return
        self.history.push(before, going_on=going_on)
        self.state.revision += 1
        rare = run.dataset.encoder.classes[rare_class(run.dataset)]
        self.state.say(
            f"'{rare}' is answered where its probability is over {level:g}."
            if level
            else "The threshold is automatic again."
        )

    def use_on(self, path: Path, reading: Settings, failed: Callable[[Exception], None]) -> None:
        """Go on with the network at the cursor on other data, as a new run."""
        self.playback.pause()
        run, source = self.state.run, self.state.project.source

        def make(report: Progress) -> tuple[Run, Source]:
            new, data = on_other_data(run, source, path, reading, report)
            return coded_ahead(new), data

        self._pending = {}
        self._start_in_background(f"use the network on {path.name}", make, failed)

    def reset_with_new_seed(self) -> None:
        """Other first weights, on the same rows, so that the two runs compare."""
        asked = self.state.run.asked
        self.change(seed=(asked.seed + 1) % 2**31, split_seed=asked.seed_of_split)

    def reset(self) -> None:
        """Start again from the same first weights, for a fair comparison."""
        run = self.state.run
        if run.latest.updates:
            # A method chosen in mid-run would have chosen another network from the start.
            moved = run.settings.differing(resolve(run.asked, run.dataset))
            network = {n: getattr(run.settings, n) for n in moved if place(n).group == "network"}
            self.adopt(restarted(run, run.asked.changed(**network)), "reset")
        self.playback.pause()

    def adopt(
        self,
        run: Run,
        text: str,
        source: Source | None = None,
        name: str = "",
        keeps: bool | None = None,
        going_on: bool = False,
    ) -> None:
        """Make a new run current. It takes the place of one that has not been trained, unless
        `keeps` decides. The rest of a drag is `going_on`, and is undone with its start."""
        self.playback.pause()
        project, old = self.state.project, self.state.run
        spare = _is_spare(old, project.runs) if keeps is None else not keeps
        run.name = self._free(name) if name else old.name if spare else project.fresh_name()
        with self._undoable(text, going_on):
            self.state.switch(lambda: project.add(run, source, old if spare else None))
        start = (
            f"goes on from epoch {epoch_text(run.latest.epoch)}" if run.latest.seen else "is ready"
        )
        afresh = ("Start from the beginning instead", self.reset) if run.latest.seen else None
        kept = "" if spare else f" {old.name} is kept under Runs."
        single = ", as a single network" if old.committee else ""
        self.state.say(f"{run.name} {start}{single}.{kept}", action=afresh)

    def adopt_trained(self, run: Run, text: str, source: Source) -> None:
        """Under its own name. Undo returns to the run before it, and leaves it under Runs."""
        self.playback.pause()
        project, old, before = self.state.project, self.state.run, self.history.now(text)
        run.name, before.project.sources[run] = self._free(run.name), source
        spare = old if _is_spare(old, project.runs) else None
        self.state.switch(lambda: project.add(run, source, spare))
        self.history.push(before)

    def set_weights(self, values: Mapping[Weight, float]) -> None:
        self.playback.pause()
        run = self.state.run
        weights = run.cursor.weights.copy()
        for weight, value in values.items():
            if not abs(value) < 1e30:
                raise InputError(f"A weight must be a finite number, not {value}.")
            weights[weight.position(run.problem.architecture)] = value
        edited = self._at_cursor()
        edited.edit(weights)
        self.adopt(edited, f"edit {next(iter(values)) if len(values) == 1 else 'weights'}")

    def start_from(self, values: Mapping[Weight, float], race: bool = False) -> None:
        """Train afresh from the cursor's weights with these replaced, or let three methods race."""
        self._settle()
        run = self.state.run
        weights = run.cursor.weights.copy()
        for weight, value in values.items():
            weights[weight.position(run.problem.architecture)] = value
        if not np.isfinite(weights).all():
            raise InputError("These weights have diverged. Rewind, and then choose a start.")
        if not race:
            self.adopt(Run.start(run.dataset, run.asked, weights=weights), "start from a point")
            self.playback.train()
            return

        def done(racers: list[Run]) -> None:
            if run is self.state.run:
                self._begin_race(racers)

        self._pending = {}
        task = Task(lambda report: race_from(run, weights, report), done, title="Training rivals")
        self.tasks.submit("data", task)

    def apply(self, walk: Walk) -> None:
        """Make exactly the update that a walk shows."""
        run, step = self.state.run, walk.step
        if self.playback.training or step.start is not run.cursor:
            raise InputError("The network has moved on since that update was worked out.")
        if walk.held_out and step.includes_row:
            raise InputError(
                "This row is held out for scoring. Apply the update of a training row."
            )
        assert step.end is not None
        assert step.points is not None
        updated = self._at_cursor()
        if step.in_turn:
            updated.record(step.points, step.end, changes.IN_TURN)
        else:
            updated.amend(step.end, changes.OUT_OF_TURN)
        in_place = run.cursor is run.latest and not run.latest.stopped
        if in_place:
            updated.take_over_from(run)
            project = self.state.project
            with self._undoable("apply an update"):
                self.state.switch(lambda: project.add(updated, None, run))
        else:
            self.adopt(updated, "apply an update")
        words = f"Applied update {step.end.updates:,}."
        if not step.in_turn:
            words += " That row was out of turn, so the update does not count towards the epoch."
        self.state.say(words, "good")

    def remedy(self, finding: Finding) -> None:
        self.playback.pause()
        self.adopt(apply_remedy(self.state.run, finding, ""), finding.action.lower())
        self.playback.train()

    def choose(self, run: Run) -> None:
        self.playback.pause()
        self.state.switch(lambda: setattr(self.state.project, "current", run))
        self.show(run, True)
        self.state.say(
            f"{run.name}: {run.outcome()}" if run.latest.seen else f"{run.name} is ready."
        )

    def rename(self, run: Run, name: str) -> None:
        run.name = name.strip() or run.name
        self.state.revision += 1

    def show(self, run: Run, visible: bool) -> None:
        run.visible = visible
        self.state.revision += 1

    def delete(self, run: Run) -> None:
        project = self.state.project
        if len(project.runs) == 1:
            raise InputError("The only run cannot be deleted. Reset starts another.")
        with self._undoable(f"delete {run.name}"):
            if run is project.current:
                self.choose([other for other in project.runs if other is not run][-1])
            self.state.switch(lambda: project.sources.pop(run))
        self.state.say(f"Deleted {run.name}.", action=("Undo", self.undo))

    def undo(self) -> None:
        self._settle()
        self.history.undo()

    def redo(self) -> None:
        self._settle()
        self.history.redo()

    def _start_in_background(
        self,
        text: str,
        make: Callable[[Progress], tuple[Run, Source]],
        refused: Callable[[Exception], None] | None = None,
    ) -> None:
        before = self.state.run.dataset

        def done(made: tuple[Run, Source]) -> None:
            self.adopt(made[0], text, made[1])
            if (words := made[0].dataset.split_words) != before.split_words:
                self.state.say(f"{self.state.status.text} {words}")

        def failed(error: Exception) -> None:
            self._pending = {}
            if refused is None:
                raise error
            refused(error)

        self.tasks.submit("data", Task(make, done, failed, "Preparing the data"), at_once=True)

    def _begin_race(self, racers: list[Run]) -> None:
        """The last becomes the current run. As in `adopt`, an untrained run makes way."""
        self.playback.pause()
        project, old = self.state.project, self.state.run
        taken, titles, heat = {run.name for run in project.runs}, [run.name for run in racers], 1
        while taken & {run.name for run in racers}:
            heat += 1
            for run, title in zip(racers, titles, strict=True):
                run.name = f"{title} {heat}"

        def add() -> None:
            for run in racers:
                project.add(run, None, None if old.own_updates else old)

        with self._undoable("start a race"):
            self.state.switch(add)
        self.playback.train()
        cut = [
            f"{run.name} ran out of time at epoch {run.latest.epoch:,.0f}."
            for run in racers[:-1]
            if not run.latest.stopped
        ]
        self.state.say(" ".join(["Racing. Space pauses.", *cut]))

    def _tell_of_the_rate(self, before: Settings, given: Mapping[str, Any]) -> None:
        """A typed rate stays with another method, and an automatic one follows it. Either way
        the user hears of it, and has the other a click away."""
        run, said = self.state.run, self.state.status.text
        rate, method = run.settings.learning_rate, run.settings.optimizer
        if moved := changes.knock_on(before, run.settings, given):
            said += f" To suit {method}: {listed(moved)}."
        offer = None
        if "learning_rate" not in given and run.settings.applies("learning_rate"):
            usual = resolve(run.settings.changed(learning_rate=None), run.dataset).learning_rate
            if before.applies("learning_rate") and (old := before.learning_rate) != rate:
                offer = f"Keep {old:g}", lambda: self.change(learning_rate=old)
            elif rate != usual:
                said += f" Your learning rate of {rate:g} stays; {method} usually takes {usual:g}."
                offer = f"Use {usual:g}", lambda: self.change(learning_rate=None)
        self.state.say(said, action=offer or self.state.status.action)

    def _free(self, name: str) -> str:
        taken = {run.name for run in self.state.project.runs}
        names = itertools.chain([name], (f"{name} {count}" for count in itertools.count(2)))
        return next(each for each in names if each not in taken)

    def _settle(self) -> None:
        self.tasks.cancel("data")
        self.playback.pause()

    @contextmanager
    def _undoable(self, text: str, going_on: bool = False) -> Iterator[None]:
        before = self.history.now(text)
        yield
        self.history.push(before, going_on=going_on)

    def _at_cursor(self) -> Run:
        """A copy of the current run that ends at the cursor, and is free to go on."""
        run = self.state.run
        return run.branch(run.cursor.repositioned(stopped=0), run.name)

    def _can_go_on(self, asked: Settings, given: dict[str, Any], moment: Snapshot) -> bool:
        """A method that needs another loss has to start again."""
        try:
            changes.continued(asked, given, moment, self.state.run.dataset)
        except InputError:
            if "optimizer" not in given:
                raise
            return False
        return True

    def _change_in_mid_run(self, given: dict[str, Any], text: str) -> None:
        state = self.state
        with self.playback.held():
            run = state.run
            goes_on = given.keys() <= _LIMITS and run.latest.stopped != "diverged"
            if run.rewound or run.remark or (run.latest.stopped and not goes_on):
                branch = self._at_cursor()
                branch.change(**given)
                self.adopt(branch, text)
                return
            with self._undoable(text):
                state.switch(lambda: run.change(**given))
            state.say(f"Changed from epoch {epoch_text(run.latest.epoch)} on.")
