"""What a newly opened file leaves open, above the panels until training starts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton

from bpviz.data.dataset import Dataset
from bpviz.data.wording import counted, listed
from bpviz.gui import theme
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import (
    STRETCH,
    Choice,
    Elided,
    button,
    column,
    holder,
    label,
    one_line,
    row,
    tip,
)
from bpviz.jobs.importing import is_stand_in
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View

_MOST_BUTTONS = 6
_LONGEST_NAME = 110  # pixels


def _candidates(dataset: Dataset) -> list[str]:
    """The other columns that could be the target: those at the table's ends first."""
    table, roles, count = dataset.file.table, dataset.file.roles, len(dataset.file.table.columns)
    usable = [at for at in roles.inputs if table.columns[at].kind != "date"]
    nearest = sorted(usable, key=lambda at: min(at, count - 1.5 - at))[:_MOST_BUTTONS]
    return [table.names[at] for at in sorted(nearest)]


class Questions(QFrame):
    def __init__(self, bench: Workbench, show_cell: Callable[[int, int], None]) -> None:
        super().__init__()
        self.bench = bench
        self._shown: object = None
        self.setObjectName("questions")
        self.guess = button("", lambda: self._choose(self._targets), kind="primary")
        self.others = [button("", partial(self._choose_other, at)) for at in range(_MOST_BUTTONS)]
        self.rest = Choice("Another target", lambda: self._choose(self.rest.value), 11)
        asking = label("Which column should it predict?", "title")
        self.target = holder(row(asking, self.guess, *self.others, self.rest, STRETCH, spacing=6))
        self.about_cell = Elided(tone="warning")
        self.go = button("Go to it", lambda: show_cell(*self._dataset.file.roles.wild_cells[0]))
        self.cell = holder(row(self.go, (self.about_cell, 1)))
        self.setLayout(column(self.target, self.cell, margin=GAP // 2 + 2, spacing=4))
        self.hide()

    def show_view(self, view: View) -> None:
        run, project = view.run, self.bench.state.project
        fresh = not (view.training or any(each.latest.updates for each in project.runs))
        if self._shown == (shown := (run.dataset, fresh, theme.look, self.window().width())):
            return
        self._shown, self._dataset = shown, run.dataset
        asks = fresh and not (run.asked.target or run.asked.preset or is_stand_in(project.source))
        # Targets that came as a variable, sheet or file of their own were no guess.
        asks = asks and not (project.source.table.dialect.aside or run.dataset.encoder.autoencodes)
        if series := run.dataset.series:  # its one column of values leaves nothing to ask
            layout = series.framing.layout
            asks = asks and len(layout.columns) > len(layout.timing.columns) + 1 + bool(
                layout.group
            )
        warns = fresh and bool(run.dataset.file.roles.wild_cells)
        if asks:
            self._offer_targets()
        if warns:
            self._name_cells()
        for part, needed in (self.target, asks), (self.cell, warns), (self, asks or warns):
            part.setVisible(needed)

    def _offer_targets(self) -> None:
        dataset, file = self._dataset, self._dataset.file
        self._targets = targets = tuple(file.table.names[at] for at in file.roles.targets)
        room = (self.window().width() - theme.look.px(640)) // theme.look.px(_LONGEST_NAME + 12)
        self._names = _candidates(dataset)[: max(room + 1, 0)]
        self._entitle(self.guess, listed(targets, 2), " (a guess)")
        for each, name in zip(self.others, self._names, strict=False):
            self._entitle(each, name)
        for at, each in enumerate(self.others):
            each.setVisible(at < len(self._names))
        rest = [name for name in file.table.names if name not in (*self._names, *targets)]
        self.rest.offer([("Another…", None), *((name, (name,)) for name in rest)], None)
        self.rest.setVisible(bool(rest))

    def _entitle(self, widget: QPushButton, name: str, ending: str = "") -> None:
        width = theme.look.px(_LONGEST_NAME * (2 if ending else 1) - 20)
        short = widget.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, width)
        widget.setText((one_line(short) + ending).replace("&", "&&"))
        widget.setAccessibleName(f"Predict {name}")
        widget.setToolTip(tip(f"Predict {name}"))

    def _name_cells(self) -> None:
        table, roles = self._dataset.file.table, self._dataset.file.roles
        (at, position), *more = roles.wild_cells
        cell = table.columns[position]
        aside = cell.values[at] in roles.sentinels.get(position, ())
        words = f"{cell.text(at)} on {table.where(at)} lies far outside the rest of '{cell.name}', "
        words += "and is set aside." if aside else "but may be real, so it is kept."
        if more:
            words += f" Data lists {counted(len(more), 'more such cell')}."
        self.about_cell.say(words)

    def _choose_other(self, at: int) -> None:
        self._choose((self._names[at],))

    def _choose(self, targets: tuple[str, ...] | None) -> None:
        if targets:
            self.bench.attempt(self.bench.editor.change, target=targets)
