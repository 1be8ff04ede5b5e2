"""Gradient size by layer over time, and a slice of the error surface."""

import numpy as np

from bpviz.analysis.landscape import Surface, error_surface, gradient_sizes, most_travelled
from bpviz.analysis.naming import Weight, weight_name
from bpviz.data.table import Progress
from bpviz.drawing.palette import NEGATIVE, class_colour
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Choice, Elided, column, label, number, row
from bpviz.gui.widgets.plot import Plot, log10, span_of
from bpviz.workbench.bench import Workbench

_MOST_LISTED, _BANDS, _FINER = 200, 14, 6


def _enlarged(values: np.ndarray) -> np.ndarray:
    for _ in range(2):
        places = np.linspace(0, values.shape[1] - 1, values.shape[1] * _FINER)
        values = np.array([np.interp(places, np.arange(len(line)), line) for line in values]).T
    return values


class LandscapePanel(Panel):
    id = "landscape"
    title = "Landscape"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.gradients, self.surface = Plot("Gradient size by layer"), Plot("Error surface")
        self.axes = [Choice(name, self._choose, 10) for name in ("Weight across", "Weight up")]
        left = column(
            label("Gradient size by layer", "title"),
            Elided(
                "Where a lower layer's line sinks far below the rest, its gradients vanish.",
                "muted",
            ),
            (self.gradients, 1),
            spacing=4,
        )
        self.caption = Elided(tone="muted")
        right = column(
            row(label("Error surface", "title"), *((axis, 1) for axis in self.axes)),
            self.caption,
            (self.surface, 1),
            spacing=4,
        )
        self.setLayout(row((left, 1), (right, 1), margin=GAP, spacing=2 * GAP))

    def rebuild(self) -> None:
        self._pair: list[Weight] = []  # empty until the user chooses
        self._selection: object = None
        self._for_gradients: object = None
        self._for_surface: object = None
        for axis in self.axes:
            axis.offer(())
        self.gradients.reset("epoch", "size on a typical row", log=True)
        self.surface.reset("", "")
        self._cursor = self.gradients.marker(theme.look.text)

    def refresh(self) -> None:
        view = self.view
        if self._for_gradients != (key := (view.run, view.latest, view.ready)):
            self._for_gradients = key
            self.compute(
                lambda report: gradient_sizes(view.run, report),
                lambda found: self._draw_gradients(*found),
                rest=0.3,
            )
        self._cursor.setValue(view.snapshot.epoch)
        if isinstance(view.selection, Weight) and view.selection != self._selection:
            other = next(w for w in self._pair or most_travelled(view.run) if w != view.selection)
            self._pair = [view.selection, other]
        self._selection = view.selection
        if self._for_surface != (wanted := (view.snapshot, self._pair, view.ready)):
            self._for_surface, pair = wanted, self._pair

            def work(report: Progress) -> tuple[list[Weight], Surface]:
                chosen = pair or most_travelled(view.run)
                return chosen, error_surface(view.run, view.snapshot, chosen, report)

            self.compute(
                work,
                lambda found: self._draw_surface(*found),
                "surface",
                at_once=not view.training,
                rest=0.5,
            )

    def _choose(self) -> None:
        if self.axes[0].value != self.axes[1].value:
            self._pair = [axis.value for axis in self.axes]
            self.refresh()

    def _draw_gradients(self, epochs: np.ndarray, sizes: np.ndarray) -> None:
        plot, heights = self.gradients, log10(sizes)
        plot.reset("epoch", "size on a typical row", log=True)
        plot.show_range(
            span_of(epochs, margin=0.01) if epochs[-1] else (-0.1, 1),
            span_of(heights[np.isfinite(heights)], margin=0.1),
        )
        for index, values in enumerate(heights):
            finite = np.isfinite(values)
            plot.line(class_colour(index), 1.8, epochs[finite], values[finite])
            plot.dots(class_colour(index), x=epochs[finite][-1:], y=values[finite][-1:])
        plot.legend(
            [(f"layer {index + 1}", class_colour(index), "―") for index in range(len(sizes))]
        )
        self._cursor = plot.marker(theme.look.text, at=self.view.snapshot.epoch)

    def _offer(self, pair: list[Weight]) -> None:
        """Every weight of a small network. In a large one, select others on the picture."""
        architecture, encoder = self.view.run.problem.architecture, self.view.run.dataset.encoder
        listed = pair
        if architecture.weight_count <= _MOST_LISTED:
            listed = [
                Weight(number, to, source)
                for number, layer in enumerate(architecture.weighted, 1)
                for to in range(layer.units)
                for source in [*range(layer.inputs), *[None] * architecture.bias]
            ]
        for axis, chosen in zip(self.axes, pair, strict=True):
            if not axis.view().isVisible():
                axis.offer(
                    ((f"{w}  {weight_name(w, architecture, encoder)}", w) for w in listed), chosen
                )

    def _draw_surface(self, pair: list[Weight], surface: Surface) -> None:
        self._offer(pair)
        plot, look = self.surface, theme.look
        self.caption.say("A slice: all other weights are held as they are at the cursor.")
        heights = _enlarged(np.log10(np.nan_to_num(surface.errors, nan=1e30).clip(1e-12, 1e30)))
        bands = (
            np.floor((heights.max() - heights) / (np.ptp(heights) or 1) * (_BANDS - 0.01)) / _BANDS
        )
        plot.reset(str(pair[0]), str(pair[1]), grid=False)
        x, y = (np.linspace(axis[0], axis[-1], len(heights)) for axis in (surface.x, surface.y))
        plot.picture().cover(look.signed(bands * 0.9), x, y)
        plot.show_range(span_of(x, margin=0), span_of(y, margin=0))
        plot.line(NEGATIVE, 2, *surface.path)
        plot.dots(NEGATIVE, True, 8, *surface.path[:, :1])
        plot.dots(look.text, False, 10, *surface.here[:, None])
        plot.legend(
            [
                ("path", NEGATIVE, "―"),
                ("start", NEGATIVE, "○"),
                ("cursor", look.text, "●"),
                ("lower error", look.accent, "●"),
            ]
        )

        def describe(across: float, up: float) -> str:
            error = surface.errors[
                np.abs(surface.y - up).argmin(), np.abs(surface.x - across).argmin()
            ]
            return (
                f"{number(across, 3)}, {number(up, 3)}: "
                f"error {number(error)} on {surface.rows:,} training rows"
            )

        plot.describe = describe
