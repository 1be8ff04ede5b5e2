"""The question: what is wanted, and what each input may be."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from bpviz.data.encoder import Encoder
from bpviz.data.features import Source
from bpviz.errors import InputError
from bpviz.gui import theme
from bpviz.gui.widgets.basics import (
    STRETCH,
    Choice,
    Elided,
    button,
    column,
    holder,
    label,
    row,
    scrolling,
    tip,
)
from bpviz.jobs.optimizing import Question
from bpviz.jobs.optimizing.question import value_text

_MOST_FIELDS = 80
_AIMS = (("The most", "max"), ("The least", "min"), ("A value", ""))
_ABOUT_LIMITS = "One value fixes it. 100..400 or <400 limits it. Left empty, it keeps to the data."


def _tick_box(text: str, name: str, hint: str) -> QCheckBox:
    box = QCheckBox(text)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setAccessibleName(name)
    box.setToolTip(tip(hint))
    return box


def _typed(field: QLineEdit) -> str:
    return field.text().strip().replace(",", ".")


class QuestionForm(QWidget):
    def __init__(
        self, encoder: Encoder, changed: Callable[[], object], search: Callable[[], object]
    ) -> None:
        super().__init__()
        self.encoder, self._changed, self._search = encoder, changed, search
        self.aim, self.target = Choice("Aim", self._tidy, 7), Choice("Target", changed)
        self.aim.offer(_AIMS)
        shown = "p({})" if encoder.classes else "{}"
        self.target.offer((shown.format(name), name) for name in encoder.answer_names)
        self.value = self._field("Wanted value", "0 to 1" if encoder.classes else "value")
        self.total = self._field("Total of the ticked inputs", "such as 100")
        self._sum = holder(row(label("Sum of those ticked"), self.total, spacing=4))
        self.stay = _tick_box(
            "Stay near the data",
            "Stay near the data",
            "Keep to mixes like those of the training rows, where predictions have been tested",
        )
        self.stay.setChecked(True)
        self.stay.toggled.connect(lambda _: changed())
        self.start = button("Search", search, "Find the best inputs (Enter in a field)", "primary")
        self.limits: dict[str, QLineEdit | Choice] = {}
        self.ticks: dict[str, QCheckBox] = {}
        self.setLayout(
            column(
                row(self.aim, (self.value, 1), (self.target, 1), spacing=4),
                (scrolling(holder(column(self._grid(), STRETCH))), 1),
                self._sum,
                row(self.stay, STRETCH, self.start),
                spacing=4,
            )
        )
        self.value.hide()
        self._sum.hide()

    def question(self) -> Question:
        texts = {
            name: _typed(field) if isinstance(field, QLineEdit) else field.value
            for name, field in self.limits.items()
        }
        if not (aim := self.aim.value or _typed(self.value)):
            raise InputError("Type the value that you want.")
        if (terms := self._ticked()) and not _typed(self.total):
            raise InputError("Type what the ticked inputs add up to.")
        return Question(
            aim,
            {name: text for name, text in texts.items() if text},
            {terms: _typed(self.total)} if terms else {},
            self.target.value,
            not self.stay.isChecked(),
        )

    def _ticked(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.ticks.items() if box.isChecked())

    def _tidy(self) -> None:
        self.value.setVisible(not self.aim.value)
        self._sum.setVisible(bool(self._ticked()))
        self._changed()

    def _field(self, name: str, placeholder: str) -> QLineEdit:
        field = QLineEdit(placeholderText=placeholder)
        field.setAccessibleName(name)
        field.textEdited.connect(lambda _: self._changed())
        field.returnPressed.connect(self._search)
        return field

    def _grid(self) -> QGridLayout:
        grid, inputs = QGridLayout(), self.encoder.inputs
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setVerticalSpacing(2)
        summing = sum(source.kind == "number" for source in inputs) > 1
        for place, title in enumerate(["Input", "Range or value", *["Sum"] * summing]):
            grid.addWidget(label(title, "heading"), 0, place)
        for line, source in enumerate(inputs[:_MOST_FIELDS], 1):
            self.limits[source.name] = field = self._limit(source)
            grid.addWidget(Elided(source.name), line, 0)
            grid.addWidget(field, line, 1)
            if summing and source.kind == "number":
                box = _tick_box("", f"Add {source.name} to the sum", "Hold the sum of those ticked")
                box.toggled.connect(lambda _: self._tidy())
                self.ticks[source.name] = box
                grid.addWidget(box, line, 2, Qt.AlignmentFlag.AlignCenter)
        if (more := len(inputs) - _MOST_FIELDS) > 0:
            note = label(f"{more:,} more inputs are free.", "muted", True)
            grid.addWidget(note, _MOST_FIELDS + 1, 0, 1, 3)
        grid.setColumnMinimumWidth(0, theme.look.px(84))
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        return grid

    def _limit(self, source: Source) -> QLineEdit | Choice:
        name = f"Limit of {source.name}"
        if source.kind == "category":
            choice = Choice(name, self._changed)
            choice.offer([("any", None), *((word, [word]) for word in source.labels)])
            return choice
        field = self._field(
            name, "..".join(value_text(v, source) for v in (source.low, source.high))
        )
        field.setToolTip(tip(_ABOUT_LIMITS))
        return field
