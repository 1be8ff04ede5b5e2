"""The error and the accuracy, epoch by epoch."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bpviz.network.losses import LOSSES
from bpviz.report.figures.plate import ACCENT, GREY, INK, Plate, key_above, log_ticks
from bpviz.report.results import TITLES, Results
from bpviz.training.run import Run
from bpviz.training.snapshot import epoch_text

_MOST_POINTS, _LOG_FROM, _HUGE = 800, 20, 1e100
_LINES: dict[str, dict] = {
    "train": {"color": ACCENT, "lw": 1.5, "alpha": 0.8},
    "validation": {"color": INK, "lw": 0.7},
}


def training_plates(results: Results) -> list[Plate]:
    run, whose = results.run, " of the first member" * (len(results.model.members) > 1)
    if len(run.curves()["epoch"]) < 2:
        return []
    loss = LOSSES[run.cursor.settings.loss or "squared"].title
    scaled = "" if results.classes else ", in the network's own scale"
    scaled += " and for its corrections" * bool(results.dataset.series)
    caption = f"The error{whose} during training: the mean of {loss}{scaled}."
    if run.has_dropout_on_curve:
        caption += " The training rows are measured with dropout."
    draw = partial(_curves, run, "error", loss.replace("the ", "").capitalize())
    plates = [Plate("training", "Training", caption, draw)]
    if results.classes:
        caption = f"The accuracy{whose} during training, answering the likeliest class."
        draw = partial(_curves, run, "accuracy", "Accuracy (%)")
        plates.append(Plate("accuracy", "Training", caption, draw))
    return plates


def _curves(run: Run, kind: str, title: str, axes: Axes) -> None:
    curves, unit = run.curves(), 100 if kind == "accuracy" else 1
    last = len(curves["epoch"]) - 1
    picks = np.unique(np.round(np.linspace(0, 1, _MOST_POINTS) ** 2 * last)).astype(int)
    lines = {s: unit * curves[key][picks] for s in _LINES if (key := f"{s}_{kind}") in curves}
    lines = {split: np.where(values < _HUGE, values, np.nan) for split, values in lines.items()}
    handles = [axes.plot(curves["epoch"][picks], v, **_LINES[s])[0] for s, v in lines.items()]
    handles.append(axes.axvline(run.cursor.epoch, color=GREY, dashes=(4, 2.5), lw=0.8))
    used = f"In use (epoch {epoch_text(run.cursor.epoch)})"
    key_above(axes, handles, [*(TITLES[split] for split in lines), used])
    axes.set(xlabel="Epoch", ylabel=title)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    every = np.concatenate([*lines.values()])
    every = every[every > 0]
    if kind == "error" and len(every) and every.max() > _LOG_FROM * every.min():
        axes.set_yscale("log", nonpositive="mask")
        log_ticks(axes.yaxis, every.max() < 1000 * every.min())
