"""The manual, the shortcuts and the credits."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor
from PySide6.QtWidgets import QTextBrowser, QWidget

import bpviz
from bpviz.data.examples import EXAMPLES
from bpviz.gui.dialogs.base import Dialog
from bpviz.gui.widgets.basics import STRETCH, card, label, row, word_list
from bpviz.gui.widgets.tables import Cells

# In reading order. Any other page follows these.
_ORDER = (
    "tutorial", "window", "picture", "playground", "lessons", "practice", "worksheets", "files",
    "cells", "data", "methods", "autoencoders", "judging", "best-fit", "forecasting", "best-inputs",
    "report", "exports", "command-line", "python", "scikit-learn", "settings", "installing",
    "platforms", "performance",
)  # fmt: skip
_PICTURE_WIDTH = 640


def manual_pages() -> dict[Path, str]:
    """Each page with its title. A wheel carries a copy; a checkout has them beside the package."""
    package = Path(bpviz.__file__).parent
    pages = [*(package / "manual" / "docs").glob("*.md")] or [
        *(package.parent / "docs").glob("*.md")
    ]
    pages.sort(key=lambda page: ((*_ORDER, page.stem).index(page.stem), page.stem))
    return {page: page.read_text("utf-8").partition("\n")[0].lstrip("# ") for page in pages}


class _Browser(QTextBrowser):
    def show_page(self, page: Path) -> None:
        """Qt sets Markdown solid, so headings and paragraphs are given room."""
        self.setSource(QUrl.fromLocalFile(page))
        block, cursor = self.document().begin().next(), QTextCursor(self.document())
        cursor.beginEditBlock()
        while block.isValid():
            cursor.setPosition(block.position())
            style, before = block.blockFormat(), block.previous().blockFormat()
            in_code = style.nonBreakableLines() and before.nonBreakableLines()
            if not (cursor.currentTable() or in_code):
                if style.headingLevel():
                    style.setTopMargin(22)
                elif block.textList():
                    style.setTopMargin(4)
                else:
                    style.setTopMargin(10)
                cursor.setBlockFormat(style)
            block = block.next()
        cursor.endEditBlock()

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Pictures are made to fit."""
        image = QImage(self.source().resolved(QUrl(name)).toLocalFile())
        if image.isNull():
            return super().loadResource(kind, name)
        ratio = self.devicePixelRatioF()
        image = image.scaledToWidth(
            int(min(image.width(), _PICTURE_WIDTH) * ratio),
            Qt.TransformationMode.SmoothTransformation,
        )
        image.setDevicePixelRatio(ratio)
        return image


class ManualDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "bpviz manual", (1040, 680))
        self._pages, self.text = manual_pages(), _Browser(openLinks=False)
        self.contents = word_list("Pages", list(self._pages.values()))
        self.text.document().setDocumentMargin(16)
        self.contents.currentRowChanged.connect(
            lambda at: self.text.show_page(list(self._pages)[at])
        )
        self.text.anchorClicked.connect(self._follow)
        self.finish([(row(card(self.contents), (card(self.text), 1)), 1)])
        self.contents.setCurrentRow(0)

    def _follow(self, link: QUrl) -> None:
        names = [page.name for page in self._pages]
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif link.fileName() in names:
            self.contents.setCurrentRow(names.index(link.fileName()))


def show_manual(parent: QWidget) -> None:
    ManualDialog(parent).show()


def show_shortcuts(parent: QWidget, shortcuts: Sequence[tuple[str, str]]) -> None:
    dialog, table = Dialog(parent, "Keyboard shortcuts", (520, 620)), Cells("Shortcuts")
    table.fill_rows(["Command", "Keys"], shortcuts, left=lambda _: True)
    table.horizontalHeader().setStretchLastSection(True)
    dialog.finish([(card(table), 1)])
    dialog.show()


def show_about(parent: QWidget) -> None:
    dialog = Dialog(parent, "About bpviz", (520, 380))
    credits = [
        f"{each.title}: {each.credit}" for each in EXAMPLES.values() if "bpviz" not in each.credit
    ]
    parts = [
        label(f"bpviz {bpviz.__version__}", "figure"),
        label(bpviz.__doc__ or "", wrap=True),
        label("EXAMPLE DATA", "heading"),
    ]
    dialog.finish([*parts, label("\n".join(credits), "muted", True), STRETCH])
    dialog.open()
