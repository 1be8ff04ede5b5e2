"""From inputs to an answer, and from a wanted answer back to inputs."""

from bpviz.gui.panels.best_inputs import BestInputsPage
from bpviz.gui.panels.paged import PagedPanel
from bpviz.gui.panels.trial import TrialPanel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, column, holder, row
from bpviz.jobs.optimizing.search import why_unsearchable
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View


class TryItPanel(PagedPanel):
    id = "try_it"
    title = "Try it"
    wide = True
    kinds = (TrialPanel, BestInputsPage)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._top = holder(row(self.pages, STRETCH))
        self.setLayout(column(self._top, (self.stack, 1), margin=GAP, spacing=4))

    def show_view(self, view: View) -> None:
        if one_page := bool(why_unsearchable(view.run.dataset.encoder)):
            self.pages.buttons[TrialPanel.title].setChecked(True)
        self._top.setVisible(not one_page)
        super().show_view(view)
