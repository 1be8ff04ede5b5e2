"""One description of a model's steps from raw cells to answers, which every format translates."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bpviz.data.features import Feature, Source
from bpviz.data.notation import Notation
from bpviz.export.inputs import Input
from bpviz.model import Model
from bpviz.network.architecture import Layer

# units: output × scale + offset, and 0 for a negative where that is `non_negative`.
# softmax: the outputs are the probabilities already.
# single: one output is the second class's share.  shares: an output for each class, normalised.
Ending = Literal["units", "softmax", "single", "shares"]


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
    ending: Ending
    answers: tuple[str, ...]  # the classes or the targets
    # For quantities, the way back to real units; for classes, a share is (output - low) / span.
    scale: tuple[float, ...]
    offset: tuple[float, ...]
    non_negative: tuple[bool, ...]
    low: float
    span: float

    @classmethod
    def of(cls, model: Model) -> "Steps":
        encoder, architecture = model.encoder, model.architecture
        pairs = zip(architecture.weighted, model.layers, strict=True)
        return cls(
            model=model,
            sources=encoder.inputs,
            features=encoder.features,
            dtype=model.weights.dtype,
            stages=tuple(Stage(n, layer, *weights) for n, (layer, weights) in enumerate(pairs, 1)),
            bias=architecture.bias,
            ending=_ending(model),
            answers=encoder.classes or encoder.targets,
            scale=tuple(map(float, encoder.target_scale)),
            offset=tuple(map(float, encoder.target_offset)),
            non_negative=tuple(name in encoder.non_negative for name in encoder.targets),
            low=float(encoder.low),
            span=float(encoder.high - encoder.low),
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
        return self.ending != "units"

    @property
    def unit_names(self) -> list[list[str]]:
        """The features, then each dense layer's neurons. `h2.5` is hidden layer 2, neuron 5."""
        hidden = [
            [f"h{stage.number}.{unit + 1}" for unit in range(stage.layer.units)]
            for stage in self.stages[:-1]
        ]
        features = [feature.name for feature in self.features]
        return [features, *hidden, list(self.model.encoder.output_names)]

    def answer(self, outputs: np.ndarray) -> np.ndarray:
        """The app's own probabilities or real units, for the network's outputs."""
        model = self.model
        return model.probabilities(outputs) if self.classifies else model.encoder.decode(outputs)


def _ending(model: Model) -> Ending:
    if model.encoder.task == "regress":
        return "units"
    if model.architecture.layers[-1].activation == "softmax":
        return "softmax"
    return "single" if model.encoder.single else "shares"
