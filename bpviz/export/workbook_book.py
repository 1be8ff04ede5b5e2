"""Writing cells, formulas and tables in an exported workbook's styles."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from bpviz.data.notation import SECONDS, SERIAL_OF_1970
from bpviz.data.reading.objects import duration_word
from bpviz.data.table import Column
from bpviz.export.inputs import Input
from bpviz.export.workbook_row import Computed

_HEADING = {"bold": True, "text_wrap": True, "valign": "top", "bottom": 1}
_HEADING_HEIGHT = 32
_STYLES: dict[str, dict[str, Any]] = {
    "input": {"bg_color": "#FFF9E5"},
    "text": {"bg_color": "#FFF9E5", "num_format": "@"},
    "date": {"bg_color": "#FFF9E5", "num_format": "yyyy-mm-dd hh:mm"},
    "result": {"bg_color": "#EAF6EA"},
    "share": {"bg_color": "#EAF6EA", "num_format": "0.0000"},
    "working": {"font_color": "#666666", "num_format": "0.0000"},
    "when": {},
    "title": {"bold": True, "align": "left"},
    "problem": {"bold": True, "align": "left", "font_color": "#B3261E"},
    "input heading": _HEADING | {"bg_color": "#FFE699"},
    "result heading": _HEADING | {"bg_color": "#B7DFB9"},
    "heading": _HEADING | {"bg_color": "#E7E6E6"},
}


class _Sheet(Worksheet):
    def _prepare_formula(self, formula: str, expand_future_functions: bool = False) -> str:
        """Skips a search for newer functions, which takes most of the time. Ours are marked."""
        return formula


class Book:
    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook
        self.styles = {
            name: workbook.add_format({"align": "right"} | style) for name, style in _STYLES.items()
        }

    def sheet(self, name: str, columns: int, heading: int = 0) -> Worksheet:
        sheet = self.workbook.add_worksheet(name, _Sheet)
        sheet.set_column(0, columns - 1, 20)
        sheet.set_row(heading, _HEADING_HEIGHT)
        return sheet

    def put(
        self, sheet: Worksheet, row: int, left: int, cells: Iterable[Any], style: str = ""
    ) -> None:
        """Text is written as text, whatever it looks like."""
        look = self.styles.get(style)
        for column, value in enumerate(cells, left):
            if value is None:
                sheet.write_blank(row, column, None, look)
            elif not isinstance(value, str):
                sheet.write_number(row, column, value, look)
            elif value.startswith("<r>"):  # XlsxWriter would take it for its own markup
                pieces = [value[:1], self.workbook.formats[0], value[1:]]
                if look:
                    pieces.append(look)
                sheet.write_rich_string(row, column, *pieces)
            else:
                sheet.write_string(row, column, value, look)

    def computed(self, sheet: Worksheet, top: int, left: int, column: Computed, style: str) -> None:
        for row, shown in enumerate(column.shown, top):
            # A formula's stored result is not escaped as other text is.
            value = (
                re.sub(r"[\0-\x08\x0b-\x1f\ufffe\uffff]", " ", shown)
                if isinstance(shown, str)
                else (float(shown) if np.isfinite(shown) else "#NUM!")
            )
            formula = column.formula.replace("@", str(row + 1))
            sheet.write_formula(row, left, formula, self.styles.get(style), value)

    def table(
        self, name: str, titles: Sequence[str], rows: Iterable[Sequence[Any]], style: str = ""
    ) -> None:
        sheet = self.sheet(name, len(titles))
        sheet.set_column(0, 0, 26)
        sheet.freeze_panes(1, 1)
        self.put(sheet, 0, 0, titles, "heading")
        for line, cells in enumerate(rows, 1):
            self.put(sheet, line, 0, cells[:1], "title")
            self.put(sheet, line, 1, cells[1:], style)


def typed_cells(column: Column, one: Input) -> list[str | float | None]:
    if column.kind == "category":
        return [column.labels[code] if code >= 0 else None for code in column.values]
    values = column.values + (SERIAL_OF_1970 if column.kind == "date" else 0)
    cells: list[Any] = [None if np.isnan(value) else value for value in values.tolist()]
    if not (seconds := SECONDS.get(one.notation.form)):
        return cells
    mark = one.notation.decimal or "."
    return [None if cell is None else _time(cell, seconds).replace(".", mark) for cell in cells]


def _time(value: float, seconds: int) -> str:
    whole = value >= 0 and abs(value * seconds - round(value * seconds)) < 1e-9
    return duration_word(value * seconds) if whole else repr(value)


def style_of(one: Input) -> str:
    """As text, a typed 1.10 keeps its zero, and a typed 30:34 is not taken for a day's share."""
    if one.source.kind == "category" or one.notation.form in SECONDS:
        return "text"
    return "date" if one.source.kind == "date" else "input"
