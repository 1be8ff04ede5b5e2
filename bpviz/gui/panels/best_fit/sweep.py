"""Comparing settings over several seeds."""

import time
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSpinBox

from bpviz.analysis.score_text import percent
from bpviz.data.table import Progress
from bpviz.data.wording import counted
from bpviz.errors import InputError
from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.best_fit.sweep_plot import SweepPlot, axis_order, value_text
from bpviz.gui.widgets.basics import Choice, Elided, button, column, holder, label, number, row, tip
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.fitting.chosen import users_settings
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
from bpviz.settings import label as setting_label
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import Tone
from bpviz.workbench.storage import SWEEP

_REFRESH_SECONDS = 0.3
_INVITATION = (
    "List settings to vary, such as hidden=3..12 or learning_rate=0.001..0.1, and click Start.\n"
    "Each combination is trained on all cores, and ranked on validation rows."
)


class SweepPage(Panel):
    id = "sweep"
    title = "Sweep"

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
                "Each setting with its values. 8-8 is two layers, and 3..12 is a range. "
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
        self.across = Choice("Setting across", self._draw, 14)
        self.notices = Elided(tone="muted", lines=2)
        self.open = button(
            "Open as a run",
            lambda: bench.attempt(self._open),
            "Train the selected settings, or the best, in the window",
        )
        self.about, self.table, self.plot = (
            Elided(tone="muted"),
            Cells("Sweep results"),
            SweepPlot(),
        )
        self.plot.header.addWidget(self.across)
        self.invitation = label(_INVITATION, "muted", wrap=True)
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        self.table.activated.connect(lambda _: bench.attempt(self._open))
        self.table.selectionModel().selectionChanged.connect(lambda *_: self._draw())
        self.plot.pressed.connect(self._pick)
        controls = row(
            label("Vary"),
            (self.vary, 1),
            label("Seeds"),
            self.seeds,
            label("Folds"),
            self.folds,
            self.start,
        )
        self.controls = holder(controls)
        self.setLayout(
            column(
                (row((self.invitation, 1), (self.table, 1), (self.plot, 1)), 1),
                row((column(self.about, self.notices, spacing=0), 1), self.earlier, self.open),
                spacing=4,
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
        self.notices.say(" ".join(reversed(record.notices)) if record else "")
        self.notices.setMinimumHeight(2 * self.notices.fontMetrics().lineSpacing() + 2)
        names = axis_order(record.vary) if record else []
        self.across.offer(((f"Across: {setting_label(n).lower()}", n) for n in names), None)
        self.across.setVisible(len(names) > 1)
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
        state, now = (self.sweep, self.sweep and self.sweep.done, running), time.perf_counter()
        wait = _REFRESH_SECONDS if running else 0
        if state != self._shown[0] and now > self._shown[1] + wait:
            self._shown = (state, now)
            self.start.setText("Stop" if running else "Start")
            self._list()

    def _start(self) -> None:
        bench = self.bench
        if bench.tasks.has(SWEEP):
            bench.tasks.cancel(SWEEP)
            bench.state.say("The sweep was stopped. Its finished runs are kept.")
            return
        if is_stand_in(source := bench.state.project.source):
            raise InputError(NO_DATA)
        vary = parse_vary(*self.vary.text().replace(", ", ",").replace(";", " ").split())
        asked, seeds, folds = (
            users_settings(bench.state.run),
            self.seeds.value(),
            self.folds.value(),
        )

        kept = bench.state.project.sweeps
        kept[:] = [record for record in kept if record.outcomes]

        def work(report: Progress) -> Sweep:
            sweep = Sweep.plan(source, asked, vary, seeds, folds if folds > 1 else None)
            kept.append(sweep.record)
            bench.warmup.wait_for(sweep.dtypes(), report)
            return sweep.run(progress=report)

        self.setFocus()  # or it would pass from the disabled button to some other
        bench.playback.pause()
        bench.tasks.submit(
            SWEEP,
            Task(work, lambda sweep: bench.state.say(*_ending(sweep)), title="Sweeping"),
        )

    def _sort(self, section: int) -> None:
        self._order = (section, self._order == (section, False))
        self._list()

    def _list(self) -> None:
        self.open.setEnabled(bool(self.sweep and self.sweep.best()))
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
            return value_text(value)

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
        for part in self.plot, self.table:
            part.setVisible(bool(self.sweep))
        self.invitation.setVisible(not self.sweep)
        if self.sweep:
            chosen = [self.listed[at].number for at in self.table.chosen_rows()[: len(self.listed)]]
            self.plot.draw(self.sweep, self.across.value, chosen[0] if chosen else None)

    def _pick(self, x: float, y: float) -> None:
        numbers = [line.number for line in self.listed]
        if (nearest := self.plot.nearest(x, y)) in numbers:
            self.table.selectRow(numbers.index(nearest))

    def _open(self) -> None:
        if (sweep := self.sweep) and self.listed:
            chosen = self.table.chosen_rows()
            line = self.listed[chosen[0]] if chosen else sweep.best() or self.listed[0]
            self.bench.editor.adopt(sweep.start(line), "open a row of the sweep", sweep.source)
            self.bench.playback.train()


def _ending(sweep: Sweep) -> tuple[str, Tone]:
    """It is done only if every run was trained."""
    rows = sweep.rows()
    diverged, scored = sum(line.diverged for line in rows), sum(line.runs for line in rows)
    refused, why = sweep.done - diverged - scored, max(line.problem for line in rows)
    if scored == sweep.total:
        return "The sweep is done. Open any row as a run.", "good"
    fates = [
        f"{count:,} {fate}"
        for count, fate in ((diverged, "diverged"), (refused, "refused"))
        if count
    ]
    start = f"Only {scored:,}" if scored else "None"
    words = (
        f"{start} of the sweep's {counted(sweep.total, 'run')} gave a score: {', '.join(fates)}."
    )
    return f"{words} {why or 'Try lower learning rates.'}", "warning" if scored else "error"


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
