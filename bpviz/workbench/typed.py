"""A row that the user types, in the units and names of the data."""

from collections.abc import Mapping

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.reading.dates import certain_days
from bpviz.data.table import Column, Table
from bpviz.errors import InputError


def fields(dataset: Dataset, with_targets: bool) -> dict[str, tuple[str, tuple[str, ...]]]:
    """Each column to fill in, with its kind and its categories."""
    encoder = dataset.encoder
    found = {source.name: (str(source.kind), source.labels) for source in encoder.inputs}
    kind = "category" if encoder.task == "classify" else "number"
    return found | dict.fromkeys(encoder.targets * with_targets, (kind, encoder.classes))


def texts_of(dataset: Dataset, row: int) -> dict[str, str]:
    return {column.name: column.text(row) for column in dataset.table.columns}


def typed_row(dataset: Dataset, texts: Mapping[str, str], with_targets: bool) -> Table:
    """An empty text is a missing cell."""
    columns = []
    for name, (kind, labels) in fields(dataset, with_targets).items():
        text = texts[name].strip()
        if kind == "category":
            columns.append(
                Column(
                    name, "category", np.array([0 if text else -1], np.int32), (text or labels[0],)
                )
            )
        elif kind == "date":
            columns.append(Column(name, "date", np.array([_days(name, text)])))
        else:
            columns.append(
                Column(name, "number", np.array([parse_number(text, name) if text else np.nan]))
            )
    return Table("A typed row", tuple(columns))


def parse_number(text: str, what: str) -> float:
    """With a point or a comma as the decimal mark, and no thousands separators."""
    try:
        value = float(text.replace("−", "-").replace(",", "."))
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise InputError(f"{what} must be a number such as 12.5, not '{text:.30}'.")
    return value


def _days(name: str, text: str) -> float:
    days = float(certain_days(text))
    if text and np.isnan(days):
        raise InputError(f"Write {name} as 2024-03-31 or 2024-03-31 18:00, not '{text:.30}'.")
    return days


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
