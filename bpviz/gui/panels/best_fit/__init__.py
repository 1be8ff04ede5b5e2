"""Two ways to a better model: Best fit, which chooses for you, and a sweep of your own settings."""

from bpviz.gui.panels.best_fit.search import SearchPage
from bpviz.gui.panels.best_fit.sweep import SweepPage
from bpviz.gui.panels.paged import PagedPanel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import column, row
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View


class BestFitPanel(PagedPanel):
    id = "best_fit"
    title = "Best fit"
    wide = True
    kinds = (SearchPage, SweepPage)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._top = row(self.pages, spacing=2 * GAP)
        self.setLayout(column(self._top, (self.stack, 1), margin=GAP))
        self._headed: SearchPage | SweepPage | None = None

    def show_view(self, view: View) -> None:
        """A page's controls share the line of the page titles, which saves a line."""
        if view.run.dataset.encoder.autoencodes:  # which has only the sweep
            self.pages.allow([SweepPage.title])
        else:
            self.pages.allow(kind.title for kind in self.kinds)
        if (page := self.page) is not self._headed:
            assert isinstance(page, SearchPage | SweepPage)
            if self._headed:
                self._headed.controls.hide()
            self._headed = page
            self._top.addWidget(page.controls, 1)
            page.controls.show()
        super().show_view(view)
