"""Every weight: as heat maps, as pictures, as numbers to edit, or in the formula."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QStackedWidget

from bpviz.analysis.activity import steep_weights
from bpviz.analysis.frozen import Frozen
from bpviz.analysis.naming import Neuron, Weight, neuron_name, source_name
from bpviz.errors import InputError
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Choice, Elided, Segments, column, holder, row
from bpviz.gui.widgets.formula import FormulaPage
from bpviz.gui.widgets.heat import Heat, HeatMaps, scale_of
from bpviz.gui.widgets.member_note import MemberNote
from bpviz.gui.widgets.tables import Cells
from bpviz.gui.widgets.tiles import Tiles
from bpviz.report.formula import formula_of
from bpviz.workbench.bench import Workbench
from bpviz.workbench.keys import with_keys
from bpviz.workbench.quantities import QUANTITIES, per_weight
from bpviz.workbench.typed import parse_matrix, parse_number

HEAT, PICTURES, NUMBERS, FORMULA = "Heat maps", "Pictures", "Numbers", "Formula"
_MOST_TILES, _MOST_MAPS = 240, 8


class WeightsPanel(Panel):
    id = "weights"
    title = "Weights"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.form = Segments((PICTURES, HEAT, NUMBERS, FORMULA), self.redo)
        self.quantity, self.layer = Choice("Quantity", self.redo, 11), Choice("Layer", self.redo, 7)
        self.quantity.offer(zip(QUANTITIES, QUANTITIES, strict=True))
        self.caption = Elided(tone="muted")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.heat, self.tiles, self.table = (
            HeatMaps("Weight heat maps"),
            Tiles("Weights as pictures", largest=180),
            Cells("Weights", whole_rows=False),
        )
        self.heat.picked.connect(
            lambda layer, to, source: bench.select(self._weight(layer + 1, to, source))
        )
        self.tiles.picked.connect(lambda unit: bench.select(Neuron(1, unit)))
        self.table.picked.connect(
            lambda to, source: bench.select(self._weight(self.layer.value, to, source))
        )
        self.table.least_width = 120
        self.table.paste = lambda text: bench.attempt(self._paste, text)
        self.table.turn_page = self._turn_to_layer
        self.freeze_layer, self.freeze_biases = (
            QCheckBox("Freeze this layer"),
            QCheckBox("Freeze all biases"),
        )
        for box in self.freeze_layer, self.freeze_biases:
            box.clicked.connect(self._freeze)
        hint = Elided(
            with_keys("Type in a cell and Tab to the next, or paste a matrix. Ctrl+Z undoes."),
            "muted",
        )
        editor = column(
            row(self.layer, self.freeze_layer, self.freeze_biases, STRETCH), (self.table, 1), hint
        )
        self.formula = FormulaPage(bench)
        self._pages = {
            PICTURES: self.tiles, HEAT: self.heat, NUMBERS: holder(editor), FORMULA: self.formula,
        }  # fmt: skip
        self.pages = QStackedWidget()
        for page in self._pages.values():
            self.pages.addWidget(page)
        self.note = MemberNote(bench)
        self.setLayout(
            column(
                self.note,
                row(self.form, (self.caption, 1), self.quantity),
                (self.pages, 1),
                margin=GAP // 2,
            )
        )

    def rebuild(self) -> None:
        architecture = self.view.run.problem.architecture
        pictures = architecture.image and architecture.layers[0].has_weights
        self.form.allow([PICTURES, HEAT, NUMBERS] if pictures else [HEAT, NUMBERS, FORMULA])
        self.quantity.setVisible(self.form.value != FORMULA)
        self.formula.show_formula(None)
        self.layer.offer((f"Layer {n}", n) for n in range(1, len(architecture.weighted) + 1))
        self.pages.setCurrentWidget(self._pages[self.form.value])
        self.freeze_biases.setVisible(architecture.bias)
        self.heat.show_maps([])
        self.table.fill((), 0, str)

    def refresh(self) -> None:
        view, quantity = self.view, self.quantity.value
        self.note.show_view(view)
        if self.form.value == FORMULA:
            self._show_formula()
            return
        frozen = Frozen.of(view.snapshot.settings, view.run.problem.architecture)
        self.freeze_layer.setChecked(self.layer.value in frozen.layers)
        self.freeze_biases.setChecked(frozen.biases)
        notes = [f"{frozen.names} frozen" if frozen.names else "", QUANTITIES[quantity]]
        self.caption.say("  ·  ".join(filter(None, notes)))
        if quantity == "Weight" and not view.training:
            self._show(view.snapshot.weights)
        else:
            self.compute(
                lambda _: per_weight(view, quantity),
                self._show,
                rest=0.03 if view.run.problem.layout.size < 20_000 else 0.1,
            )

    def start_typing(self) -> None:
        self.form.buttons[NUMBERS].click()
        self.table.setFocus()
        self.table.setCurrentIndex(self.table.cells.index(0, 0))

    def _show_formula(self) -> None:
        model = self.view.model
        self.caption.say("" if model.encoder.framing else "From raw inputs to the answer")
        if self.view.committee:
            self.note.hide()  # this page is about the whole
        if not self.formula.refuses(model):
            self.compute(lambda _: formula_of(model), self.formula.show_formula, rest=0.5)

    def _turn_to_layer(self, forward: bool) -> bool:
        """Typing goes on in the next layer. After the last, Space is free to train."""
        place = self.layer.currentIndex() + (1 if forward else -1)
        if self.quantity.value != "Weight" or place < 0:
            return False
        if place == self.layer.count():
            self.setFocus()
            self.bench.state.say("That was the last weight. Space trains.")
            return True
        self.layer.setCurrentIndex(place)
        self.redo()
        self._show(self.view.snapshot.weights)  # at once, even while training
        self.table.setCurrentIndex(self.table.corner(last=not forward))
        return True

    def _weight(self, layer: int, to: int, source: int) -> Weight:
        inputs = self.view.run.problem.architecture.weighted[layer - 1].inputs
        return Weight(layer, to, source if source < inputs else None)

    def _names(self, layer: int) -> tuple[Callable[[int], str], Callable[[int], str]]:
        architecture, encoder = self.view.run.problem.architecture, self.view.run.dataset.encoder

        def short(name: str, number: int) -> str:
            inner = 0 < number < len(architecture.weighted)
            return (
                name.removesuffix(f" of layer {number}").replace("neuron ", "n") if inner else name
            )

        return (
            lambda to: short(neuron_name(Neuron(layer, to), architecture, encoder), layer),
            lambda at: short(
                source_name(self._weight(layer, 0, at), architecture, encoder), layer - 1
            ),
        )

    def _show(self, flat: np.ndarray) -> None:
        problem, chosen = self.view.run.problem, self.view.selection
        views, steep = problem.layout.views(flat), self._steep()

        def matrix(layer: int) -> np.ndarray:
            weights, biases = views[layer - 1]
            return np.vstack([weights.T, biases]).T if problem.architecture.bias else weights

        if self.form.value == PICTURES:
            first = problem.architecture.layers[0]
            shape = (first.size, first.size) if first.size else problem.architecture.image or ()
            tiles = views[0].W[:_MOST_TILES].reshape(-1, *shape)
            marked = chosen[1] if chosen and chosen.layer == 1 else None
            self.tiles.show_tiles(theme.look.signed(tiles / scale_of(tiles)), marked=marked)
        elif self.form.value == HEAT:
            layers = range(1, min(len(views), _MOST_MAPS) + 1)
            self.heat.show_maps(
                [
                    Heat(
                        f"Layer {n}",
                        matrix(n),
                        *self._names(n),
                        marked=self._marked(n),
                        apart=steep if n == 1 else None,
                    )
                    for n in layers
                ]
            )
        elif not (self.view.training and self.table.state() == Cells.State.EditingState):
            lowest, *rest = map(matrix, range(1, len(views) + 1))
            scale = scale_of(lowest if steep is None else lowest[~steep], *rest)
            self._show_numbers(matrix(self.layer.value), scale)

    def _steep(self) -> np.ndarray | None:
        """The first layer's cells that would swamp the scale: each step's weight, and its bias."""
        steep = steep_weights(self.view.run) if self.quantity.value == "Weight" else None
        return None if steep is None else np.column_stack([steep, steep.any(axis=1)])

    def _marked(self, layer: int) -> tuple[int | None, int | None] | None:
        chosen, architecture = self.view.selection, self.view.run.problem.architecture
        if isinstance(chosen, Weight) and chosen.layer == layer:
            return chosen.to, architecture.weighted[
                layer - 1
            ].inputs if chosen.source is None else chosen.source
        if isinstance(chosen, Neuron) and chosen.layer == layer:
            return chosen.unit, None
        if (
            isinstance(chosen, Neuron)
            and chosen.layer == layer - 1
            and not architecture.convolutional
        ):
            return None, chosen.unit
        return None

    def _show_numbers(self, values: np.ndarray, scale: float) -> None:
        layer = self.layer.value
        to_name, from_name = self._names(layer)
        figures = 9 if values.dtype == np.float64 else 6

        def edit(to: int, source: int, text: str) -> None:
            self.bench.editor.set_weights(
                {self._weight(layer, to, source): parse_number(text, "A weight")}
            )

        self.table.fill(
            [from_name(source) for source in range(values.shape[1])],
            len(values),
            lambda to, source: f"{values[to, source]:.{figures}g}",
            row_name=to_name,
            left=lambda _: False,
            fill=lambda to, source: theme.shade(
                np.clip(values[to, source] / scale, -1.5, 1.5) * 0.4
            ),
            edit=(lambda *cell: self.bench.attempt(edit, *cell))
            if self.quantity.value == "Weight"
            else None,
        )

    def _paste(self, text: str) -> None:
        """At the current cell; a matrix of the layer's full height goes to the top left."""
        cells, here, model = parse_matrix(text), self.table.currentIndex(), self.table.cells
        whole = (
            len(cells) == model.count
            and len(cells[0]) >= len(model.headers) - 1
            and len(cells) * len(cells[0]) > 1
        )
        top, left = (0, 0) if whole or not here.isValid() else (here.row(), here.column())
        if top + len(cells) > model.count or left + len(cells[0]) > len(model.headers):
            raise InputError(
                f"A {len(cells)}×{len(cells[0])} matrix does not fit there. This layer has "
                f"{model.count} rows, one for each neuron, and {len(model.headers)} columns."
            )
        values = {
            self._weight(self.layer.value, top + r, left + c): value
            for r, line in enumerate(cells)
            for c, value in enumerate(line)
        }
        self.bench.editor.set_weights(values)

    def _freeze(self) -> None:
        boxes = {str(self.layer.value): self.freeze_layer, "biases": self.freeze_biases}
        kept = [word for word in self.view.snapshot.settings.freeze or () if word not in boxes]
        frozen = kept + [word for word, box in boxes.items() if box.isChecked()]
        self.bench.attempt(self.bench.editor.change, freeze=sorted(frozen) or None)
