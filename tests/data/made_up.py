"""Tables typed straight into a test."""

import numpy as np

from bpviz.data.dataset import prepare
from bpviz.data.table import Column, Table
from bpviz.settings import make_settings


def column(name, cells):
    cells = np.asarray(cells)
    if cells.dtype.kind == "M":
        return Column(name, "date", cells.astype("datetime64[s]").astype(float) / 86400)
    if cells.dtype.kind != "U":
        return Column(name, "number", cells.astype(float))
    labels = tuple(dict.fromkeys(str(cell) for cell in cells if cell))
    index = {label: code for code, label in enumerate(labels)}
    return Column(name, "category", np.array([index.get(c, -1) for c in cells], np.int32), labels)


def table(**columns):
    return Table("made.csv", tuple(column(name, cells) for name, cells in columns.items()))


def headerless(*columns):
    named = (column(f"column {number}", cells) for number, cells in enumerate(columns, 1))
    return Table("made.csv", tuple(named), header=False)


def prepared(data, **settings):
    return prepare(data, make_settings(**settings))


def noise(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape or 200)
