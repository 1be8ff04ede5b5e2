"""The network, learning."""

import numpy as np

from bpviz.drawing.diagram import Diagram
from bpviz.gui.panels.base import Panel
from bpviz.gui.picture import scenes
from bpviz.gui.picture.geometry import LEAST_PITCH
from bpviz.gui.picture.scene import Scene
from bpviz.gui.picture.view import NetworkView
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Segments, button, column, row
from bpviz.workbench.bench import Workbench
from bpviz.workbench.layers import edited_layers
from bpviz.workbench.quantities import QUANTITIES, per_weight

_PICTURE_PITCH = 34
# An edge that drifts by this share of the scale in each frame pulses at full strength.
_FULL_DRIFT = 0.002


class NetworkPanel(Panel):
    id = "network"
    title = "Network"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.picture = NetworkView(bench.select)
        self.picture.edit = self._edit
        self.picture.describe = lambda subject: scenes.describe(subject, self.view)
        self.picture.room_changed.connect(self._room_changed)
        self.quantity = Segments(("Weight", "Gradient", "Recent change"), self.refresh)
        zooms = [
            button(text, lambda by=by: self.picture.zoom_by(by), hint, "flat")  # type: ignore[misc]
            for text, by, hint in (("−", 1 / 1.4, "Zoom out"), ("+", 1.4, "Zoom in"))
        ]
        self.setLayout(
            column(
                row(self.quantity, STRETCH, *zooms, spacing=2),
                (self.picture, 1),
                margin=GAP // 2,
                spacing=2,
            )
        )
        self._last: list[np.ndarray] = []
        self._drift: list[np.ndarray] = []

    def rebuild(self) -> None:
        self.picture.scene = None
        self.picture.classes = self.view.run.problem.classify

    def refresh(self) -> None:
        view, quantity = self.view, self.quantity.value
        pitch = _PICTURE_PITCH if view.run.problem.architecture.image else LEAST_PITCH
        refold = not view.training and not self.bench.state.run.rewound and view.selection is None
        diagram = scenes.diagram_for(self.picture, view, view.selection, pitch, refold)
        if (
            quantity == "Weight"
            or not self.picture.scene
            or self.picture.scene.diagram is not diagram
        ):
            self._show(diagram, view.snapshot.weights, "Weight")
        if quantity != "Weight":
            self.compute(
                lambda _: per_weight(view, quantity),
                lambda flat: self._show_late(diagram, flat, quantity),
                "edges",
            )
        self.compute(
            lambda _: scenes.thumbnails(diagram, view),
            lambda found: self._show_faces(diagram, *found),
            rest=0.04,
        )

    def animate(self) -> None:
        self.picture.animate()

    def _room_changed(self) -> None:
        if self.picture.scene:
            self.refresh()

    def _edit(self, action: str, position: int) -> None:
        architecture = self.bench.state.run.problem.architecture
        self.bench.attempt(
            self.bench.editor.change, **edited_layers(architecture, action, position)
        )

    def _scene_for(self, diagram: Diagram) -> Scene | None:
        scene = self.picture.scene
        return scene if scene and scene.diagram is diagram else None

    def _show_late(self, diagram: Diagram, flat: np.ndarray, quantity: str) -> None:
        if self._scene_for(diagram) and quantity == self.quantity.value:
            self._show(diagram, flat, quantity)

    def _show(self, diagram: Diagram, flat: np.ndarray, quantity: str) -> None:
        scene = scenes.scene_of(diagram, flat, self.view.snapshot.settings, quantity.lower())
        scene.note, old = QUANTITIES[quantity], self._scene_for(diagram)
        if old:
            scene.faces, scene.filters = old.faces, old.filters
            if (
                old.quantity == scene.quantity
                and self.view.training
                and 0.5 < scene.scale / old.scale < 1
            ):
                scene.scale = old.scale  # a scale that flips to and fro would look like learning
        moving = self.view.training or self.bench.playback.replaying
        if moving and quantity == "Weight":
            scene.activity = self._activity(
                scene, continuing=bool(old and old.activity is not None)
            )
        self.picture.show_scene(scene, self.view.selection)

    def _activity(self, scene: Scene, continuing: bool) -> list[np.ndarray]:
        """Net drift, in which the jitter of a converged network cancels out."""
        if not continuing:
            self._last, self._drift = scene.edges, [np.zeros_like(gap) for gap in scene.edges]
        with np.errstate(all="ignore"):
            steps = zip(self._drift, scene.edges, self._last, strict=True)
            self._drift = [
                0.95 * drift + 0.05 * np.nan_to_num(now - last) for drift, now, last in steps
            ]
        self._last = scene.edges
        return [np.abs(drift) / (scene.scale * _FULL_DRIFT) for drift in self._drift]

    def _show_faces(self, diagram: Diagram, faces: scenes.Faces, filters: scenes.Faces) -> None:
        if (scene := self._scene_for(diagram)) and faces:
            scene.faces, scene.filters = faces, filters
            self.picture.update()
