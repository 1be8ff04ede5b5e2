"""What a forecast does before and after its networks, in terms that any format can express.

1. Read each of `columns` as a raw input is read. Where the calendar counts, read the `time` too.
2. effect = the sum of every column's `terms` at a step; a missing cell adds 0.
3. z = the target on the framing's `scale`, less the effect. Fill its gaps, and keep the `window`.
4. course = `matrix` z, and unit = `least_unit` plus, if `unit_follows`, the mean size of z's steps.
5. The row is (z - course) / unit at each of `lags`, then the `taps`, then the time.
6. The forecast is course + effect + unit × `trust` × the row's answers, taken backward through
   `ending`. For the ends of the band, `widths` are subtracted from or added to the last product.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from bpviz.data.answer_steps import AnswerStep, Ceiling, Logarithm, NonNegative
from bpviz.data.features import Feature, Source
from bpviz.data.notation import Notation
from bpviz.data.series.framing import Framing
from bpviz.data.wording import counted
from bpviz.export.inputs import Input
from bpviz.model import Model
from bpviz.model.error_bars import LEVEL

GAPS = "Gaps in the history are filled from earlier values, but its last value must be there."
SMALLER = "a shorter season or none, fewer lags or a shorter horizon make it smaller"


class Term(NamedTuple):
    """`size` times 1, the value, how far that is above `argument`, or whether it is `argument`."""

    op: Literal["one", "value", "above", "is"]
    argument: float
    size: float


class Tapped(NamedTuple):
    """The value of `columns[column]` so many steps from now. If `relative`, less its value now."""

    column: int
    offset: int
    relative: bool


@dataclass(frozen=True)
class Given(Input):
    """A column that the caller gives. If its future is known, it goes on for `ahead` steps."""

    ahead: int = 0
    terms: tuple[Term, ...] = ()


@dataclass(frozen=True, eq=False)
class Forecast:
    framing: Framing
    sources: tuple[Source, ...]  # of the row

    @cached_property
    def columns(self) -> list[Given]:
        """The target, and then the others."""
        return [self._given(name) for name in (self.framing.layout.target, *self.framing.others)]

    @property
    def time(self) -> Given | None:
        """That of the last value."""
        if not self.framing.cycles:
            return None
        layout = self.framing.layout
        name = layout.timing.name
        own = layout.notations.get(name) if layout.columns.get(name) == "date" else None
        name = self.sources[-1].name if name in (layout.target, *self.framing.others) else name
        return Given(replace(self.sources[-1], name=name), own or Notation())

    @property
    def inputs(self) -> list[Given]:
        return [*self.columns, self.time] if self.time else self.columns

    @property
    def taps(self) -> list[Tapped]:
        names = [one.source.name for one in self.columns]
        return [Tapped(names.index(t.column), t.offset, t.relative) for t in self.framing.taps]

    @property
    def terms(self) -> list[tuple[int, Term]]:
        """Each with its column."""
        return [(at, term) for at, one in enumerate(self.columns) for term in one.terms]

    @property
    def widths(self) -> np.ndarray:
        """NaN without a band."""
        return np.array(self.framing.widths or [np.nan] * self.framing.horizon)

    @property
    def ending(self) -> tuple[AnswerStep, ...]:
        """For one column, or for all alike."""
        scale = self.framing.scale
        return (
            *([] if scale.shift is None else [Logarithm((scale.shift,))]),
            *([NonNegative((True,))] if scale.non_negative else []),
            *([] if scale.ceiling is None else [Ceiling(scale.ceiling)]),
        )

    @property
    def matrix_size(self) -> int:
        """Working out the matrix itself takes too long for the window to wait."""
        return len(self.framing.offsets) * self.framing.window

    @property
    def step(self) -> str:
        """Such as `1 month`."""
        step = self.framing.step
        if step.unit == "number":
            return f"{step.size:g} in {self.framing.layout.timing.name}"
        if step.unit == "rows":
            return "1 row"
        words = f"{step.size:g} {step.unit}" if step.span(1).endswith("step") else step.span(1)
        return words + " of the hours that are recorded" * bool(step.openings and step.size < 1)

    @property
    def summary(self) -> list[str]:
        """Sentences, with the user's text as it is."""
        framing, group = self.framing, self.framing.layout.group
        band = f"a {LEVEL:.0%} band" if framing.widths else "no band"
        return [
            f"Forecasts the next {counted(framing.horizon, 'value')} of {self.columns[0].title}, "
            f"with {band}.",
            f"The step is {self.step}.",
            *([f"Give the history of one {group} at a time."] if group else []),
        ]

    @property
    def outcome(self) -> str:
        """For the line after a call."""
        count = counted(self.framing.horizon, "value")
        return f"gives the next {count} and their band, in steps of {self.step}"

    @property
    def arguments(self) -> list[str]:
        """A name in code for each of `inputs`."""
        others = [f"column{at}" for at in range(1, len(self.columns))]
        return ["history", *others, *(["time"] if self.time else [])]

    def wanted(self, longer: bool = True) -> list[str]:
        """What to pass for each of `inputs`."""
        target, *others = self.columns
        count = f"{self.framing.window:,} values{' or more' * longer}"
        return [
            f"the latest {count} of {target.title}, oldest first",
            *(
                f"{one.title} at the same steps"
                + (f", and at the next {one.ahead:,}" if one.ahead else "")
                for one in others
            ),
            *(["the time of the last value"] if self.time else []),
        ]

    def _given(self, name: str) -> Given:
        framing, layout = self.framing, self.framing.layout
        pairs = zip(framing.taps, self.sources[len(framing.lags) :], strict=False)
        by_relative = {tap.relative: source for tap, source in pairs if tap.column == name}
        sentinels = layout.sentinels.get(name, ())
        source = replace(
            by_relative.get(False) or by_relative.get(True) or Source(name, "number"),
            name=name,
            sentinels=sentinels,
            replacement=layout.replacement if sentinels else None,
        )
        ahead = framing.horizon if name in framing.known else 0
        return Given(source, layout.notations.get(name, Notation()), ahead, _terms(framing, source))


