"""Choosing an export format, knowing what it is for and how to call the result."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from bpviz.export import FORMATS, export_model, refusal
from bpviz.gui.dialogs.base import Dialog, ask_path, suggested_name
from bpviz.gui.preferences import preferences
from bpviz.gui.widgets.basics import card, column, label, row, word_list
from bpviz.gui.widgets.code import Code
from bpviz.model import Model
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View


def _what_is_written(view: View, model: Model) -> str:
    if len(model.members) > 1:
        return f"Writes {model.origin}, a {model} networks, as one model."
    words = f"Writes the {model} network of {model.origin}."
    if view.run.committee and not view.committee:
        return f"{words} Rewound, that is the first member alone, and not the committee."
    return words if view.snapshot.seen else f"{words} It has not been trained yet."


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, bench: Workbench, view: View, model: Model) -> None:
        super().__init__(parent, "Export the network", (920, 440))
        self.bench, self.model, self._owner = bench, model, parent
        self.formats = word_list(
            "Format", [f"{each.title}  ({end})" for end, each in FORMATS.items()]
        )
        self.purpose, self.usage = label(wrap=True), Code("How to call it")
        self.origin = label(_what_is_written(view, model), "title", True)
        details = column(self.purpose, label("HOW TO USE IT", "heading"), (self.usage, 1))
        self.finish([self.origin, (row(card(self.formats), (details, 1)), 1)], "Export…", self._ask)
        self.formats.currentRowChanged.connect(lambda _: self._describe())
        last = preferences().value("export")
        self.formats.setCurrentRow(list(FORMATS).index(last) if last in FORMATS else 0)

    @property
    def suffix(self) -> str:
        return list(FORMATS)[self.formats.currentRow()]

    @property
    def file_name(self) -> str:
        return suggested_name(self.bench.state.project.source.table.name, f"_network{self.suffix}")

    def _describe(self) -> None:
        chosen = FORMATS[self.suffix]
        reason = refusal(chosen, self.model)
        self.purpose.setText(chosen.purpose)
        self.usage.say("" if reason else chosen.usage(self.model, self.file_name))
        self.complain(reason or "")
        self.go.setEnabled(not reason)

    def _ask(self) -> None:
        preferences().setValue("export", self.suffix)
        bench, model, kinds = (
            self.bench,
            self.model,
            f"{FORMATS[self.suffix].title} (*{self.suffix})",
        )
        data = bench.state.project.data_files()

        def export(path: Path) -> None:
            bench.attempt(bench.storage.write, path, lambda: export_model(model, path, data))

        ask_path(
            self._owner,
            "Export the network",
            kinds,
            export,
            self.file_name,
        )
