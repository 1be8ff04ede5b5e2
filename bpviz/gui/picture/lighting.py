"""One row's way through the network: which neurons it lights, and each input's push."""

from dataclasses import dataclass

import numpy as np

from bpviz.analysis.activity import Activity
from bpviz.analysis.pushes import pushes_on
from bpviz.analysis.reconstruction import row_errors
from bpviz.analysis.strands import strands_of
from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.data.table import Column
from bpviz.drawing.diagram import Diagram
from bpviz.drawing.names import cut, short_names
from bpviz.drawing.palette import as_hex, class_colour, ramp
from bpviz.gui import theme
from bpviz.gui.picture import map_faces, table_faces
from bpviz.gui.picture.faces import Face, ImageFace, tinted
from bpviz.gui.picture.portraits import column_names, leading, picture_row
from bpviz.gui.picture.scene import InputLabel, Portrait, Swatch
from bpviz.gui.widgets.basics import number
from bpviz.model import TableRows
from bpviz.workbench.state import View


@dataclass(frozen=True, eq=False)
class Lighting:
    row: int
    diagram: Diagram
    portrait: Portrait
    senders: list[np.ndarray]  # per stack: how far each shown unit is from its usual value


def light(diagram: Diagram, view: View, activity: Activity, row: int) -> Lighting:
    """Its diagram is another, if the answer was among the outputs that are folded away."""
    model, dataset, portrait = view.inside, view.run.dataset, Portrait()
    passing = picture_row(model, view, row)
    answers = model.predict(TableRows(dataset.table, np.array([row])))
    values = np.nan_to_num(answers.values[0])
    answer = int(answers.predicted[0]) if model.encoder.classes else 0
    if model.encoder.classes and diagram.stacks[-1].folded:
        worth = values.copy()
        if view.selection and view.selection.layer == diagram.stacks[-1].number:
            worth[view.selection[1]] = np.inf
        diagram = diagram.with_output(answer, worth)
    senders = []
    for index, stack in enumerate(diagram.stacks[:-1]):
        if stack.is_picture:
            senders.append(np.ones(len(stack.shown)))
            continue
        layer = activity.layers[stack.index + 1]
        own = (passing.signals[stack.index].a if index else passing.x)[stack.shown]
        senders.append(np.abs(own - layer.values[:, stack.shown].mean(axis=0)))
        if index:
            shares = layer.within_range(own, stack.shown)
            portrait.faces[index] = [_lamp(share, map_faces.activation_ink()) for share in shares]
    _add_outputs(portrait, diagram, activity, values, model.encoder)
    said = _answer_words(
        dataset, row, values, answer, "member" if view.run.committee else "network"
    )
    if diagram.stacks[0].is_picture:
        map_faces.add_picture(portrait, diagram, passing)
    else:
        said += _add_pushes(portrait, diagram, view, row, answer)
    lamps = (theme.look.line, map_faces.activation_ink())
    portrait.key = [Swatch(f"{said}  "), Swatch("quiet to active", lamps)]
    return Lighting(row, diagram, portrait, senders)


def _lamp(share: float, colour: str) -> Face:
    return ImageFace(tinted(np.full((1, 1), share), colour))


def _add_outputs(
    portrait: Portrait, diagram: Diagram, activity: Activity, values: np.ndarray, encoder: Encoder
) -> None:
    answers, grouping = (
        (diagram.stacks[-1].shown + encoder.single).tolist(),
        activity.probe.grouping,
    )
    if encoder.classes:
        faces = [_lamp(values[at], class_colour(at)) for at in answers]
        portrait.captions = [f"{values[at]:.0%} likely" for at in answers]
    else:
        colour = (
            theme.look.muted if encoder.autoencodes else as_hex(*ramp(grouping.share_of(values[0])))
        )
        faces = [_lamp(1, theme.look.muted if at else colour) for at in answers]
        portrait.captions = [number(values[at]) for at in answers]
    portrait.faces[len(diagram.stacks) - 1] = faces


def _answer_words(dataset: Dataset, row: int, values: np.ndarray, answer: int, who: str) -> str:
    encoder = dataset.encoder
    (actual,) = encoder.actual(dataset.table, np.array([row]))
    if encoder.classes:
        names = short_names(encoder.classes)
        truth = f" is {cut(names[actual], 24)}" if actual >= 0 else ""
        said = f"{cut(names[answer], 24)} ({values[answer]:.0%})"
        return f"Row {row + 1}{truth}. The {who} says {said}"
    if encoder.autoencodes and encoder.image:
        error = np.sqrt(row_errors(encoder, actual[None], values[None])[0])
        return f"Row {row + 1} is rebuilt with an RMSE of {number(error, 3)}"
    target = cut(short_names(encoder.targets)[0], 24)
    truth = f" has {target} {number(actual[0])}" if np.isfinite(actual[0]) else ""
    return f"Row {row + 1}{truth}. The {who} says {number(values[0])}"


def _value_words(encoder: Encoder, unit: int, cells: list[Column], row: int) -> str:
    if (feature := encoder.features[unit]).is_further:
        raws = (encoder.inputs[at].read(cells[at], np.array([row])) for at in feature.sources)
        return "missing" if np.isnan(value := feature.taken(*raws)[0]) else number(value)
    cell = cells[feature.source]
    words = number(cell.values[row]) if cell.kind == "number" else cell.text(row)
    return "missing" if cell.missing[row] else words


def _add_pushes(portrait: Portrait, diagram: Diagram, view: View, row: int, answer: int) -> str:
    """Returns the sum in words."""
    dataset, stack = view.run.dataset, diagram.stacks[0]
    encoder, pushes = dataset.encoder, pushes_on(view.inside, dataset, row, answer)
    moves, cells = np.nan_to_num(pushes.by_input), encoder.align(dataset.table)
    largest = np.abs(moves).max() or 1
    decimals = int(np.clip(1 - np.floor(np.log10(largest)) + (largest < 100), 0, 8))

    percent_decimals = int(largest < 0.1)

    def figure(value: float, sign: str = "+") -> str:
        text = format(
            value, f"{sign}z.{percent_decimals}%" if encoder.classes else f"{sign}z.{decimals}f"
        )
        return text.replace("-", "−")

    names, strands, in_sight = column_names(encoder), strands_of(encoder), set()
    for unit, leads in zip(stack.shown.tolist(), leading(stack, encoder), strict=True):
        in_sight.add(at := strands[unit])
        value = _value_words(encoder, unit, cells, row)
        portrait.inputs.append(
            InputLabel(f"{names[at]}:", figure(moves[at]), moves[at] / largest, detail=value)
            if leads
            else InputLabel("", minor=True)
        )
    portrait.faces[0] = [table_faces.input_face(dataset, unit) for unit in stack.shown.tolist()]
    portrait.bars_title = f"push on {short_names(encoder.answer_names)[answer]}"
    portrait.signed_bars = True
    if len(in_sight) < len(set(strands)):
        portrait.folded[0] = f": {figure(np.delete(moves, list(in_sight)).sum())}"
    return f": a typical {figure(pushes.typical, '-')} plus the pushes."
