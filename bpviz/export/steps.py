"""One description of a model's steps from raw cells to answers, which every format translates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpviz.data.features import Feature, Source
from bpviz.data.notation import Notation
from bpviz.export.forecast import Forecast, with_shared_labels
from bpviz.export.inputs import Input
from bpviz.export.networks import Interval, Network, member_names
from bpviz.model import Model
from bpviz.model.threshold import Threshold


@dataclass(frozen=True, eq=False)
class Steps:
    """Read `sources`, make `features` in float64, run each of `members` in `dtype`, and add up
    their answers, each times its share. Then come the `threshold` or the `interval`.
    A `forecast` makes the one row from a history, and the next steps from its answers."""

    model: Model
    sources: tuple[Source, ...]
    features: tuple[Feature, ...]
    dtype: np.dtype
    members: tuple[Network, ...]
    answers: tuple[str, ...]  # the classes or the targets
    forecast: Forecast | None

    @classmethod
    def of(cls, model: Model) -> "Steps":
        model = with_shared_labels(model) if model.encoder.framing else model
        encoder, members = model.encoder, model.members
        return cls(
            model=model,
            sources=encoder.inputs,
            features=encoder.features,
            dtype=np.dtype(model.dtype),
            members=tuple(map(Network.of, member_names(len(members)), members)),
            answers=encoder.answer_names,
            forecast=Forecast(encoder.framing, encoder.inputs) if encoder.framing else None,
        )

    @property
    def is_committee(self) -> bool:
        return len(self.members) > 1

    @property
    def title(self) -> str:
        return f"The {self.model} network" + "s" * self.is_committee

    @property
    def threshold(self) -> Threshold | None:
        return self.model.threshold

    @cached_property
    def interval(self) -> Interval | None:
        """This may train small networks, so refusals and usage lines, which the window shows at
        once, do without it."""
        return Interval.of(self.model)

    @property
    def networks(self) -> tuple[Network, ...]:
        return (*self.members, self.interval.width) if self.interval else self.members

    @property
    def inputs(self) -> list[Input]:
        """Each of `sources`, with how its cells are read."""
        return [Input(source, self._notation(source.name)) for source in self.sources]

    @property
    def given(self) -> Sequence[Input]:
        """What the caller passes."""
        return self.forecast.inputs if self.forecast else self.inputs

    @property
    def answer_units(self) -> list[str]:
        """Empty for classes, and where nothing says."""
        return ["" if self.classifies else self._notation(n).unit_words(n) for n in self.answers]

    def _notation(self, name: str) -> Notation:
        return self.model.encoder.notations.get(name, Notation())

    @property
    def classifies(self) -> bool:
        return self.model.encoder.task == "classify"
