"""A committee: its score, its members, and the way to one small network."""

from typing import Any

from PySide6.QtWidgets import QHeaderView, QWidget

from bpviz.analysis.score_text import MEASURE_TITLES, interval_text, measure_text
from bpviz.data.wording import counted
from bpviz.gui.widgets.basics import STRETCH, Elided, button, column, label, row
from bpviz.gui.widgets.tables import Cells
from bpviz.training.run import Run
from bpviz.workbench.bench import Workbench
from bpviz.workbench.fitting import DISTIL


class CommitteeCard(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self.run: Run | None = None
        self.caption, self.figure = Elided(tone="muted"), Elided(tone="figure")
        self.interval = Elided(tone="muted")
        self.members = Cells("Members of the committee")
        self.members.line = 20
        self.members.activated.connect(lambda _: self._open())
        self.open = button("Open member", self._open, "Open the selected one as an ordinary run")
        self.distil = button(
            "Distil",
            lambda: bench.attempt(bench.fitter.distil),
            "Make one small network that imitates the committee, and see what that gives up",
        )
        self.use = button("Use committee", self._use, "Make the committee the current run again")
        self.given_up = label(wrap=True)
        heading = column(self.caption, self.figure, self.interval, spacing=0)
        buttons = row(self.open, self.distil, STRETCH, self.use, spacing=4)
        self.setLayout(column(heading, (self.members, 1), self.given_up, buttons, spacing=4))

    def show_run(self, run: Run) -> None:
        assert run.committee
        project, seats = self.bench.state.project, run.committee.seats
        if run is not self.run:
            self.run = run
            self.figure.say("–")
            self.interval.say("")
            lines = [[s.run.name, str(s.run.problem.architecture), f"{s.share:.0%}"] for s in seats]
            self.members.fill((), 0, str)
            self.members.fill_rows(["Member", "Network", "Share"], lines, left=lambda at: at < 2)
            self.members.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            self.members.selectRow(0)
        self.caption.say(f"{run.name}: {counted(len(seats), 'network')}, cross-validated")
        small = [
            r for r in project.runs if r.remark and not r.committee and r.dataset is run.dataset
        ]
        self.given_up.setText(f"{small[-1].name}: {small[-1].remark}" if small else "")
        self.given_up.setVisible(bool(small))
        self.use.setVisible(not (run is project.current and self.bench.view().committee))
        self.distil.setEnabled(not self.bench.fitter.is_busy(DISTIL))

    def show_score(self, score: dict[str, Any]) -> None:
        measure, title = score["measure"], MEASURE_TITLES[score["measure"]]
        self.figure.say(
            f"{title[0].upper()}{title[1:]} {measure_text(measure, score.get(measure))}"
        )
        ends = interval_text(score).partition("(")[2].removesuffix(")")
        rows = counted(score["rows"], "row" if ends else "origin")
        self.interval.say(f"{ends}, on {rows}" if ends else f"from {rows}")

    def _open(self) -> None:
        place = next(iter(self.members.chosen_rows()), 0)
        if self.bench.attempt(self.bench.fitter.open_member, place):
            self.bench.state.wanted_panel = "network"

    def _use(self) -> None:
        if self.run in self.bench.state.project.runs:
            self.bench.editor.choose(self.run)
            self.bench.playback.come_to_rest()
