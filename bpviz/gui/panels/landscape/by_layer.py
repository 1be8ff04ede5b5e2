"""Each layer's activations and deltas at the cursor, and the size of its gradient over time."""

import numpy as np
from PySide6.QtCore import Qt

from bpviz.analysis.landscape import gradient_sizes
from bpviz.analysis.spreads import Spreads, spreads_of
from bpviz.drawing.palette import as_hex
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.landscape.violins import Violins
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Elided, column, label, row, set_tone
from bpviz.gui.widgets.plot import Plot, log10, span_of
from bpviz.workbench.bench import Workbench

_LABEL_ROOM = 0.075  # of the plot's height


def _apart(heights: np.ndarray, gap: float, top: float) -> np.ndarray:
    """Places for labels, in the same order as these heights and at least `gap` apart."""
    order, steps = np.argsort(-heights), gap * np.arange(len(heights))
    places = np.empty(len(heights))
    places[order] = np.minimum.accumulate(np.minimum(heights[order], top) + steps) - steps
    return places


class ByLayerPage(Panel):
    id = "landscape by layer"
    title = "By layer"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.activations, self.deltas = Violins("Activations by layer"), Violins("Deltas by layer")
        self.gradients = Plot("Gradient size by layer")
        plots = {
            "Activations, going forwards": self.activations,
            "Deltas, coming back": self.deltas,
            "Gradient size over time": self.gradients,
        }
        self.remarks = [Elided(tone="muted", lines=2) for _ in plots]
        for remark in self.remarks:
            remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        columns = [
            (column(label(title, "title"), (plot, 1), remark, spacing=2), 1)
            for (title, plot), remark in zip(plots.items(), self.remarks, strict=True)
        ]
        self.setLayout(row(*columns, spacing=2 * GAP))

    def rebuild(self) -> None:
        look, count = theme.look, len(self.view.run.problem.architecture.weighted)
        names = [*map(str, range(1, count)), "out"]
        self.activations.lay_out(names, "activation")
        self.deltas.lay_out(names, "size of δ", log=True)
        plot = self.gradients
        plot.reset("epoch", "size on a typical row", log=True)
        # Layers are not classes, so they are told apart by depth of grey and by name.
        greys = [as_hex(*grey) for grey in look.inked(np.linspace(1, 0.35, count))]
        self._lines = [(plot.line(grey, 1.8), plot.dots(grey)) for grey in greys]
        self._labels = [plot.note(name) for name in names]
        self._cursor = plot.marker(look.muted, dashed=True)
        ends = [("layer 1", greys[0], "―"), ("output layer", greys[-1], "―")]
        plot.legend(ends if count > 1 else ends[1:])
        for remark in self.remarks:
            remark.say("")
            remark.setFixedHeight(2 * remark.fontMetrics().height() + 2)
        self._for_gradients: object = None
        self._for_spreads: object = None

    def refresh(self) -> None:
        view = self.view
        if self._for_gradients != (key := (view.run, view.latest, view.ready)):
            self._for_gradients = key
            self.compute(
                lambda report: gradient_sizes(view.run, report),
                lambda found: self._draw_gradients(*found),
                rest=0.3,
            )
        if self._for_spreads != (moment := (view.snapshot, view.ready)):
            self._for_spreads, rule = moment, view.snapshot.settings.rule
            self.compute(
                lambda _: spreads_of(view.run.problem, view.snapshot.weights, rule),
                self._draw_spreads,
                "spreads",
                rest=0.08,
            )

    def _remark(self, index: int, fault: str, otherwise: str) -> None:
        self.remarks[index].say(fault or otherwise)
        set_tone(self.remarks[index], "warning" if fault else "muted")

    def _draw_spreads(self, spreads: Spreads) -> None:
        self.activations.show_spread(spreads.activations)
        self.deltas.show_spread(spreads.deltas)
        self._cursor.setValue(self.view.snapshot.epoch)
        about = f"On {spreads.rows:,} training rows. A shape is wider where more values lie."
        self._remark(0, spreads.activations.fault, about)
        self._remark(
            1, spreads.deltas.fault, "Layers at a like height hear the error equally well."
        )

    def _draw_gradients(self, epochs: np.ndarray, sizes: np.ndarray) -> None:
        heights, end = log10(sizes), float(epochs[-1])
        for values, (line, dot) in zip(heights, self._lines, strict=True):
            finite = np.isfinite(values)
            line.setData(epochs[finite], values[finite])
            dot.move(epochs[-1:], values[-1:])
        known = heights[np.isfinite(heights)]
        low, high = span_of(known, margin=0.1) if len(known) else (-4.0, 0.0)
        shown = np.flatnonzero(np.isfinite(heights[:, -1]))
        gap, width = (high - low) * min(_LABEL_ROOM, 0.9 / len(sizes)), end or 1
        places = dict(zip(shown, _apart(heights[shown, -1], gap, high - gap / 2), strict=True))
        for index, text in enumerate(self._labels):
            text.setVisible(index in places)
            text.setPos(end + 0.09 * width, places.get(index, 0))
        low = min([low, *(place - gap / 2 for place in places.values())])
        self.gradients.show_range((-0.03 * width, 1.17 * width), (float(low), high))
        idle = int((sizes[:, -1] == 0).sum())
        fault = f"No gradient at all in {idle} of {len(sizes)} layers." if idle else ""
        self._remark(2, fault, "A layer whose line sinks far below the rest hardly learns.")
