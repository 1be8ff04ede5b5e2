"""The inputs that matter most."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bpviz.analysis.importance import Importance
from bpviz.drawing.names import short_names
from bpviz.report.figures.plate import ACCENT, INK, Plate, wrapped
from bpviz.report.results import Results

_MOST_BARS = 20


def importance_plates(results: Results) -> list[Plate]:
    if len(results.importance) < 2:
        return []
    shown, caption = results.importance[:_MOST_BARS], results.importance_caption
    if len(shown) < len(results.importance):
        caption += f" These are the first {len(shown)} of {len(results.importance):,}."
    names = [wrapped(name, 26) for name in short_names(tuple(each.name for each in shown))]
    pitch = 6.6 if any("\n" in name for name in names) else 4.2  # millimetres
    draw = partial(_bars, shown, names, results.importance_title)
    return [Plate("importance", "Importance", caption, draw, 16 + pitch * len(shown))]


def _bars(shown: list[Importance], names: list[str], title: str, axes: Axes) -> None:
    axes.barh(range(len(shown)), [each.loss for each in shown], 0.65, color=ACCENT)
    axes.axvline(0, color=INK, lw=0.6)
    axes.set_yticks(range(len(shown)), names)
    axes.set(xlabel=wrapped(f"{title} when shuffled", 34), ylim=(len(shown) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
