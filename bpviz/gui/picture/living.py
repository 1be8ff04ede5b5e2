"""The picture of a network at work on its data. It asks for what it needs in the background."""

import time
from collections.abc import Callable

import numpy as np

from bpviz.analysis.activity import Activity, activity_of, steep_weights
from bpviz.analysis.describing import neuron_words
from bpviz.analysis.importance import importance_shares
from bpviz.analysis.naming import Neuron, Weight
from bpviz.analysis.probing import plottable
from bpviz.analysis.strands import by_column, strand_names, strands_of
from bpviz.data.table import Progress
from bpviz.drawing.arranging import arranged, flows
from bpviz.drawing.diagram import Diagram
from bpviz.gui.picture import scenes
from bpviz.gui.picture.lighting import Lighting, light
from bpviz.gui.picture.portraits import portrait_of
from bpviz.gui.picture.scene import Portrait, Scene
from bpviz.gui.picture.view import NetworkView
from bpviz.kernels.plan import NO_DROPOUT
from bpviz.teaching.walkthrough.document import Digits
from bpviz.training.dropping import kept_neurons, next_dropout
from bpviz.workbench.bench import Workbench
from bpviz.workbench.quantities import QUANTITIES, per_weight
from bpviz.workbench.state import View

WEIGHT = "Weight"
_PITCH = 29
_ARRANGING_SECONDS = 2.0  # between changes of place, while a network trains
_EFFORT_WHILE_MOVING = 0.05
_MOST_NUMBERED_WEIGHTS = 24
_MASK_SECONDS = 1.2  # a new mask for each update would strobe, so each one that is shown stays


