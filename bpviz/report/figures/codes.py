"""An autoencoder's map, and its pictures beside their originals."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from bpviz.analysis.codes import Rebuilt, of_each_kind, paired, plane_of
from bpviz.analysis.grouping import grouping_of, groups_in
from bpviz.analysis.scores import spread
from bpviz.drawing.answer_colours import group_colours
from bpviz.model import SplitRows, TableRows
from bpviz.model.halves import Halves
from bpviz.report.figures.plate import Plate, key_above, worded
from bpviz.report.results import Results, rows_of
from bpviz.report.sheet import figure_text

_MOST_DOTS, _MOST_NAMED, _PICTURES = 1500, 12, 10
_MARKS = "os^Dv<>Pph"  # so that labels differ in grey too


def code_plates(results: Results) -> list[Plate]:
    dataset, split, label = results.dataset, results.fairest, results.model.encoder.label
    rows = SplitRows(dataset, split, spread(len(dataset.rows[split]), _MOST_DOTS))
    caption = f"{rows.count:,} {rows_of(split)} at their codes."
    caption += f" The colour is that of {label}, which the network never saw." * bool(label)
    if not (label or dataset.encoder.image):
        caption += f" The colour is that of {grouping_of(dataset).target}."
    plates = [Plate("codes", "Scores", caption, partial(_map, results, rows), 85)]
    if dataset.encoder.image:
        some = TableRows(dataset.table, of_each_kind(dataset, split, _PICTURES))
        found = Rebuilt.of(results.model, some)
        caption = f"The first {rows_of(split)}{' of each label' * bool(label)}, above their "
        draw = partial(_pictures, np.hstack(list(paired(dataset, found, beside=False))))
        plates.append(Plate("reconstructions", "Scores", f"{caption}reconstructions.", draw, 22))
    return plates


def _map(results: Results, rows: TableRows, axes: Axes) -> None:
    codes, grouping = Halves.of(results.model).codes(rows), grouping_of(results.dataset)
    second = min(1, codes.shape[1] - 1)
    (x, y), groups = plane_of(codes, (0, second), rows.rows), groups_in(results.dataset, rows.rows)
    marks = [
        axes.scatter(
            x[groups == at], y[groups == at], 10, colour, marker=_MARKS[at % len(_MARKS)], lw=0
        )
        for at, colour in enumerate(group_colours(grouping))
    ]
    names = grouping.classes or [f"≥ {figure_text(edge, 3)}" for edge in grouping.edges[:-1]]
    if 1 < len(names) <= _MOST_NAMED:
        columns = 5 if max(map(len, names)) < 4 else 3
        key_above(axes, marks, [worded(name, 12) for name in names], columns)
    axes.set(xlabel="Code 1", ylabel="Code 2" if second else "Spread out, to be seen")


def _pictures(inks: np.ndarray, axes: Axes) -> None:
    axes.imshow(inks, cmap="Greys", vmin=0, vmax=1, interpolation="none")
    axes.set_axis_off()
