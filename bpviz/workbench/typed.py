"""A row that the user types, in the units and names of the data."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.notation import Expected, Notation
from bpviz.data.reading import table_from
from bpviz.data.reading.numbers import parse
from bpviz.data.table import Column, Table
from bpviz.errors import InputError
from bpviz.remembering import while_it_lives
from bpviz.settings import Settings


def fields(dataset: Dataset, with_targets: bool) -> dict[str, tuple[str, tuple[str, ...]]]:
    """Each column to fill in, with its kind and its categories."""
    encoder = dataset.encoder
    found = {source.name: (str(source.kind), source.labels) for source in encoder.inputs}
    if not with_targets:
        return found
    kind = "category" if encoder.task == "classify" else "number"
    return found | dict.fromkeys(encoder.targets, (kind, encoder.classes))


def texts_of(dataset: Dataset, row: int) -> dict[str, str]:
    """With the decimal mark that `typed_row` will read them by."""
    texts = {}
    for column in dataset.table.columns:
        notation, text = dataset.encoder.notations.get(column.name), column.text(row)
        with_comma = column.kind == "number" and notation and notation.decimal == ","
        texts[column.name] = text.replace(".", ",") if with_comma else text
    return texts


def typed_row(dataset: Dataset, texts: Mapping[str, str], with_targets: bool) -> Table:
    """An empty text is a missing cell."""
    columns, like, last = [], dataset.encoder.like, _last_read(dataset)
    for name, (kind, labels) in fields(dataset, with_targets).items():
        text = texts[name].strip()
        if kind == "category":
            codes = np.array([0 if text else -1], np.int32)
            columns.append(Column(name, "category", codes, (text,) if text else labels[:1]))
            continue
        if name not in last or last[name][0] != text:
            last[name] = text, _typed_cell(name, text, like[name])
        columns.append(last[name][1])
    return Table("A typed row", tuple(columns))


@while_it_lives
def _last_read(dataset: Dataset) -> dict[str, tuple[str, Column]]:
    """A key press changes one cell, of perhaps thousands."""
    return {}


def _typed_cell(name: str, text: str, expected: Expected) -> Column:
    """Each cell is read alone, so that the others' decimal marks have no say in it."""
    notation = expected.notation or Notation()
    if expected.kind == "number" and not notation.markers:
        # A picture's worth of plain numbers is read at every key press.
        with suppress(InputError):
            if parse(text).plain or not notation.decimal:
                return Column(name, "number", np.array([parse_number(text, name)]))
    with suppress(InputError):
        column = table_from(
            {name: [text]}, Settings(), {name: replace(expected, role="input")}
        ).columns[0]
        if not column.unread:
            return column
    if expected.kind == "date":
        raise InputError(f"Write {name} as 2024-03-31 or 2024-03-31 18:00, not '{text:.30}'.")
    unit = notation.unit_words(name)
    wanted = f"a number ({unit})" if unit else "a number such as 12.5"
    raise InputError(f"{name} must be {wanted}, not '{text:.30}'.")


def parse_number(text: str, what: str) -> float:
    """With a point or a comma as the decimal mark, and no thousands separators."""
    try:
        value = float(text.replace("−", "-").replace(",", "."))
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise InputError(f"{what} must be a number such as 12.5, not '{text:.30}'.")
    return value


def parse_matrix(text: str) -> list[list[float]]:
    """Rows of numbers from a spreadsheet, or as NumPy or MATLAB print them."""
    rows = []
    for line in text.replace("]", "\n").replace("[", " ").replace(";", "\n").splitlines():
        # Between tabs or spaces, a comma with digits on both sides is a decimal comma.
        words = [word.strip(",") for word in line.split() if word.strip(",")]
        words = (
            words[0].split(",")
            if len(words) == 1 and ("." in line or line.count(",") > 1)
            else words
        )
        if words:
            rows.append([parse_number(word, "Each cell") for word in words])
    if not rows or len({len(row) for row in rows}) > 1:
        raise InputError("The pasted cells are not rows of numbers, all of one length.")
    return rows
