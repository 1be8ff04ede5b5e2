"""What several runs have learnt, asked in one way so that the answers share their axes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bpviz.analysis.comparison import judged_split, unlike
from bpviz.analysis.measures import main_measure
from bpviz.analysis.probing import Sample, grid_over, sample_of, telling_inputs
from bpviz.analysis.reconstruction import components_of
from bpviz.analysis.score_text import MEASURE_TITLES, SPLIT_TITLES, measure_text
from bpviz.analysis.scores import score_on
from bpviz.data.dataset import Dataset
from bpviz.model import Model, RawRows, TypicalRows
from bpviz.remembering import while_it_lives
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

_MAP_STEPS, _CURVE_STEPS = 72, 200


@dataclass(frozen=True, eq=False)
class Question:
    """A decision map, a fitted curve, predicted against actual, or for classes with no plane to
    draw, the probability given to each row's own class."""

    kind: Literal["map", "curve", "against", "confidence"]
    inputs: tuple[str, ...] = ()  # those that are varied, by name, since runs may number them apart
    axes: tuple[np.ndarray, ...] = ()
    target: int = 0  # that is drawn against its actual values


@while_it_lives
def question_for(dataset: Dataset) -> Question:
    encoder, sources = dataset.encoder, telling_inputs(dataset, sample_of(dataset))
    classify = encoder.task == "classify"
    if encoder.autoencodes:  # a picture's first pixel is blank
        return Question(
            "against", target=int(np.abs(components_of(dataset)[1][:, :1]).sum(axis=1).argmax())
        )
    if classify and len(sources) < 2:
        return Question("confidence")
    if not classify and not len(sources) == len(encoder.inputs) == 1:
        return Question("against")
    varied = tuple(sorted(sources[:2]))
    axes = grid_over(dataset, varied, _MAP_STEPS if classify else _CURVE_STEPS).axes
    names = tuple(encoder.inputs[source].name for source in varied)
    return Question("map" if classify else "curve", names, axes)


def cannot_answer(run: Run, current: Run, question: Question) -> str:
    """Why a run has no place beside the current one; empty if it has."""
    if run.dataset.table.name != current.dataset.table.name:
        return "other data"
    if unlike(run, current) == "other target":
        return "another target"
    numbers = {source.name for source in run.dataset.encoder.inputs if source.kind == "number"}
    missing = [name for name in question.inputs if name not in numbers]
    return f"does not use {missing[0]}" if missing else ""


@dataclass(frozen=True, eq=False)
class Asking:
    """A question in the terms of one run's data."""

    rows: RawRows  # to be answered
    sample: Sample  # to be drawn as dots
    inputs: list[np.ndarray]  # the sample's values of the inputs that are varied


def asking(dataset: Dataset, question: Question) -> Asking:
    encoder, sample = dataset.encoder, sample_of(dataset)
    if not question.inputs:
        return Asking(sample.rows, sample, [])
    names = [source.name for source in encoder.inputs]
    sources = [names.index(name) for name in question.inputs]
    grid = [axis.ravel() for axis in np.meshgrid(*question.axes)]
    rows = TypicalRows(len(grid[0])).varied(dict(zip(sources, grid, strict=True)))
    return Asking(rows, sample, [sample.rows.raw(encoder, source) for source in sources])


def score_words(run: Run, snapshot: Snapshot) -> str:
    """Such as "Validation accuracy 97.5%". For a committee, it is the first member's."""
    split, measure = judged_split(run.dataset), main_measure(run.dataset)
    model = Model.of(run, snapshot).alone
    found = score_on(model, run.dataset, split, 10_000)
    return (
        f"{SPLIT_TITLES[split]} {MEASURE_TITLES[measure]} {measure_text(measure, found[measure])}"
    )
