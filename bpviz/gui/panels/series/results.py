"""How good the forecasts were, by steps ahead, and what their errors still hold."""

from typing import Any, NamedTuple

import numpy as np
from PySide6.QtWidgets import QHeaderView

from bpviz.analysis.remarks import remarks_on_scores
from bpviz.analysis.rolling import autocorrelation, by_step, rolled
from bpviz.analysis.score_text import SPLIT_TITLES, score_table
from bpviz.analysis.scores import scores
from bpviz.analysis.verdict import verdict
from bpviz.drawing.palette import NEGATIVE, POSITIVE, class_colour
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Segments, column, label, number, row
from bpviz.gui.widgets.member_note import MemberNote
from bpviz.gui.widgets.plot import Plot, span_of
from bpviz.gui.widgets.tables import Cells
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View

FORECAST = "forecast"


class _Found(NamedTuple):
    scores: dict[str, dict[str, Any]]
    remarks: list[str]
    verdict: str
    errors: dict[str, np.ndarray]  # of each way, by steps ahead
    correlations: np.ndarray
    by_chance: float


def _found(view: View, split: str) -> _Found:
    model, dataset = view.model, view.run.dataset
    every = scores(model, dataset)
    own = rolled(model, split if split in every else "train")
    ways, real = {FORECAST: own.errors, **own.others}, np.isfinite(own.period.actual)
    return _Found(
        every,
        [dataset.split_words, *remarks_on_scores(model, dataset, every)],
        verdict(model, dataset),
        {way: by_step(errors, real) for way, errors in ways.items()},
        *autocorrelation(own, model.forecaster.series),
    )


def _short(name: str) -> str:
    return name.replace("same as ", "").removesuffix(" alone")


class SeriesResultsPanel(Panel):
    id = "series results"
    title = "Results"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.note, self.verdict = MemberNote(bench, inside=False), label(wrap=True)
        self.remarks, self.table = label("", "muted", True), Cells("Scores")
        self.split = Segments(list(SPLIT_TITLES.values()), self.refresh)
        self.by_step, self.correlation = Plot("Error by steps ahead"), Plot("Autocorrelation")
        self.table.line = 22
        left = column(self.table, self.remarks, STRETCH, spacing=GAP // 2)
        plots = row((self.by_step, 5), (self.correlation, 3), spacing=GAP // 2)
        right = column(row(self.split, STRETCH), (plots, 1), spacing=2)
        body = row((left, 8), (right, 11), spacing=2 * GAP)
        self.setLayout(column(self.note, self.verdict, (body, 1), margin=GAP))
        self._splits: list[str] = []

    def rebuild(self) -> None:
        self._asked: object = None
        self.verdict.setText("")
        self.remarks.setText("")
        self.table.fill((), 0, str)
        for plot in self.by_step, self.correlation:
            plot.reset("", "")

    def refresh(self) -> None:
        view = self.view
        self.note.show_view(view)
        if self._asked != (asked := (view.answering, self.split.value)):
            self._asked = asked
            split = next(key for key, title in SPLIT_TITLES.items() if title == self.split.value)
            self.compute(lambda _: _found(view, split), self._show, rest=0.3)

    def _show(self, found: _Found) -> None:
        if self._splits != (splits := [SPLIT_TITLES[split] for split in reversed(found.scores)]):
            self._splits = splits
            self.split.allow(splits, afresh=True)
            self.refresh()
        self.verdict.setText(found.verdict)
        self.remarks.setText(" ".join(found.remarks))
        shown = {
            split: own for split, own in found.scores.items() if split != "train" or len(splits) < 4
        }
        header, *lines = score_table(shown)
        self.table.fill_rows(header, [[_short(name), *cells] for name, *cells in lines])
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.widen(range(1, len(header)))
        heading = self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(heading + self.table.verticalHeader().length() + 2)
        self._draw_errors(found.errors)
        self._draw_correlations(found.correlations, found.by_chance)

    def _draw_errors(self, errors: dict[str, np.ndarray]) -> None:
        plot, framing = self.by_step, self.view.run.dataset.encoder.framing
        assert framing
        steps = np.arange(framing.horizon) + 1
        plot.reset("steps ahead", f"mean error of {framing.layout.target}")
        colours = [class_colour(at) for at in (0, 1, 2, 3)]
        for at, (colour, values) in enumerate(zip(colours, errors.values(), strict=False)):
            real = np.abs(values) < 1e30
            plot.line(colour, 1.4 if at else 2.6, steps[real], values[real], z=1 if at else 2)
            if real.sum() < 15:
                plot.dots(colour, size=5, x=steps[real], y=values[real])
        names = [_short(way) for way in errors]
        plot.legend([(name, colour, "―") for name, colour in zip(names, colours, strict=False)])
        plot.show_range((0.5, len(steps) + 0.5), (0, span_of(np.zeros(1), *errors.values())[1]))
        if len(steps) < 6:
            plot.name_ticks(list(map(str, steps)), steps)

        def words(x: float, _: float) -> str:
            at = int(np.clip(round(x), 1, len(steps))) - 1
            each = (
                f"{name} {number(own[at], 3)}"
                for name, own in zip(names, errors.values(), strict=True)
            )
            return f"{framing.step.span(at + 1)}: {', '.join(each)}"

        plot.describe = words

    def _draw_correlations(self, values: np.ndarray, by_chance: float) -> None:
        plot, look, values = self.correlation, theme.look, np.nan_to_num(values).clip(-1, 1)
        lags, ends = np.arange(len(values)) + 1, (0.4, max(len(values), 1) + 0.6)
        plot.reset("steps apart", "autocorrelation of one-step errors")
        reach = max(np.abs(values).max(initial=0), min(by_chance, 1), 0.2) * 1.15
        plot.show_range(ends, (-reach, reach))
        plot.band(look.pale).between(ends, [-by_chance] * 2, [by_chance] * 2)
        for colour, own in (POSITIVE, values > 0), (NEGATIVE, values < 0):
            if own.any():
                plot.bars(colour, x=lags[own], height=values[own], width=0.8).setZValue(1)
        plot.legend([("within chance", look.pale, "■")])
        if not len(values):
            plot.note("Too few origins").setPos(np.mean(ends), 0)
