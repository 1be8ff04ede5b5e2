"""The playground's controls."""

from collections.abc import Sequence
from functools import partial
from typing import get_args

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout

from bpviz import settings
from bpviz.analysis.grouping import grouping_of
from bpviz.data.painting import Points
from bpviz.drawing.answer_colours import group_colours
from bpviz.drawing.palette import class_colour
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import (
    STRETCH,
    Choice,
    Elided,
    Segments,
    Slider,
    button,
    column,
    holder,
    label,
    number,
    row,
    tip,
    toggle,
)
from bpviz.jobs.opening import pattern_of
from bpviz.jobs.painting import generated_from
from bpviz.workbench.bench import Workbench
from bpviz.workbench.playground import Tool

_POINTS = (10, 15, 20, 30, 40, 50, 70, 100, 150, 200, 300, 400, 500, 600, 700, 1000, 1500, 2000)
_NOISE_STEPS, _MOST_CLASSES = 40, 8
_NEW_CLASS = -1


class PlaygroundPanel(Panel):
    id = "playground"
    title = "Playground"
    area = "detail"
    on_request = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.playground = bench.playground
        self.tools = Segments(get_args(Tool), self._choose_tool)
        self.answer = Choice("What to paint", self._choose_answer, 4)
        self.clear = button("Clear", self._clear, "Erase every point", "flat")
        self.draw = button("New draw", self._draw_anew, "Other points of this pattern", "flat")
        self.sharp = toggle("Sharp", self._sharpen, "Show only the class answered")
        self.remark = Elided(tone="muted", lines=2)
        self.sliders = {"noise": Slider("Noise", _NOISE_STEPS), "points": Slider("Points", 1)}
        self.figures = {name: label() for name in self.sliders}
        self._steps: dict[str, Sequence[float]] = {}
        self._drag: object = None
        grid = QGridLayout()
        grid.setVerticalSpacing(0)
        grid.setContentsMargins(GAP, 0, GAP, 0)
        for line, (name, slider) in enumerate(self.sliders.items()):
            slider.setToolTip(tip(settings.description(name)))
            slider.valueChanged.connect(partial(self._slid, name))
            slider.sliderPressed.connect(lambda: setattr(self, "_drag", object()))
            self.figures[name].setAlignment(Qt.AlignmentFlag.AlignRight)
            for place, part in enumerate((label(settings.title(name)), slider, self.figures[name])):
                grid.addWidget(part, line, place, Qt.AlignmentFlag.AlignVCenter)
        self._pattern = holder(grid)
        self._brushes = holder(row(self.tools, (self.answer, 99), STRETCH, spacing=4))
        others = row(self.draw, self.clear, STRETCH, self.sharp, spacing=2)
        parts = self._brushes, self._pattern, others, (self.remark, 1)
        self.setLayout(column(*parts, STRETCH, margin=GAP // 2, spacing=2))
        self._offered: object = None

    def rebuild(self) -> None:
        run, points = self.view.run, self.playground.points
        pattern = pattern_of(generated_from(run, self.bench.state.project.source))
        self._pattern.setVisible(bool(pattern))
        self.draw.setVisible(bool(pattern))
        for part in self._brushes, self.clear:
            part.setVisible(bool(points))
        self.sharp.setVisible(bool(points and points.answers.labels))
        self.remark.say(self.playground.why_unpaintable)
        self.remark.setVisible(not points)
        self._offered = None
        if pattern:
            noises = np.linspace(0, pattern.drowning_noise, _NOISE_STEPS + 1).round(6)
            self._steps = {"noise": noises.tolist(), "points": _POINTS}
            self._show_value("noise", pattern.in_force(run.asked)["noise"])
            self._show_value("points", len(run.dataset.file.table))

    def animate(self) -> None:
        points = self.playground.points
        if points and self._offered != (offered := (points.answers.labels, theme.look)):
            self._offered = offered
            self._offer_answers(points)

    def _show_value(self, name: str, value: float) -> None:
        slider, steps = self.sliders[name], self._steps[name]
        self.figures[name].setMinimumWidth(theme.look.px(40))
        if not (slider.isSliderDown() or self.bench.tasks.has("data")):
            self.figures[name].setText(f"{value:,g}")
            with QSignalBlocker(slider):
                slider.setMaximum(len(steps) - 1)
                slider.setValue(int(np.abs(np.subtract(steps, value)).argmin()))

    def _offer_answers(self, points: Points) -> None:
        """The classes or, on a surface, some heights. On a curve the place is the answer."""
        options: list[tuple[str, float]]
        if labels := points.answers.labels:
            options = [(name, code) for code, name in enumerate(labels)]
            colours = [class_colour(code) for code in range(len(labels))]
            options += [("Another class", _NEW_CLASS)] if len(labels) < _MOST_CLASSES else []
        else:
            grouping = grouping_of(self.view.run.dataset)
            heights = np.linspace(grouping.edges[-1], grouping.edges[0], 5)
            options = [(number(height, 2), float(f"{height:.2g}")) for height in heights]
            colours = [group_colours(grouping)[group] for group in grouping.of(heights[:, None])]
        nearest = min(options[: len(colours)], key=lambda o: abs(o[1] - self.playground.answer))
        self.answer.offer(options, nearest[1])
        for index, colour in enumerate(colours):
            self.answer.setItemIcon(index, theme.icon("circle", colour))
        self.answer.setVisible(points.up != points.target)
        self.playground.answer = self.answer.value

    def _choose_tool(self) -> None:
        self.playground.tool = self.tools.value  # type: ignore[assignment]

    def _choose_answer(self) -> None:
        playground, chosen = self.playground, self.answer.value
        if (points := playground.points) and points.answers.labels and chosen == _NEW_CLASS:
            chosen = len(points.answers.labels)
            playground.sketch(points.with_new_class())
        playground.answer = chosen
        self.tools.buttons["Paint"].click()

    def _clear(self) -> None:
        if points := self.playground.points:
            self.playground.sketch(points.without(np.ones(len(points.table), bool)))
            self.playground.commit()
            self.tools.buttons["Paint"].click()

    def _sharpen(self) -> None:
        self.playground.sharp = self.sharp.isChecked()
        self.bench.state.revision += 1

    def _draw_anew(self) -> None:
        self.playground.redraw(object(), draw=((self.view.run.asked.draw or 0) + 1) % 2**31)

    def _slid(self, name: str, step: int) -> None:
        value = self._steps[name][step]
        self.figures[name].setText(f"{value:,g}")
        drag = self._drag if self.sliders[name].isSliderDown() else object()
        self.playground.redraw(drag, **{name: value})
