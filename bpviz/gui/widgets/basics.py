"""Small widgets and layouts. Users' text is always shown as plain text."""

import html
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QListWidget,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from bpviz.analysis import score_text
from bpviz.gui.theme import GAP

STRETCH = None


def neat_digits(digits: str) -> str:
    """With a true minus sign, and the shortest exponent."""
    return digits.replace("e-0", "e-").replace("e+0", "e").replace("-", "−")


def number(value: float | None, figures: int = 4) -> str:
    known = value is not None and math.isfinite(value)
    return neat_digits(score_text.number(value if known else None, figures))


def between_text(low: float, high: float) -> str:
    """With enough figures to tell the ends apart."""
    closeness = abs(high) / (high - low) if 0 < high - low < math.inf else 1
    figures = 3 + int(math.log10(min(max(closeness, 1), 1e5)))
    return f"{number(low, figures)} to {number(high, figures)}"


def tip(text: str) -> str:
    """A tooltip that wraps, and in which nothing counts as HTML."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def one_line(text: str) -> str:
    return " ".join(text.split())


def as_image(pixels: np.ndarray) -> QImage:
    """From RGB bytes as (height, width, 3)."""
    height, width, _ = pixels.shape
    return QImage(
        pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888
    ).convertToFormat(QImage.Format.Format_RGB32)


def label(text: str = "", tone: str = "", wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("tone", tone)
    return made


def set_tone(widget: QWidget, tone: str) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class Elided(QLabel):
    """Text that gives way, with its whole text as the tooltip. Changing it lays nothing out."""

    def __init__(self, text: str = "", tone: str = "", lines: int = 1) -> None:
        super().__init__()
        self._lines = lines
        self.setProperty("tone", tone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.words = ""
        self.say(text)

    def say(self, text: str) -> None:
        if text != self.words:
            self.words = text
            self.setToolTip(tip(text) if text else "")
            self.setAccessibleName(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.width() * self._lines - 60 * (self._lines - 1)
        shown = self.fontMetrics().elidedText(
            one_line(self.words), Qt.TextElideMode.ElideRight, room
        )
        with QPainter(self) as painter:
            wrap = Qt.TextFlag.TextWordWrap if self._lines > 1 else Qt.TextFlag.TextSingleLine
            painter.drawText(self.rect(), self.alignment() | wrap, shown)


def button(
    text: str, act: Callable[[], object] | None = None, hint: str = "", kind: str = ""
) -> QPushButton:
    """`kind` is primary or flat. A click leaves the focus alone, so that Space still trains."""
    made = QPushButton(text.replace("&", "&&"))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(False)
    made.setAccessibleName(text or hint)
    made.setToolTip(tip(hint) if hint else "")
    if kind:
        made.setProperty(kind, True)
    if act:
        made.clicked.connect(lambda: act())
    return made


def menu_button(text: str, menu: QMenu, hint: str) -> QPushButton:
    made = button(text, None, hint, "opens_menu")
    made.setMenu(menu)
    # The pointer leaves while the menu has it, so the button would stay lit.
    menu.aboutToHide.connect(lambda: made.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    return made


def toggle(text: str, act: Callable[[], object], hint: str, on: bool = False) -> QPushButton:
    """A way of showing something, which a set-up remembers if it is not the usual one."""
    made = button(text, act, hint, "flat")
    made.setCheckable(True)
    made.setChecked(on)
    made.setProperty("usual", int(on))
    return made


class Slider(QSlider):
    """Like a `Choice`, it takes neither the wheel nor the focus from the mouse."""

    def __init__(self, name: str, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setRange(0, steps)
        self.setPageStep(3)
        self.setMinimumHeight(20)

    def wheelEvent(self, event: Any) -> None:
        event.ignore()


def word_list(name: str, words: Sequence[str]) -> QListWidget:
    made = QListWidget()
    made.setAccessibleName(name)
    made.setSpacing(3)
    made.addItems(words)
    made.setFixedWidth(made.sizeHintForColumn(0) + 4 * GAP)
    return made


class Choice(QComboBox):
    """Holds values beside their texts. The wheel scrolls the page, and never changes it."""

    def __init__(
        self, name: str, changed: Callable[[], object] | None = None, chars: int = 6
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(chars)
        self.setMaxVisibleItems(16)
        self._values: list[Any] = []
        self._texts: list[str] = []
        self.usual = 0  # the position of the option that its owner chose
        if changed:
            self.activated.connect(lambda _: changed())

    def offer(self, options: Iterable[tuple[str, Any]], chosen: Any = ...) -> None:
        """Keeps the present value if it is still on offer, unless another is `chosen`."""
        pairs, wanted = list(options), self.value if chosen is ... else chosen
        texts, self._values = [one_line(text) for text, _ in pairs], [value for _, value in pairs]
        if texts != self._texts:
            self._texts = texts
            self.clear()
            self.addItems(texts)
        self.setCurrentIndex(self._values.index(wanted) if wanted in self._values else 0)
        if chosen is not ...:
            self.usual = self.currentIndex()

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def paintEvent(self, event: QPaintEvent) -> None:
        """As usual, but a long text ends in … and not in half a letter."""
        option, combo = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        field = self.style().subControlRect(
            combo, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, field.width()
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(combo, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 3 * GAP, 500))
        super().showPopup()

    def wheelEvent(self, event: Any) -> None:
        event.ignore()


class Segments(QWidget):
    """A few choices side by side, or one above another."""

    def __init__(
        self, options: Sequence[str], changed: Callable[[], object], upright: bool = False
    ) -> None:
        super().__init__()
        self.buttons = {text: button(text, kind="flat") for text in options}
        self._group = QButtonGroup(self)
        for each in self.buttons.values():
            each.setCheckable(True)
            self._group.addButton(each)
        self.usual = options[0]  # the one that its owner prefers
        self.buttons[self.usual].setChecked(True)
        line = column if upright else row
        self.setLayout(line(*self.buttons.values(), spacing=2))
        self._group.buttonClicked.connect(lambda _: changed())

    @property
    def value(self) -> str:
        return next(text for text, each in self.buttons.items() if each.isChecked())

    def allow(self, options: Iterable[str], afresh: bool = False) -> None:
        """Show only these, moving to the first `afresh` or if the present one is gone."""
        allowed = list(options)
        self.usual = allowed[0] if allowed else self.usual
        for text, each in self.buttons.items():
            each.setVisible(text in allowed)
        if allowed and (afresh or self.value not in allowed):
            with QSignalBlocker(self._group):
                self.buttons[allowed[0]].setChecked(True)


Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def _box(
    direction: QBoxLayout.Direction, items: Iterable[Item], margin: int, spacing: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for entry in items:
        item, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box


def row(*items: Item, margin: int = 0, spacing: int = GAP) -> QBoxLayout:
    """Items may be `(item, stretch)` or `STRETCH`."""
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, spacing)


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def card(inside: QWidget) -> QFrame:
    made = QFrame()
    made.setObjectName("card")
    made.setLayout(column(inside, margin=3))
    return made


def scrolling(inside: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(inside)
    return area
