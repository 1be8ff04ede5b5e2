"""The threshold between two classes: its slider, and its place on a curve."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from bpviz.analysis.scores import Roc
from bpviz.gui import theme
from bpviz.gui.widgets.basics import Slider, button, label, row

_SMALL = [0.001, 0.002, 0.003, 0.005, 0.007, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.06, 0.08, 0.1]
_LOWER = [*_SMALL, 0.12, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45]
_LEVELS = np.round([*_LOWER, 0.5, *(1 - level for level in reversed(_LOWER))], 3)
_EDGE = 1e-6


def point_at(curve: Roc, level: float) -> int:
    """The point that answers the class wherever its probability is over `level`."""
    return int(np.count_nonzero(curve.levels[1:] > level))


def level_at(curve: Roc, point: int) -> float:
    """The roundest level that gives that point."""
    high, low = np.append(curve.levels, 0).clip(_EDGE, 1 - _EDGE)[point : point + 2].tolist()
    rounded = (float(f"{(high + low) / 2:.{figures}g}") for figures in range(1, 8))
    return next((level for level in rounded if low <= level < high), low)


class ThresholdControl(QWidget):
    def __init__(self, changed: Callable[[float | None], object]) -> None:
        super().__init__()
        self.slider, self.value = Slider("Threshold", len(_LEVELS) - 1), label()
        self.slider.valueChanged.connect(lambda step: changed(float(_LEVELS[step])))
        self.auto = button(
            "Auto",
            lambda: changed(None if self.auto.isChecked() else self._level),
            "A half, or for a rare class the threshold with the best F1 on held-out rows",
            "flat",
        )
        self.auto.setCheckable(True)
        parts = label("Threshold", "muted"), (self.slider, 1), self.value, self.auto
        self.setLayout(row(*parts, spacing=6))
        self._level = 0.5

    def show_level(self, level: float, automatic: bool) -> None:
        self._level = level
        self.value.setText(f"{level:g}")
        self.value.setMinimumWidth(theme.look.px(38))
        self.auto.setChecked(automatic)
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(int(np.abs(_LEVELS - level).argmin()))
