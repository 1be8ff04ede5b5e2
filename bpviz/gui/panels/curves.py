"""The error over time, which is also the timeline."""

import math
from typing import Any

import numpy as np
from PySide6.QtGui import QResizeEvent

from bpviz.analysis.comparison import compared_split, unlike, unlike_errors
from bpviz.analysis.score_text import SPLIT_TITLES
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Segments, button, column, number, row, toggle
from bpviz.gui.widgets.plot import Plot, log10, thinned
from bpviz.gui.widgets.run_colours import run_colour
from bpviz.training.run import Run
from bpviz.training.snapshot import epoch_text
from bpviz.workbench.bench import Workbench


def _round_up(value: float) -> float:
    """Axes grow in steps, so that they are still most of the time."""
    unit = 10.0 ** math.floor(math.log10(value))
    return next(
        unit * step for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if unit * step >= value * 0.9999
    )


class CurvesPanel(Panel):
    id = "curves"
    title = "Error"
    area = "timeline"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.measure = Segments(("Error", "Accuracy"), self.redo, upright=True)
        self.log = toggle("Log", self.redo, "Show the error on a logarithmic axis", on=True)
        self.replay = button("Replay", bench.playback.toggle_replay, "Play the run back", "flat")
        self.best = button("Best", bench.playback.seek_best, "Go to the best epoch", "flat")
        self.plot = Plot("Error curves; drag to rewind", low=True)
        self.plot.pressed.connect(self._scrub)
        controls = column(self.measure, self.log, STRETCH, self.best, self.replay, spacing=2)
        self.setLayout(row((self.plot, 1), controls, margin=GAP // 4, spacing=GAP // 4))
        self._wanted: float | None = None
        self._others: object = None
        self._drawn_to = self._pixel = 0.0  # in epochs

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a small screen, these two are left to the Train menu."""
        for each in self.best, self.replay:
            each.setVisible(self.height() >= 5 * each.sizeHint().height())

    @property
    def _kind(self) -> str:
        return self.measure.value.lower()

    @property
    def _is_log(self) -> bool:
        return self._kind == "error" and self.log.isChecked() and not self.log.isHidden()

    def rebuild(self) -> None:
        self.measure.allow(("Error", "Accuracy")[: 1 + self.view.run.problem.classify])
        self.log.setEnabled(self._kind == "error")
        self.log.setHidden(self.view.run.settings.is_perceptron)  # its error ends at 0
        self.replay.setMinimumWidth(theme.look.px(64))  # or the plot would move when it says Stop
        self._others = None

    def _draw_background(self, others: list[Run]) -> None:
        plot, run, look = self.plot, self.view.run, theme.look
        error = "share wrong" if run.settings.is_perceptron else "error"
        plot.reset("epoch", error if self._kind == "error" else "% right", log=self._is_log)
        plot.describe = self._describe
        # The curve to go by stands out: validation, or training where there is no other.
        pens = {"train": (look.text, 2.0)}
        if run.problem.validation_rows:
            pens = {"train": (look.muted, 1.0), "validation": pens["train"]}
        self._lines = {split: plot.line(*pen, z=2) for split, pen in pens.items()}
        self._old = [self._points(other, compared_split(other.dataset)) for other in others]
        keys = [(SPLIT_TITLES[split], colour, "―") for split, (colour, _) in pens.items()]
        if run.has_dropout_on_curve:
            keys[0] = ("Training, with dropout", *keys[0][1:])
        if "validation" in pens:
            keys.append(("Best", look.text, "○"))
        if run.committee:
            keys.insert(0, ("First member:", "", ""))
        ends = []
        for other, (x, y) in zip(others, self._old, strict=True):
            colour = run_colour(self.bench.state.project, other)
            plot.line(colour, 1, x, y)
            if len(x):
                ends.append((other.name[:24], colour, x[-1], y[-1]))
            why = (unlike_errors if self._kind == "error" else unlike)(other, run)
            why = ", ".join(filter(None, ["first member" if other.committee else "", why]))
            keys.append((f"{other.name} ({why})" if why else other.name, colour, "―"))
        for change in run.history.changes[-30:]:
            plot.marker(look.muted, dashed=True, at=change.seen / run.problem.rows)
        plot.legend(keys, below=self._kind == "accuracy")
        plot.name_ends(ends)
        self._best = plot.dots(look.text, hollow=True, size=10)
        self._cursor = plot.marker(look.text)
        self._best.setZValue(3)
        self._best_at: Any = None
        self._hint = plot.note(
            "The error appears here as the network trains. Drag along it to rewind."
        )

    def refresh(self) -> None:
        view, run = self.view, self.view.run
        others = [
            r for r in self.bench.state.project.runs if r.visible and r is not run and r.latest.seen
        ]
        others = [r for r in others if r.problem.classify or self._kind == "error"]
        key = (
            run,
            view.training,
            len(run.history.changes),
            [(r, r.name, r.latest) for r in others],
        )
        if key != self._others:
            self._others = key
            self._draw_background(others)
        elif view.training and view.latest.epoch < self._drawn_to + self._pixel:
            return  # a long run adds a pixel's worth only now and then
        self._drawn_to = view.latest.epoch
        points = {split: self._points(run, split) for split in self._lines}
        for split, (x, y) in points.items():
            self._lines[split].setData(x, y, skipFiniteCheck=True)
        self._cursor.setVisible(not view.training and view.latest.seen > 0)
        self._cursor.setValue(view.snapshot.epoch)
        self._hint.setVisible(not view.latest.seen and not others)
        self._fit([*points.values(), *self._old])
        if "validation" in points:
            self._mark_best()
        for each in self.replay, self.best:
            each.setEnabled(view.latest.seen > 0)

    def animate(self) -> None:
        if self._wanted is not None:  # one seek a frame, however fast the mouse reports
            wanted, self._wanted = self._wanted, None
            self.bench.playback.seek(wanted)
        self.replay.setText("Stop" if self.bench.playback.replaying else "Replay")

    def _scaled(self, values: np.ndarray) -> np.ndarray:
        return log10(values) if self._is_log else values * (100 if self._kind == "accuracy" else 1)

    def _points(self, run: Run, split: str) -> tuple[np.ndarray, np.ndarray]:
        curve = run.history.curve
        x, y = thinned(
            curve["seen"], curve[f"{split}_{self._kind}"], max(self.plot.width() // 5, 40)
        )
        y = self._scaled(y)
        return x[np.isfinite(y)] / run.problem.rows, y[np.isfinite(y)].clip(-1e30, 1e30)

    def _mark_best(self) -> None:
        run, curve = self.view.run, self.view.run.history.curve
        point = curve[np.searchsorted(curve["seen"], run.best_seen) :][:1]
        if self._best_at != (at := point["seen"].tolist()):
            self._best_at, y = at, self._scaled(point[f"validation_{self._kind}"])
            self._best.move(point["seen"][np.isfinite(y)] / run.problem.rows, y[np.isfinite(y)])

    def _fit(self, curves: list[tuple[np.ndarray, np.ndarray]]) -> None:
        curves = [(x, y) for x, y in curves if len(y)]
        end = max([self.view.latest.epoch, *(x[-1] for x, _ in curves)])
        low = min((y.min() for _, y in curves), default=-1 if self._is_log else 0)
        high = max((y.max() for _, y in curves), default=0 if self._is_log else 1)
        if self._is_log:
            heights = math.floor(min(low, high - 0.8) * 4 - 0.3) / 4, math.ceil(high * 4 + 0.3) / 4
        elif self._kind == "accuracy":
            heights = math.floor(low / 10) * 10 - 2, 103
        else:
            heights = -0.03 * _round_up(high or 1), _round_up(high or 1) * 1.03
        end = _round_up(end) if end else min(self.view.run.settings.epochs or 1, 10)
        self._pixel = 2 * end / max(self.plot.width(), 1)
        self.plot.show_range((-0.006 * end, 1.006 * end), heights)
        if self._hint.isVisible():
            self._hint.setPos(end / 2, sum(heights) / 2)

    def _scrub(self, epoch: float, _: float) -> None:
        latest = self.bench.state.run.latest
        if latest.seen:
            self._wanted = (round(epoch) if latest.epoch > 20 else epoch) * latest.rows

    def _describe(self, epoch: float, _: float) -> str:
        run, curve = self.view.run, self.view.run.history.curve
        if not len(curve):
            return ""
        point = curve[np.abs(curve["seen"] - epoch * run.problem.rows).argmin()]
        factor = 100 if self._kind == "accuracy" else 1
        parts = [
            f"{SPLIT_TITLES[s].lower()} {number(point[f'{s}_{self._kind}'] * factor)}"
            for s in self._lines
        ]
        near = [
            c.text
            for c in run.history.changes
            if abs(c.seen - epoch * run.problem.rows) <= 0.01 * run.latest.seen
        ]
        return (
            f"Epoch {epoch_text(point['seen'] / run.problem.rows)}:  "
            f"{',  '.join(parts + near[-1:])}.  Drag to rewind."
        )
