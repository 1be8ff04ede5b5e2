"""Adding a model's answers to rows."""

from dataclasses import replace

import numpy as np

from bpviz.analysis.codes import Rebuilt
from bpviz.analysis.scores import CROSSED, predictions
from bpviz.data.dataset import Dataset
from bpviz.data.limits import MAX_SPREAD_CELLS
from bpviz.data.packed import Packed
from bpviz.data.table import Column, Table
from bpviz.model import Answers, Model, TableRows
from bpviz.model.halves import Halves, code_names


def with_predictions(model: Model, table: Table) -> Table:
    """The table's `echo_of`, plus `predicted <target>`, and `p(<class>)` or the ends of the 90%
    interval. An autoencoder adds each row's code and error too."""
    rows, echo = TableRows(table), echo_of(table)
    if model.encoder.autoencodes:
        found = Rebuilt.of(model, rows)
        echo = _with_columns(echo, code_columns(model, table, found))
        return _with_answers(model, echo, Answers(found.values, False), None)
    ends = model.interval(rows) if model.error_bars else None
    return _with_answers(model, echo, model.predict(rows), ends)


def echo_of(table: Table) -> Table:
    """What is repeated beside the answers: all of it, but for a large sparse table's zeros."""
    full = [column for column in table.columns if not isinstance(column.cells, Packed)]
    if (left_out := len(table.columns) - len(full)) * len(table) <= MAX_SPREAD_CELLS:
        return table
    notice = (
        f"The result leaves out {left_out:,} mostly empty columns, which would take "
        f"{left_out * len(table):,} cells. Its rows are in the same order."
    )
    numbers = Column("row", "number", np.arange(1.0, len(table) + 1))
    return replace(table, columns=tuple(full) or (numbers,), notices=(*table.notices, notice))


def code_columns(model: Model, table: Table, found: Rebuilt | None = None) -> list[Column]:
    rows = TableRows(table)
    codes, errors = Halves.of(model).codes(rows), (found or Rebuilt.of(model, rows)).errors
    names = *code_names(model.network.architecture), "reconstruction error"
    pairs = zip(names, [*codes.T, errors], strict=True)
    return [Column(name, "number", values.astype(model.dtype)) for name, values in pairs]


def with_out_of_fold(model: Model, dataset: Dataset) -> Table:
    """The cross-validated rows, each with its fold and the answer of networks that never saw it."""
    assert model.crossed
    found = predictions(model, dataset, CROSSED)
    table = dataset.table.take(found.rows)
    fold = Column("fold", "number", model.crossed.folds + 1.0)
    table = _with_columns(replace(echo_of(table), notices=()), [fold])
    answers = Answers(model.crossed.values, bool(model.encoder.classes))
    return _with_answers(model, table, answers, None, found.predicted)


def _with_answers(
    model: Model,
    table: Table,
    answers: Answers,
    ends: tuple[np.ndarray, np.ndarray] | None,
    classes: np.ndarray | None = None,
) -> Table:
    encoder = model.encoder
    names = [f"predicted {name}" for name in encoder.targets]
    if answers.of_classes:
        shares = zip(encoder.classes, answers.values.T.astype(model.dtype), strict=True)
        added = [
            Column(
                names[0],
                "category",
                answers.predicted if classes is None else classes,
                encoder.classes,
            )
        ]
        added += [Column(f"p({name})", "number", share) for name, share in shares]
    else:
        pairs = zip(names, answers.values.T, strict=True)
        added = [Column(name, "number", values) for name, values in pairs]
        for at, name in enumerate(encoder.targets if ends else ()):
            assert ends
            added += [
                Column(f"{side} {name}", "number", end[:, at])
                for side, end in zip(("low", "high"), ends, strict=True)
            ]
    return _with_columns(table, added)


def _with_columns(table: Table, added: list[Column]) -> Table:
    # Predictions already in the table, from an earlier pass, stay under a name of their own.
    new = {column.name for column in added}
    kept = (replace(c, name=f"earlier {c.name}") if c.name in new else c for c in table.columns)
    return replace(table, columns=(*kept, *added))


def remarks_on(model: Model, table: Table) -> list[str]:
    """How the rows were read, and where they differ from the training rows."""
    return [*echo_of(table).notices, *model.encoder.flags(table)]


def rows_without_target(dataset: Dataset) -> Table:
    return replace(dataset.table.take(dataset.rows["predict"]), notices=())
