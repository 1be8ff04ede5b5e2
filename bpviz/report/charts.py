"""Error curves, and predicted against actual values."""

import math
from dataclasses import dataclass

import numpy as np

from bpviz.analysis.score_text import tick_text
from bpviz.analysis.scores import spread
from bpviz.report.markup import Markup, figure, tag, text
from bpviz.training.run import Run

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 440, 290, 66, 420, 28, 250
_MOST_POINTS = 600
_INK, _MUTED = "#1d2430", "#737c8c"
_CURVES = {"train": ("Training", _MUTED, 1.2), "validation": ("Validation", _INK, 2.2)}


@dataclass(frozen=True)
class _Axis:
    """Maps values, or their logarithms, to pixels."""

    low: float
    high: float
    start: int
    end: int
    log: bool = False

    @classmethod
    def around(cls, values: np.ndarray, start: int, end: int, log: bool = False) -> "_Axis":
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        return cls(low, high if high > low else low + max(abs(low), 1), start, end, log)

    def at(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / 5
        power = 10.0 ** math.floor(math.log10(rough))
        step = max(next(m * power for m in (1, 2, 5, 10) if m * power >= rough), self.log)
        marks = np.arange(math.ceil(self.low / step), math.floor(self.high / step) + 1) * step
        return [(self.at(m), f"{10.0**m:g}" if self.log else tick_text(m)) for m in marks]


def curve_figures(run: Run) -> list[Markup]:
    curves = run.curves()
    if len(curves["epoch"]) < 2:
        return []
    return [
        _curves(curves, k, run.cursor.epoch)
        for k in ("error", "accuracy")
        if f"train_{k}" in curves
    ]


def scatter_figure(name: str, actual: np.ndarray, predicted: np.ndarray) -> Markup:
    points = np.column_stack([actual, predicted])[spread(len(actual), _MOST_POINTS)]
    points = points[np.isfinite(points).all(axis=1)]
    x, y = _Axis.around(points, _LEFT, _RIGHT), _Axis.around(points, _BOTTOM, _TOP)
    dots = [tag("circle", cx=x.at(a), cy=y.at(p), r=3, fill=_INK, opacity=0.45) for a, p in points]
    perfect = tag("line", x1=_LEFT, y1=_BOTTOM, x2=_RIGHT, y2=_TOP, class_="guide")
    caption = f"{name}: predicted against actual. A perfect fit lies on the dashed line."
    return figure(caption, _WIDTH, _HEIGHT, *_frame(x, y, "Actual"), perfect, *dots)


def _curves(curves: dict[str, np.ndarray], kind: str, in_use: float) -> Markup:
    last = len(curves["epoch"]) - 1
    picks = np.unique(np.round(np.linspace(0, 1, _MOST_POINTS) ** 2 * last)).astype(int)
    lines = {split: curves[key][picks] for split in _CURVES if (key := f"{split}_{kind}") in curves}
    every = np.concatenate([*lines.values()])
    every = every[np.isfinite(every) & (every > 0)]
    log = kind == "error" and len(every) > 0 and bool(every.max() > 20 * every.min())
    with np.errstate(all="ignore"):
        lines = {split: np.log10(values) if log else values for split, values in lines.items()}
    x = _Axis.around(curves["epoch"], _LEFT, _RIGHT)
    y = _Axis.around(np.concatenate([*lines.values()]), _BOTTOM, _TOP, log)
    shapes = _frame(x, y, "Epoch")
    shapes.append(
        tag("line", x1=x.at(in_use), x2=x.at(in_use), y1=_TOP, y2=_BOTTOM, class_="guide")
    )
    for place, (split, values) in enumerate(lines.items()):
        title, colour, width = _CURVES[split]
        pairs = zip(curves["epoch"][picks], values, strict=True)
        points = " ".join(f"{x.at(e):.1f},{y.at(v):.1f}" for e, v in pairs if math.isfinite(v))
        shapes.append(
            tag("polyline", points=points, fill="none", stroke=colour, stroke_width=width)
        )
        shapes.append(text(f"— {title}", _LEFT + 100 * place, 14, "start", style=f"fill:{colour}"))
    caption = f"{kind.capitalize()}. The dashed line marks the weights in use."
    return figure(caption, _WIDTH, _HEIGHT, *shapes)


def _frame(x: _Axis, y: _Axis, title: str) -> list[Markup]:
    shapes = [text(title, (_LEFT + _RIGHT) / 2, _HEIGHT - 4)]
    for at, words in x.ticks():
        rule = tag("line", x1=at, x2=at, y1=_TOP, y2=_BOTTOM, class_="grid")
        shapes += [rule, text(words, at, _BOTTOM + 17)]
    for at, words in y.ticks():
        rule = tag("line", x1=_LEFT, x2=_RIGHT, y1=at, y2=at, class_="grid")
        shapes += [rule, text(words, _LEFT - 7, at + 4, "end")]
    return shapes
