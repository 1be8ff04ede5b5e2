"""The data as it was understood, and the means to correct that."""

import numpy as np
from PySide6.QtWidgets import QLineEdit, QSplitter

from bpviz.data.dataset import SPLITS
from bpviz.data.selection import select
from bpviz.data.summary import summarise
from bpviz.errors import InputError
from bpviz.gui import theme
from bpviz.gui.dialogs.reading import ReadingDialog
from bpviz.gui.panels.base import Panel
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Elided, button, column, holder, label, row, scrolling
from bpviz.gui.widgets.tables import Cells
from bpviz.workbench.bench import Workbench
from bpviz.workbench.columns import with_kind, with_role
from bpviz.workbench.restarting import is_file

_ROLE_BUTTONS = {"input": "Input", "target": "Target", "ignored": "Ignore"}


class DataPanel(Panel):
    title = "Data"
    wide = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.about, self.notices = Elided(tone="title"), label("", "muted", wrap=True)
        self.reading = button(
            "Reading…", self._change_reading, "Separator, header, encoding, sheet and missing cells"
        )
        self.sentinels = button(
            "", self._toggle_sentinels, "Under More, Sentinels also takes a replacement"
        )
        self.columns, self.rows = Cells("Columns"), Cells("Rows")
        self.rows.clicked.connect(lambda index: setattr(bench.state, "row", index.row()))
        self.range = QLineEdit(placeholderText="selected, or 3-7")
        self.range.setAccessibleName("Columns to change, by name, number or range")
        self.role_buttons = {
            role: button(text, lambda role=role: bench.attempt(self._set_role, role))  # type: ignore[misc]
            for role, text in _ROLE_BUTTONS.items()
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
        body.addWidget(self.rows)
        body.setSizes([1000, 1000])
        self._notes = scrolling(holder(column(self.notices, STRETCH)))
        self.setLayout(
            column(
                row((self.about, 1), self.sentinels, self.reading),
                self._notes,
                (body, 1),
                margin=GAP,
                spacing=4,
            )
        )

    def rebuild(self) -> None:
        dataset, look = self.view.run.dataset, theme.look
        table, roles = dataset.table, dataset.roles
        counts = [f"{len(dataset.rows[s]):,} {s}" for s in SPLITS if len(dataset.rows[s])]
        self.about.say(
            f"{table.name}: {len(table):,} rows ({', '.join(counts)}), "
            f"{len(table.columns):,} columns"
        )
        self.notices.setText("\n".join(dataset.notices))
        self._notes.setFixedHeight(
            self.notices.fontMetrics().lineSpacing() * min(len(dataset.notices), 4) + 2
        )
        from_file = is_file(self.bench.state.project.source)
        self.reading.setVisible(from_file)
        self.kind.setVisible(from_file)
        kept = self.view.run.asked.sentinels == "keep"
        self.sentinels.setText("Treat codes as missing" if kept else "Keep codes as numbers")
        self.sentinels.setVisible(kept or bool(roles.sentinels))
        split = np.full(len(table), len(SPLITS), np.int8)
        for code, name in enumerate(SPLITS):
            split[dataset.rows[name]] = code
        inks = {"input": None, "target": look.accent, "ignored": look.muted}
        self.rows.fill(
            ["split", *table.names],
            len(table),
            lambda r, c: table.columns[c - 1].text(r) if c else (*SPLITS, "")[split[r]],
            row_name=lambda r: str(r + 1),
            left=lambda c: not c or table.columns[c - 1].kind != "number",
            ink=lambda r, c: inks[roles.role(c - 1)] if c else look.muted,
        )
        self.columns.fill((), 0, str)

        def show(facts: list[dict]) -> None:
            lines = [
                [
                    f["name"],
                    f["role"],
                    f["kind"],
                    f"{f['missing']:,}"
                    + (f" + {f['sentinels']:,} codes" if f.get("sentinels") else ""),
                    f.get("reason", ""),
                ]
                for f in facts
            ]
            self.columns.fill_rows(
                ["Column", "Role", "Kind", "Missing", "Ignored because"], lines,
                row_name=lambda r: str(r + 1), left=lambda c: c != 3,
                ink=lambda r, c: inks[lines[r][1]],
            )  # fmt: skip

        self.compute(lambda _: summarise(table, roles)["columns"], show, needs_kernels=False)

    def _chosen(self) -> list[int]:
        typed = self.range.text().strip()
        chosen = (
            select([typed], self.view.run.dataset.table.names)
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

    def _toggle_sentinels(self) -> None:
        kept = self.view.run.asked.sentinels == "keep"
        self.bench.attempt(self.bench.editor.change, sentinels=None if kept else "keep")

    def _change_reading(self) -> None:
        source = self.bench.state.project.source
        ReadingDialog(
            self,
            self.bench,
            source.location,
            self.view.run.asked,
            lambda given: self.bench.editor.change(**given),
        ).open()
