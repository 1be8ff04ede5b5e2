"""The network, learning: its neurons, or the rows as its layers see them."""

import time

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QStackedWidget

from bpviz.analysis.grouping import grouping_of
from bpviz.analysis.probing import plottable
from bpviz.analysis.untangling import untangle
from bpviz.gui.following import follow_rows
from bpviz.gui.panels.base import Panel
from bpviz.gui.picture.living import WEIGHT, LivingPicture
from bpviz.gui.picture.untangling import UntanglingView
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Choice, Segments, Slider, button, column, holder, row
from bpviz.gui.widgets.input_switches import InputSwitches
from bpviz.gui.widgets.member_note import MemberNote
from bpviz.workbench.bench import Workbench
from bpviz.workbench.layers import edited_layers

NEURONS, LAYERS = "Neurons", "Layer by layer"
_EDGES = {
    WEIGHT: "Edges: weights",
    "Gradient": "Edges: gradients",
    "Recent change": "Edges: recent change",
}
_STEPS_IN_A_LAYER = 20
_LAYERS_A_SECOND = 0.7


class NetworkPanel(Panel):
    id = "network"
    title = "Network"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.page = Segments((NEURONS, LAYERS), self._turn)
        self.picture, self.layers = LivingPicture(bench, self.compute), UntanglingView()
        self.picture.edit = self._edit
        self.quantity = Choice("Edges", lambda: self.picture.set_quantity(self.quantity.value), 13)
        self.quantity.offer((text, name) for name, text in _EDGES.items())
        self.faces = Choice("Faces", self._choose_faces, 16)
        for choice in self.quantity, self.faces:
            choice.setMinimumWidth(90)
        zooms = [
            button(text, lambda by=by: self.picture.zoom_by(by), hint, "flat")  # type: ignore[misc]
            for text, by, hint in (
                ("−", 1 / 1.4, "Zoom out"),
                ("+", 1.4, "Zoom in to more neurons"),
            )
        ]
        follow_rows(self.layers, bench)
        self.layers.layer_clicked.connect(self._glide_to)
        self.slider = Slider("Layer to show", 1)
        self.slider.setMinimumWidth(180)
        self.slider.valueChanged.connect(self._slid)
        self.play = button("Morph through the layers", self._morph, "From the inputs to the output")
        self._controls = {
            NEURONS: holder(row(self.faces, self.quantity, *zooms, spacing=2)),
            LAYERS: holder(row(self.play, self.slider)),
        }
        self.pages = QStackedWidget()
        self.pages.addWidget(self.picture)
        self.pages.addWidget(self.layers)
        self.note = MemberNote(bench)
        top = row(self.page, STRETCH, *self._controls.values(), spacing=2)
        self.setLayout(column(self.note, top, (self.pages, 1), margin=GAP // 2, spacing=2))
        self._controls[LAYERS].hide()
        self._gliding: tuple[float, int, float] | None = None  # from, to, and since when
        self._columns: object = None

    def rebuild(self) -> None:
        dataset, architecture = self.view.run.dataset, self.view.run.problem.architecture
        inputs, axes = len(dataset.encoder.inputs), len(plottable(dataset.encoder))
        self.picture.forget()
        if self._columns != (columns := (inputs, axes, dataset.encoder.targets)):
            self._columns = columns
            over = "the input" if axes == 1 else "the top two inputs" if axes > 2 else "two inputs"
            options = [("Faces: by answer", False), (f"Faces: over {over}", True)]
            self.faces.offer(options if axes else options[:1], 0 < axes == inputs <= 2)
        self.faces.setVisible(axes > 0)
        self.picture.as_maps, self._gliding = self.faces.value, None
        self.layers.show_rows(None, grouping_of(dataset))
        self.slider.setMaximum(_STEPS_IN_A_LAYER * len(architecture.weighted))
        self.slider.setPageStep(_STEPS_IN_A_LAYER)

    def refresh(self) -> None:
        view = self.view
        self.note.show_view(view)
        if self.page.value == NEURONS:
            self.picture.show_view(view)
        else:
            self.compute(
                lambda _: untangle(view.inside, view.run.dataset),
                lambda found: self.layers.show_rows(found, grouping_of(view.run.dataset)),
                "layers",
                rest=0.05,
            )

    def animate(self) -> None:
        if self.page.value == NEURONS:
            self.picture.animate()
        elif self._gliding:
            start, end, since = self._gliding
            way = (time.perf_counter() - since) * _LAYERS_A_SECOND
            if way < abs(end - start):
                whole, part = divmod(way, 1)
                eased = min(whole + part * part * (3 - 2 * part), abs(end - start))
                level = start + (eased if end > start else -eased)
            else:
                level, self._gliding = end, None
            self.layers.set_level(level)
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(level * _STEPS_IN_A_LAYER))

    @property
    def stage_name(self) -> str:
        layer = round(self.layers.level)
        return f"layer {layer}" if layer and self.page.value == LAYERS else ""

    def go_to_stage(self, name: str) -> None:
        self._slid(0)
        for layer in range(self.slider.maximum() // _STEPS_IN_A_LAYER + 1):
            if name == f"layer {layer}" or not layer:
                self._glide_to(layer)

    def _turn(self) -> None:
        self.pages.setCurrentIndex(self.page.value == LAYERS)
        for page, controls in self._controls.items():
            controls.setVisible(page == self.page.value)
        self.refresh()

    def _choose_faces(self) -> None:
        self.picture.as_maps = self.faces.value
        self.refresh()

    def _slid(self, step: int) -> None:
        self._gliding = None
        self.layers.set_level(step / _STEPS_IN_A_LAYER)

    def _glide_to(self, layer: int) -> None:
        self._gliding = self.layers.level, layer, time.perf_counter()

    def _morph(self) -> None:
        self.layers.set_level(0)
        self._glide_to(self.slider.maximum() // _STEPS_IN_A_LAYER)

    def choose_inputs(self) -> None:
        InputSwitches(self, self.bench).open_beside(self.pages)

    def _edit(self, action: str, position: int) -> None:
        if action == "inputs":
            self.bench.attempt(self.choose_inputs)
            return
        architecture = self.bench.state.run.problem.architecture
        self.bench.attempt(
            self.bench.editor.change, **edited_layers(architecture, action, position)
        )
