"""Try the network on values typed in, on a drawing, or on a whole file."""

import random
from itertools import chain
from pathlib import Path

import numpy as np

from bpviz.analysis.activity import steep_weights
from bpviz.analysis.codes import as_inks
from bpviz.analysis.pictures import as_row, backward_query, framed, framing_of, read_picture
from bpviz.analysis.probing import answers_for
from bpviz.data.table import Table
from bpviz.data.wording import counted
from bpviz.drawing.palette import class_colour
from bpviz.engine.engine import Signals
from bpviz.errors import InputError
from bpviz.gui import theme
from bpviz.gui.dialogs.base import ask_path
from bpviz.gui.dialogs.predicting import predict_blank_rows, predict_file
from bpviz.gui.panels.base import Panel
from bpviz.gui.picture import scenes
from bpviz.gui.picture.view import NetworkView
from bpviz.gui.picture.walk_scene import show_activations
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.bars import Bars
from bpviz.gui.widgets.basics import (
    STRETCH,
    Elided,
    between_text,
    button,
    column,
    holder,
    label,
    number,
    row,
    scrolling,
)
from bpviz.gui.widgets.member_note import MemberNote
from bpviz.gui.widgets.pad import Pad
from bpviz.gui.widgets.row_form import RowForm
from bpviz.gui.widgets.tiles import Tiles
from bpviz.model import Answers, TableRows
from bpviz.model.halves import Halves, code_names
from bpviz.teaching.shares import share_working
from bpviz.workbench.bench import Workbench
from bpviz.workbench.results import ERROR_BAR, Ends
from bpviz.workbench.state import View
from bpviz.workbench.typed import texts_of

_MOST_BARS, _MOST_CODES, _PITCH = 10, 3, 26
_ABOUT_BARS = (
    "Nine true values in ten lie within such a bar. It widens where data are noisy or thin."
)


def _answer(view: View, table: Table, with_dreams: bool) -> tuple:
    model = view.model
    x = model.encoder.encode(table, view.run.problem.dtype)[0]
    rows = TableRows(table)
    answers, codes = answers_for(model, rows), np.empty(0)
    outputs = range(min(model.network.architecture.outputs, _MOST_BARS) if with_dreams else 0)
    dreams = np.array([backward_query(model, i) for i in outputs])
    if model.encoder.autoencodes:
        codes = Halves.of(model).codes(rows)[0]
        if model.encoder.image:
            dreams = as_inks(
                view.run.dataset, np.vstack([model.encoder.actual(table), answers.values])
            )
    return x, model.network.row_signals(x), answers, model.encoder.flags(table), dreams, codes


