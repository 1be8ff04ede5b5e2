"""A panel made of pages, each of which is a panel of its own."""

from typing import ClassVar

from PySide6.QtWidgets import QStackedWidget

from bpviz.gui.panels.base import Panel
from bpviz.gui.widgets.basics import Segments
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View


class PagedPanel(Panel):
    """A subclass lays out `pages`, which chooses, and `stack`, which shows."""

    kinds: ClassVar[tuple[type[Panel], ...]]

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._titled = {kind.title: kind for kind in self.kinds}
        self.pages = Segments(list(self._titled), lambda: self.show_view(bench.view()))
        self.stack = QStackedWidget()
        self._built: dict[str, Panel] = {}

    @property
    def page(self) -> Panel:
        """The one in front, which is built when it first gets there."""
        if (title := self.pages.value) not in self._built:
            self._built[title] = self._titled[title](self.bench)
            self.stack.addWidget(self._built[title])
        return self._built[title]

    @property
    def busy(self) -> bool:
        return self.page.busy

    def turn_to(self, page_id: str) -> Panel:
        title = next(kind.title for kind in self.kinds if kind.id == page_id)
        self.pages.buttons[title].setChecked(True)
        self.show_view(self.bench.view())
        return self.page

    def show_view(self, view: View) -> None:
        self.view = view
        self.stack.setCurrentWidget(self.page)
        self.page.show_view(view)
