"""The settings beside the picture. Few are in view, and the rest are under More."""

from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from bpviz import settings
from bpviz.analysis.comparison import settings_in_force
from bpviz.data.wording import counted
from bpviz.gui import theme
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import (
    STRETCH,
    Elided,
    button,
    column,
    holder,
    label,
    row,
    scrolling,
)
from bpviz.gui.widgets.rate import RateSlider
from bpviz.gui.widgets.setting_field import SettingField
from bpviz.jobs.opening import pattern_of
from bpviz.training.changes import asked_at
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View
from bpviz.workbench.switches import why_fixed

_SECTIONS = ("data", "network", "training")
_SHOWN_WITH = {"answering": "data", "example": "data"}
_IN_VIEW = (
    "target",
    "task",
    "horizon",
    "season",
    "lags",
    "threshold",
    "hidden",
    "activation",
    "optimizer",
    "learning_rate",
    "momentum",
    "batch_size",
    "epochs",
)
_NOT_IN_THE_FORM = ("preset", "initial_weights")
_WIDEST_FIELD = 214  # a whole line of the narrowest form


class SettingsForm(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self._shown: object = None
        self._level: float | None = None  # the automatic threshold
        self._level_for: object = None
        self.fields: dict[str, SettingField] = {}
        self._forms: dict[str, QFormLayout] = {}
        self.file, self.shape, self.size_note = (
            Elided(tone="title"),
            Elided(tone="muted"),
            Elided(tone="muted"),
        )
        self.more = button("More", self._toggle_more, "Show every setting", "flat")
        self.more.setCheckable(True)
        data, network, training = (self._section(group, _IN_VIEW) for group in _SECTIONS)
        self.rate = RateSlider(self.fields["learning_rate"], self._change)
        training.insertRow(2, "", self.rate)
        self._headings = {title: label(title, "heading") for title in ("NETWORK", "TRAINING")}
        self._body = column(
            label("DATA", "heading"), self.file, self.shape, data,
            self._headings["NETWORK"], network, self.size_note,
            self._headings["TRAINING"], training, row(self.more, STRETCH), STRETCH,
            margin=GAP, spacing=GAP - 2,
        )  # fmt: skip
        for index in 9, 7, 4:
            self._body.insertSpacing(index, GAP)
        self._extra: QWidget | None = None
        self.setLayout(column(scrolling(holder(self._body))))
        self.setMinimumWidth(_WIDEST_FIELD + 3 * GAP + 2)

    def _section(self, group: str, names: tuple[str, ...]) -> QFormLayout:
        form = QFormLayout(horizontalSpacing=GAP // 2, verticalSpacing=GAP // 2)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)  # rather than cut a value
        options: dict[str, Any] = {"target": []}
        for name in names:
            if _SHOWN_WITH.get(own := settings.place(name).group, own) == group:
                self.fields[name] = field = SettingField(name, self._change, options.get(name))
                self._forms[name], title = form, label(settings.title(name))
                title.setMinimumWidth(90)
                title.setToolTip(field.widget.toolTip())
                form.addRow(title, field.widget)
        return form

    def _toggle_more(self) -> None:
        if self._extra is None:
            names = tuple(n for n in settings.NAMES if n not in _IN_VIEW + _NOT_IN_THE_FORM)
            parts = [
                part
                for group in _SECTIONS
                for part in (label(group.upper(), "heading"), self._section(group, names))
            ]
            self._extra = holder(column(*parts))
            self._body.insertWidget(self._body.count() - 1, self._extra)
        self._extra.setVisible(self.more.isChecked())
        self._shown = None

    def _change(self, name: str, value: Any) -> None:
        self.bench.attempt(self.bench.editor.change, **{name: value})

    def _follow_threshold(self, view: View) -> None:
        """The automatic one comes from held-out rows, so it is worked out in the background."""
        run = view.run
        chosen = len(run.dataset.encoder.classes) == 2 and run.asked.threshold is None
        key = None if view.training or not (chosen and view.ready) else view.answering
        if key == self._level_for:
            return

        def take(level: float | None) -> None:
            if level != self._level:
                self._level, self._shown = level, None

        self._level_for = key
        if key:
            task = Task(lambda _: own.level if (own := view.model.threshold) else 0.5, take)
            self.bench.tasks.submit(self, task)
        else:
            self.bench.tasks.cancel(self)
            take(None)

    def show_view(self, view: View) -> None:
        self._follow_threshold(view)
        run, now = (
            view.run,
            view.snapshot.settings if self.bench.state.run.rewound else view.latest.settings,
        )
        shown = (run, id(run.asked), id(now), view.revision, theme.look)
        if shown == self._shown or self.bench.tasks.has("data"):
            return
        self._shown, dataset, architecture = shown, run.dataset, run.problem.architecture
        self.more.setIcon(
            theme.icon(
                "chevron-down" if self.more.isChecked() else "chevron-right", theme.look.muted
            )
        )
        self.file.say(dataset.table.name)
        inputs = len(dataset.encoder.inputs)
        self.shape.say(f"{counted(len(dataset.file.table), 'row')}, {counted(inputs, 'input')}")
        self.size_note.say(f"{architecture}, {counted(architecture.weight_count, 'weight')}")
        for title, heading in self._headings.items():
            heading.setText(f"{title} OF THE FIRST MEMBER" if run.committee else title)
        self.fields["target"].options = [(name, name) for name in dataset.file.table.names]
        asked, resolved = (
            asked_at(run.asked, run.settings, now).changed(threshold=run.asked.threshold),
            settings_in_force(run.dataset, now) | {"threshold": self._level},
        )
        classes, autoencodes = len(dataset.encoder.classes), dataset.encoder.autoencodes
        aim = self._forms["target"].labelForField(self.fields["target"].widget)
        aim.setProperty("text", "Colour by" if autoencodes else settings.title("target"))
        pattern = pattern_of(self.bench.state.project.source.location)
        resolved |= pattern.in_force(asked) if pattern else {}
        suits = {
            "threshold": classes == 2,
            "class_weight": classes,
            **dict.fromkeys(settings.names_in("example"), pattern),
            "features": not why_fixed(dataset),
            "target_transform": not (classes or autoencodes),
            **dict.fromkeys(("horizon", "season", "lags", "known"), dataset.series),
            **dict.fromkeys(("split", "split_seed", "image"), not dataset.series),
        }
        for name, field in self.fields.items():
            self._forms[name].setRowVisible(
                field.widget, bool(suits.get(name, True)) and now.applies(name)
            )
            field.show(asked, resolved[name])
            field.widget.setMinimumWidth(min(field.width_needed(), _WIDEST_FIELD))
        self._forms["learning_rate"].setRowVisible(self.rate, now.applies("learning_rate"))
        self.rate.show_rate(now.learning_rate)
