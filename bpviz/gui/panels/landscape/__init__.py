"""Runs compared and layers inspected, on three pages. Each page is a panel of its own."""

from functools import partial

from PySide6.QtWidgets import QMenu, QStackedWidget

from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.landscape.by_layer import ByLayerPage
from bpviz.gui.panels.landscape.side_by_side import SideBySidePage
from bpviz.gui.panels.landscape.surface import SurfacePage
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Segments, button, column, row
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View

_PAGES = {kind.title: kind for kind in (SurfacePage, SideBySidePage, ByLayerPage)}


class LandscapePanel(Panel):
    id = "landscape"
    title = "Landscape"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.pages = Segments(list(_PAGES), lambda: self.show_view(bench.view()))
        self._stack = QStackedWidget()
        self._built: dict[str, Panel] = {}
        # The list under Runs is out of sight while this panel is in front.
        self.runs = button("Runs to show", hint="Tick the runs to compare", kind="flat")
        self.runs.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(partial(self._list_runs, menu))
        self.setLayout(
            column(row(self.pages, STRETCH, self.runs), (self._stack, 1), margin=GAP, spacing=4)
        )

    @property
    def page(self) -> Panel:
        """The one in front, which is built when it first gets there."""
        if (title := self.pages.value) not in self._built:
            self._built[title] = _PAGES[title](self.bench)
            self._stack.addWidget(self._built[title])
        return self._built[title]

    @property
    def busy(self) -> bool:
        return self.page.busy

    def show_view(self, view: View) -> None:
        self.view = view
        self._stack.setCurrentWidget(self.page)
        self.page.show_view(view)
        compares = not isinstance(self.page, ByLayerPage)
        self.runs.setVisible(compares and len(self.bench.state.project.runs) > 1)

    def _list_runs(self, menu: QMenu) -> None:
        menu.clear()
        project = self.bench.state.project
        for run in project.runs:
            action = menu.addAction(run.name.replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(run.visible or run is project.current)
            action.setEnabled(run is not project.current)
            action.toggled.connect(partial(self.bench.editor.show, run))
