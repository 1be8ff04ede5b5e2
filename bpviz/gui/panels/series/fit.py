"""The series against time, and a forecast from any starting point."""

import numpy as np
from PySide6.QtCore import QSignalBlocker

from bpviz.data.series.series import Series
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Choice, Elided, Slider, button, column, label, row
from bpviz.gui.widgets.series_plot import SeriesPlot
from bpviz.workbench.bench import Workbench
from bpviz.workbench.replay import Replay, final_replay, is_final, replay_of

_HISTORY = 3  # values that a starting point needs behind it


class SeriesFitPanel(Panel):
    id = "series"
    title = "Fit"
    area = "side"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.plot, self.track = SeriesPlot(), Choice("Series", self.redo, 8)
        self.caption, self.problem = Elided(tone="muted"), label("", "warning", True)
        self.slider = Slider("Starting point of the forecast", 1)
        self.slider.setToolTip("Drag, here or on the plot, to replay a past forecast")
        self.slider.valueChanged.connect(lambda step: self._move(int(self._starts[step])))
        self.plot.pressed.connect(lambda time, _: self._move(self.plot.slot_at(time), False))
        self.plot.clicked.connect(lambda *_: self._move(self.origin))
        self.whole = button("All", lambda: self._move(self.origin), "Show the whole series", "flat")
        self.whole.setCheckable(True)
        self.latest = button(
            "Future", lambda: self._move(int(self._starts[-1])), "Forecast from the end", "flat"
        )
        start = row(label("Start", "muted"), (self.slider, 1), self.latest, self.whole, spacing=4)
        self.setLayout(
            column(
                row((self.caption, 1), self.track, spacing=4), self.problem, (self.plot, 1), start,
                margin=GAP // 2, spacing=2,
            )
        )  # fmt: skip
        self._shown: object = None
        self._asked: object = None

    @property
    def series(self) -> Series:
        assert self.view.run.dataset.series
        return self.view.run.dataset.series

    def rebuild(self) -> None:
        timeline = self.series.framed.timeline
        self.track.offer((name, at) for at, name in enumerate(timeline.names))
        self.track.setVisible(len(timeline.names) > 1)
        own = timeline.known[timeline.tracks[timeline.known] == self.track.value]
        self._starts = own[min(_HISTORY, len(own) - 1) :]
        # Another run on the same values keeps the starting point, so that the two compare.
        if self._shown != (shown := (self.series.table, own[0], own[-1], len(own))):
            self._shown, self.origin = shown, int(own[-1])
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(self._starts) - 1)
            self.slider.setPageStep(self.series.framing.horizon)
        self.plot.show_series(self.series, self.track.value)
        self._place(True)
        self.whole.setVisible(self.whole.isChecked() or not self.plot.shows_all)
        blank = np.full(self.series.framing.horizon, np.nan)
        self._draw(Replay(self.origin, blank, blank, blank, ""))

    def refresh(self) -> None:
        view, origin = self.view, self.origin
        if self._asked == (asked := (view.answering, view.training, origin)):
            return
        self._asked = asked
        self.bench.tasks.cancel((self.id, "final"))

        def draw(replay: Replay) -> None:
            self._draw(replay)
            if self._asked is asked and is_final(view, origin):
                self.compute(lambda report: final_replay(view, origin, report), self._draw, "final")

        self.compute(lambda _: replay_of(view, origin), draw, rest=0.04)

    def _place(self, follow: bool) -> None:
        self._asked = None
        with QSignalBlocker(self.slider):
            self.slider.setValue(int(np.searchsorted(self._starts, self.origin)))
        self.latest.setEnabled(self.origin < int(self._starts[-1]))
        if follow:
            self.plot.frame(self.origin, self.whole.isChecked())

    def _move(self, origin: int, follow: bool = True) -> None:
        """While the plot itself is dragged, it must not slide away under the pointer."""
        self.origin = max(origin, int(self._starts[0]))
        self._place(follow)
        if (rows := np.flatnonzero(self.series.windows.origins == self.origin)).size:
            self.bench.state.row = int(rows[0])
        self.refresh()

    def _draw(self, replay: Replay) -> None:
        self.plot.show_replay(replay)
        self.caption.say(replay.caption)
        self.problem.setText(replay.problem)
        self.problem.setVisible(bool(replay.problem))
