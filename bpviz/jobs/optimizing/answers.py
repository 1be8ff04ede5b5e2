"""The points that a search found, as the user is told of them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from bpviz.analysis.score_text import number, percent
from bpviz.data.features import Source
from bpviz.data.wording import quoted
from bpviz.jobs.optimizing.points import Coding, as_rows
from bpviz.jobs.optimizing.question import value_text
from bpviz.jobs.optimizing.space import whole_inputs
from bpviz.jobs.optimizing.territory import Territory

if TYPE_CHECKING:
    from bpviz.jobs.optimizing.search import InputSearch

_LEFT = "so the prediction is untested"
_HIT = 0.002  # of a probability


@dataclass(frozen=True, eq=False)
class Answer:
    point: np.ndarray
    inputs: dict[str, Any]
    predicted: float  # the target, or the probability of the class
    interval: tuple[float, float] | None
    others: dict[str, Any]  # the other targets, or the class that is answered
    in_data: bool
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        low, high = self.interval or (None, None)
        return {
            "inputs": self.inputs,
            "predicted": self.predicted,
            "low": low,
            "high": high,
            "others": self.others,
            "in_data": self.in_data,
            "notices": list(self.notices),
        }


def answers_at(
    points: np.ndarray, search: "InputSearch", territory: Territory | None, tolerance: float
) -> list[Answer]:
    """`tolerance` is how far a quantity may miss a wanted value unremarked."""
    model, at, encoder = search.model, search.goal.at, search.model.encoder
    points = _tidied(points, search.space.low, search.space.high)
    rows = as_rows(points)
    answers = model.predict(rows)
    ends = model.interval(rows) if model.error_bars else None
    far = territory.distances(Coding(encoder).coded(points)) > 1.001 if territory else None
    found, fractions = [], _fixed_at_fractions(search)
    for row, point in enumerate(points):
        value = float(answers.values[row, at])
        others: dict[str, Any] = dict(
            zip(encoder.targets, answers.values[row].tolist(), strict=False)
        )
        if answers.of_classes:
            others = {encoder.targets[0]: encoder.classes[answers.predicted[row]]}
        else:
            del others[encoder.targets[at]]
        left = _left_the_data(point, encoder.inputs, far is not None and far[row])
        cells = zip(encoder.inputs, point.tolist(), search.space.whole, strict=True)
        found.append(
            Answer(
                point,
                {source.name: _cell(source, cell, whole) for source, cell, whole in cells},
                value,
                ends and (float(ends[0][row, at]), float(ends[1][row, at])),
                others,
                not left,
                (*left, *fractions, *_remarks(value, search, tolerance)),
            )
        )
    return found


def answer_table(answers: list[Answer], search: "InputSearch") -> list[list[str]]:
    """A row for the prediction and for each input, with a cell for each answer."""
    show = percent if search.goal.of_class else number
    rows = [[search.goal.title, *(show(answer.predicted) for answer in answers)]]
    if spans := [answer.interval for answer in answers if answer.interval]:
        for side, ends in zip(("low", "high"), zip(*spans, strict=True), strict=True):
            rows.append([f"90% {side}", *map(number, ends)])
    for name in answers[0].others:
        others = (answer.others[name] for answer in answers)
        rows.append([name, *(one if isinstance(one, str) else number(one) for one in others)])
    if search.dataset or not all(answer.in_data for answer in answers):
        rows.append(["Near data", *("yes" if answer.in_data else "no" for answer in answers)])
    for at, source in enumerate(search.model.encoder.inputs):
        rows.append([source.name, *(value_text(answer.point[at], source) for answer in answers)])
    return rows


def notices_of(answers: list[Answer]) -> list[str]:
    """Each once, with the answers that it is about unless it is about all."""
    lines = []
    for notice in dict.fromkeys(notice for answer in answers for notice in answer.notices):
        own = [str(at) for at, answer in enumerate(answers, 1) if notice in answer.notices]
        which = f"Answer{'s' * (len(own) > 1)} {', '.join(own)}: "
        lines.append(notice if len(own) == len(answers) else which + notice)
    return lines


def _tidied(points: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The solver stops a rounding error short of a limit."""
    for end in low, high:
        points = np.where(np.abs(points - end) < 1e-9 * (high - low), end, points)
    return points + 0.0


def _cell(source: Source, value: float, whole: bool) -> Any:
    if source.kind != "number":
        return value_text(value, source) or None
    return int(value) if whole or (value.is_integer() and abs(value) < 1e15) else value


def _left_the_data(point: np.ndarray, sources: tuple[Source, ...], far: bool) -> list[str]:
    outside = [
        f"'{source.name}' is outside its training range of {value_text(source.low, source)} to "
        f"{value_text(source.high, source)}, {_LEFT}."
        for source, value in zip(sources, point, strict=True)
        if source.kind != "category" and not source.low <= value <= source.high
    ]
    return outside or ([f"No training row is near this mix of inputs, {_LEFT}."] if far else [])


def _fixed_at_fractions(search: "InputSearch") -> list[str]:
    encoder, space = search.model.encoder, search.space
    whole = whole_inputs(search.question, encoder, search.dataset)
    return [
        f"'{source.name}' is fixed at {value:g}, but otherwise takes whole numbers."
        for source, value, is_whole in zip(encoder.inputs, space.low, whole, strict=True)
        if is_whole and value % 1 and source.kind == "number"
    ]


def _remarks(value: float, search: "InputSearch", tolerance: float) -> list[str]:
    goal, dataset, remarks = search.goal, search.dataset, []
    if goal.value is not None and abs(value - goal.value) > (_HIT if goal.of_class else tolerance):
        remarks.append(f"This is as near to {goal.value:g} as was found within the limits.")
    if not dataset:
        remarks.append("An export holds no rows, so only each input's range is checked.")
        whole = [search.model.encoder.inputs[at].name for at in np.flatnonzero(search.space.whole)]
        if whole and search.question.whole is None:
            remarks.append(f"Whole numbers are assumed for {quoted(whole)}. To choose, set whole.")
    elif not goal.of_class:
        seen = dataset.actual("train")[:, goal.at]
        if not seen.min() <= value <= seen.max():
            span = f"{number(seen.min())} to {number(seen.max())}"
            remarks.append(
                f"In training, '{goal.title}' ran only from {span}, so test this answer."
            )
    if not (goal.of_class or search.model.error_bars):
        remarks.append("Too few rows were held out to give an interval.")
    return remarks
