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
from bpviz.training.changes import asked_at
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View

_SECTIONS = ("data", "network", "training")
_IN_VIEW = (
    "target",
    "task",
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
        self._body = column(
            label("DATA", "heading"), self.file, self.shape, data,
            label("NETWORK", "heading"), network, self.size_note,
            label("TRAINING", "heading"), training, row(self.more, STRETCH), STRETCH,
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
            if settings.place(name).group == group:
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

    def show_view(self, view: View) -> None:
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
        self.shape.say(f"{counted(len(dataset.table), 'row')}, {counted(inputs, 'input')}")
        self.size_note.say(f"{architecture}, {counted(architecture.weight_count, 'weight')}")
        self.fields["target"].options = [(name, name) for name in dataset.table.names]
        asked, resolved = (
            asked_at(run.asked, run.settings, now),
            settings_in_force(run.dataset, now),
        )
        for name, field in self.fields.items():
            self._forms[name].setRowVisible(field.widget, now.applies(name))
            field.show(asked, resolved[name])
            field.widget.setMinimumWidth(min(field.width_needed(), _WIDEST_FIELD))
        self._forms["learning_rate"].setRowVisible(self.rate, now.applies("learning_rate"))
        self.rate.show_rate(now.learning_rate)
