"""What the panels show, in the words on screen, so that a set-up can bring it back."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from PySide6.QtWidgets import QPushButton, QSpinBox, QWidget

from bpviz.analysis.naming import symbol
from bpviz.gui.panels import PANELS, Panel
from bpviz.gui.widgets.basics import Choice, Segments
from bpviz.gui.workspace import Workspace
from bpviz.jobs.setups.setup import Sight


class _Control(NamedTuple):
    widget: QWidget
    options: list[str]
    chosen: int
    usual: int
    choose: Callable[[int], object]


def sight_of(workspace: Workspace) -> Sight:
    state, panels = workspace.bench.state, workspace.in_sight()
    ids = tuple(workspace.id_in_front(panel.area) for panel in panels)
    controls = (control for panel in panels for control in _controls(panel))
    is_first = state.row == state.run.dataset.rows["train"][0]
    return Sight(
        show=() if ids == tuple(_first_ids().values()) else ids,
        choose=tuple(each.options[each.chosen] for each in controls if each.chosen != each.usual),
        row=None if is_first else state.row + 1,
        select=symbol(state.selection) if state.selection else "",
        stage=workspace.front().stage_name,
    )


def show_sight(workspace: Workspace, sight: Sight) -> None:
    """Whatever it does not name goes back to the usual. A name that fits nothing is told of."""
    named: dict[str, str] = {kind.area: kind.id for kind in PANELS if kind.id in sight.show}
    workspace.areas_led_to = set(named)
    for panel_id in (_first_ids() | named).values():
        workspace.turn_to(panel_id)
    workspace.show_view(workspace.bench.view())
    done: set[QWidget] = set()
    known = {kind.id for kind in PANELS}
    # One at a time, since a choice may bring other controls into sight.
    while control := next(
        (c for panel in workspace.in_sight() for c in _controls(panel) if c.widget not in done),
        None,
    ):
        done.add(control.widget)
        known.update(control.options)
        wanted = [at for at, text in enumerate(control.options) if text in sight.choose]
        if (place := wanted[0] if wanted else control.usual) != control.chosen:
            control.choose(place)
    workspace.setFocus()
    workspace.front().go_to_stage(sight.stage)
    _tell_of_strays(workspace, sight, known)


def _tell_of_strays(workspace: Workspace, sight: Sight, known: set[str]) -> None:
    state, strays = workspace.bench.state, []
    for name in (*sight.show, *sight.choose):
        if name not in known:
            near = get_close_matches(name, known, 1)
            strays.append(f"'{name:.40}'" + (f" (try '{near[0]}')" if near else ""))
    if sight.select and not state.selection:
        strays.append(f"'{sight.select:.40}'")
    if sight.row and sight.row > len(state.run.dataset.table):
        strays.append(f"row {sight.row:,}")
    if strays:
        state.say(f"There is nothing here called {' or '.join(strays[:5])}.", "warning")


def _first_ids() -> dict[str, str]:
    first: dict[str, str] = {}
    for kind in PANELS:
        first.setdefault(kind.area, kind.id)
    return first


def _controls(panel: Panel) -> Iterator[_Control]:
    for widget in panel.findChildren(QWidget):
        if not widget.isVisibleTo(panel):
            continue
        if isinstance(widget, Segments):
            yield from _of_segments(widget)
        elif isinstance(widget, Choice) and widget.count():
            yield _of_choice(widget)
        elif isinstance(widget, QPushButton) and widget.property("usual") is not None:
            yield _of_toggle(widget)
        elif isinstance(widget, QSpinBox) and widget.property("usual") is not None:
            texts = [f"{widget.accessibleName()}: {n}" for n in range(widget.maximum() + 1)]
            yield _Control(widget, texts, widget.value(), widget.property("usual"), widget.setValue)


def _of_segments(segments: Segments) -> Iterator[_Control]:
    texts = [text for text, each in segments.buttons.items() if not each.isHidden()]
    if segments.value in texts and segments.usual in texts:
        places = texts.index(segments.value), texts.index(segments.usual)
        yield _Control(segments, texts, *places, lambda at: segments.buttons[texts[at]].click())


def _of_choice(choice: Choice) -> _Control:
    def choose(place: int) -> None:
        choice.setCurrentIndex(place)
        choice.activated.emit(place)

    name = f"{choice.accessibleName()}: "
    texts = [name + choice.itemText(at).removeprefix(name) for at in range(choice.count())]
    usual = choice.usual if choice.usual < len(texts) else 0
    return _Control(choice, texts, choice.currentIndex(), usual, choose)


def _of_toggle(toggle: QPushButton) -> _Control:
    texts = [f"{toggle.accessibleName()}: {word}" for word in ("off", "on")]
    usual = toggle.property("usual")
    return _Control(toggle, texts, int(toggle.isChecked()), usual, lambda _: toggle.click())
