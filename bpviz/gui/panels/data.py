"""The data as it was understood, and the means to correct that."""

import numpy as np
from PySide6.QtWidgets import QLineEdit, QSplitter

from bpviz.data.dataset import SPLITS
from bpviz.data.roles import Roles
from bpviz.data.selection import select
from bpviz.data.series.describing import window_words
from bpviz.data.summary import summarise
from bpviz.data.table import Table
from bpviz.data.wording import counted
from bpviz.errors import InputError
from bpviz.gui import theme
from bpviz.gui.dialogs.reading import ReadingDialog
from bpviz.gui.following import follow_rows
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import (
    STRETCH,
    Choice,
    Elided,
    Segments,
    button,
    column,
    holder,
    label,
    row,
    scrolling,
)
from bpviz.gui.widgets.rows import RowCells
from bpviz.gui.widgets.setting_field import SettingField
from bpviz.gui.widgets.split_line import SplitLine
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.changing import is_file
from bpviz.workbench.bench import Workbench
from bpviz.workbench.columns import with_kind, with_role
from bpviz.workbench.keys import with_keys

_ROLE_BUTTONS = {
    "input": ("Input", "Let the network see the selected columns"),
    "target": (
        "Target",
        with_keys("Predict the selected columns and no others. Ctrl+click selects several"),
    ),
    "known": (
        "Known",
        "Their future values will be at hand, as for holidays or a weather forecast",
    ),
    "ignored": ("Ignore", "Leave the selected columns out"),
}
_MOST_NOTICES = 4  # in sight at once
_FILE, _WINDOWS = "The file", "What the network gets"


def _remark(facts: dict) -> str:
    counts = [f"{facts[key]:,} {key}" for key in ("missing", "sentinels") if facts.get(key)]
    return facts.get("reason") or ", ".join(counts)


def _ink(role: str) -> str | None:
    look = theme.look
    return {
        "target": look.accent,
        "label": look.accent,
        "ignored": look.muted,
        "wild": look.warning,
    }.get(role)


def _fill(
    cells: Cells, table: Table, roles: Roles, splits: np.ndarray, figures: int | None = None
) -> None:
    wild = set(roles.wild_cells)

    def text(r: int, c: int) -> str:
        if not c:
            return (*SPLITS, "")[splits[r]]
        own = table.columns[c - 1]
        is_rounded = figures and own.kind == "number" and np.isfinite(own.cells[r])
        return f"{own.cells[r]:.{figures}g}" if is_rounded else own.text(r)

    def ink(r: int, c: int) -> str | None:
        if (r, c - 1) in wild:
            return _ink("wild")
        return _ink(roles.role(c - 1) if c else "ignored")

    cells.fill(
        ["split", *table.names],
        len(table),
        text,
        row_name=lambda r: str(r + 1),
        left=lambda c: not c or table.columns[c - 1].kind != "number",
        ink=ink,
    )


