"""A perceptron's line on the decision map: where its weighted sum is 0."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg

from bpviz.analysis.probing import grid_over
from bpviz.gui import theme
from bpviz.gui.widgets.plot import Plot
from bpviz.workbench.state import View

# Few points place a straight line exactly. The rest are for inputs such as x², which bend it.
_STEPS = 32


class DividingLine:
    def __init__(self, plot: Plot, sources: tuple[int, int]) -> None:
        self._sources, self._curve = sources, plot.line(theme.look.text, 2.2, z=0.5)
        self.key = ("z = 0", theme.look.text, "―")

    def follow(self, view: View, compute: Callable[..., None]) -> None:
        """`compute` is that of the panel that holds it."""
        compute(lambda _: line_pieces(view, self._sources), self._draw, "line", rest=0.04)

    def _draw(self, ends: np.ndarray) -> None:
        self._curve.setData(*ends.T, connect="pairs")


def line_pieces(view: View, sources: tuple[int, int]) -> np.ndarray:
    """Both ends of each piece in turn, as (ends, 2) in the user's units."""
    model, grid = view.inside, grid_over(view.run.dataset, sources, _STEPS)
    sums = model.network.signals(grid.rows.compact(model.encoder, model.dtype))[0].z
    pieces = pg.isocurve(np.nan_to_num(sums).reshape(grid.shape).T, 0)
    cells = np.reshape(pieces, (-1, 2)).T - 0.5  # it counts from the middle of a pixel
    pairs = zip(cells, grid.axes, strict=True)
    return np.column_stack([np.interp(at, range(len(axis)), axis) for at, axis in pairs])
