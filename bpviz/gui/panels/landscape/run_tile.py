"""One run's fit, under its name, its score and what sets it apart."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from bpviz.analysis.alongside import Asking, Question
from bpviz.analysis.grouping import grouping_of, groups_in
from bpviz.data.dataset import Dataset
from bpviz.drawing.answer_colours import group_colours
from bpviz.gui import theme
from bpviz.gui.widgets.basics import STRETCH, Elided, column
from bpviz.gui.widgets.decision import decision_pixels, decision_words
from bpviz.gui.widgets.plot import Plot, Range, span_of
from bpviz.model import Answers

Draw = Callable[[Answers], None]  # given the answers to the question


def shared_ranges(question: Question, asked: Asking, classes: int) -> tuple[Range, Range]:
    spans = [span_of(axis, margin=0) for axis in question.axes]
    if question.kind == "map":
        return spans[0], spans[1]
    if question.kind == "confidence":
        return (-0.5, classes - 0.5), (-0.05, 1.05)
    heights = span_of(asked.sample.actual[:, 0], margin=0.12)
    return spans[0] if spans else heights, heights


class RunTile(QWidget):
    draw: Draw

    def __init__(self) -> None:
        super().__init__()
        self.name, self.score = Elided(tone="title"), Elided()
        self.differs = Elided(tone="muted", lines=2)
        self.differs.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.plot = Plot("A run's fit")
        self.setLayout(
            column(self.name, self.score, self.differs, (self.plot, 99), STRETCH, spacing=0)
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A narrow tile leaves room unused, rather than draw its map tall and thin."""
        self.plot.setMaximumHeight(self.width() + theme.look.px(50))
        self.differs.setFixedHeight(2 * self.differs.fontMetrics().height())

    def entitle(self, name: str, colour: str) -> None:
        self.name.say(name)
        self.plot.setAccessibleName(f"Fit of {name}")
        if self.name.styleSheet() != (style := f"QLabel {{ color: {colour}; }}"):
            self.name.setStyleSheet(style)

    def lay_out(
        self, dataset: Dataset, question: Question, asked: Asking, ranges: tuple[Range, Range]
    ) -> None:
        self._dataset, self._question, self._asked, self._ranges = dataset, question, asked, ranges
        kinds = {"map": self._map, "curve": self._curve, "against": self._against}
        self.draw = kinds.get(question.kind, self._confidence)()
        self.plot.show_range(*ranges)

    def _dots(self, *keys: tuple[str, str, str]) -> Callable[[np.ndarray, np.ndarray], None]:
        sample, grouping = self._asked.sample, grouping_of(self._dataset)
        colours = group_colours(grouping)
        named = [(name, c, "●") for name, c in zip(grouping.classes, colours, strict=False)]
        held = [("validation", theme.look.muted, "○")] if sample.held_out.any() else []
        self.plot.legend([*keys, *(named or [("training", theme.look.muted, "●")]), *held])
        groups = groups_in(self._dataset, sample.rows.rows, sample.actual)
        return self.plot.row_dots(sample.rows.rows, colours, groups, sample.held_out).move

    def _map(self) -> Draw:
        (across, up), classes = self._question.axes, self._dataset.encoder.classes
        self.plot.reset(self._question.inputs[0], self._question.inputs[1], grid=False)
        self._dots()(*self._asked.inputs)
        image = self.plot.picture()

        def draw(answers: Answers) -> None:
            image.cover(decision_pixels(answers, (across, up)), across, up)
            self.plot.describe = partial(decision_words, answers, (across, up), classes)

        return draw

    def _curve(self) -> Draw:
        (axis,), ink = self._question.axes, theme.look.text
        self.plot.reset(self._question.inputs[0], self._dataset.encoder.targets[0])
        self._dots(("network", ink, "―"))(self._asked.inputs[0], self._asked.sample.actual[:, 0])
        line = self.plot.line(ink, 2.2, z=3)

        def draw(answers: Answers) -> None:
            finite = np.abs(answers.values[:, 0]) < 1e30
            line.setData(axis[finite], answers.values[finite, 0])

        return draw

    def _against(self) -> Draw:
        target = self._question.target
        self.plot.reset(f"actual {self._dataset.encoder.targets[target]}", "predicted")
        self.plot.line(theme.look.muted, 1, *self._ranges)
        move, actual = self._dots(), self._asked.sample.actual[:, target]
        return lambda answers: move(actual, answers.values[:, target])

    def _confidence(self) -> Draw:
        encoder, sample = self._dataset.encoder, self._asked.sample
        self.plot.reset(f"actual {encoder.targets[0]}", "probability given to it")
        self.plot.name_ticks(encoder.classes)
        # A row is nudged aside by the same amount in every tile.
        move, across = self._dots(), sample.actual + 0.7 * (sample.rows.rows * 0.618034 % 1 - 0.5)
        return lambda answers: move(across, answers.values[np.arange(len(across)), sample.actual])
