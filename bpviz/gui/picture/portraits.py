"""What the network has learnt from the data, as a portrait. It is made off the window's thread."""

import numpy as np

from bpviz.analysis.activity import Activity
from bpviz.analysis.comparison import compared_split
from bpviz.analysis.grouping import Grouping
from bpviz.analysis.score_text import SPLIT_TITLES
from bpviz.analysis.scores import Predictions, predictions
from bpviz.analysis.strands import strand_names, strands_of
from bpviz.data.encoder import Encoder
from bpviz.drawing.answer_colours import group_colours
from bpviz.drawing.diagram import Diagram, Stack
from bpviz.drawing.names import cut, short_names
from bpviz.gui import theme
from bpviz.gui.picture import map_faces, table_faces
from bpviz.gui.picture.faces import signed_faces
from bpviz.gui.picture.scene import DEAD, SATURATED, InputLabel, PictureRow, Portrait, Swatch
from bpviz.gui.widgets.basics import number
from bpviz.model import Model
from bpviz.workbench.state import View

_PRODUCTS_AT_REST, _MOST_ROWS_AT_REST = 1e9, 10_000
_FEWEST_FOR_A_SHARE = 20  # rows of a class; fewer are given as a count


def portrait_of(
    diagram: Diagram,
    view: View,
    activity: Activity,
    shares: np.ndarray | None,
    over: tuple[int, ...],
) -> Portrait:
    """`shares` are the columns' importance. Faces are maps `over` those inputs, if any."""
    model, dataset, portrait = view.inside, view.run.dataset, Portrait()
    first, last = diagram.stacks[0], len(diagram.stacks) - 1
    answers = (diagram.stacks[-1].shown + model.encoder.single).tolist()
    # The fit is shown on rows that training has not seen, if there are any.
    split = compared_split(dataset)
    most = 2 * len(activity.probe.groups)
    if not (view.training or view.run.rewound):
        most = max(most, min(int(_PRODUCTS_AT_REST / model.products), _MOST_ROWS_AT_REST))
    found = predictions(model, dataset, split, most)
    rows = f"{SPLIT_TITLES[split].lower()} rows"
    for index, stack in enumerate(diagram.stacks[1:-1], 1):
        _add_states(portrait, index, stack, activity)
        if not (over or stack.is_picture):
            portrait.faces[index] = table_faces.hidden_faces(activity, stack)
    if over:
        map_faces.add_responses(portrait, diagram, model, dataset, over)
    else:
        portrait.faces[last] = table_faces.output_faces(found, dataset, answers, rows)
    if first.is_picture:
        map_faces.add_picture(portrait, diagram, picture_row(model, view, view.row))
        if last > 1 and not diagram.architecture.convolutional:
            tiles = model.network.layers[0].W[diagram.stacks[1].shown]
            portrait.faces[1] = signed_faces(tiles.reshape(-1, *first.layer.shape))
    else:
        maps = map_faces.further_faces(dataset, first, over) if over else {}
        portrait.faces[0] = [
            maps.get(unit) or table_faces.input_face(dataset, unit) for unit in first.shown.tolist()
        ]
        _add_importance(portrait, first, model.encoder, shares)
    portrait.captions = [_fit_words(found, answer) for answer in answers]
    sampled = len(found.rows) < len(dataset.rows[split])
    portrait.captions_title = "on a sample" if sampled else f"on {SPLIT_TITLES[split].lower()}"
    portrait.key = _key(activity.probe.grouping, model.encoder, over)
    return portrait


def picture_row(model: Model, view: View, row: int) -> PictureRow:
    x = view.run.problem.coded_row(row)
    return PictureRow(x, model.network.row_signals(x), model.network.layers)


def leading(stack: Stack, encoder: Encoder) -> list[bool]:
    """For each input in sight, whether it is the first of its strand."""
    columns = strands_of(encoder)[stack.shown].tolist()
    return [column not in columns[:at] for at, column in enumerate(columns)]


def column_names(encoder: Encoder) -> tuple[str, ...]:
    """Each strand's."""
    names, count = strand_names(encoder), len(encoder.inputs)
    return short_names(names[:count]) + names[count:]


def _add_importance(
    portrait: Portrait, stack: Stack, encoder: Encoder, shares: np.ndarray | None
) -> None:
    """A share belongs to a whole column, so the level that a neuron stands for is set apart."""
    names, strands, in_sight = column_names(encoder), strands_of(encoder), set()
    for unit, leads in zip(stack.shown, leading(stack, encoder), strict=True):
        feature = encoder.features[unit]
        in_sight.add(at := strands[unit])
        whole = feature.name if feature.is_further else encoder.inputs[at].name
        level = feature.name.removeprefix(whole).strip()
        label = InputLabel(names[at], detail=level)
        if not leads:
            label = InputLabel("", minor=True, detail=level or names[at])
        elif shares is not None and shares.any():
            label = label._replace(figure=f"{shares[at]:.0%}", bar=shares[at] / shares.max())
        portrait.inputs.append(label)
    has_levels = any(label.detail for label in portrait.inputs)
    portrait.bars_title = "column's importance" if has_levels else "importance"
    if shares is not None and not shares.any():
        portrait.bars_title = "no importance yet"
    elif shares is not None and len(in_sight) < len(set(strands)):
        portrait.folded[0] = f": {np.delete(shares, list(in_sight)).sum():.0%}"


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
        hits = predicted[actual == answer] == answer
        if len(hits) >= _FEWEST_FOR_A_SHARE:
            return f"{100 * hits.sum() // len(hits)}% found"
        return f"{hits.sum()}/{len(hits)} found" if len(hits) else "no rows"
    if not (known := ~np.isnan(actual[:, answer])).any():
        return ""
    actual, predicted = actual[known, answer], predicted[known, answer]
    with np.errstate(all="ignore"):
        explained = 1 - np.mean((predicted - actual) ** 2) / actual.var()
    if not np.isfinite(explained):
        return ""
    return f"R² {np.floor(explained * 100) / 100:.2f}" if explained >= 0 else "R² < 0"


def answer_swatches(grouping: Grouping) -> list[Swatch]:
    colours = group_colours(grouping)
    if grouping.classes:
        pairs = zip(short_names(grouping.classes), colours, strict=True)
        return [Swatch(cut(name, 20), (colour,), counted=True) for name, colour in pairs]
    low, high = number(grouping.edges[0], 3), number(grouping.edges[-1], 3)
    return [Swatch(f"{cut(grouping.target, 24)} {low}"), Swatch(high, tuple(colours))]


def _key(grouping: Grouping, encoder: Encoder, over: tuple[int, ...]) -> list[Swatch]:
    answers, names = answer_swatches(grouping), [cut(column_names(encoder)[at], 24) for at in over]
    if not over:
        bars = "a neuron's activity" if encoder.image else "an input's rows, a neuron's activity"
        return [Swatch(f"Bars: {bars}, by"), *answers]
    scale = (theme.look.line, map_faces.activation_ink())
    return [
        Swatch(f"Each neuron over {' and '.join(names)}:"),
        Swatch("quiet to active  ", scale),
        *answers,
    ]
