"""Says that a view of a committee's inside shows one network of several."""

from PySide6.QtWidgets import QFrame

from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Elided, button, row
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View


class MemberNote(QFrame):
    def __init__(self, bench: Workbench, inside: bool = True) -> None:
        """A panel that is not of the `inside` shows a member only under rewind."""
        super().__init__()
        self.bench, self._inside, self.text = bench, inside, Elided()
        self.setObjectName("note")
        self.go = button("", self._go, kind="flat")
        layout = row((self.text, 1), self.go)
        layout.setContentsMargins(GAP, 0, 0, 0)
        self.setLayout(layout)
        self.hide()

    def show_view(self, view: View) -> None:
        seats = view.run.committee.seats if view.run.committee else ()
        self.setVisible(len(seats) > 1 and (self._inside or not view.committee))
        if not seats:
            return
        first = f"1 of {len(seats)}, {seats[0].run.name}"
        if view.committee:
            self.text.say(f"Showing member {first}. Scores use them all.")
        else:
            self.text.say(f"Rewound: member {first}, answers alone.")
        self.go.setText("Members" if view.committee else "Back to the committee")
        self.go.setAccessibleName(self.go.text())

    def _go(self) -> None:
        if self.bench.view().committee:
            self.bench.state.wanted_panel = "search"
        elif self.bench.state.run.committee:
            self.bench.playback.come_to_rest()
