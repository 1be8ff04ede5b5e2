"""Runs compared and layers inspected, on three pages. Each page is a panel of its own."""

from functools import partial

from PySide6.QtWidgets import QMenu

from bpviz.gui.panels.landscape.by_layer import ByLayerPage
from bpviz.gui.panels.landscape.side_by_side import SideBySidePage
from bpviz.gui.panels.landscape.surface import SurfacePage
from bpviz.gui.panels.paged import PagedPanel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, button, column, row
from bpviz.gui.widgets.member_note import MemberNote
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View


class LandscapePanel(PagedPanel):
    id = "landscape"
    title = "Landscape"
    wide = True
    kinds = (SurfacePage, SideBySidePage, ByLayerPage)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.note = MemberNote(bench)
        # The list under Runs is out of sight while this panel is in front.
        self.runs = button("Runs to show", hint="Tick the runs to compare", kind="flat")
        self.runs.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(partial(self._list_runs, menu))
        top = row(self.pages, (self.note, 99), STRETCH, self.runs)
        self.setLayout(column(top, (self.stack, 1), margin=GAP, spacing=4))

    def show_view(self, view: View) -> None:
        super().show_view(view)
        self.note.show_view(view)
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
