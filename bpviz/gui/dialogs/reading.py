"""How a file is read: every guess, open to correction, above a preview of the result."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QWidget

from bpviz import settings
from bpviz.data.reading import read_table
from bpviz.data.table import Table
from bpviz.errors import InputError
from bpviz.gui.dialogs.base import Dialog
from bpviz.gui.widgets.basics import label
from bpviz.gui.widgets.setting_field import SettingField
from bpviz.gui.widgets.tables import Cells
from bpviz.settings import Settings
from bpviz.workbench.background import Job
from bpviz.workbench.bench import Workbench

_ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "gbk",
    "big5",
    "shift_jis",
    "euc_kr",
    "mac_roman",
)
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "tab", "spaces": "space", "bar": "|"}
_KEY = "preview"


def _head(path: Path) -> bytes:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(6000)
    return b""


def can_preview(path: Path) -> bool:
    """Whether other reading settings could help: it is text, a workbook or packed."""
    head = _head(path)
    marked = head.startswith((b"PK", b"\xd0\xcf", b"\x1f\x8b", b"\xff\xfe", b"\xfe\xff"))
    return marked or (bool(head.strip()) and b"\0" not in head)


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
        self.bench, self.path, self.asked, self._first_complaint = (
            bench,
            Path(location),
            asked,
            complaint,
        )
        self.given: dict[str, Any] = {}
        options: dict[str, Any] = {
            "separator": list(_SEPARATORS.items()),
            "encoding": [(e, e) for e in _ENCODINGS],
        }
        names = [name for name in settings.NAMES if settings.place(name).group == "reading"]
        self.fields = {
            name: SettingField(name, self._change, options.get(name)) for name in [*names, "target"]
        }
        grid = QGridLayout()
        for index, (name, field) in enumerate(self.fields.items()):
            line, place = divmod(index, 3)
            grid.addWidget(label(settings.label(name)), line, 2 * place)
            grid.addWidget(field.widget, line, 2 * place + 1)
            grid.setColumnStretch(2 * place + 1, 1)
        self.table, self.raw, self.about = (
            Cells("Preview"),
            QPlainTextEdit(readOnly=True),
            label("", "muted", True),
        )
        self.raw.setAccessibleName("The start of the file")
        self.raw.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.finish(
            [grid, (self.table, 1), (self.raw, 1), self.about],
            "Read it this way",
            lambda: use(self.given),
        )
        self.finished.connect(lambda _: bench.jobs.cancel(_KEY))
        self._show_fields(None)
        self._refuse(InputError(complaint))
        self._read()

    def _change(self, name: str, value: Any) -> None:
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
        self.bench.jobs.submit(
            _KEY,
            Job(lambda report: read_table(path, asked, report), self._show, self._refuse),
            at_once=True,
        )

    def _show_fields(self, table: Table | None) -> None:
        found: dict[str, Any] = {**vars(table.dialect), "header": table.header} if table else {}
        found["separator"] = {"\t": "tab", " ": "spaces"}.get(
            found.get("separator", ""), found.get("separator")
        )
        for name, field in self.fields.items():
            field.show(self.asked, found.get(name))

    def _show(self, table: Table) -> None:
        self._show_fields(table)
        self.raw.hide()
        self.table.show()
        self.table.fill(
            table.names,
            len(table),
            lambda r, c: table.columns[c].text(r),
            row_name=lambda r: str(r + 1),
            left=lambda c: table.columns[c].kind != "number",
        )
        sheets = f" Sheets: {', '.join(table.dialect.sheets)}." * (len(table.dialect.sheets) > 1)
        self.about.setText(
            f"{len(table):,} rows, {len(table.columns):,} columns.{sheets} "
            f"{' '.join(table.notices[:3])}"
        )
        self.complain(self._first_complaint)

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self.complain(str(error))
        self.about.setText("Above is the start of the file, as it stands.")
        self.table.hide()
        self.raw.show()
        with contextlib.suppress(LookupError):
            self.raw.setPlainText(
                _head(self.path).decode(self.asked.encoding or "utf-8", "replace")
            )
