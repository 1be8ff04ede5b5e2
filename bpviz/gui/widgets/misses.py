"""The rows that a model answers worst, as a table or as pictures."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from bpviz.analysis.pictures import framing_of, raw_pixels
from bpviz.analysis.score_text import percent
from bpviz.analysis.scores import Predictions
from bpviz.data.dataset import Dataset
from bpviz.gui import theme
from bpviz.gui.following import follow_rows
from bpviz.gui.widgets.basics import Elided, between_text, column, number
from bpviz.gui.widgets.rows import RowCells, RowTiles
from bpviz.workbench.bench import Workbench
from bpviz.workbench.results import ERROR_BAR, Ends

_MOST_PICTURES = 30


class Misses(QWidget):
    """`order` indexes the rows of `found`, worst first."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.caption = Elided(tone="title")
        self.rows, self.gallery = RowCells("Rows"), RowTiles("Pictures of the rows", 64)
        self.rows.row_chosen.connect(self.rows.row_clicked)  # there is nothing else to click for
        for source in self.rows, self.gallery:
            follow_rows(source, bench)
        self.setLayout(column(self.caption, (self.rows, 1), (self.gallery, 1), spacing=2))
        self.clear()

    def clear(self) -> None:
        self.caption.say("")
        self.rows.fill((), 0, str)
        self.gallery.hide()

    def show_quantities(
        self,
        dataset: Dataset,
        found: Predictions,
        order: np.ndarray,
        target: int,
        ends: Ends | None = None,
    ) -> None:
        self.caption.say("The largest errors first")

        def cells(at: int) -> list[str]:
            actual, predicted = found.actual[at, target], found.predicted[at, target]
            bar = [between_text(ends[0][at, target], ends[1][at, target])] if ends else []
            return [number(actual), number(predicted), *bar, number(actual - predicted, 3)]

        headers = ["actual", "predicted", *([ERROR_BAR] if ends else []), "residual"]
        self._list(dataset, found, order, headers, cells)

    def show_classes(
        self, dataset: Dataset, found: Predictions, order: np.ndarray, cell: tuple[int, int] | None
    ) -> None:
        """The mistakes and then the closest calls; or the rows in one cell of the confusion."""
        classes, shares = dataset.encoder.classes, found.probabilities
        assert shares is not None
        chosen, words = found.actual != found.predicted, "wrong"
        if cell:
            chosen = (found.actual == cell[0]) & (found.predicted == cell[1])
            words = f"are {classes[cell[0]]} and taken for {classes[cell[1]]}"
        words = f"{chosen.sum():,} of {len(chosen):,} rows {words}"
        if dataset.encoder.image:
            self._picture(dataset, found, order[chosen[order]], words)
            return
        self.caption.say(words if cell else f"{words}, then the closest calls")

        def cells(at: int) -> list[str]:
            actual, predicted = found.actual[at], found.predicted[at]
            return [classes[actual], classes[predicted], percent(shares[at, predicted])]

        listed = order[chosen[order]] if cell else order
        self._list(dataset, found, listed, ("actual", "predicted", "sure"), cells, ~chosen)

    def _list(
        self,
        dataset: Dataset,
        found: Predictions,
        order: np.ndarray,
        headers: Sequence[str],
        cells: Callable[[int], list[str]],
        faint: np.ndarray | None = None,
    ) -> None:
        table, rows, own = dataset.table, found.rows[order], len(headers)

        def text(line: int, place: int) -> str:
            if place < own:
                return cells(order[line])[place]
            return table.columns[place - own].text(rows[line])

        self.rows.show()
        self.rows.row_at = lambda line: int(rows[line])
        self.rows.fill(
            [*headers, *table.names],
            len(rows),
            text,
            row_name=lambda line: str(rows[line] + 1),
            left=lambda place: place < 2 and bool(dataset.encoder.classes),
            ink=lambda line, _: (
                theme.look.muted if faint is not None and faint[order[line]] else None
            ),
        )
        self.rows.widen(range(own))

    def _picture(self, dataset: Dataset, found: Predictions, order: np.ndarray, words: str) -> None:
        cut = len(order) > _MOST_PICTURES
        self.caption.say(f"{words}; the worst {_MOST_PICTURES} shown" if cut else words)
        order, classes = order[:_MOST_PICTURES], dataset.encoder.classes
        framing, rows = framing_of(dataset), found.rows[order]
        inks = (raw_pixels(dataset, rows) - framing.paper) / (framing.ink - framing.paper)
        captions = [f"{classes[found.actual[at]]}→{classes[found.predicted[at]]}" for at in order]
        self.rows.hide()
        self.gallery.show()
        self.gallery.row_at = lambda tile: int(rows[tile])
        self.gallery.show_tiles(theme.look.inked(inks), captions, self.gallery.marked)
