"""The learning rate's slider, and the control that stands in for the form when presenting."""

import math
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.basics import Slider, label, row
from bpviz.gui.widgets.setting_field import SettingField
from bpviz.training.changes import asked_at
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View

_RATES = [float(f"{digit}e{power}") for power in range(-5, 2) for digit in (1, 1.5, 2, 3, 5, 7)]


class RateSlider(Slider):
    """While it is dragged, `field` shows the rate that letting go would set."""

    def __init__(self, field: SettingField, changed: Callable[[str, float], object]) -> None:
        super().__init__("Learning rate slider", len(_RATES) - 1)
        self.setTracking(False)
        self.valueChanged.connect(lambda step: changed(field.name, _RATES[step]))
        self.sliderMoved.connect(lambda step: field.widget.setProperty("text", f"{_RATES[step]:g}"))

    def show_rate(self, rate: float | None) -> None:
        gaps = [abs(math.log(each / (rate or 1))) for each in _RATES]
        with QSignalBlocker(self):
            self.setValue(gaps.index(min(gaps)))


class RateControl(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench, self.field = bench, SettingField("learning_rate", self._change)
        self.slider = RateSlider(self.field, self._change)
        self.setLayout(row(label("Learning rate", "muted"), self.field.widget, self.slider))
        self._shown: object = None

    def _change(self, name: str, value: object) -> None:
        self.bench.attempt(self.bench.editor.change, **{name: value})

    def show_view(self, view: View) -> None:
        run, look = view.run, theme.look
        now = view.snapshot.settings if run.rewound else view.latest.settings
        if self._shown != (shown := (run, id(run.asked), id(now), view.revision, look)):
            self._shown = shown
            self.setVisible(look.presenting and now.applies("learning_rate"))
            self.field.show(asked_at(run.asked, run.settings, now), now.learning_rate)
            self.field.widget.setFixedWidth(look.px(104))
            self.slider.setFixedWidth(look.px(110))
            self.slider.show_rate(now.learning_rate)
