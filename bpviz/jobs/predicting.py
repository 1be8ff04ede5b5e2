"""Adding a model's answers to rows."""

from dataclasses import replace

from bpviz.data.dataset import Dataset
from bpviz.data.table import Column, Table
from bpviz.model import Model


def with_predictions(model: Model, table: Table) -> Table:
    """The table plus `predicted <target>` and, for classes, `p(<class>)`."""
    encoder, answers = model.encoder, model.predict(table)
    names = [f"predicted {name}" for name in encoder.targets]
    if answers.of_classes:
        shares = zip(encoder.classes, answers.values.T.astype(model.dtype), strict=True)
        added = [Column(names[0], "category", answers.predicted, encoder.classes)]
        added += [Column(f"p({name})", "number", share) for name, share in shares]
    else:
        pairs = zip(names, answers.values.T, strict=True)
        added = [Column(name, "number", values) for name, values in pairs]
    # Predictions already in the table, from an earlier pass, stay under a name of their own.
    new = {column.name for column in added}
    kept = (replace(c, name=f"earlier {c.name}") if c.name in new else c for c in table.columns)
    return replace(table, columns=(*kept, *added))


def remarks_on(model: Model, table: Table) -> list[str]:
    """How the rows were read, and where they differ from the training rows."""
    return [*table.notices, *model.encoder.flags(table)]


def rows_without_target(dataset: Dataset) -> Table:
    return replace(dataset.table.take(dataset.rows["predict"]), notices=())
