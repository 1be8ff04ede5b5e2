"""Faces made from the rows: an input's spread, a neuron's activity by answer, an output's fit."""

import numpy as np
from PySide6.QtGui import QColor

from bpviz.analysis.activity import Activity
from bpviz.analysis.grouping import Grouping, grouping_of, groups_in
from bpviz.analysis.probing import sample_of
from bpviz.analysis.scores import Predictions
from bpviz.data.dataset import Dataset
from bpviz.drawing.answer_colours import group_colours
from bpviz.drawing.diagram import Stack
from bpviz.drawing.palette import rgb
from bpviz.gui import theme
from bpviz.gui.picture.faces import BarFace, Face, ImageFace, scatter_image, stacked_image
from bpviz.gui.widgets.basics import number
from bpviz.remembering import while_it_lives

_BINS = 10


@while_it_lives
def _known_inputs(dataset: Dataset, paper: str) -> dict[int, Face]:
    """They never change, and are made as they come into sight."""
    return {}


def input_face(dataset: Dataset, unit: int) -> Face:
    """A histogram, in which each row has the colour of its answer."""
    if unit in (known := _known_inputs(dataset, theme.look.card)):
        return known[unit]
    sample, grouping, encoder = sample_of(dataset), grouping_of(dataset), dataset.encoder
    feature, values = encoder.features[unit], sample.rows.column(encoder, unit)
    low, high = values.min(), values.max()
    bins = 2 if feature.op in ("is", "missing") or len(np.unique(values)) == 2 else _BINS
    places = ((values - low) / ((high - low) or 1) * bins).astype(int).clip(0, bins - 1)
    counts = np.zeros((bins, grouping.count))
    np.add.at(counts, (places, groups_in(dataset, sample.rows.rows, sample.actual)), 1)
    ends = ("no", "yes") if feature.op in ("is", "missing") else ("", "")
    is_number = feature.op == "value" and encoder.inputs[feature.source].kind == "number"
    if feature.scale and (is_number or feature.is_further):
        ends = number(feature.unscaled(low)), number(feature.unscaled(high))
    image = stacked_image(counts, group_colours(grouping))
    known[unit] = ImageFace(image, ends=ends, up=f"rows, coloured by {grouping.target}")
    return known[unit]


def _bars(means: np.ndarray, grouping: Grouping, up: str) -> list[Face]:
    """From (groups, units)."""
    colours = list(map(QColor, group_colours(grouping)))
    ends = ("", "") if grouping.classes else (number(grouping.edges[0]), number(grouping.edges[-1]))
    return [
        BarFace(heights, colours, across=grouping.target, ends=ends, up=up)
        for heights in np.nan_to_num(means.T).tolist()
    ]


def hidden_faces(activity: Activity, stack: Stack) -> list[Face]:
    layer = activity.layers[stack.index + 1]
    shares = layer.within_range(layer.values[:, stack.shown], stack.shown)
    return _bars(activity.by_group(shares), activity.probe.grouping, "how active it is, on average")


def output_faces(found: Predictions, dataset: Dataset, answers: list[int], rows: str) -> list[Face]:
    """`rows` names those that were predicted."""
    grouping, faces = grouping_of(dataset), list[Face]()
    groups = groups_in(dataset, found.rows, found.actual)
    if found.probabilities is not None:
        means = grouping.means(groups, found.probabilities[:, answers])
        return _bars(means, grouping, f"its mean probability on {rows}")
    colours = np.array(list(map(rgb, group_colours(grouping))))[groups]
    for target in answers:
        known = ~np.isnan(found.actual[:, target])
        actual, predicted = found.actual[known, target], found.predicted[known, target]
        low, high = (actual.min(), actual.max()) if known.any() else (0, 0)
        span = high - low or 1
        image = scatter_image((actual - low) / span, (predicted - low) / span, colours[known])
        ends = number(low), number(high)
        faces.append(ImageFace(image, across="actual", ends=ends, up=f"↑ predicted, on {rows}"))
    return faces
