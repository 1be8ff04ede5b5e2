"""Which inputs matter, and how the answer moves with each."""

import numpy as np

from bpviz.analysis.importance import Importance, Response, importance, response
from bpviz.analysis.measures import main_measure
from bpviz.analysis.score_text import SPLIT_TITLES
from bpviz.analysis.scores import SCORED
from bpviz.drawing.palette import class_colour
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.bars import Bars
from bpviz.gui.widgets.basics import STRETCH, Choice, column, holder, label, number, row, scrolling
from bpviz.gui.widgets.member_note import MemberNote
from bpviz.gui.widgets.plot import Plot, span_of
from bpviz.workbench.bench import Workbench

_MOST_BARS, _MOST_CURVES = 40, 10


class InputsPanel(Panel):
    id = "inputs"
    title = "Inputs"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.caption, self.bars = label("", "muted", wrap=True), Bars("Importance of each input")
        self.bars.picked.connect(lambda index: self._choose(self._ranked[index].column))
        self.input, self.plot = (
            Choice("Input", lambda: self._choose(self.input.value), 14),
            Plot("Response curve"),
        )
        left = column(
            label("Importance", "title"),
            self.caption,
            (scrolling(holder(column(self.bars, STRETCH))), 1),
            spacing=4,
        )
        right = column(
            row(label("Response to", "title"), self.input, STRETCH),
            label("The mean answer over training rows, as this one input varies.", "muted", True),
            (self.plot, 1),
            spacing=4,
        )
        self.note = MemberNote(bench, inside=False)
        body = row((left, 2), (right, 3), spacing=2 * GAP)
        self.setLayout(column(self.note, (body, 1), margin=GAP))

    def rebuild(self) -> None:
        dataset = self.view.run.dataset
        encoder = dataset.encoder
        loss = "Accuracy lost" if encoder.task == "classify" else "Rise in RMSE"
        if main_measure(dataset) == "f1":
            loss = "Rise in the Brier score, as a share of guessing's,"
        if dataset.series:
            loss = "Rise in the RMSE of the corrections, in typical steps of the series,"
        split = next(split for split in reversed(SCORED) if len(dataset.rows[split]))
        self.caption.setText(
            f"{loss} when that column is shuffled, on {SPLIT_TITLES[split].lower()} rows."
        )
        self.input.offer((source.name, index) for index, source in enumerate(encoder.inputs))
        self._ranked: list[Importance] = []
        self._chosen = False
        self._asked: object = None
        self.bars.show_bars([])

    def refresh(self) -> None:
        view = self.view
        self.note.show_view(view)
        if self._asked != view.answering:
            self._asked = view.answering
            self.compute(
                lambda report: importance(view.model, view.run.dataset, progress=report),
                self._rank,
                at_once=not view.training,
                rest=0.5,
            )
            self._respond()

    def _rank(self, ranked: list[Importance]) -> None:
        self._ranked = ranked[:_MOST_BARS]
        self._choose(self.input.value if self._chosen else ranked[0].column)

    def _choose(self, source: int) -> None:
        self._chosen = True
        self.input.setCurrentIndex(source)
        columns, classify = [item.column for item in self._ranked], self.view.run.problem.classify
        self.bars.show_bars(
            [(item.name, item.loss) for item in self._ranked],
            (lambda loss: f"{loss:.1%}") if classify else (lambda loss: number(loss, 3)),
            marked=columns.index(source) if source in columns else None,
        )
        self._respond()

    def _respond(self) -> None:
        view, source = self.view, self.input.value
        self.compute(
            lambda _: response(view.model, view.run.dataset, source),
            lambda found: self._draw(source, found),
            "response",
            rest=0.2,
        )

    def _draw(self, index: int, found: Response) -> None:
        encoder = self.view.run.dataset.encoder
        source, outputs = (
            encoder.inputs[index],
            np.nan_to_num(found.outputs[:, :_MOST_CURVES]).clip(-1e29, 1e29),
        )
        x = found.values / 365.2425 + 1970 if source.kind == "date" else found.values
        if encoder.task == "classify":
            quantity = "probability"
        elif encoder.task == "regress" and len(found.names) > 1:
            quantity = "change from the mean"
            outputs = outputs - outputs.mean(axis=0)  # targets far apart would look flat
        else:
            quantity = found.names[0]
        self.plot.reset(f"{source.name} (year)" if source.kind == "date" else source.name, quantity)
        self.plot.show_range(
            span_of(x, margin=0.15 if found.labels else 0.02),
            (-0.03, 1.03) if encoder.task == "classify" else span_of(outputs),
        )
        self.plot.name_ticks(found.labels)
        count = outputs.shape[1]
        colours = [class_colour(at) for at in range(count)] if count > 1 else [theme.look.text]
        for colour, values in zip(colours, outputs.T, strict=True):
            if found.labels:
                self.plot.dots(colour, size=10, x=x, y=values)
            else:
                self.plot.line(colour, 2, x, values)
        mark = "●" if found.labels else "―"
        self.plot.legend([(*named, mark) for named in zip(found.names, colours, strict=False)])
