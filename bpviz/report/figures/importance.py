"""The inputs that matter most."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bpviz.analysis.importance import Importance
from bpviz.drawing.names import short_names
from bpviz.report.figures.plate import ACCENT, INK, Plate, worded
from bpviz.report.results import Results

_MOST_BARS = 20


def importance_plates(results: Results) -> list[Plate]:
    if len(results.importance) < 2:
        return []
    shown, caption = results.importance[:_MOST_BARS], results.importance_caption
    if len(shown) < len(results.importance):
        caption += f" These are the first {len(shown)} of {len(results.importance):,}."
    draw = partial(_bars, shown, results.importance_title)
    return [Plate("importance", "Importance", caption, draw, 16 + 4.2 * len(shown))]


def _bars(shown: list[Importance], title: str, axes: Axes) -> None:
    names = [worded(name, 24) for name in short_names(tuple(each.name for each in shown))]
    axes.barh(range(len(shown)), [each.loss for each in shown], 0.65, color=ACCENT)
    axes.axvline(0, color=INK, lw=0.6)
    axes.set_yticks(range(len(shown)), names)
    axes.set(xlabel=f"{title} when shuffled", ylim=(len(shown) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
