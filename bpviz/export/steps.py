"""One description of a model's steps from raw cells to answers, which every format translates."""

from dataclasses import dataclass

import numpy as np

from bpviz.data.answer_steps import AnswerStep
from bpviz.data.features import Feature, Source
from bpviz.data.notation import Notation
from bpviz.export.inputs import Input
from bpviz.model import Model
from bpviz.network.layers import Layer


@dataclass(frozen=True, eq=False)
class Stage:
    """A layer with weights, numbered from 1. Without biases, `b` is all zero."""

    number: int
    layer: Layer
    W: np.ndarray
    b: np.ndarray


@dataclass(frozen=True, eq=False)
class Steps:
    """Read `sources`, make `features` in float64, run `stages` in `dtype`, apply `ending`."""

    model: Model
    sources: tuple[Source, ...]
    features: tuple[Feature, ...]
    dtype: np.dtype
    stages: tuple[Stage, ...]
    bias: bool
    ending: tuple[AnswerStep, ...]  # each to be taken backward, in this order
    answers: tuple[str, ...]  # the classes or the targets

    @classmethod
    def of(cls, model: Model) -> "Steps":
        encoder, architecture = model.encoder, model.network.architecture
        pairs = zip(architecture.weighted, model.network.layers, strict=True)
        return cls(
            model=model,
            sources=encoder.inputs,
            features=encoder.features,
            dtype=np.dtype(model.dtype),
            stages=tuple(Stage(n, layer, *weights) for n, (layer, weights) in enumerate(pairs, 1)),
            bias=architecture.bias,
            ending=model.members[0].ending,
            answers=encoder.answer_names,
        )

    @property
    def inputs(self) -> list[Input]:
        """Each of `sources`, with how its cells are read."""
        return [Input(source, self._notation(source.name)) for source in self.sources]

    @property
    def answer_units(self) -> list[str]:
        """Empty for classes, and where nothing says."""
        return ["" if self.classifies else self._notation(n).unit_words(n) for n in self.answers]

    def _notation(self, name: str) -> Notation:
        return self.model.encoder.notations.get(name, Notation())

    @property
    def classifies(self) -> bool:
        return self.model.encoder.task == "classify"

    @property
    def quantities(self) -> list[tuple[str, float, float, bool]]:
        """Each one's name, offset and scale, and whether it cannot be negative."""
        encoder = self.model.encoder
        parts = encoder.target_offset, encoder.target_scale, encoder.floor.columns
        return [] if self.classifies else list(zip(self.answers, *parts, strict=True))

    @property
    def unit_names(self) -> list[list[str]]:
        """The features, then each dense layer's neurons. `h2.5` is hidden layer 2, neuron 5."""
        hidden = [
            [f"h{stage.number}.{unit + 1}" for unit in range(stage.layer.units)]
            for stage in self.stages[:-1]
        ]
        features = [feature.name for feature in self.features]
        return [features, *hidden, list(self.model.encoder.output_names)]
