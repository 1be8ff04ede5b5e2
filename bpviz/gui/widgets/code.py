"""Program text to read and copy."""

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit

from bpviz.gui import theme


class Code(QPlainTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.wrap(False)

    def wrap(self, wraps: bool) -> None:
        modes = QPlainTextEdit.LineWrapMode
        self.setLineWrapMode(modes.WidgetWidth if wraps else modes.NoWrap)

    def say(self, text: str) -> None:
        """It keeps its place, since the text may change in every epoch."""
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(theme.look.px(12))
        self.setFont(font)
        widest = max(map(len, text.split())) if "\t" in text else 0
        self.setTabStopDistance((widest + 2) * self.fontMetrics().horizontalAdvance("0"))
        if text != self.toPlainText():
            places = {b: b.value() for b in (self.verticalScrollBar(), self.horizontalScrollBar())}
            self.setPlainText(text)
            for bar, place in places.items():
                bar.setValue(place)
