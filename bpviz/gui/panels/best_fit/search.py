"""Best fit at work: the recipes racing, the error falling, and the committee that comes of it."""

import numpy as np
from PySide6.QtCore import Qt

from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.best_fit.race import Race
from bpviz.gui.panels.best_fit.result import CommitteeCard
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Elided, Segments, button, holder, label, row, scrolling, tip
from bpviz.gui.widgets.plot import Plot, span_of
from bpviz.jobs.fitting import EFFORTS, Search
from bpviz.training.run import Run
from bpviz.workbench.bench import Workbench
from bpviz.workbench.fitting import DISTIL, committee_in, crossed_score

_ROOM_FOR_THREE = 900
_INVITATION = (
    "Best fit tries many kinds of network on this data, and keeps a committee of the best.\n"
    "Each is scored on rows that it has not seen. It takes a few seconds, and your runs are kept."
)


class SearchPage(Panel):
    id = "search"
    title = "Best fit"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.effort = Segments([name.capitalize() for name in EFFORTS], self._choose_effort)
        for each, effort in zip(self.effort.buttons.values(), EFFORTS.values(), strict=True):
            each.setToolTip(tip(f"Try up to {effort.recipes} recipes, and keep {effort.members}"))
        self.start = button("Start", lambda: bench.attempt(bench.fitter.toggle), kind="primary")
        self.about = Elided(tone="muted")
        self.controls = holder(
            row((self.about, 1), label("Effort", "muted"), self.effort, self.start)
        )
        self.invitation = label(_INVITATION, "muted", wrap=True)
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.race, self.plot = Race(), Plot("The committee's error as recipes join")
        self.plot.setToolTip(
            tip("The best mixture of so many recipes, on the folds that all have finished.")
        )
        self.card, self._track = CommitteeCard(bench), scrolling(self.race)
        self.setLayout(
            row(
                (self.invitation, 1), (self._track, 14), (self.plot, 9), (self.card, 12),
                spacing=2 * GAP,
            )
        )  # fmt: skip

    def rebuild(self) -> None:
        self._shown: object = None
        self._scored: object = None
        self.start.setMinimumWidth(theme.look.px(72))

    def animate(self) -> None:
        fitter, view = self.bench.fitter, self.view
        search, run = fitter.search, committee_in(self.bench.state.project)
        progress = fitter.searching, fitter.stopping, search and (search.placings, search.done)
        state = view.revision, view.committee, view.ready, fitter.is_busy(DISTIL), fitter.effort
        if self._shown != (shown := (progress, run, state, self._is_wide)):
            self._shown = shown
            self._show(search, None if fitter.searching else run)
        self.race.animate()

    @property
    def _is_wide(self) -> bool:
        return self.width() >= theme.look.px(_ROOM_FOR_THREE)

    def _choose_effort(self) -> None:
        self.bench.fitter.effort = self.effort.value.lower()

    def _show(self, search: Search | None, run: Run | None) -> None:
        fitter = self.bench.fitter
        self.effort.buttons[fitter.effort.capitalize()].setChecked(True)
        self.effort.setEnabled(not fitter.searching)
        self.start.setText("Stop" if fitter.searching else "Start")
        self.start.setAccessibleName(self.start.text())
        self.start.setToolTip(tip("Keep the best so far") if fitter.searching else "")
        self.start.setEnabled(not fitter.stopping)
        self.invitation.setVisible(not (fitter.searching or run))
        self._track.setVisible(bool(fitter.searching or run))
        traced = run is not None and self._is_wide
        self.plot.setVisible(fitter.searching or traced)
        self.card.setVisible(run is not None)
        if run:
            self._show_committee(run)
        elif search:
            seating = fitter.stopping or search.done == search.total
            done = f"Trained {search.done:,} of {search.total:,} networks."
            self.about.say("Training the members on all the rows…" if seating else done)
            self.race.show_placings(search.placings)
            self._draw(search.trace, len(search.placings))
        else:
            self.about.say("Dealing the rows into folds…" if fitter.searching else "")
            self.race.show_placings(())
            self._draw((), 10)

    def _show_committee(self, run: Run) -> None:
        assert run.committee
        committee, table = run.committee, run.dataset.table
        data = "" if table.name == self.view.run.dataset.table.name else f" on {table.name}"
        self.about.say(f"{committee.outcome} It took {committee.seconds:.1f} s{data}.")
        self.race.show_placings(committee.placings)
        self._draw(committee.trace, len(committee.trace))
        self.card.show_run(run)
        if self._scored != (key := (run, run.asked.threshold, self.view.ready)):
            self._scored = key
            self.compute(lambda _: crossed_score(run), self.card.show_score, at_once=True)

    def _draw(self, trace: tuple[float, ...], total: int) -> None:
        plot, ink = self.plot, theme.look.text
        plot.reset("recipes, worst first", "error, % of guessing's")
        plot.legend([("their best mixture", ink, "―")])
        x, y = np.arange(len(trace)) + 1.0, 100 * np.array(trace)
        plot.show_range((0, 1.04 * total), span_of(y, margin=0.1) if len(y) else (0, 100))
        plot.line(ink, 2, x.repeat(2)[1:], y.repeat(2)[:-1])
        plot.dots(ink, size=8, x=x[-1:], y=y[-1:])
