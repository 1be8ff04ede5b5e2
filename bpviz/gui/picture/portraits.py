"""What the network has learnt from the data, as a portrait. It is made off the window's thread."""

import numpy as np

from bpviz.analysis.activity import Activity
from bpviz.analysis.comparison import compared_split
from bpviz.analysis.grouping import Grouping
from bpviz.analysis.score_text import SPLIT_TITLES
from bpviz.analysis.scores import Predictions, predictions
from bpviz.data.encoder import Encoder
from bpviz.drawing.answer_colours import group_colours
from bpviz.drawing.diagram import Diagram, Stack
from bpviz.gui import theme
from bpviz.gui.picture import map_faces, table_faces
from bpviz.gui.picture.faces import signed_faces
from bpviz.gui.picture.scene import DEAD, SATURATED, InputLabel, PictureRow, Portrait, Swatch
from bpviz.gui.widgets.basics import number
from bpviz.model import Model
from bpviz.workbench.state import View

_MOST_CLASSES_NAMED = 10


def portrait_of(
    diagram: Diagram,
    view: View,
    activity: Activity,
    shares: np.ndarray | None,
    over: tuple[int, ...],
) -> Portrait:
    """`shares` are the columns' importance. Faces are maps `over` those inputs, if any."""
    model, dataset, portrait = view.model, view.run.dataset, Portrait()
    first, last = diagram.stacks[0], len(diagram.stacks) - 1
    answers = (diagram.stacks[-1].shown + model.encoder.single).tolist()
    # The fit is shown on rows that training has not seen, if there are any.
    split = compared_split(dataset)
    found = predictions(model, dataset, split, 2 * len(activity.probe.groups))
    rows = f"{SPLIT_TITLES[split].lower()} rows"
    for index, stack in enumerate(diagram.stacks[1:-1], 1):
        _add_states(portrait, index, stack, activity)
        if not (over or stack.is_picture):
            portrait.faces[index] = table_faces.hidden_faces(activity, stack)
    if over:
        map_faces.add_responses(portrait, diagram, model, dataset, over)
    else:
        portrait.faces[last] = table_faces.output_faces(
            found, activity.probe.grouping, answers, rows
        )
    if first.is_picture:
        map_faces.add_picture(portrait, diagram, picture_row(model, view, view.row))
        if last > 1 and not diagram.architecture.convolutional:
            tiles = model.network.layers[0].W[diagram.stacks[1].shown]
            portrait.faces[1] = signed_faces(tiles.reshape(-1, *first.layer.shape))
    else:
        portrait.faces[0] = [table_faces.input_face(dataset, unit) for unit in first.shown.tolist()]
        portrait.inputs = _importance_labels(first, model.encoder, shares)
        portrait.bars_title = "importance"
    portrait.captions = [_fit_words(found, answer) for answer in answers]
    portrait.captions_title = f"on {SPLIT_TITLES[split].lower()}"
    portrait.key = _key(activity.probe.grouping, model.encoder, over)
    return portrait


def picture_row(model: Model, view: View, row: int) -> PictureRow:
    x = view.run.problem.coded_row(row)
    return PictureRow(x, model.network.row_signals(x), model.network.layers)


def leading(stack: Stack, encoder: Encoder) -> list[bool]:
    """For each input in sight, whether it is the first of its column."""
    columns = [encoder.features[unit].source for unit in stack.shown]
    return [column not in columns[:at] for at, column in enumerate(columns)]


def _importance_labels(
    stack: Stack, encoder: Encoder, shares: np.ndarray | None
) -> list[InputLabel]:
    labels = []
    for unit, leads in zip(stack.shown, leading(stack, encoder), strict=True):
        feature = encoder.features[unit]
        if not leads:
            level = feature.name.removeprefix(encoder.inputs[feature.source].name).strip()
            labels.append(InputLabel(level or feature.name, minor=True))
        elif shares is None or not shares.any():
            labels.append(InputLabel(feature.name))
        else:
            share = shares[feature.source]
            labels.append(InputLabel(feature.name, f"{share:.0%}", share / shares.max()))
    return labels


def _add_states(portrait: Portrait, index: int, stack: Stack, activity: Activity) -> None:
    layer = activity.layers[stack.index + 1]
    states = np.select([layer.dead, layer.saturated], [DEAD, SATURATED], "")
    portrait.states[index] = states[stack.shown].tolist()
    hidden = np.delete(states, stack.shown)
    for state in SATURATED, DEAD:
        if count := np.count_nonzero(hidden == state):
            portrait.folded[index] = f", {count} {state}"


def _fit_words(found: Predictions, answer: int) -> str:
    actual, predicted = found.actual, found.predicted
    if found.probabilities is not None:
        own = actual == answer
        return (
            f"{np.floor(100 * np.mean(predicted[own] == answer)):.0f}% found" if own.any() else ""
        )
    with np.errstate(all="ignore"):
        explained = 1 - np.mean((predicted - actual)[:, answer] ** 2) / actual[:, answer].var()
    if not np.isfinite(explained):
        return ""
    return f"R² {np.floor(explained * 100) / 100:.2f}" if explained >= 0 else "R² under 0"


def answer_swatches(grouping: Grouping) -> list[Swatch]:
    colours = group_colours(grouping)
    if grouping.classes:
        pairs = zip(grouping.classes[:_MOST_CLASSES_NAMED], colours, strict=False)
        return [Swatch(name[:16], (colour,)) for name, colour in pairs]
    low, high = number(grouping.edges[0], 3), number(grouping.edges[-1], 3)
    return [Swatch(f"{grouping.target[:24]} {low}"), Swatch(high, tuple(colours))]


def _key(grouping: Grouping, encoder: Encoder, over: tuple[int, ...]) -> list[Swatch]:
    answers, names = answer_swatches(grouping), [encoder.inputs[source].name for source in over]
    if not over:
        return [Swatch("Bars in a neuron: how active it is for"), *answers]
    scale = (theme.look.line, map_faces.activation_ink())
    return [
        Swatch(f"Each neuron over {' and '.join(names)}:"),
        Swatch("quiet to active  ", scale),
        *answers,
    ]