class LivingPicture(NetworkView):
    def __init__(self, bench: Workbench, compute: Callable[..., None]) -> None:
        """`compute` is that of the panel that holds it."""
        super().__init__(bench.select)
        self.bench, self._compute = bench, compute
        self.quantity, self.as_maps, self.with_bars = WEIGHT, False, True
        self.describe = self._describe
        self.room_changed.connect(self._refit)
        self.forget()

    def forget(self) -> None:
        """The data, the network's shape or the theme is new."""
        self.scene = None
        self.shares: np.ndarray | None = None  # each strand's importance
        self._activity: Activity | None = None
        self._portrait: tuple[Diagram, Portrait] | None = None
        self._lighting: Lighting | None = None
        self._flat: np.ndarray | None = None  # the edges' values, if they are not the weights
        self._pointed: int | None = None
        self._measured: object = None
        self._arranged_at = self._masked_at = 0.0
        self._dropout = NO_DROPOUT

    @property
    def moving(self) -> bool:
        return self.view.training or self.bench.playback.replaying

    def map_inputs(self) -> tuple[int, ...]:
        """The one or two inputs that faces can be drawn over."""
        sources = plottable(self.view.run.dataset.encoder)
        if self.shares is not None and len(sources) > 2:
            shares = by_column(self.view.run.dataset.encoder, self.shares)
            sources = sorted(sources, key=lambda source: -shares[source])
        return tuple(sorted(sources[:2]))

    def show_view(self, view: View) -> None:
        self.view, self.classes = view, view.run.problem.classify
        self._show(scenes.diagram_for(self, view, view.selection, _PITCH))
        if (quantity := self.quantity) != WEIGHT:
            self._compute(
                lambda _: per_weight(view, quantity),
                lambda flat: self._take_edges(flat, quantity),
                "edges",
            )
        self._ask_for_portrait()
        self._ask_for_importance()
        self._ask_for_lighting()

    def _refit(self) -> None:
        if self.scene:
            self.show_view(self.view)

    def set_quantity(self, quantity: str) -> None:
        self.quantity, self._flat = quantity, None
        self.show_view(self.view)

    def animate(self) -> None:
        if self.scene and self._pointed != self.bench.state.pointed:
            self._pointed = self.bench.state.pointed
            self._ask_for_lighting()
        if self.scene and self.scene.moving != self.moving:
            self.show_view(self.view)
        super().animate()

    def _ask_for_portrait(self) -> None:
        assert self.scene
        view, diagram, shares, moving = self.view, self.scene.diagram, self.shares, self.moving
        over = self.map_inputs() if self.as_maps else ()
        # Places hold still under the pointer, and under rewind, where the same neurons are watched.
        due = not view.training or time.perf_counter() > self._arranged_at + _ARRANGING_SECONDS
        free = due and not (view.run.rewound or self.in_use or self.bench.playback.replaying)
        columns = strands_of(view.run.dataset.encoder)
        keep = scenes.neurons_of(view.selection, diagram.architecture)

        def work(_: object) -> tuple[Diagram, Diagram, Activity, Portrait]:
            activity = activity_of(view.inside, view.run.dataset, steep_weights(view.run))
            new = diagram
            if free and view.snapshot.updates:
                weights = view.snapshot.weights
                new = arranged(diagram, weights, activity, columns, shares, keep, not moving)
            return diagram, new, activity, portrait_of(new, view, activity, shares, over)

        self._compute(work, lambda found: self._take_portrait(*found), rest=0.08)

    def _take_portrait(
        self, old: Diagram, new: Diagram, activity: Activity, portrait: Portrait
    ) -> None:
        if not self.scene or self.scene.diagram is not old:
            if self.scene:
                self._ask_for_portrait()
            return
        first, self._activity, self._portrait = self._activity is None, activity, (new, portrait)
        self._show(new)
        if new is not old:
            self._arranged_at = time.perf_counter()
        if first or new is not old:
            self._ask_for_lighting()

    def _ask_for_importance(self) -> None:
        view, effort = (
            self.view,
            _EFFORT_WHILE_MOVING if self.moving or self.view.run.rewound else 1,
        )
        if view.run.dataset.encoder.image or self._measured == (key := (view.answering, effort)):
            return
        self._measured = key

        given = bool(view.run.dataset.past)

        def measure(report: Progress) -> np.ndarray:
            shares = importance_shares(view.inside, view.run.dataset, report, effort)
            # Random first weights can beat guessing by luck, which says nothing of the data.
            return shares if view.snapshot.updates or given else np.zeros_like(shares)

        def take(shares: np.ndarray) -> None:
            self.shares = shares
            self._ask_for_portrait()

        self._compute(measure, take, "importance", at_once=effort == 1, rest=0.3)

    def _ask_for_lighting(self) -> None:
        assert self.scene
        view, diagram, activity, row = self.view, self.scene.diagram, self._activity, self._pointed

        def take(lighting: Lighting | None) -> None:
            self._lighting = lighting if self._pointed is not None else None
            if not self.scene:
                return
            if self._lighting and self.scene.diagram is diagram is not self._lighting.diagram:
                self._show(self._lighting.diagram)  # which brings the row's answer into sight
                self._ask_for_portrait()
            else:
                self._show(self.scene.diagram)

        if row is not None and activity:
            self._compute(lambda _: light(diagram, view, activity, row), take, "row", rest=0.08)
        elif self._lighting:
            take(None)

    def _take_edges(self, flat: np.ndarray, quantity: str) -> None:
        if self.scene and quantity == self.quantity:
            self._flat = flat
            self._show(self.scene.diagram)

    def _show(self, diagram: Diagram) -> None:
        view, before = self.view, self.scene
        flat, quantity = (
            (view.snapshot.weights, WEIGHT) if self._flat is None else (self._flat, self.quantity)
        )
        scene = scenes.scene_of(diagram, flat, view.snapshot.settings, quantity.lower())
        scene.mark_steps(steep_weights(view.run))
        scene.note, scene.moving = QUANTITIES[quantity], self.moving
        if before and scene.moving and not scene.steady and 0.5 < scene.scale / before.scale < 1:
            scene.scale = before.scale  # a scale that flips to and fro would look like learning
        if self._portrait and self._portrait[0] is diagram:
            scene.portrait = self._portrait[1]
        lighting = self._lighting if self._lighting and self._lighting.diagram is diagram else None
        if lighting:
            scene.portrait = lighting.portrait
        else:  # a row that is followed gets its answer from all the neurons
            self._mark_dropped(scene)
        if scene.steady:
            self._bring_out(scene, lighting)
        self.show_scene(scene, view.selection)

    def _mark_dropped(self, scene: Scene) -> None:
        """A network that has finished training is shown whole, as it answers."""
        view, now = self.view, time.perf_counter()
        if not view.ready or (view.latest.stopped and not (view.run.rewound or self.moving)):
            return
        due = next_dropout(view.snapshot)
        held = self.moving and due.share == self._dropout.share
        if not held or now > self._masked_at + _MASK_SECONDS:
            self._dropout, self._masked_at = due, now
        words = f"dropped for {'a recent' if self.moving else 'the next'} row"
        scene.mark_dropped(kept_neurons(scene.diagram.architecture, self._dropout), words)

    def _bring_out(self, scene: Scene, lighting: Lighting | None) -> None:
        """Make the edges that carry most stand out, and number those of a small network."""
        whole = not any(stack.folded for stack in scene.diagram.stacks)
        if whole and sum(gap.size for gap in scene.edges) <= _MOST_NUMBERED_WEIGHTS:
            scene.edge_labels = {at: gap.round(2) for at, gap in enumerate(scene.edges)}
            scene.digits = Digits(2)
        if self._activity:
            senders = lighting.senders if lighting else None
            scene.strengths = flows(scene.diagram, scene.edges, self._activity, senders)
            if scene.portrait.inputs:
                scene.strengths[0] = scene.strengths[0] * _weighing(scene.portrait)
            if not scene.edge_labels:
                scene.note = f"bold: {'this row' if lighting else 'the answer'}'s main paths"

    def _describe(self, subject: Neuron | Weight) -> str:
        title, *lines = scenes.describe(subject, self.view).split("\n")
        architecture, encoder = self.view.run.problem.architecture, self.view.run.dataset.encoder
        if isinstance(subject, Weight) or not self._activity:
            return "\n".join([title, *lines])
        words: list[str] = []
        if subject.layer == 0 and self.shares is not None and self.shares.any():
            at = strands_of(encoder)[subject.unit]
            words = [
                f"{strand_names(encoder)[at]} has {self.shares[at]:.0%} of the importance, "
                "by how much the answers suffer when it is shuffled."
            ]
        elif 0 < subject.layer < len(architecture.weighted):
            index = [at for at, layer in enumerate(architecture.layers) if layer.has_weights][
                subject.layer - 1
            ]
            first = self.view.run.problem.layout.views(self.view.snapshot.weights)[0]
            layer = self._activity.layers[index + 1]
            words = neuron_words(self._activity, layer, subject.unit, encoder, first)
        return "\n".join([title, *words, *lines])


def _weighing(portrait: Portrait) -> np.ndarray:
    """An input whose effects cancel further up has strong edges but no importance."""
    bars = [abs(label.bar) for label in portrait.inputs]
    for at, label in enumerate(portrait.inputs):
        if label.minor:
            bars[at] = bars[at - 1]
    return np.sqrt(np.array(bars) + 0.1)
