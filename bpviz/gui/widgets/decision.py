"""A network's answers over a plane, as colours."""

from collections.abc import Sequence

import numpy as np

from bpviz.analysis.grouping import Grouping
from bpviz.analysis.probing import leanings
from bpviz.drawing.answer_colours import group_colours
from bpviz.drawing.palette import class_colour, rgb
from bpviz.gui import theme
from bpviz.gui.widgets.basics import number
from bpviz.model import Answers


def decision_pixels(
    answers: Answers, axes: Sequence[np.ndarray], sharp: bool = False
) -> np.ndarray:
    """RGB bytes for the answers over a grid. Each point has the colour of the class answered,
    never a mixture, and fades where the runner-up is close, which draws the boundary."""
    shares = leanings(answers.values, answers.calibration.threshold)
    look, count = theme.look, shares.shape[-1]
    paper = np.array(rgb(look.card), np.float32)
    inks = np.array([rgb(class_colour(index)) for index in range(count)], np.float32) - paper
    if count == 2:  # a sort along so short an axis is slow
        lead = np.abs(shares[:, 1] - shares[:, 0])
    else:
        ranked = np.sort(shares, axis=-1)
        lead = ranked[:, -1] - ranked[:, -2]
    strength = (np.ones_like(lead) if sharp else np.sqrt(lead, dtype=np.float32)) * _tint()
    pixels = (paper + inks[answers.predicted] * strength[:, None]).astype(np.uint8)
    return pixels.reshape(len(axes[1]), len(axes[0]), 3)


def decision_words(
    answers: Answers, axes: Sequence[np.ndarray], classes: Sequence[str], x: float, y: float
) -> str:
    at = _nearest(axes, x, y)
    given = answers.predicted[at]
    return f"{number(x, 3)}, {number(y, 3)}: {classes[given]} {answers.values[at, given]:.0%}"


def surface_pixels(answers: Answers, axes: Sequence[np.ndarray], grouping: Grouping) -> np.ndarray:
    """RGB bytes for a quantity over a grid, in bands with the colours of the rows' dots."""
    paper = np.array(rgb(theme.look.card), np.float32)
    inks = np.array([rgb(colour) for colour in group_colours(grouping)], np.float32) - paper
    pixels = (paper + inks * 1.5 * _tint()).astype(np.uint8)[grouping.of(answers.values)]
    return pixels.reshape(len(axes[1]), len(axes[0]), 3)


def surface_words(
    answers: Answers, axes: Sequence[np.ndarray], grouping: Grouping, x: float, y: float
) -> str:
    height = answers.values[_nearest(axes, x, y), 0]
    return f"{number(x, 3)}, {number(y, 3)}: {grouping.target} {number(height, 3)}"


def _nearest(axes: Sequence[np.ndarray], x: float, y: float) -> int:
    return int(np.abs(axes[1] - y).argmin() * len(axes[0]) + np.abs(axes[0] - x).argmin())


def _tint() -> float:
    return 0.5 if theme.look.dark else 0.38
