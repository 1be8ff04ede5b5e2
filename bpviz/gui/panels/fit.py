"""What the network has learnt so far, drawn over the data."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from bpviz.analysis.probing import InputGrid, grid_over, sample_of, telling_inputs
from bpviz.drawing.palette import NEGATIVE, POSITIVE, series_colour
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Choice, column, number, row
from bpviz.gui.widgets.heat import HeatMaps
from bpviz.gui.widgets.plot import Plot, span_of, widened
from bpviz.gui.widgets.score_plots import confusion_heat
from bpviz.model import RawRows, TableRows
from bpviz.workbench.bench import Workbench

MAP, CURVE, AGAINST, CONFUSION = (
    "Decision map",
    "Fitted curve",
    "Predicted against actual",
    "Confusion",
)
_MAP_STEPS, _CURVE_STEPS = 96, 200
_MOST_CLASSES = 30


class FitPanel(Panel):
    id = "fit"
    title = "Fit"
    area = "side"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.mode = Choice("Kind of plot", self.redo, 10)
        self.target = Choice("Target", self.redo)
        self.across, self.up = Choice("Input across", self.redo), Choice("Input up", self.redo)
        self.plot, self.heat, self.pages = (
            Plot("Fit"),
            HeatMaps("Confusion matrix"),
            QStackedWidget(),
        )
        self.pages.addWidget(self.plot)
        self.pages.addWidget(self.heat)
        controls = row((self.mode, 1), self.target, spacing=4), row(self.across, self.up, spacing=4)
        self.setLayout(column(*controls, (self.pages, 1), margin=GAP // 2, spacing=4))
        self._columns: object = None

    def rebuild(self) -> None:
        run = self.view.run
        encoder, self._sample = run.dataset.encoder, sample_of(run.dataset)
        if self._columns != (
            columns := ([s.name for s in encoder.inputs], encoder.targets, encoder.task)
        ):
            self._columns = columns
            self._offer(telling_inputs(run.dataset, self._sample))
        mode, choices = self.mode.value, self.across.count()
        self.across.setVisible(mode in (MAP, CURVE) and choices > (2 if mode == MAP else 1))
        self.up.setVisible(mode == MAP and choices > 2)
        self.target.setVisible(len(encoder.targets) > 1)
        self.pages.setCurrentWidget(self.heat if mode == CONFUSION else self.plot)
        self._rows: RawRows = self._sample.rows
        self._draw = {
            MAP: self._map,
            CURVE: self._curve,
            AGAINST: self._against,
            CONFUSION: self._confusion,
        }[mode]()

    def refresh(self) -> None:
        model, rows = self.view.model, self._rows

        def work(_: object) -> np.ndarray:
            answers = model.predict(rows)
            return np.nan_to_num(answers.values) if answers.of_classes else answers.values

        self.compute(work, self._draw, rest=0.025)

    def _offer(self, sources: list[int]) -> None:
        encoder = self.view.run.dataset.encoder
        if encoder.task == "classify":
            mostly_numbers = len(encoder.inputs) <= min(12, 2 * len(sources))
            modes = [MAP] * (len(sources) > 1) + [CURVE] * (len(sources) == 1)
            modes.insert(len(modes) if mostly_numbers else 0, CONFUSION)
        else:
            modes = [CURVE] * bool(sources)
            modes.insert(len(modes) if len(encoder.inputs) == 1 else 0, AGAINST)
        sliced = {MAP: len(encoder.inputs) > 2, CURVE: len(encoder.inputs) > 1}
        texts = [mode + ", other inputs typical" * sliced.get(mode, False) for mode in modes]
        self.mode.offer(zip(texts, modes, strict=True), modes[0])
        self.target.offer(((name, index) for index, name in enumerate(encoder.targets)), 0)
        names = [(encoder.inputs[source].name, source) for source in sorted(sources)]
        first = sources[:2] if MAP not in modes else sorted(sources[:2])
        self.across.offer(names, first[0] if first else None)
        self.up.offer(names, first[-1] if first else None)

    def _grid(self, sources: tuple[int, ...], steps: int) -> InputGrid:
        run = self.view.run
        steps = min(
            steps, max(int((1e8 / run.problem.architecture.products) ** (1 / len(sources))), 24)
        )
        grid = grid_over(run.dataset, sources, steps)
        self._rows = grid.rows
        return grid

    def _name(self, source: int) -> str:
        return self.view.run.dataset.encoder.inputs[source].name

    def _scatter(self, x: np.ndarray, y: np.ndarray, colour: str, chosen: Any = True) -> list[Any]:
        """Training rows are filled, and validation rows hollow."""
        size, items = 11 if len(x) < 10 else 6 if len(x) < 400 else 5, []
        for hollow in False, True:
            rows = (self._sample.held_out == hollow) & chosen & np.isfinite(x)
            items.append(self.plot.dots(colour, hollow, size, x[rows], y[rows]))
        return items

    def _legend(self, *keys: tuple[str, str, str]) -> None:
        held = [("validation", theme.look.muted, "○")] * bool(self._sample.held_out.any())
        self.plot.legend([*keys, *held])

    def _class_dots(self, x: np.ndarray, y: np.ndarray) -> None:
        classes = self.view.run.dataset.encoder.classes[:_MOST_CLASSES]
        for index in range(len(classes)):
            self._scatter(x, y, series_colour(index), self._sample.actual == index)
        self._legend(*((name, series_colour(index), "●") for index, name in enumerate(classes)))

    def _map(self) -> Any:
        if self.up.value == self.across.value:
            self.up.setCurrentIndex((self.up.currentIndex() + 1) % self.up.count())
        dataset, sources = self.view.run.dataset, (self.across.value, self.up.value)
        grid, classes = self._grid(sources, _MAP_STEPS), dataset.encoder.classes
        self.plot.reset(self._name(sources[0]), self._name(sources[1]), grid=False)
        self.plot.show_range(*(span_of(axis, margin=0) for axis in grid.axes))
        self._class_dots(*(self._sample.rows.raw(dataset.encoder, source) for source in sources))
        image, paper = self.plot.picture(), np.array(theme.rgb(theme.look.card), np.float32)
        inks = 0.42 * (
            np.array([theme.rgb(series_colour(i)) for i in range(len(classes))], np.float32) - paper
        )

        def draw(shares: np.ndarray) -> None:
            # Colour fades where the network is unsure, which draws the boundary.
            sure = shares.astype(np.float32) ** 2
            sure *= 1 / (sure @ np.ones((len(classes), 1), np.float32) + 1e-9)
            strength = (
                (sure * sure) @ np.ones((len(classes), 1), np.float32) * len(classes) - 1
            ) / (len(classes) - 1)
            pixels = paper + (sure @ inks) * (0.15 + 0.85 * strength.clip(0, 1))
            image.cover(pixels.astype(np.uint8).reshape(*grid.shape, 3), *grid.axes)

            def describe(x: float, y: float) -> str:
                across, up = (
                    np.abs(axis - at).argmin() for axis, at in zip(grid.axes, (x, y), strict=True)
                )
                here = shares.reshape(*grid.shape, -1)[up, across]
                return f"{number(x, 3)}, {number(y, 3)}: {classes[here.argmax()]} {here.max():.0%}"

            self.plot.describe = describe

        return draw

    def _curve(self) -> Any:
        dataset, source = self.view.run.dataset, self.across.value
        encoder, x = dataset.encoder, self._sample.rows.raw(dataset.encoder, source)
        (axis,) = self._grid((source,), _CURVE_STEPS).axes
        if encoder.task == "classify":
            self.plot.reset(self._name(source), "probability")
            self._class_dots(x, np.full(len(x), -0.06))
            heights = (-0.12, 1.05)
            lines = {
                i: self.plot.line(series_colour(i), z=3)
                for i in range(min(len(encoder.classes), _MOST_CLASSES))
            }
        else:
            y = self._sample.actual[:, self.target.value]
            self.plot.reset(self._name(source), encoder.targets[self.target.value])
            self._scatter(x, y, POSITIVE)
            self._legend(
                ("network", NEGATIVE, "―"),
                ("training", POSITIVE, "●"),
            )
            heights = span_of(y, margin=0.15)
            lines = {self.target.value: self.plot.line(NEGATIVE, 2.4, z=3)}
        self.plot.show_range(across := span_of(axis, margin=0), heights)

        def draw(values: np.ndarray) -> None:
            # Its ends may swing out of the frame, but the curve is never wholly out of sight.
            middles = np.median(values[:, list(lines)], axis=0)
            self.plot.show_range(across, widened(heights, middles))
            for index, line in lines.items():
                finite = np.abs(values[:, index]) < 1e30
                line.setData(axis[finite], values[finite, index])

        return draw

    def _against(self) -> Any:
        target, held = self.target.value, self._sample.held_out
        actual, name = self._sample.actual[:, target], self.view.run.dataset.encoder.targets[target]
        self.plot.reset(f"actual {name}", "predicted")
        diagonal = self.plot.line(theme.look.muted, 1)
        dots = self._scatter(np.full(len(actual), np.nan), actual, POSITIVE)
        self._legend(("training", POSITIVE, "●"))
        self.plot.show_range(data_span := span_of(actual), data_span)

        def draw(values: np.ndarray) -> None:
            predicted = values[:, target]
            self.plot.show_range(span := widened(data_span, predicted), span)
            diagonal.setData(np.array(span), np.array(span))
            for hollow, item in enumerate(dots):
                rows = (held == hollow) & (np.abs(predicted) < 1e30)
                item.setData(actual[rows], predicted[rows])

        return draw

    def _confusion(self) -> Any:
        sample, classes = self._sample, self.view.run.dataset.encoder.classes
        rows = sample.held_out if sample.held_out.any() else ~sample.held_out
        title = f"{rows.sum():,} {'validation' if sample.held_out.any() else 'training'} rows"
        self._rows, actual = (
            TableRows(sample.rows.table, sample.rows.rows[rows]),
            sample.actual[rows],
        )
        self.heat.show_maps([])

        def draw(shares: np.ndarray) -> None:
            counts = np.zeros((len(classes), len(classes)), int)
            np.add.at(counts, (actual, shares.argmax(axis=1)), 1)
            self.heat.show_maps([confusion_heat(counts, classes, title)])

        return draw
