"""Which rows are held out and why, with the other ways of splitting a click away."""

from PySide6.QtWidgets import QWidget

from bpviz.gui.widgets.basics import Elided, Segments, label, row, set_tone, tip
from bpviz.training.run import Run
from bpviz.workbench.bench import Workbench

RANDOM, GROUP, TIME, ORDER = "At random", "By group", "Latest", "Last in file"
_METHODS = {RANDOM: "stratified", GROUP: "group", TIME: "time", ORDER: "order"}


class SplitLine(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench, self.reason = bench, Elided(tone="muted", lines=2)
        self.ways = Segments(list(_METHODS), self._choose)
        self.setLayout(row(label("Hold out"), self.ways, (self.reason, 1)))

    def show_run(self, run: Run) -> None:
        dataset, division = run.dataset, run.dataset.division
        hints = {
            RANDOM: "New data will be more rows like these, from the same time and the same cases",
            GROUP: division.identifier and f"New data will come from another {division.identifier}",
            TIME: division.clock and f"New data will have a later {', '.join(division.clock)}",
            ORDER: "The file is in the order of recording, and new data will come after its end",
        }
        self.ways.allow(way for way, hint in hints.items() if hint)
        for way, hint in hints.items():
            self.ways.buttons[way].setToolTip(tip(hint or ""))
        chosen = next((way for way in _METHODS if _METHODS[way] == division.method), RANDOM)
        self.ways.buttons[chosen].setChecked(True)
        self.ways.usual = chosen  # it is a setting, and no way of looking
        self.reason.say(division.reason if run.crossed else dataset.split_words)
        self.reason.setMinimumHeight(2 * self.reason.fontMetrics().lineSpacing() + 4)
        set_tone(self.reason, "warning" if division.doubt else "muted")
        held = len(dataset.rows["validation"]) + len(dataset.rows["test"])
        self.setVisible(bool(held or (run.crossed and division.reason)) and not dataset.series)

    def _choose(self) -> None:
        method, run = _METHODS[self.ways.value], self.bench.state.run
        self.show_run(run)  # until the new split is ready, or if it is refused
        if method != run.dataset.division.method:
            group = run.asked.group if method == "group" else None
            self.bench.attempt(self.bench.editor.change, split=method, group=group)
