"""Rows at their codes, in the colours of their labels."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from bpviz.analysis.codes import plane_of
from bpviz.analysis.grouping import grouping_of, groups_in
from bpviz.data.dataset import Dataset
from bpviz.drawing.answer_colours import group_colours
from bpviz.gui import theme
from bpviz.gui.following import follow_rows
from bpviz.gui.widgets.basics import Choice, column, number, row
from bpviz.gui.widgets.plot import Plot, span_of
from bpviz.model.halves import code_names
from bpviz.network.architecture import Architecture
from bpviz.workbench.bench import Workbench


class CodeAxes(QWidget):
    """Which two numbers of the code are drawn. It shows only where there is a choice."""

    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self.across, self.up = Choice("Code across", changed), Choice("Code up", changed)
        self.setLayout(row(self.across, self.up, spacing=4))
        self.names: list[str] = []

    def offer(self, architecture: Architecture) -> None:
        if self.names != (names := code_names(architecture)):
            self.names, options = names, [(name, at) for at, name in enumerate(names)]
            self.across.offer(options, 0)
            self.up.offer(options, min(1, len(names) - 1))
        self.setVisible(len(names) > 2)

    @property
    def value(self) -> tuple[int, int]:
        return self.across.value, self.up.value


class CodeMap(QWidget):
    def __init__(self, bench: Workbench, changed: Callable[[], object]) -> None:
        super().__init__()
        self.axes, self.plot = CodeAxes(changed), Plot("Map of the codes")
        follow_rows(self.plot, bench)
        self.setLayout(column(self.axes, (self.plot, 1), spacing=4))

    def lay_out(self, dataset: Dataset, rows: np.ndarray, hollow: np.ndarray | None = None) -> None:
        """`hollow` marks validation rows among training rows."""
        (across, up), names, grouping = self.axes.value, self.axes.names, grouping_of(dataset)
        self.plot.reset(names[across], "spread out, to be seen" if across == up else names[up])
        colours = group_colours(grouping)
        keys = [(name, c, "●") for name, c in zip(grouping.classes, colours, strict=False)]
        if not keys:
            low, high = number(grouping.edges[0], 3), number(grouping.edges[-1], 3)
            keys = [(f"{grouping.target} {low}", colours[0], "●"), (high, colours[-1], "●")]
        marked = hollow is not None and hollow.any()
        self.plot.legend([*keys, *[("validation", theme.look.muted, "○")] * bool(marked)])
        groups, self._rows = groups_in(dataset, rows), rows
        self.dots = self.plot.row_dots(rows, colours, groups, hollow if marked else False)

    def show_codes(self, codes: np.ndarray) -> None:
        across, up = plane_of(codes, self.axes.value, self._rows)
        self.plot.show_range(span_of(across), span_of(up))
        self.dots.move(across, up)