class DataPanel(Panel):
    id = "data"
    title = "Data"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.about, self.notices = Elided(tone="title"), label("", "muted", wrap=True)
        self.reading = button(
            "Reading…", self._change_reading, "Separator, header, encoding, sheet and missing cells"
        )
        self.sentinels = SettingField(
            "sentinels", lambda name, value: bench.attempt(bench.editor.change, **{name: value})
        )
        self.sentinels.widget.setMaximumWidth(96)
        self._sentinel_area = holder(row(label("Sentinels become"), self.sentinels.widget))
        self.split_line = SplitLine(bench)
        self.wild = Choice("Wild cells", self._go_to_wild, 16)
        self.columns, self.rows = Cells("Columns"), RowCells("Rows")
        self.columns.horizontalHeader().setStretchLastSection(True)
        self.rows.row_chosen.connect(bench.choose_row)
        follow_rows(self.rows, bench)
        self.range = QLineEdit(placeholderText="selected, or 3-7")
        self.range.setAccessibleName("Columns to change, by name, number or range")
        self.role_buttons = {
            role: button(text, lambda role=role: bench.attempt(self._set_role, role), hint)  # type: ignore[misc]
            for role, (text, hint) in _ROLE_BUTTONS.items()
        }
        self.kind = button(
            "Number ⇄ category",
            lambda: bench.attempt(self._swap_kind),
            "Read these columns as the other kind",
        )
        body = QSplitter(childrenCollapsible=False, handleWidth=2 * GAP)
        body.addWidget(
            holder(
                column(
                    (self.columns, 1),
                    row((self.range, 1), *self.role_buttons.values(), self.kind, spacing=4),
                    spacing=4,
                )
            )
        )
        self.of_file, self.shown = (
            Cells("Rows of the file"),
            Segments((_FILE, _WINDOWS), self._turn),
        )
        self.about_rows = Elided(tone="muted")
        self._choice = holder(row(self.shown, (self.about_rows, 1)))
        body.addWidget(holder(column(self._choice, (self.rows, 1), (self.of_file, 1), spacing=2)))
        body.setSizes([1000, 1000])
        self._notes = scrolling(holder(column(self.notices, STRETCH)))
        self.setLayout(
            column(
                row((self.about, 1), self.wild, self._sentinel_area, self.reading),
                self._notes,
                self.split_line,
                (body, 1),
                margin=GAP,
                spacing=4,
            )
        )

    def rebuild(self) -> None:
        self._show_heading()
        self.split_line.show_run(self.view.run)
        self._show_rows()
        dataset = self.view.run.dataset
        self.columns.fill((), 0, str)
        self.compute(
            lambda _: summarise(dataset.file.table, dataset.file.roles, dataset.encoder.framing)[
                "columns"
            ],
            self._show_columns,
            needs_kernels=False,
        )

    def go_to(self, at: int, position: int = -1) -> None:
        """Select a row of the dataset, or bring a cell of the file into sight."""
        self.shown.buttons[_FILE if position >= 0 else _WINDOWS].setChecked(True)
        self._turn()
        rows = self.of_file if self.rows.isHidden() else self.rows
        rows.setCurrentIndex(cell := rows.cells.index(at, position + 1))
        rows.scrollTo(cell, Cells.ScrollHint.PositionAtCenter)
        if rows is self.rows:
            self.bench.state.row = at

    def _turn(self) -> None:
        """Only a series has two tables."""
        series = self.view.run.dataset.series
        of_file = bool(series) and self.shown.value == _FILE
        self._choice.setVisible(bool(series))
        self.role_buttons["known"].setVisible(bool(series))
        self.of_file.setVisible(of_file)
        self.rows.setVisible(not of_file)
        self.about_rows.say(window_words(series.framing) if series and not of_file else "")

    def _go_to_wild(self) -> None:
        if self.wild.value:
            self.go_to(*self.wild.value)

    def _show_heading(self) -> None:
        dataset, asked = self.view.run.dataset, self.view.run.asked
        table, roles, notices = dataset.file.table, dataset.file.roles, dataset.notices
        counts = [f"{len(dataset.rows[s]):,} {s}" for s in SPLITS if len(dataset.rows[s])]
        if dataset.series:
            counts = [counted(len(dataset.table), "origin")]
        self.about.say(
            f"{table.name}: {counted(len(table), 'row')} ({', '.join(counts)}), "
            f"{counted(len(table.columns), 'column')}"
        )
        notices += (dataset.split_words,) if dataset.series else ()
        self.notices.setText("\n".join(notices))
        self._notes.setFixedHeight(
            (self.notices.fontMetrics().lineSpacing() + 1)
            * min(len(notices) + bool(dataset.series), _MOST_NOTICES)
            + 2
        )
        from_file = is_file(self.bench.state.project.source)
        self.reading.setVisible(from_file)
        self.kind.setVisible(from_file)
        cells = [
            (
                f"{table.where(at)}, {table.names[column]}: {table.columns[column].text(at)}",
                (at, column),
            )
            for at, column in roles.wild_cells
        ]
        self.wild.offer([("Go to a wild cell…", None), *cells], None)
        self.wild.setVisible(bool(cells))
        self.sentinels.show(asked, asked.sentinels)
        self._sentinel_area.setVisible(asked.sentinels == "keep" or bool(roles.sentinels))

    def _show_rows(self) -> None:
        dataset = self.view.run.dataset
        splits = np.full(len(dataset.table), len(SPLITS), np.int8)
        for code, name in enumerate(SPLITS):
            splits[dataset.rows[name]] = code
        _fill(self.rows, dataset.table, dataset.roles, splits, 4 if dataset.series else None)
        if series := dataset.series:
            _fill(self.of_file, series.table, series.roles, series.periods_of_rows())
        self._turn()

    def _show_columns(self, facts: list[dict]) -> None:
        self.columns.fill_rows(
            ["Column", "Role", "Kind", "Remark"],
            [[each["name"], each["role"], each["kind"], _remark(each)] for each in facts],
            row_name=lambda r: str(r + 1),
            left=lambda _: True,
            ink=lambda r, _: _ink(facts[r]["role"]),
        )

    def _chosen(self) -> list[int]:
        typed = self.range.text().strip()
        chosen = (
            select([typed], self.view.run.dataset.file.table.names)
            if typed
            else self.columns.chosen_rows()
        )
        if not chosen:
            raise InputError("Select some columns in the list first, or type a range such as 3-7.")
        self.range.clear()
        return chosen

    def _set_role(self, role: str) -> None:
        self.bench.editor.change(**with_role(self.view.run, self._chosen(), role))

    def _swap_kind(self) -> None:
        self.bench.editor.change(**with_kind(self.view.run, self._chosen()))

    def _change_reading(self) -> None:
        source = self.bench.state.project.source
        ReadingDialog(
            self,
            self.bench,
            source.path,
            self.view.run.asked,
            lambda given: self.bench.editor.change(**given),
        ).open()
