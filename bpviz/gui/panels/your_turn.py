"""Your turn under the working: the field for an answer, and what came of the last one."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from bpviz.errors import InputError
from bpviz.gui.widgets.basics import button, column, label, row, set_tone
from bpviz.teaching.practice import Practice
from bpviz.teaching.practice.pages import progress_words, score_words
from bpviz.teaching.practice.session import Mark
from bpviz.teaching.walkthrough.walk import Walk
from bpviz.workbench.keys import with_keys
from bpviz.workbench.state import State

_KEYS = "Your turn: type the number and press Enter. ? shows it, and Esc leaves."
_TONES = {"right": "good", "slip": "error", "wrong": "error", "again": "warning"}


class _Field(QLineEdit):
    """It is never read-only, since Space and the arrows would then reach the window."""

    escaped = Signal()
    scrolled = Signal(int)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.escaped.emit()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.scrolled.emit(-1 if event.key() == Qt.Key.Key_Up else 1)
        else:
            super().keyPressEvent(event)


class YourTurn(QWidget):
    """It keeps the place in a `Practice`, which may be a question already answered."""

    moved = Signal()
    switched = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.is_on = state, False  # it is on while it waits for a walk, too
        self.button = button(
            "Your turn", self.toggle, with_keys("Work out each number yourself (Ctrl+T)")
        )
        self.practice: Practice | None = None
        self.position = 0  # the tally follows the last question
        self.field, self.verdict, self.count = _Field(), label(wrap=True), label(tone="muted")
        self.field.setAccessibleName("Your answer")
        self.field.setMaxLength(40)
        self.field.returnPressed.connect(self._enter)
        self.field.textEdited.connect(self._edited)
        self.field.escaped.connect(self.toggle)
        self.check = button("Check", self._enter, "Mark the answer (Enter)")
        self.setLayout(
            column(self.verdict, row(self.count, (self.field, 1), self.check), spacing=4)
        )
        self.hide()

    @property
    def is_asking(self) -> bool:
        practice = self.practice
        return bool(practice and self.position == len(practice.marks) and not practice.finished)

    @property
    def at_tally(self) -> bool:
        return bool(self.practice and self.position == len(self.practice.route))

    def toggle(self) -> None:
        self.switch(not self.is_on)

    def switch(self, on: bool) -> None:
        if on == self.is_on:
            return
        if self.practice:
            self.state.say(f"Your turn: {score_words(self.practice)}.")
        self.is_on, self.practice = on, None
        self.button.setText("Leave" if on else "Your turn")
        self.button.setAccessibleName(self.button.text())
        self.switched.emit()
        self.setVisible(self.practice is not None)

    def follow(self, walk: Walk, decimals: int) -> None:
        """Begin on that walk, unless it is the one in hand."""
        if not self.is_on or (self.practice and self.practice.is_about(walk)):
            return
        is_first = not self.practice
        try:
            self.begin(Practice(walk, self.state.selection, decimals))
        except InputError as error:
            self.decline(error)
            return
        self.state.say(_KEYS)  # in place of an example's words, which may hold the answers
        if is_first:
            self.field.setFocus()

    def decline(self, error: InputError) -> None:
        if self.is_on:
            self.switch(False)
            self.state.say(str(error), "error")

    def begin(self, practice: Practice | None) -> None:
        self.practice = practice
        self.setVisible(practice is not None)
        self.go_to(0)

    def go_to(self, position: int, mark: Mark | None = None) -> None:
        """No further than the first question that is still open."""
        if not (practice := self.practice):
            return
        self.position = position = min(max(position, 0), len(practice.marks))
        self.tell(practice.marks[position] if position < len(practice.marks) else mark)
        self.count.setText(progress_words(practice, position))
        self.check.setEnabled(self.is_asking)
        self.field.clear()
        hint = "Enter goes on" if not self.at_tally else "Enter starts again, and Esc leaves"
        self.field.setPlaceholderText("Your answer, or ? to see it" if self.is_asking else hint)
        self.moved.emit()

    def go_to_stage(self, stage: int) -> None:
        """Its first question, or failing that the next."""
        if practice := self.practice:
            places = range(len(practice.route) + 1)
            self.go_to(next(at for at in places if practice.stage_of(at) >= stage))

    def step(self, direction: int) -> None:
        """Forwards from an open question, it first shows the answer."""
        if self.practice and self.is_asking and direction > 0:
            self.practice.show()
            direction = 0
        self.go_to(self.position + direction)

    def tell(self, mark: Mark | None, words: str = "") -> None:
        self.verdict.setText(mark.words if mark else words)
        self.verdict.setVisible(bool(self.verdict.text()))
        set_tone(self.verdict, _TONES.get(mark.outcome, "") if mark else "muted")

    def _edited(self) -> None:
        if not self.is_asking:
            self.field.clear()

    def _enter(self) -> None:
        if not (practice := self.practice):
            return
        text = self.field.text().strip()
        if self.at_tally:
            self.begin(practice.afresh())
        elif not self.is_asking or text == "?":
            self.step(1)
        elif (mark := practice.answer(text)).outcome == "again":
            self.tell(mark)
            self.field.selectAll()
        else:  # a miss stays in view, with its working
            self.go_to(self.position + (mark.outcome == "right"), mark)