def _terms(framing: Framing, source: Source) -> tuple[Term, ...]:
    terms = []
    for effect in (each for each in framing.effects if each.column == source.name):
        terms += [Term("is", source.labels.index(text), n) for text, n in effect.labels.items()]
        if source.kind != "category":
            terms += [Term("one", 0, effect.offset), Term("value", 0, effect.slope)]
            terms += [Term("above", *bend) for bend in effect.bends]
    return tuple(terms)


def with_shared_labels(model: Model) -> Model:
    """The same forecast, in which a category has one position at every tap and in its effect.
    As trained, each of those knows only the labels that it met."""
    encoder, framing = model.encoder, model.encoder.framing
    assert framing
    tapped = dict(enumerate((tap.column for tap in framing.taps), len(framing.lags)))
    labels: dict[str, dict[str, float | None]] = {column: {} for column in tapped.values()}
    for at, column in tapped.items():
        labels[column] |= dict.fromkeys(encoder.inputs[at].labels)
    for effect in framing.effects:
        labels[effect.column] |= effect.labels
    sources = tuple(
        replace(source, labels=tuple(labels[tapped[at]])) if source.kind == "category" else source
        for at, source in enumerate(encoder.inputs)
    )

    def moved(feature: Feature) -> Feature:
        if not (own := encoder.inputs[feature.source].labels):
            return feature
        label = own[int(feature.argument)]
        return replace(feature, argument=sources[feature.source].labels.index(label))

    features = tuple(map(moved, encoder.features))
    members = tuple(
        replace(member, encoder=replace(member.encoder, inputs=sources, features=features))
        for member in model.members
    )
    return replace(model, encoder=members[0].encoder, committee=members if model.committee else ())
