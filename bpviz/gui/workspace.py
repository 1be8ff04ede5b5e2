"""The form and the panels, each in the area that it asks for."""

from functools import partial

from PySide6.QtCore import QByteArray, QEvent, Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QTabWidget, QWidget

from bpviz.gui import theme
from bpviz.gui.form import SettingsForm
from bpviz.gui.panels import PANELS, Panel
from bpviz.gui.panels.autoencoder import FOR_AN_AUTOENCODER
from bpviz.gui.panels.data import DataPanel
from bpviz.gui.panels.paged import PagedPanel
from bpviz.gui.panels.playground import FOR_PAINTING, PlaygroundPanel
from bpviz.gui.panels.series import FOR_A_SERIES
from bpviz.gui.questions import Questions
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import card, column, holder
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View

_SQUEEZED = {"main": (400, 160), "side": (120, 70), "detail": (120, 70), "timeline": (300, 70)}
_ROOM_FOR_ALL = 2200  # in a narrower window, a wide panel takes the room of those beside it


def _splitter(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP - 2)
    for index, (part, stretch) in enumerate(parts):
        splitter.addWidget(part)
        splitter.setStretchFactor(index, stretch)
    return splitter


class Workspace(QWidget):
    """A panel is built when it first comes to the front."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench, self.form = bench, SettingsForm(bench)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.tabs: dict[str, QTabWidget] = {kind.area: QTabWidget() for kind in PANELS}
        self._kinds = {area: [kind for kind in PANELS if kind.area == area] for area in self.tabs}
        self._lent: list[int] = []
        self._own_layout: dict[QSplitter, QByteArray] = {}  # while a lesson has changed it
        self._shared_for: object = set()
        self.areas_led_to: set[str] = set()  # by a lesson's step, which puts the others away
        self._stand_ins: dict[str, type[Panel]] = {}
        self._panels: dict[str, Panel] = {}
        for area, tabs in self.tabs.items():
            tabs.setTabBarAutoHide(True)
            tabs.setDocumentMode(len(self._kinds[area]) == 1)
            tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
            tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            if len(self._kinds[area]) == 1:
                tabs.setStyleSheet("QTabWidget::pane { border: none; }")
            for kind in self._kinds[area]:
                tabs.setTabVisible(tabs.addTab(holder(column()), kind.title), not kind.on_request)
            tabs.currentChanged.connect(partial(self._turned, area))
        self.cards = cards = {area: card(tabs) for area, tabs in self.tabs.items()}
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self.sidebar = card(self.form)
        self._side = _splitter(down, (cards["side"], 2), (cards["detail"], 1))
        upper = _splitter(across, (cards["main"], 5), (self._side, 2))
        right = _splitter(down, (upper, 4), (cards["timeline"], 1))
        whole = _splitter(across, (self.sidebar, 0), (right, 1))
        self.splitters = {"side": self._side, "upper": upper, "right": right, "whole": whole}
        self.questions = Questions(bench, self.show_cell)
        self.setLayout(column(self.questions, (whole, 1), spacing=GAP - 2))

    def squeeze(self) -> None:
        """For a small screen: the panels give way, so that the window need not overhang."""
        for area, size in _SQUEEZED.items():
            self.tabs[area].setMinimumSize(*size)

    def reset_layout(self) -> None:
        self.share_room(set())
        width, height = self.window().width(), self.window().height() - 100
        form = max(theme.look.px(250), width // 6)
        timeline, side = max(height * 22 // 100, 162), int((width - form) * 0.31)
        if height < 500:
            form, timeline, side = self.form.minimumWidth() + GAP, 84, 236
        sizes = {
            "whole": [form, width - form - 22],
            "right": [height - timeline, timeline],
            "upper": [width - form - side - 28, side],
            "side": [int((height - timeline) * 0.64), int((height - timeline) * 0.36)],
        }
        for name, splitter in self.splitters.items():
            splitter.setSizes(sizes[name])

    def front(self, area: str = "main") -> Panel:
        tabs = self.tabs[area]
        kind = self._in_place_of(self._kinds[area][tabs.currentIndex()])
        if kind.id not in self._panels:
            self._panels[kind.id] = panel = kind(self.bench)
            tabs.currentWidget().layout().addWidget(panel)  # type: ignore[union-attr]
            panel.show()
        return self._panels[kind.id]

    def _in_place_of(self, kind: type[Panel]) -> type[Panel]:
        return self._stand_ins.get(kind.id, kind)

    def _suit(self, view: View) -> None:
        """A forecast has some panels of its own, and so have an autoencoder and painting."""
        playground = self.bench.playground
        playground.is_open = isinstance(self.front("detail"), PlaygroundPanel)
        stand_ins = FOR_PAINTING if playground.is_open and playground.points else {}
        stand_ins = FOR_A_SERIES if view.run.dataset.series else stand_ins
        stand_ins = FOR_AN_AUTOENCODER if view.run.dataset.encoder.autoencodes else stand_ins
        if stand_ins == self._stand_ins:
            return
        before, self._stand_ins = self._stand_ins, stand_ins
        for area, kinds in self._kinds.items():
            for at, kind in enumerate(kinds):
                wanted = self._in_place_of(kind)
                self.tabs[area].setTabText(at, wanted.title)
                for each in {kind, wanted, before.get(kind.id, kind)}:
                    if each.id in self._panels:
                        self._panels[each.id].setVisible(each is wanted)

    def _turned(self, area: str, _: int) -> None:
        """Qt would pass the focus to a field of the new panel, which would swallow Space and the
        arrows. With the panel itself in focus they work, and Tab leads to its controls."""
        self._ignore_hidden_widths(area)
        if area == "detail":
            self._make_room(self.front(area).tall)
        if not self.tabs[area].tabBar().hasFocus():
            self.front(area).setFocus()

    def _ignore_hidden_widths(self, area: str) -> None:
        """Tabs are as wide as their widest page. A wide panel's width, added to that of the side
        panels which come back when it is left, would push the window off a small screen."""
        tabs, policy = self.tabs[area], QSizePolicy.Policy
        for at, kind in enumerate(self._kinds[area]):
            if kind.wide and (page := tabs.widget(at)):
                across = policy.Preferred if at == tabs.currentIndex() else policy.Ignored
                page.setSizePolicy(across, policy.Preferred)

    def _make_room(self, wanted: bool) -> None:
        """A tall panel borrows from the one above it, for as long as it is in front."""
        above, own = self._side.sizes()
        if wanted and own < above:
            self._lent = [above, own]
            self._side.setSizes([(above + own) // 2] * 2)
        elif self._lent:
            self._side.setSizes(self._lent)
            self._lent = []

    def id_in_front(self, area: str) -> str:
        """That of the tab, whatever stands in for its panel."""
        return self._kinds[area][self.tabs[area].currentIndex()].id

    def turn_to(self, panel_id: str) -> None:
        kind = next(kind for kind in PANELS if kind.id == panel_id)
        tabs, at = self.tabs[kind.area], self._kinds[kind.area].index(kind)
        tabs.setTabVisible(at, True)
        tabs.setCurrentIndex(at)

    def bring_forward(self, panel_id: str) -> Panel:
        """A panel, or a page of one."""
        for paged in PANELS:
            if issubclass(paged, PagedPanel) and panel_id in [page.id for page in paged.kinds]:
                panel = self.bring_forward(paged.id)
                return panel.turn_to(panel_id) if isinstance(panel, PagedPanel) else panel
        kind = next(kind for kind in PANELS if kind.id == panel_id)
        self.turn_to(panel_id)
        if self.areas_led_to:
            self.areas_led_to.add(kind.area)
        if kind.area in ("side", "detail") and self.front().wide:
            self.tabs["main"].setCurrentIndex(0)
        self.show_view(self.bench.view())
        return self.front(kind.area)

    def show_cell(self, row: int, position: int) -> None:
        panel = self.bring_forward(DataPanel.id)
        assert isinstance(panel, DataPanel)
        panel.go_to(row, position)

    def in_sight(self) -> list[Panel]:
        return [self.front(area) for area in self.tabs if self.cards[area].isVisibleTo(self)]

    def _put_away_the_rest(self) -> None:
        led = self.areas_led_to if self.bench.lessons.leading else set()
        shown = set(led or self.tabs)
        wide = "main" in shown and self.front().wide
        if wide and self.width() < theme.look.px(_ROOM_FOR_ALL):
            shown -= {"side", "detail"}
        parts: dict[QWidget, bool] = {card: area in shown for area, card in self.cards.items()}
        parts[self._side] = bool(shown & {"side", "detail"})
        parts[self.splitters["upper"]] = bool(shown - {"timeline"})
        for part, wanted in parts.items():
            if part.isHidden() == wanted:
                part.setVisible(wanted)
        self.share_room(led & shown if len(led) < len(self.tabs) else set())

    def share_room(self, few: set[str]) -> None:
        """Among a lesson's few panels, so that a map is about square. With none, as it was."""
        if self._shared_for == (key := few and (few, self.size())):
            return
        self._shared_for, upper, right = key, self.splitters["upper"], self.splitters["right"]
        for splitter, state in self._own_layout.items():
            splitter.restoreState(state)
        self._own_layout = {each: each.saveState() for each in (upper, right) if few}
        width, height = right.width(), right.height()
        if few == {"side", "timeline"}:
            right.setOrientation(Qt.Orientation.Horizontal)
            right.setSizes([side := min(height, width // 2), width - side])
        elif few == {"main", "side"}:
            upper.setSizes([width - (side := min(height, width * 2 // 5)), side])

    def _catch_focus(self) -> bool:
        """When the widget in focus goes, Qt picks the next, where Space might open a dialog."""
        focused = self.window().focusWidget()
        lost = focused is None or not (focused.isVisible() and focused.isEnabled())
        if lost:
            self.setFocus()
        return lost

    def focusNextPrevChild(self, forward: bool) -> bool:
        return self._catch_focus() or super().focusNextPrevChild(forward)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:  # it may have gone behind a dialog
            self._catch_focus()
        return super().event(event)

    def _open_wanted(self) -> None:
        state = self.bench.state
        wanted, state.wanted_panel = state.wanted_panel, ""
        if isinstance(panel := self.bring_forward(wanted), DataPanel):
            panel.go_to(state.row)

    def show_view(self, view: View) -> None:
        self._suit(view)
        if self.bench.state.wanted_panel:
            self._open_wanted()
        self._put_away_the_rest()
        self.questions.show_view(view)
        self.form.show_view(view)
        for panel in self.in_sight():
            panel.show_view(view)
        self._catch_focus()
