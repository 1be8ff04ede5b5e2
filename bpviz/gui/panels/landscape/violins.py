"""A histogram for each layer, mirrored about its place, on one shared axis."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem

from bpviz.analysis.spreads import Spread
from bpviz.gui import theme
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.plot import Plot

_HALF_WIDTH = 0.44
_MOST_LABELLED = 10


def _outline(place: int, shares: np.ndarray, edges: np.ndarray) -> QPainterPath:
    # By square roots, or ReLU's heap of zeros would leave the rest too thin to see.
    half = (_HALF_WIDTH * np.sqrt(shares / (shares.max() or 1))).repeat(2)
    heights = edges.repeat(2)[1:-1]
    return pg.arrayToQPath(place + np.r_[half, -half[::-1]], np.r_[heights, heights[::-1]])


class Violins(Plot):
    def lay_out(self, names: list[str], quantity: str, log: bool = False) -> None:
        """On a `log` axis, the share of zeros is written under each layer."""
        look = theme.look
        self.reset("layer", quantity, log=log)
        self.name_ticks(names)
        self._layers, self._log = names, log
        self._shapes = self.add(QGraphicsPathItem(), 1)
        self._shapes.setPen(pg.mkPen(None))
        self._shapes.setBrush(theme.faded(look.muted, 0.7))
        self.medians = self.dots(look.text, size=7)
        self.zeros = [self.note("") for _ in names] if log and len(names) <= _MOST_LABELLED else []
        for note in self.zeros:
            note.setFont(look.font(10))
        self._keys = [("all values", look.muted, "■"), ("median", look.text, "●")]

    def show_spread(self, spread: Spread) -> None:
        edges, count, path = spread.edges, len(self._layers), QPainterPath()
        for place, shares in enumerate(spread.shares):
            path.addPath(_outline(place, shares, edges))
        self._shapes.setPath(path)
        self.medians.move(np.arange(count), spread.medians)
        height, noted = edges[-1] - edges[0], bool(self.zeros) and spread.zeros.max() >= 0.005
        for place, note in enumerate(self.zeros):
            note.setVisible(bool(spread.zeros[place] >= 0.005))
            note.setPos(place, edges[0] - 0.06 * height)
            if note.toPlainText() != (text := f"{spread.zeros[place]:.0%}"):
                note.setText(text)
        self.legend([*self._keys, ("%: exactly 0", "", "")] if noted else self._keys)
        low = edges[0] - (0.12 if noted else 0.03) * height
        self.show_range((-0.6, count - 0.4), (float(low), float(edges[-1] + 0.03 * height)))

        def describe(x: float, y: float) -> str:
            place = min(max(round(x), 0), count - 1)
            at = int(np.searchsorted(edges[1:-1], y))
            start, end = (number(10**v if self._log else v, 2) for v in edges[at : at + 2])
            return (
                f"Layer {place + 1}: {spread.shares[place, at]:.0%} from {start} to {end}; "
                f"{spread.zeros[place]:.0%} are 0"
            )

        self.describe = describe
