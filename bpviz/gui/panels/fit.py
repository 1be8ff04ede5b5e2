"""What the network has learnt so far, drawn over the data."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from bpviz.analysis.comparison import compared_split
from bpviz.analysis.grouping import grouping_of
from bpviz.analysis.probing import (
    InputGrid,
    Span,
    answers_for,
    grid_over,
    sample_of,
    telling_inputs,
)
from bpviz.analysis.score_text import SPLIT_TITLES
from bpviz.analysis.scores import CROSSED, confusion, predictions
from bpviz.drawing.answer_colours import group_colours
from bpviz.drawing.palette import class_colour
from bpviz.gui import theme
from bpviz.gui.following import follow_rows
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Choice, column, number, row
from bpviz.gui.widgets.decision import (
    decision_pixels,
    decision_words,
    surface_pixels,
    surface_words,
)
from bpviz.gui.widgets.dividing_line import DividingLine
from bpviz.gui.widgets.dots import Dots
from bpviz.gui.widgets.heat import HeatMaps
from bpviz.gui.widgets.legend import Key
from bpviz.gui.widgets.plot import Plot, span_of, widened
from bpviz.gui.widgets.score_plots import confusion_heat
from bpviz.model import Answers, RawRows
from bpviz.workbench.bench import Workbench
from bpviz.workbench.results import ERROR_BAR, Ends
from bpviz.workbench.state import View

Draw = Callable[[Answers], None]  # given the answers for the panel's rows

MAP, SURFACE, CURVE = "Decision map", "Fitted surface", "Fitted curve"
PLAYGROUND = "Playground: change the data…"
AGAINST, CONFUSION = "Predicted against actual", "Confusion"
_MAP_STEPS, _CURVE_STEPS = 96, 200
_MOST_CLASSES = 30
_ROWS_WHILE_MOVING, _PRODUCTS_AT_REST = 300, 5e9


def _counted(view: View) -> tuple[np.ndarray, str]:
    """The confusion of held-out rows, if there are any, and its title."""
    model, dataset = view.model, view.run.dataset
    split, most = compared_split(dataset), _ROWS_WHILE_MOVING
    if model.crossed and (model.committee or split == "train"):
        split = CROSSED
    if not view.training and (not view.run.rewound or view.run.rests_on(view.snapshot)):
        most = max(int(_PRODUCTS_AT_REST / model.products), most)
    found = predictions(model, dataset, split, most)
    every = len(model.crossed.rows if model.crossed and split == CROSSED else dataset.rows[split])
    title = f"{len(found.rows):,} {SPLIT_TITLES[split].lower()} rows"
    counts = confusion(found, len(dataset.encoder.classes))
    return counts, title if len(found.rows) == every else f"A sample of {title}"


class FitPanel(Panel):
    id = "fit"
    title = "Fit"
    area = "side"

    @property
    def sharp(self) -> bool:
        return False

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.mode, self.target = (
            Choice("Kind of plot", self._choose, 10),
            Choice("Target", self.redo),
        )
        self.across, self.up = Choice("Input across", self.redo), Choice("Input up", self.redo)
        self.plot, self.heat = Plot("Fit"), HeatMaps("Confusion matrix")
        follow_rows(self.plot, bench)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.plot)
        self.pages.addWidget(self.heat)
        controls = row((self.mode, 1), self.target, spacing=4), row(self.across, self.up, spacing=4)
        self.setLayout(column(*controls, (self.pages, 1), margin=GAP // 2, spacing=4))
        self._columns: object = None

    def _choose(self) -> None:
        if self.mode.value == PLAYGROUND:
            self.mode.setCurrentIndex(0)
            self.bench.state.wanted_panel = "playground"
        self.redo()

    def rebuild(self) -> None:
        dataset = self.view.run.dataset
        encoder, self._sample = dataset.encoder, sample_of(dataset)
        columns = ([source.name for source in encoder.inputs], encoder.targets, encoder.task)
        if self._columns != columns:
            self._columns = columns
            self._offer(telling_inputs(dataset, self._sample))
        mode, choices = self.mode.value, self.across.count()
        self.across.setVisible(mode in (MAP, CURVE) and choices > (2 if mode == MAP else 1))
        self.up.setVisible(mode == MAP and choices > 2)
        self.target.setVisible(len(encoder.targets) > 1)
        self.pages.setCurrentWidget(self.heat if mode == CONFUSION else self.plot)
        self._rows: RawRows = self._sample.rows
        plots = {MAP: self._map, CURVE: self._curve, AGAINST: self._against}
        self._draw_band: Callable[[Ends | None], None] | None = None
        self._line: DividingLine | None = None
        self._draw = plots[mode]() if mode in plots else None
        self._banded: object = None
        self.heat.show_maps([])

    def refresh(self) -> None:
        view, rows = self.view, self._rows
        if self._draw:
            self.compute(lambda _: answers_for(view.model, rows), self._draw, rest=0.04)
        else:
            self.compute(lambda _: _counted(view), lambda found: self._confusion(*found), rest=0.04)
        if self._line:
            self._line.follow(view, self.compute)
        if self._draw_band and self._banded != (key := (view.answering, view.wants_error_bars)):
            self._banded = key
            self.bench.tasks.cancel((self.id, "band"))
            self._draw_band(None)
            if view.wants_error_bars:
                self.compute(
                    lambda _: view.model.interval(rows) if view.model.error_bars else None,
                    self._draw_band,
                    "band",
                )

    def _offer(self, sources: list[int]) -> None:
        encoder = self.view.run.dataset.encoder
        if encoder.task == "classify":
            modes = {0: [], 1: [CURVE]}.get(len(sources), [MAP])
            mostly_numbers = len(encoder.inputs) <= min(12, 2 * len(sources))
            modes.insert(len(modes) if mostly_numbers else 0, CONFUSION)
        else:
            modes = [CURVE] if sources else []
            modes.insert(len(modes) if len(encoder.inputs) == 1 else 0, AGAINST)
            if len(sources) > 1 and len(encoder.targets) == 1:
                modes.insert(0 if len(encoder.inputs) == 2 else len(modes), MAP)
        sliced = {MAP: len(encoder.inputs) > 2, CURVE: len(encoder.inputs) > 1}
        modes += [PLAYGROUND] if self.bench.playground.applies else []
        titles = {} if encoder.classes else {MAP: SURFACE}
        texts = [titles.get(m, m) + ", other inputs typical" * sliced.get(m, 0) for m in modes]
        self.mode.offer(zip(texts, modes, strict=True), modes[0])
        self.target.offer(((name, index) for index, name in enumerate(encoder.targets)), 0)
        names = [(encoder.inputs[source].name, source) for source in sorted(sources)]
        first = sources[:2] if MAP not in modes else sorted(sources[:2])
        self.across.offer(names, first[0] if first else None)
        self.up.offer(names, first[-1] if first else None)

    def _grid(self, sources: tuple[int, ...], steps: int) -> InputGrid:
        run = self.view.run
        affordable = int((1e8 / run.problem.architecture.products) ** (1 / len(sources)))
        grid = grid_over(
            run.dataset, sources, min(steps, max(affordable, 24)), self._spans(sources)
        )
        self._rows = grid.rows
        return grid

    def _spans(self, sources: tuple[int, ...]) -> tuple[Span, ...]:
        return ()

    def _name(self, source: int) -> str:
        return self.view.run.dataset.encoder.inputs[source].name

    def _raw(self, source: int) -> np.ndarray:
        return self._sample.rows.raw(self.view.run.dataset.encoder, source)

    def _dots(self, *keys: tuple[str, str, str]) -> Dots:
        """Each row in the colour of its answer. Validation rows are hollow."""
        sample, grouping = self._sample, grouping_of(self.view.run.dataset)
        colours, muted = group_colours(grouping), theme.look.muted
        named = self._colour_keys(grouping.classes, colours)
        held = [("validation", muted, "○")] if sample.held_out.any() else []
        self._entries = [*keys, *(named or [("training", muted, "●")]), *held]
        self.plot.legend(self._entries)
        groups = grouping.of(sample.actual)
        return self.plot.row_dots(sample.rows.rows, colours, groups, sample.held_out)

    def _colour_keys(self, classes: Sequence[str], colours: Sequence[str]) -> list[Key]:
        """The classes or, where no axis shows a quantity, its two ends."""
        if not classes and self.mode.value == MAP:
            grouping = grouping_of(self.view.run.dataset)
            classes = [f"{grouping.target} {number(end, 2)}" for end in grouping.edges[[0, -1]]]
            colours = colours[0], colours[-1]
        return [(name, colour, "●") for name, colour in zip(classes, colours, strict=False)]

    def _map(self) -> Draw:
        if self.up.value == self.across.value:
            self.up.setCurrentIndex((self.up.currentIndex() + 1) % self.up.count())
        sources = self.across.value, self.up.value
        grid, classes = self._grid(sources, _MAP_STEPS), self.view.run.dataset.encoder.classes
        self.plot.reset(self._name(sources[0]), self._name(sources[1]), grid=False)
        self.plot.show_range(*(span_of(axis, margin=0) for axis in grid.axes))
        if self.view.run.settings.is_perceptron:
            self._line = DividingLine(self.plot, sources)
        self._dots(*([self._line.key] if self._line else [])).move(*map(self._raw, sources))
        image, grouping = self.plot.picture(), grouping_of(self.view.run.dataset)

        def draw(answers: Answers) -> None:
            if classes:
                image.cover(decision_pixels(answers, grid.axes, self.sharp), *grid.axes)
                self.plot.describe = partial(decision_words, answers, grid.axes, classes)
            else:
                image.cover(surface_pixels(answers, grid.axes, grouping), *grid.axes)
                self.plot.describe = partial(surface_words, answers, grid.axes, grouping)

        return draw

    def _curve(self) -> Draw:
        encoder, source = self.view.run.dataset.encoder, self.across.value
        x, (axis,) = self._raw(source), self._grid((source,), _CURVE_STEPS).axes
        if encoder.task == "classify":
            self.plot.reset(self._name(source), "probability")
            self._dots().move(x, np.full(len(x), -0.06))
            heights, count = (-0.12, 1.05), min(len(encoder.classes), _MOST_CLASSES)
            lines = {index: self.plot.line(class_colour(index), z=3) for index in range(count)}
        else:
            y, ink = self._sample.actual[:, self.target.value], theme.look.text
            self.plot.reset(self._name(source), encoder.targets[self.target.value])
            self._dots(("fit", ink, "―")).move(x, y)
            self._draw_band = self._band(axis)
            heights = span_of(y, margin=0.15)
            lines = {self.target.value: self.plot.line(ink, 2.2, z=3)}
        self.plot.show_range(across := span_of(axis, margin=0), heights)

        def draw(answers: Answers) -> None:
            values = answers.values
            # Its ends may swing out of the frame, but the curve is never wholly out of sight.
            middles = np.median(values[:, list(lines)], axis=0)
            self.plot.show_range(across, widened(heights, middles))
            for index, line in lines.items():
                finite = np.abs(values[:, index]) < 1e30
                line.setData(axis[finite], values[finite, index])

        return draw

    def _band(self, axis: np.ndarray) -> Callable[[Ends | None], None]:
        band, target, (fit, *rows) = (
            self.plot.band(theme.look.pale),
            self.target.value,
            self._entries,
        )

        def draw(ends: Ends | None) -> None:
            if ends and (np.abs(ends) < 1e30).all():
                band.between(axis, *(end[:, target] for end in ends))
                self.plot.legend([fit, (ERROR_BAR, theme.look.pale, "■"), *rows])
            else:
                band.between()
                self.plot.legend([fit, *rows])

        return draw

    def _against(self) -> Draw:
        target = self.target.value
        actual, name = self._sample.actual[:, target], self.view.run.dataset.encoder.targets[target]
        self.plot.reset(f"actual {name}", "predicted")
        diagonal, dots = self.plot.line(theme.look.muted, 1), self._dots()
        self.plot.show_range(data_span := span_of(actual), data_span)

        def draw(answers: Answers) -> None:
            values = answers.values
            self.plot.show_range(span := widened(data_span, values[:, target]), span)
            diagonal.setData(np.array(span), np.array(span))
            dots.move(actual, values[:, target])

        return draw

    def _confusion(self, counts: np.ndarray, title: str) -> None:
        self.heat.show_maps([confusion_heat(counts, self.view.run.dataset.encoder.classes, title)])
