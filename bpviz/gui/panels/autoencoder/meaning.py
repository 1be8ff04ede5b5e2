"""What an autoencoder's code stands for: the rows that its second half makes of made-up codes."""

import numpy as np
from PySide6.QtGui import QResizeEvent

from bpviz.analysis.codes import Tour, as_inks, tour
from bpviz.analysis.probing import sample_of
from bpviz.analysis.reconstruction import column_weights, mean_row
from bpviz.drawing.names import cut, short_names
from bpviz.gui import theme
from bpviz.gui.panels.autoencoder.code_map import CodeAxes
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import column, label, row
from bpviz.gui.widgets.plot import Plot, span_of
from bpviz.workbench.bench import Workbench

_PICTURES_ACROSS, _CURVE_STEPS, _MOST_CURVES, _ROOM_FOR_NAMES = 14, 60, 8, 0.4
_FAINT = 0.3


class MeaningPanel(Panel):
    id = "meaning"
    title = "Code"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.caption, self.axes = label("", "muted", wrap=True), CodeAxes(self.redo)
        self.plots = [Plot("What the code stands for") for _ in range(2)]
        plots = row(*((plot, 1) for plot in self.plots))
        self.setLayout(column(row((self.caption, 1), self.axes), (plots, 1), margin=GAP, spacing=4))

    def rebuild(self) -> None:
        encoder = self.view.run.dataset.encoder
        self.axes.offer(self.view.run.problem.architecture)
        self._axes = tuple(dict.fromkeys(self.axes.value))
        self.plots[1].setVisible(len(self._axes) == 2 and not encoder.image)
        words = "The columns that move most as one number of the code varies."
        if encoder.image:
            words = "The picture made at each place on the map, faint where no row lies."
        self.caption.setText(
            words + " Other numbers stay at their median." * self.axes.isVisibleTo(self)
        )
        for plot in self.plots:
            plot.reset("", "")

    def refresh(self) -> None:
        view, axes = self.view, self._axes
        rows = sample_of(view.run.dataset).rows
        if image := view.run.dataset.encoder.image:
            # As many lines as leave the pictures about their own shape.
            shape = self.height() / self.width() * image[1] / image[0]
            steps = _PICTURES_ACROSS, int(np.clip(_PICTURES_ACROSS * shape * 0.85, 3, 20))
            self.compute(
                lambda _: tour(view.model, rows, axes, steps),
                self._draw_pictures,
                rest=0.15,
            )
        else:
            self.compute(
                lambda _: [tour(view.model, rows, (at,), [_CURVE_STEPS]) for at in axes],
                self._draw_curves,
                rest=0.15,
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Also the first, since a new panel is refreshed before it has been given its size."""
        if self._built_for:
            self.refresh()

    def _draw_pictures(self, found: Tour) -> None:
        plot, names = self.plots[0], [self.axes.names[at] for at in self._axes]
        inks = as_inks(self.view.run.dataset, found.values)
        inks[~found.inhabited] *= _FAINT
        # Each pixel is repeated, since the plot would otherwise blur it.
        times = max(48 // max(inks.shape[1:]), 1)
        inks = np.pad(inks.repeat(times, 1).repeat(times, 2), ((0, 0), (3, 3), (3, 3)))
        lines = inks[:, ::-1].reshape(-1, _PICTURES_ACROSS, *inks.shape[1:])
        sheet = np.vstack([np.hstack(list(line)) for line in lines])
        spans = [span_of(own, margin=0.5 / (len(own) - 1)) for own in found.places]
        across, up = spans[0], spans[1] if spans[1:] else (0.0, 1.0)
        plot.reset(names[0], names[1] if names[1:] else "", grid=False)
        x, y = np.linspace(*across, sheet.shape[1]), np.linspace(*up, len(sheet))
        plot.picture().cover(theme.look.inked(sheet), x, y)
        plot.show_range(across, up if spans[1:] else (-3.0, 4.0))

    def _draw_curves(self, tours: list[Tour]) -> None:
        encoder, look = self.view.run.dataset.encoder, theme.look
        names = short_names(encoder.targets)
        for plot, axis, ((x,), values, _) in zip(self.plots, self._axes, tours, strict=False):
            moves = (values - mean_row(encoder)) * column_weights(encoder)
            moves = np.nan_to_num(moves).clip(-1e29, 1e29)
            shown = np.argsort(-np.ptp(moves, axis=0))[:_MOST_CURVES]
            plot.reset(self.axes.names[axis], "from the mean, scaled")
            low, high = span_of(x, margin=0.02)
            plot.show_range((low, high + _ROOM_FOR_NAMES * (high - low)), span_of(moves[:, shown]))
            ends = []
            for rank, at in enumerate(shown[np.argsort(moves[-1, shown])]):
                colour = look.muted if rank % 2 else look.text
                plot.line(colour, 1.6, x, moves[:, at])
                ends.append((cut(names[at], 14), colour, x[-1], moves[-1, at]))
            plot.name_ends(ends)
