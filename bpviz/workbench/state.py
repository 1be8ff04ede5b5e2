"""What the window shows. Only the thread that calls `Workbench.tick` changes it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bpviz.analysis.diagnosis import Finding
from bpviz.analysis.naming import Neuron, Weight, exists, named
from bpviz.jobs.setups.setup import Sight
from bpviz.model import Model
from bpviz.project import Project
from bpviz.training.crossed import Committee, OutOfFold
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

Selection = Neuron | Weight | None
Tone = Literal["info", "good", "warning", "error"]

# More curves than this cannot be told apart, so a new run hides the oldest.
_MOST_VISIBLE_RUNS = 5


@dataclass(frozen=True)
class Status:
    """The one line at the foot of the window, with a button if something can be done about it."""

    text: str = ""
    tone: Tone = "info"
    action: tuple[str, Callable[[], None]] | None = None


@dataclass(frozen=True)
class View:
    """One frame's worth of state. Panels redraw when it differs from the last."""

    run: Run
    snapshot: Snapshot  # at the cursor
    latest: Snapshot
    selection: Selection
    row: int  # of the table: the one to explain, or to show going through the network
    training: bool
    ready: bool  # the kernels are compiled
    revision: int

    @property
    def model(self) -> Model:
        """What answers. At a committee's end, that is all its members."""
        return Model.of(self.run, self.snapshot)

    @property
    def inside(self) -> Model:
        """The one network whose weights are in view."""
        return self.model.alone

    @property
    def crossed(self) -> OutOfFold | None:
        """The out-of-fold answers, if they speak for this moment."""
        crossed = self.run.crossed
        return crossed if crossed and crossed.seen == self.snapshot.seen else None

    @property
    def committee(self) -> Committee | None:
        """The one that answers. Rewound, its first member answers alone."""
        return self.run.committee if self.crossed else None

    @property
    def answering(self) -> tuple:
        """Changes whenever the answers may have."""
        return self.run, self.snapshot, self.crossed, self.run.asked.threshold, self.ready

    @property
    def wants_error_bars(self) -> bool:
        """They take training of their own, so they wait until the weights are at rest."""
        run = self.run
        has_none = run.problem.classify or run.dataset.encoder.autoencodes
        if has_none or self.training or not (self.snapshot.seen or run.dataset.past):
            return False
        return not run.rewound or run.rests_on(self.snapshot)


@dataclass(eq=False)
class State:
    project: Project
    path: Path | None = None  # where the project was last saved
    selection: Selection = None
    row: int = 0
    pointed: int | None = None  # the row under the pointer
    wanted_panel: str = ""  # one that is to come forward and show `row`
    wanted_sight: Sight | None = None  # the panels and their options, from a set-up
    status: Status = field(default_factory=Status)
    findings: tuple[Finding, ...] = ()
    revision: int = 0  # counts changes that no other field of a View shows

    @property
    def run(self) -> Run:
        return self.project.current

    def say(
        self, text: str, tone: Tone = "info", action: tuple[str, Callable[[], None]] | None = None
    ) -> None:
        self.status = Status(text, tone, action)

    def look_at(self, sight: Sight) -> None:
        """A row or a selection that this run lacks is passed over."""
        dataset, chosen = self.run.dataset, named(sight.select)
        is_there = chosen and exists(chosen, self.run.problem.architecture)
        self.selection, self.wanted_sight = chosen if is_there else None, sight
        known = sight.row and sight.row <= len(dataset.table)
        self.row = sight.row - 1 if sight.row and known else int(dataset.rows["train"][0])

    def switch(self, change: Callable[[], object]) -> None:
        """Do something that may make another run current, and drop what no longer applies."""
        before, count = self.run, len(self.project.runs)
        change()
        if len(self.project.runs) > count:
            for older in [run for run in self.project.runs if run.visible][:-_MOST_VISIBLE_RUNS]:
                older.visible = older is self.run
        self.revision += 1
        if self.run is before:
            return
        before.release()
        self.findings = ()
        if self.run.problem.architecture != before.problem.architecture:
            self.selection = None
        if self.run.dataset is not before.dataset:
            self.pointed = None
            self.row = int(self.run.dataset.rows["train"][0])
