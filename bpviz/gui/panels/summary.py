"""The scores at the cursor and what is going wrong; or the selected neuron or weight."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from bpviz.analysis.landscape import weight_paths
from bpviz.analysis.measures import main_measure
from bpviz.analysis.naming import Weight, neuron_name, weight_name
from bpviz.analysis.reconstruction import unit_words
from bpviz.analysis.rolling import SMOOTHING
from bpviz.analysis.score_text import MEASURE_TITLES, SPLIT_TITLES, measure_text, rare_class_text
from bpviz.analysis.scores import CROSSED, scores
from bpviz.analysis.sparsity import zero_words
from bpviz.data.rarity import is_lopsided
from bpviz.data.wording import counted
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.bars import Bars
from bpviz.gui.widgets.basics import (
    STRETCH,
    Elided,
    button,
    column,
    holder,
    label,
    number,
    row,
    scrolling,
)
from bpviz.gui.widgets.plot import Plot, span_of
from bpviz.jobs.importing import is_stand_in
from bpviz.training.optimizers import optimizer_of
from bpviz.workbench.bench import Workbench
from bpviz.workbench.typed import parse_number

_ROWS_WHILE_MOVING, _VALUES_WHILE_MOVING = 1000, 200_000
_MOST_PATHS = 4  # with the bias, as many as can be named in the least height
_ROOM_FOR_NAMES = 1.45


class SummaryPanel(Panel):
    id = "summary"
    title = "Summary"
    area = "detail"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.figures = {split: Elided(tone="figure") for split in SPLIT_TITLES}
        self._tiles = {
            split: holder(column(label(title, "muted"), self.figures[split], spacing=0))
            for split, title in SPLIT_TITLES.items()
        }
        self.caption, self.method = Elided(tone="title"), Elided(tone="muted")
        self.evidence, self.bars_title, self.bars = (
            label("", "warning", True),
            Elided(tone="heading"),
            Bars("Evidence", 18),
        )
        self.remark = label("", "muted", True)
        tiles = row(*((tile, 1) for tile in self._tiles.values()))
        overview = column(
            self.caption,
            tiles,
            self.remark,
            self.evidence,
            self.bars_title,
            self.bars,
            self.method,
            STRETCH,
            margin=GAP,
            spacing=2,
        )
        self.name, self.value, self.path = (
            Elided(tone="title"),
            QLineEdit(),
            Plot("Path of the selected weight", low=True),
        )
        self.value.setAccessibleName("Value of the selected weight")
        self.value.setMaximumWidth(104)
        self.value.returnPressed.connect(lambda: self.bench.attempt(self._edit))
        heading = row(
            (self.name, 1),
            self.value,
            button("×", lambda: bench.select(None), "Clear the selection", "flat"),
            spacing=2,
        )
        self.pages = QStackedWidget()
        self.pages.addWidget(scrolling(holder(overview)))
        self.pages.addWidget(holder(column(heading, (self.path, 1), margin=GAP // 2, spacing=0)))
        self.setLayout(column(self.pages))

    def rebuild(self) -> None:
        for split, tile in self._tiles.items():
            tile.setVisible(len(self.view.run.dataset.rows.get(split, ())) > 0)
            self.figures[split].say("–")
        self.remark.hide()
        self._paths_for: object = None

    def refresh(self) -> None:
        self.pages.setCurrentIndex(self.view.selection is not None)
        self._show_selection() if self.view.selection else self._show_overview()

    def _show_overview(self) -> None:
        view, findings = self.view, self.bench.state.findings
        memory, settings = view.snapshot.memory, view.snapshot.settings
        state = [
            f"{name} {number(memory[key], 3)}"
            for key, name in optimizer_of(settings).shown.items()
            if key in memory
        ]
        if settings.applies("schedule") and settings.schedule != "constant":
            state.append(f"Rate now {number(view.snapshot.position['rate'], 3)}")
        state.append(counted(view.snapshot.updates, "update"))
        if zeros := zero_words(view.run.problem.architecture, view.snapshot.weights, settings):
            state.append(zeros)
        if committee := view.committee:
            state = [f"A committee of {counted(len(committee.seats), 'network')}"]
        elif view.run.committee:
            state = ["The first member alone", state[-1]]
        self.method.say("  ·  ".join(state))
        self.evidence.setText(findings[0].evidence if findings else "")
        self.evidence.setVisible(bool(findings))
        self.bars_title.setVisible(bool(findings and findings[0].bars))
        self.bars_title.say(findings[0].bars_title if findings else "")
        self.bars.show_bars(findings[0].bars if findings else ())
        if is_stand_in(self.bench.state.project.source):
            self.caption.say("There is no data to score.")
            return
        moving = view.training or (view.run.rewound and not view.crossed)
        outputs = view.run.problem.architecture.outputs
        most = min(_ROWS_WHILE_MOVING, _VALUES_WHILE_MOVING // outputs + 50) if moving else None
        self.compute(
            lambda _: scores(view.model, view.run.dataset, most), self._show_scores, rest=0.12
        )

    def _show_scores(self, found: dict[str, dict[str, Any]]) -> None:
        dataset, first = self.view.run.dataset, found["train"]
        key = main_measure(dataset) if first[main_measure(dataset)] is not None else "rmse"
        # Three figures fit. Out-of-fold rows include the validation rows.
        for split, tile in self._tiles.items():
            tile.setVisible(split in found and not (split == "validation" and CROSSED in found))
        for split, score in found.items():
            value = score["distance"]["mean"] if "distance" in score else score[key]
            self.figures[split].say(measure_text(key, value))
        measure = MEASURE_TITLES[key][0].upper() + MEASURE_TITLES[key][1:]
        if "distance" in first:
            unit = first["distance"]["unit"]
            measure = f"Mean distance, in {unit}" if unit else "Mean distance"
        elif key == "f1":
            measure = f"F1 of '{first['rare_class']}'" if "rare_class" in first else "Mean F1"
        elif framing := dataset.encoder.framing:
            measure += f" of {framing.layout.target}"
        elif dataset.encoder.autoencodes:
            measure = f"RMSE of rebuilding, {unit_words(dataset.encoder)}"
        elif key != "accuracy":
            measure += f" of {', '.join(dataset.encoder.targets)}"
        self._show_remark(found)
        if first["rows"] < len(dataset.rows["train"]) and not dataset.series:
            measure += ", on a sample"
        if len(found) == 1:
            measure += "; no rows are held out"
        self.caption.say(measure)

    def _show_remark(self, found: dict[str, dict[str, Any]]) -> None:
        """What the three figures would hide."""
        dataset, remarks = self.view.run.dataset, []
        split, doubt = [*found][-1], dataset.division.doubt
        if is_lopsided(dataset):
            remarks.append(f"{SPLIT_TITLES[split]}: {rare_class_text(found[split])}.")
        if others := found[split].get("baselines"):
            way = min(others.keys() - {SMOOTHING}, key=lambda way: others[way])
            remarks.append(
                f"{way.capitalize()}: {SPLIT_TITLES[split].lower()} MAE {number(others[way])}"
            )
        if "pca_rmse" in (own := found[split]):
            figures = f"PCA has {number(own['pca_rmse'])}, and the mean {number(own['mean_rmse'])}"
            remarks.append(f"{SPLIT_TITLES[split]}: {figures}.")
        if doubt and split != "train":
            remarks.append(f"The held-out scores may flatter: {doubt}.")
        self.remark.setText(" ".join(remarks))
        self.remark.setVisible(bool(remarks))

    def _weights(self) -> list[Weight]:
        """The selected weight; or a neuron's strongest weights, and first its bias."""
        chosen, problem = self.view.selection, self.view.run.problem
        assert chosen
        if isinstance(chosen, Weight):
            return [chosen]
        layer = problem.layout.views(self.view.latest.weights)[max(chosen.layer - 1, 0)].W
        sizes = np.abs(layer[chosen.unit] if chosen.layer else layer[:, chosen.unit])
        others = sorted(np.argsort(-sizes)[:_MOST_PATHS].tolist())
        if not chosen.layer:
            return [Weight(1, to, chosen.unit) for to in others]
        sources = [None, *others] if problem.architecture.bias else others
        return [Weight(*chosen, source) for source in sources]

    def _show_selection(self) -> None:
        view, weights, chosen = self.view, self._weights(), self.view.selection
        architecture, encoder = view.run.problem.architecture, view.run.dataset.encoder
        assert chosen
        self.value.setVisible(isinstance(chosen, Weight))
        if isinstance(chosen, Weight):
            self.name.say(weight_name(chosen, architecture, encoder))
            if not self.value.hasFocus():
                self.value.setText(f"{view.snapshot.weights[chosen.position(architecture)]:.9g}")
                self.value.setCursorPosition(0)
        else:
            self.name.say(f"Weights of {neuron_name(chosen, architecture, encoder)}")
        if self._paths_for != (key := (view.run, view.latest, chosen, view.ready)):
            self._paths_for = key
            self.compute(
                lambda report: weight_paths(view.run, weights, report),
                lambda found: self._draw(weights, *found),
                "path",
                rest=0.2,
            )
        elif hasattr(self, "_cursor"):
            self._cursor.setValue(view.snapshot.epoch)

    def _draw(self, weights: list[Weight], epochs: np.ndarray, paths: np.ndarray) -> None:
        self.path.reset("epoch", "value")
        last, look, ends = epochs[-1] or 1, theme.look, []
        self.path.show_range((-0.01 * last, last * _ROOM_FOR_NAMES), span_of(paths))
        # Neighbours at the end differ in ink, and each line is named there.
        for rank, index in enumerate(np.argsort(paths[:, -1])):
            finite = np.abs(paths[index]) < 1e30
            x, y = epochs[finite], paths[index][finite]
            colour, width = (look.muted, 1.0) if rank % 2 else (look.text, 1.6)
            self.path.line(colour, width, x, y)
            self.path.dots(colour, size=5, x=x[-1:], y=y[-1:])
            if len(x):
                ends.append((str(weights[index]), colour, x[-1], y[-1]))
        self.path.name_ends(ends)
        self._cursor = self.path.marker(theme.look.text, at=self.view.snapshot.epoch)

    def _edit(self) -> None:
        self.value.clearFocus()
        if isinstance(chosen := self.bench.state.selection, Weight):
            self.bench.editor.set_weights({chosen: parse_number(self.value.text(), "A weight")})
