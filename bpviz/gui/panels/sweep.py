"""Comparing settings over several seeds."""

import time
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSpinBox

from bpviz.analysis.score_text import percent
from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Choice, Elided, button, column, label, number, row, tip
from bpviz.gui.widgets.plot import Plot, span_of
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.importing import NO_DATA, is_stand_in
from bpviz.jobs.sweeping import (
    VARIABLE,
    Combination,
    Sweep,
    Vary,
    parse_vary,
    vary_text,
)
from bpviz.project.sweeps import SweepRecord
from bpviz.settings import as_text
from bpviz.settings import label as setting_label
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench
from bpviz.workbench.storage import SWEEP

_REFRESH_SECONDS = 0.3
_INVITATION = (
    "Click Find a good network, or list settings to vary and click Start.\n"
    "Each combination is trained on all cores, and ranked on validation rows."
)


class SweepPanel(Panel):
    id = "sweep"
    title = "Sweep"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.sweep: Sweep | None = None
        self.listed: list[Combination] = []
        self._records: list[SweepRecord] = []
        self.earlier = Choice("Sweep to show", lambda: self._show(self.earlier.value), 24)
        self.earlier.hide()
        self._order: tuple[int, bool] | None = None
        self._shown: tuple[object, float] = (None, 0.0)
        self.vary = QLineEdit("hidden=4,8,16,8-8  activation=tanh,relu")
        self.vary.setAccessibleName("Settings to vary")
        self.vary.setToolTip(
            tip(
                "Each setting with its values. 8-8 is two layers. "
                f"These can vary: {', '.join(VARIABLE)}."
            )
        )
        self.vary.returnPressed.connect(lambda: bench.attempt(self._start))
        self.seeds, self.folds = (
            QSpinBox(minimum=1, maximum=100, value=3),
            QSpinBox(minimum=1, maximum=20),
        )
        self.folds.setSpecialValueText("no")
        self.seeds.setAccessibleName("Seeds")
        self.folds.setAccessibleName("Cross-validation folds")
        self.start = button("Start", lambda: bench.attempt(self._start), kind="primary")
        self.ready_made = button(
            "Find a good network",
            lambda: bench.attempt(self._find),
            "Try a ready-made spread of sizes, rates and penalties",
        )
        self.open = button(
            "Open as a run",
            lambda: bench.attempt(self._open),
            "Train the selected settings, or the best, in the window",
        )
        self.about, self.table, self.plot = (
            Elided(tone="muted"),
            Cells("Sweep results"),
            Plot("Sweep results"),
        )
        self.invitation = label(_INVITATION, "muted", wrap=True)
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        self.table.activated.connect(lambda _: bench.attempt(self._open))
        self.table.clicked.connect(lambda _: self._draw())
        self.plot.pressed.connect(self._pick)
        controls = row(
            label("Vary"),
            (self.vary, 1),
            label("Seeds"),
            self.seeds,
            label("Folds"),
            self.folds,
            self.start,
            self.ready_made,
        )
        self.setLayout(
            column(
                controls,
                (row((self.invitation, 1), (self.table, 9), (self.plot, 4)), 1),
                row((self.about, 1), self.earlier, self.open),
                margin=GAP,
            )
        )

    def rebuild(self) -> None:
        self._shown = (None, 0.0)
        self._draw()

    def _follow_project(self) -> None:
        """Offer the project's sweeps, and show the newest."""
        if (records := list(self.bench.state.project.sweeps)) != self._records:
            self._records = records
            newest = records[-1] if records else None
            titles = (_title(number, record) for number, record in enumerate(records, 1))
            self.earlier.offer(zip(titles, records, strict=True), newest)
            self.earlier.setVisible(len(records) > 1)
            self._show(newest)

    def _show(self, record: SweepRecord | None) -> None:
        self.sweep = Sweep(record) if record else None
        self.listed, self._order = [], None
        self.table.fill((), 0, str)
        self.about.say("")
        if record and not self.bench.tasks.has(SWEEP):
            self._write(record.vary)
            self.seeds.setValue(record.seeds)
            self.folds.setValue(record.folds or 1)
        self._list()
        self._draw()

    def _write(self, vary: Vary) -> None:
        self.vary.setText("  ".join(vary_text(name, values) for name, values in vary.items()))
        self.vary.setCursorPosition(0)

    def animate(self) -> None:
        self._follow_project()
        running = self.bench.tasks.has(SWEEP)
        state, now = (self.sweep, self.sweep and self.sweep.done, running), time.monotonic()
        wait = _REFRESH_SECONDS if running else 0
        if state != self._shown[0] and now > self._shown[1] + wait:
            self._shown = (state, now)
            self.start.setText("Stop" if running else "Start")
            self.ready_made.setEnabled(not running)
            self._list()

    def _find(self) -> None:
        self._start()

    def _start(self) -> None:
        bench = self.bench
        if bench.tasks.has(SWEEP):
            bench.tasks.cancel(SWEEP)
            return
        if is_stand_in(source := bench.state.project.source):
            raise InputError(NO_DATA)
        vary = parse_vary(*self.vary.text().replace(", ", ",").replace(";", " ").split())
        asked, seeds, folds = bench.state.run.asked, self.seeds.value(), self.folds.value()

        kept = bench.state.project.sweeps
        kept[:] = [record for record in kept if record.outcomes]

        def work(report: Progress) -> None:
            sweep = Sweep.plan(source, asked, vary, seeds, folds if folds > 1 else None)
            kept.append(sweep.record)
            while not all(map(bench.warmup.is_ready, sweep.dtypes())):
                report(0)
                time.sleep(0.1)
            sweep.run(progress=report)

        self.setFocus()  # or it would pass from the disabled button to some other
        bench.playback.pause()
        bench.tasks.submit(
            SWEEP,
            Task(
                work,
                lambda _: bench.state.say("The sweep is done. Open any row as a run.", "good"),
                title="Sweeping",
            ),
        )

    def _sort(self, section: int) -> None:
        self._order = (section, self._order == (section, False))
        self._list()

    def _list(self) -> None:
        self.open.setEnabled(bool(self.sweep and self.sweep.done))
        if not (sweep := self.sweep):
            return
        self.listed = sweep.rows()

        def values(line: Combination) -> list:
            return [line.mean, line.spread, *line.values.values(), line.weights, line.remark]

        if self._order:
            section, descending = self._order
            self.listed.sort(key=lambda line: _sortable(values(line)[section]), reverse=descending)
        score, lines = percent if sweep.measure == "accuracy" else number, self.listed

        def text(at: int, place: int) -> str:
            value = values(lines[at])[place]
            if place < 2:
                return score(value)
            return "auto" if value is None else as_text(value)

        headers = ["Mean", "± sd", *map(setting_label, sweep.vary), "Weights", ""]
        self.table.fill(
            headers,
            len(lines),
            text,
            row_name=lambda at: str(at + 1),
            left=lambda place: place == len(headers) - 1,
        )
        self.table.widen((0, 1, len(headers) - 1))
        table = sweep.source.table
        data = "" if table is self.bench.state.project.source.table else f" on {table.name}"
        self.about.say(
            f"{sweep.done:,} of {sweep.total:,} runs{data}. "
            f"Ranked by {sweep.title[0].lower()}{sweep.title[1:]}; test rows play no part."
        )
        self._draw()

    def _draw(self) -> None:
        sweep, plot = self.sweep, self.plot
        quantity = sweep.title if sweep else ""
        if sweep and sweep.measure == "accuracy":
            quantity += " (%)"
        plot.reset("row of the table", quantity)
        for part in plot, self.table:
            part.setVisible(bool(sweep))
        self.invitation.setVisible(not sweep)
        scored = [
            (at + 1, line.mean, line.spread or 0)
            for at, line in enumerate(self.listed)
            if line.mean is not None
        ]
        if not sweep or not scored:
            return
        x, mean, spread = np.array(scored).T
        if sweep.measure == "accuracy":
            mean, spread = 100 * mean, 100 * spread
        plot.show_range((0.3, len(self.listed) + 0.7), span_of(mean - spread, mean + spread))
        plot.line(theme.look.muted, 1).setData(
            np.repeat(x, 2),
            np.column_stack([mean - spread, mean + spread]).ravel(),
            connect="pairs",
        )
        chosen = np.isin(x - 1, self.table.chosen_rows())
        plot.dots(theme.look.text, hollow=True, size=14, x=x[chosen], y=mean[chosen])
        plot.dots(theme.look.text, size=7, x=x, y=mean)
        plot.legend([("mean", theme.look.text, "●"), ("± one sd", theme.look.muted, "―")])

    def _pick(self, x: float, _: float) -> None:
        if self.listed:
            self.table.selectRow(min(max(round(x) - 1, 0), len(self.listed) - 1))
            self._draw()

    def _open(self) -> None:
        if (sweep := self.sweep) and self.listed:
            chosen = self.table.chosen_rows()
            line = self.listed[chosen[0]] if chosen else sweep.best() or self.listed[0]
            self.bench.editor.adopt(sweep.start(line), "open a row of the sweep", sweep.source)
            self.bench.playback.train()


def _title(number: int, record: SweepRecord) -> str:
    return f"Sweep {number}: {', '.join(map(setting_label, record.vary)).lower()}"


def _sortable(value: object) -> tuple:
    """Numbers by size, layers by their sizes, words by spelling, and blanks last."""
    parts = value if isinstance(value, tuple) else (value,)
    return tuple(map(_sortable_part, parts))


def _sortable_part(part: Any) -> tuple:
    if part is None:
        return 2, 0
    if isinstance(part, int | float) or str(part).isdigit():
        return 0, float(part)
    return 1, str(part)