class TrialPanel(Panel):
    id = "trial"
    title = "Your inputs"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.form: RowForm | None = None
        self._drawing: np.ndarray | None = None
        self._form_area, self.pad = scrolling(holder(column())), Pad()
        self.pad.drawn.connect(lambda: self._use_picture(self.pad.grey()))
        self.open_picture = button("Open a picture…", self._open_picture)
        self._pad_area = holder(
            column(
                (self.pad, 1),
                row(
                    button("Clear", self._clear),
                    self.open_picture,
                    spacing=4,
                ),
            )
        )
        self.picture = NetworkView(bench.select)
        self.picture.describe = lambda subject: scenes.describe(subject, self.view)
        # A heading and a figure for each target.
        self.answers = [(Elided(tone="muted"), Elided(tone="figure")) for _ in range(_MOST_BARS)]
        self.error_bars = [label(wrap=True) for _ in self.answers]
        self.note = MemberNote(bench)
        self.bars = Bars("Outputs", 20)
        self.working = label("", "muted", wrap=True)
        self.remark = label("", "warning", wrap=True)
        self.dreams = Tiles("The input that each output suggests", 120)
        self._dream_title = Elided(tone="heading")
        self._dream_area = holder(
            column(
                self._dream_title,
                (self.dreams, 1),
                spacing=2,
            )
        )
        self.random = button("Random row", self._random_row, "Start from a row of the data")
        self.blank = button("", lambda: predict_blank_rows(self, bench))
        left = holder(
            column(
                (self._form_area, 1),
                (self._pad_area, 1),
                self.blank,
                row(
                    self.random,
                    button("Predict a file…", lambda: predict_file(self, bench)),
                    spacing=4,
                ),
                spacing=4,
            )
        )
        right = scrolling(
            holder(
                column(
                    *chain(
                        *(
                            (*pair, bar)
                            for pair, bar in zip(self.answers, self.error_bars, strict=True)
                        )
                    ),
                    self.bars,
                    self.working,
                    self.remark,
                    STRETCH,
                    spacing=4,
                )
            )
        )
        self.setLayout(
            row(
                (left, 5),
                (column(self.note, (self.picture, 1), self._dream_area, spacing=0), 10),
                (right, 4),
                spacing=GAP,
            )
        )

    def rebuild(self) -> None:
        run = self.view.run
        image = run.dataset.encoder.image
        if not self.form or self.form.dataset is not run.dataset:
            self.form, self._row = (
                RowForm(run.dataset, self.view.row, False, self.refresh),
                self.view.row,
            )
            self._form_area.setWidget(self.form)
            self._drawing = None
            self.pad.clear()
        autoencodes = run.dataset.encoder.autoencodes
        titles = [f"Predicted {name}" for name in run.dataset.encoder.targets]
        if autoencodes:
            titles = [name.capitalize() for name in code_names(run.problem.architecture)]
            titles = titles[: _MOST_BARS if image else _MOST_CODES]
            titles += [] if image else [f"Rebuilt {name}" for name in run.dataset.encoder.targets]
        for at, (heading, figure) in enumerate(self.answers):
            heading.say(titles[at] if at < len(titles) else "")
            for part in heading, figure:
                part.setVisible(at < len(titles))
        self._clear_shares()
        self._barred: object = None
        blank = len(run.dataset.rows["predict"])
        self.blank.setText(f"Predict the {counted(blank, 'row')} with no target")
        self.blank.setVisible(blank > 0)
        self._form_area.setVisible(not image)
        self._pad_area.setVisible(bool(image))
        self._dreaming = (
            bool(image) and run.problem.classify and not run.problem.architecture.convolutional
        )
        self._dream_area.setVisible(self._dreaming or bool(autoencodes and image))
        self._dream_area.setFixedHeight(theme.look.px(116 if autoencodes else 84))
        self._dream_title.say(
            "RECONSTRUCTION" if autoencodes else "BACKWARD QUERY: what each output suggests"
        )
        self.picture.scene, self.picture.classes = None, run.problem.classify

    def refresh(self) -> None:
        view, dataset, dreaming = self.view, self.view.run.dataset, self._dreaming
        assert self.form
        self.note.show_view(view)
        self.bench.tasks.cancel((self.id, "error bars"))
        if view.row != self._row:
            self._row, self._drawing = view.row, None
            self.form.load(texts_of(dataset, view.row))
            self.pad.clear()
        try:
            table = self._table()
        except InputError as error:
            self.bench.tasks.cancel((self.id, ""))
            self.remark.setText(str(error))
            self._say(["–"] * len(self.answers))
            self._clear_shares()
        else:
            self.compute(
                lambda _: _answer(view, table, dreaming),
                lambda found: self._show(*found),
                rest=0.05,
            )
            self._ask_for_error_bars(table)

    def _ask_for_error_bars(self, table: Table) -> None:
        view = self.view
        if view.run.problem.classify or view.run.dataset.encoder.autoencodes:
            return
        if self._barred != (key := (view.answering, view.wants_error_bars)):
            self._barred, waits = key, view.snapshot.seen and not view.wants_error_bars
            self._clear_shares()
            self._explain("Error bars come where training comes to rest." if waits else "")
        if view.wants_error_bars:
            self.compute(
                lambda _: view.model.interval(table) if view.model.error_bars else None,
                self._show_error_bars,
                "error bars",
            )

    def _show_error_bars(self, ends: Ends | None) -> None:
        self._explain(_ABOUT_BARS if ends else "Too few rows are held out for error bars.")
        if ends:
            for bar, low, high in zip(self.error_bars, ends[0][0], ends[1][0], strict=False):
                bar.setText(f"{ERROR_BAR}: {between_text(low, high)}")
                bar.show()

    def animate(self) -> None:
        self.picture.animate()

    def _table(self) -> Table:
        dataset = self.view.run.dataset
        assert self.form
        if self._drawing is not None:
            return as_row(self._drawing, self.view.model)
        return dataset.table.take([self._row]) if dataset.encoder.image else self.form.table()

    def _show(
        self,
        x: np.ndarray,
        signals: list[Signals],
        answers: Answers,
        flags: list[str],
        dreams: np.ndarray,
        codes: np.ndarray,
    ) -> None:
        view, model = self.view, self.view.model
        encoder, values = model.encoder, answers.values[0]
        diagram = scenes.diagram_for(self.picture, view, view.selection, _PITCH)
        scene = scenes.scene_of(diagram, model.network.weights, view.snapshot.settings)
        scene.mark_steps(steep_weights(view.run))
        show_activations(scene, model.network.weights, x, signals, len(diagram.stacks))
        self.picture.show_scene(scene, view.selection)
        self.remark.setText("" if encoder.image else "\n".join(flags[:4]))
        if encoder.autoencodes:
            shown = codes if encoder.image else [*codes[:_MOST_CODES], *values[:_MOST_BARS]]
            self._say([number(value) for value in shown])
        elif not answers.of_classes:
            self._say([number(value, 7) for value in values])
        else:
            shares = np.nan_to_num(values)
            top = np.sort(np.argsort(-shares)[:_MOST_BARS])
            self._say([encoder.classes[answers.predicted[0]]])
            self.bars.show_bars(
                [(encoder.classes[i], shares[i]) for i in top],
                "{:.1%}".format,
                [class_colour(i) for i in top],
                1,
            )
            # A committee's percentages are not those of the member in the picture.
            working = ["" if model.committee else share_working(encoder, signals[-1].a, values)]
            if threshold := answers.calibration.threshold:
                rare = encoder.classes[threshold.rare]
                working.append(f"'{rare}' is answered above {100 * threshold.level:g}%.")
            self._explain("\n".join(filter(None, working)))
        if len(dreams):
            captions = ("given", "rebuilt") if encoder.autoencodes else encoder.output_names
            self.dreams.show_tiles(theme.look.inked(dreams), captions)

    def _explain(self, working: str) -> None:
        self.working.setText(working)
        self.working.setVisible(bool(working))

    def _clear_shares(self) -> None:
        self.bars.show_bars([])
        self._explain("")
        for bar in self.error_bars:
            bar.hide()

    def _say(self, figures: list[str]) -> None:
        for (_, figure), text in zip(self.answers, figures, strict=False):
            figure.say(text)

    def _use_picture(self, grey: np.ndarray) -> None:
        self._drawing = framed(grey, framing_of(self.view.run.dataset))
        self.refresh()

    def _clear(self) -> None:
        self.pad.clear()
        self._use_picture(self.pad.grey())

    def _open_picture(self) -> None:
        def use(path: Path) -> None:
            self.pad.clear()
            self._use_picture(read_picture(path))

        ask_path(
            self,
            "Open a picture",
            "Pictures (*.png *.jpg *.jpeg *.bmp *.gif *.tif *.tiff *.webp)",
            lambda path: self.bench.attempt(use, path),
        )

    def _random_row(self) -> None:
        self.bench.state.row, self._row = random.randrange(len(self.view.run.dataset.table)), -1
        self.bench.state.revision += 1
