"""How a file is read: every guess, open to correction, above a preview of the result."""

import contextlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from bpviz import settings
from bpviz.data.reading import read_table
from bpviz.data.reading.matlab_file import Contents, contents_of, is_matlab, is_version_73
from bpviz.data.reading.parts import NO_TARGETS
from bpviz.data.reading.source import read_bytes
from bpviz.data.reading.workbook import is_workbook
from bpviz.data.table import Table
from bpviz.data.wording import counted
from bpviz.errors import InputError
from bpviz.gui.dialogs.base import DATA_FILES, Dialog, ask_path
from bpviz.gui.dialogs.failure import show_message
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import label, row
from bpviz.gui.widgets.setting_field import SettingField
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.opening import opened_together
from bpviz.settings import Settings
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench

_GROUPS = {
    "TABLE": ("sheet", "separator", "skip", "header", "transpose", "bad_rows"),
    "CELLS": ("encoding", "decimal", "date_order", "missing"),
    "COLUMNS": ("targets_from", "numbers", "categories", "target"),
}
_MATLAB_GROUPS = {
    "TABLE": ("variables", "targets_from", "transpose"),
    "CELLS": ("missing",),
    "COLUMNS": ("numbers", "categories", "target"),
}
_ANOTHER_FILE = object()
_ENCODINGS = "utf-8 utf-16 cp1252 cp1250 cp1251 cp1253 cp1254 gbk big5 shift_jis euc_kr mac_roman"
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "tab", "spaces": "space", "bar": "|"}
_SETTING = re.compile(rf"\bset ({'|'.join(settings.NAMES)})\b")
_KEY, _VARIABLES_KEY = "preview", "variables"
_MOST_NOTICES = 4


def _head(path: Path) -> bytes:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(6000)
    return b""


def can_preview(path: Path) -> bool:
    """Whether other reading settings could help: it is text, a workbook, packed, or a `.mat`
    file of a version that can be read."""
    head = _head(path)
    if is_matlab(head, path):
        return not is_version_73(head)
    marked = head.startswith((b"PK", b"\xd0\xcf", b"\x1f\x8b", b"\xff\xfe", b"\xfe\xff"))
    return marked or (bool(head.strip()) and b"\0" not in head)


def open_together(
    parent: QWidget, bench: Workbench, paths: list[Path], use: Callable[[Path, Settings], object]
) -> None:
    """Files of inputs and targets. If their names do not say which is which, the guess is shown."""
    try:
        data, asked, is_sure = opened_together(paths)
    except InputError as error:
        show_message(parent, "Could not open them", f"{error}\n\nYour work is as it was.")
        return
    if is_sure:
        use(data, asked)
    else:
        ReadingDialog(
            parent, bench, str(data), asked, lambda given: use(data, asked.changed(**given))
        ).open()


class ReadingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        bench: Workbench,
        location: str,
        asked: Settings,
        use: Callable[[dict[str, Any]], object],
        complaint: str = "",
    ) -> None:
        super().__init__(parent, f"Reading {Path(location).name}", (860, 560))
        self.bench, self.path, self.asked = bench, Path(location), asked
        self._first_complaint = complaint
        self.given: dict[str, Any] = {}
        options: dict[str, Any] = {
            "separator": list(_SEPARATORS.items()),
            "encoding": [(e, e) for e in _ENCODINGS.split()],
            # Numbers serve until a reading has shown the sheets' names.
            "sheet": [(f"sheet {number}", str(number)) for number in range(1, 10)],
            "variables": [],
            "targets_from": [],
        }
        head = _head(self.path)
        self._is_matlab = is_matlab(head, self.path)
        groups = _MATLAB_GROUPS if self._is_matlab else _GROUPS
        unused = ("separator", "encoding") if is_workbook(head) else ("sheet",)
        self._parts: list[tuple[str, str]] = []  # the variables or sheets
        self._shown: Table | None = None
        self.fields: dict[str, SettingField] = {}
        forms = [QFormLayout() for _ in groups]
        for form, (heading, names) in zip(forms, groups.items(), strict=True):
            form.addRow(label(heading, "heading"))
            form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
            form.setSpacing(GAP)
            for name in (name for name in names if name not in unused):
                self.fields[name] = SettingField(name, self._change, options.get(name))
                form.addRow(label(settings.title(name)), self.fields[name].widget)
        self.table, self.about = Cells("Preview"), label("", "muted", True)
        widths = (3, 2, 2) if self._is_matlab else (1, 1, 1)  # room for a variable and its size
        self.finish(
            [row(*zip(forms, widths, strict=True), spacing=3 * GAP), (self.table, 1), self.about],
            "Read it this way",
            lambda: use(self.given),
        )
        self.finished.connect(lambda _: bench.tasks.cancel(_KEY))
        self.finished.connect(lambda _: bench.tasks.cancel(_VARIABLES_KEY))
        self._refuse(InputError(complaint))
        self._read()
        if self._is_matlab:  # apart from the reading, which may be refused for want of a choice
            path = self.path
            listing = Task(lambda _: contents_of(read_bytes(path)), self._offer, lambda _: None)
            bench.tasks.submit(_VARIABLES_KEY, listing, at_once=True)

    def _offer(self, contents: Contents) -> None:
        self._parts = [(v.title, name) for name, v in contents.variables.items() if v.size > 1]
        self.fields["variables"].options = self._parts
        self._show_fields(self._shown)
        if not self._shown:
            self._show_file()

    def _change(self, name: str, value: Any) -> None:
        if value is _ANOTHER_FILE:
            self._show_fields(self._shown)
            title = "Choose the file of targets"
            ask_path(self, title, DATA_FILES, lambda path: self._change(name, str(path)))
            return
        try:
            self.asked = self.asked.changed(**{name: value})
        except InputError as error:
            self.complain(str(error))
        else:
            self.given[name], self._first_complaint = value, ""
            self._read()

    def _read(self) -> None:
        path, asked = self.path, self.asked
        self.about.setText("Reading…")
        self.bench.tasks.submit(
            _KEY,
            Task(lambda report: read_table(path, asked, report), self._show, self._refuse),
            at_once=True,
        )

    def _show_fields(self, table: Table | None) -> None:
        found: dict[str, Any] = {}
        self._shown = table
        if table:
            dialect, written = table.dialect, table.dialect.separator
            found = vars(dialect) | {"header": table.header, "transpose": dialect.transposed}
            names = {mark: name for name, mark in _SEPARATORS.items()} | {
                "\t": "tab",
                " ": "spaces",
            }
            found["separator"] = names.get(written, written)
            if "sheet" in self.fields:
                self._parts = [(name, name) for name in dialect.sheets]
                self.fields["sheet"].options = self._parts
            found["targets_from"] = dialect.targets_from or NO_TARGETS
        places: list[tuple[str, Any]] = [(NO_TARGETS, NO_TARGETS), *self._parts]
        if (given := self.asked.targets_from) and given not in dict(places).values():
            places.append((Path(given).name, given))
        self.fields["targets_from"].options = [*places, ("another file…", _ANOTHER_FILE)]
        for name, field in self.fields.items():
            field.show(self.asked, found.get(name))

    def _show(self, table: Table) -> None:
        self._show_fields(table)
        self.table.fill(
            table.names,
            len(table),
            lambda r, c: table.columns[c].text(r),
            row_name=table.where,
            left=lambda c: table.columns[c].kind != "number",
        )
        size = f"{counted(len(table), 'row')}, {counted(len(table.columns), 'column')}."
        notices = list(table.notices)
        if len(notices) > _MOST_NOTICES:
            notices[_MOST_NOTICES - 1 :] = [f"And {len(notices) - _MOST_NOTICES + 1} more notices."]
        self.about.setText("\n".join([size, *map(_in_own_words, notices)]))
        self.go.setEnabled(True)
        self.complain(self._first_complaint)

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self.complain(_in_own_words(str(error).removeprefix(f"{self.path.name}: ")))
        self.about.clear()
        self.go.setEnabled(False)
        self._show_fields(None)
        if (named := _SETTING.search(str(error))) and named[1] in self.fields:
            self.fields[named[1]].widget.setFocus()
        self._show_file()

    def _show_file(self) -> None:
        """What there is to see while no table can be read."""
        head, lines = _head(self.path), []
        if not (self._is_matlab or is_workbook(head) or head.startswith(b"\x1f\x8b")):
            with contextlib.suppress(LookupError):
                lines = head.decode(self.asked.encoding or "utf-8", "replace").splitlines()
        title = "The start of the file"
        if self._is_matlab:
            title, lines = "The variables in the file", [text for text, _ in self._parts]
        self.table.fill_rows(
            [title if lines else "No preview"],
            [[line] for line in lines],
            row_name=lambda r: "" if self._is_matlab else f"line {r + 1}",
            left=lambda c: True,
        )
        self.table.setColumnWidth(0, self.width() - 16 * GAP)


def _in_own_words(message: str) -> str:
    """With each setting called by its label in this dialog."""
    message = _SETTING.sub(lambda named: f"set {settings.title(named[1])}", message)
    return message.replace(" targets_from ", f" {settings.title('targets_from')} ")
