"""Raw rows to network inputs, and network outputs to class names or real units."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import DTypeLike

from bpviz.data import stored
from bpviz.data.answer_steps import (
    AnswerStep,
    Ceiling,
    Levels,
    Logarithm,
    NonNegative,
    Rescale,
    SecondOfTwo,
    Shares,
)
from bpviz.data.features import Feature, Source, feature_matrix, positions, without_codes
from bpviz.data.flags import FAR, flag_rows, unfamiliar
from bpviz.data.matching import Matched, conform, match_columns
from bpviz.data.matrices import Matrix, dense
from bpviz.data.notation import Expected, Like, Notation, Role
from bpviz.data.series.framing import Framing
from bpviz.data.sparse_coding import SparseCoder
from bpviz.data.table import Column, Kind, Table
from bpviz.data.wording import rows_named
from bpviz.remembering import while_it_lives

Task = Literal["classify", "regress"]

_IF_SET = ("framing", "sparse")


@while_it_lives
def _coded_by(table: Table) -> "WeakKeyDictionary[SparseCoder, Matrix]":
    """A sparse coding is no larger than its table, and slow for a few rows, so it is made once."""
    return WeakKeyDictionary()


@dataclass(frozen=True, kw_only=True)
class Encoder:
    """A plain description, fitted on training rows, that every export translates.

    Inputs go through `inputs` and then `features`. The fields on classes and targets make up
    `answer_steps`.
    """

    __pydantic_config__ = stored.FINITE

    inputs: tuple[Source, ...]
    features: tuple[Feature, ...]
    task: Task
    targets: tuple[str, ...]
    columns: dict[str, Kind]
    header: bool = True
    image: tuple[int, int] | None = None
    classes: tuple[str, ...] = ()
    numeric_classes: bool = False
    single: bool = False
    low: float = 0.0
    high: float = 1.0
    target_offset: tuple[float, ...] = ()
    target_scale: tuple[float, ...] = ()
    target_sentinels: tuple[tuple[float, ...], ...] = ()
    target_replacement: float | None = None
    log_shift: tuple[float, ...] = ()  # for each target, if their logarithms are learnt
    ceiling: float | None = None
    non_negative: tuple[str, ...] = ()  # of the targets
    notations: dict[str, Notation] = field(default_factory=dict)  # none from bpviz 0.1.0
    framing: Framing | None = None  # for a forecast: how a series gives the rows
    autoencodes: bool = False  # the targets are the inputs themselves
    label: str | None = None  # for an autoencoder: the column that only colours its map
    sparse: bool = False  # its features are many, and in the training rows nearly all are 0

    @classmethod
    def identity(cls, inputs: int, outputs: int) -> "Encoder":
        """For a bare network: x1, x2, … go in and y1, y2, … come out, unchanged."""
        names = [f"x{number + 1}" for number in range(inputs)]
        targets = tuple(f"y{number + 1}" for number in range(outputs))
        return cls(
            inputs=tuple(Source(name, "number") for name in names),
            features=tuple(Feature(name, index) for index, name in enumerate(names)),
            task="regress",
            targets=targets,
            columns=dict.fromkeys([*names, *targets], "number"),
            header=False,
            target_offset=(0.0,) * outputs,
            target_scale=(1.0,) * outputs,
            target_sentinels=((),) * outputs,
        )

    @property
    def apart(self) -> tuple[str, ...]:
        """The columns beside the inputs that new rows may lack: the targets, or the label."""
        return tuple(filter(None, [self.label])) if self.autoencodes else self.targets

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def further(self) -> np.ndarray:
        """The places of the further inputs among `features`."""
        return np.flatnonzero([feature.is_further for feature in self.features])

    @cached_property
    def first_sources(self) -> np.ndarray:
        """Each feature's."""
        return np.array([feature.source for feature in self.features])

    @cached_property
    def used(self) -> set[int]:
        """Those of `inputs` that some feature reads."""
        return {at for feature in self.features for at in feature.sources}

    @property
    def only_further(self) -> list[int]:
        """Those of `inputs` that are switched off, and read for further inputs alone."""
        return sorted(self.used - {f.source for f in self.features if not f.is_further})

    @property
    def output_names(self) -> tuple[str, ...]:
        if self.task == "regress":
            return self.targets
        return self.classes[1:] if self.single else self.classes

    @property
    def answer_names(self) -> tuple[str, ...]:
        return self.classes or self.targets

    @property
    def answer_steps(self) -> tuple[AnswerStep, ...]:
        """From probabilities or real units to what the network is to output."""
        if self.task == "classify":
            return SecondOfTwo() if self.single else Shares(), Levels(self.low, self.high)
        floor = [self.floor] if self.non_negative else []
        logarithm = [Logarithm(self.log_shift)] if self.log_shift else []
        ceiling = [] if self.ceiling is None else [Ceiling(self.ceiling)]
        return *ceiling, *floor, *logarithm, Rescale(self.target_offset, self.target_scale)

    @property
    def floor(self) -> NonNegative:
        floored = set(self.non_negative)
        return NonNegative(tuple(name in floored for name in self.targets))

    @property
    def inputs_coding(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The `target_offset` and `target_scale` with which an autoencoder's t equals its x."""
        offsets = tuple(feature.offset for feature in self.features)
        return offsets, tuple(1 / (feature.scale or 1) for feature in self.features)

    @cached_property
    def like(self) -> Like:
        roles: dict[str, Role] = {source.name: "input" for source in self.inputs}
        roles |= dict.fromkeys(() if self.autoencodes else self.targets, "target")
        return {
            name: Expected(kind, roles.get(name, "ignored"), self.notations.get(name))
            for name, kind in self.columns.items()
        }

    @property
    def file_like(self) -> Like:
        """A forecast reads the series' file, and not rows of windows."""
        return self.framing.like if self.framing else self.like

    def match(self, table: Table, needed: Sequence[str]) -> Matched:
        """The table's columns under their names in the training file, `needed` among them."""
        inputs = [source.name for source in self.inputs]
        return match_columns(
            table, list(self.columns), self.header, inputs, self.apart, needed, self._likeness
        )

    def align(self, table: Table) -> list[Column]:
        """The table's column for each of `inputs`, with that input's name, kind and spellings."""
        found = self.match(table, [source.name for source in self.inputs])
        return [conform(found[s.name], s.name, s.kind, s.labels, table) for s in self.inputs]

    def encode(
        self, table: Table, dtype: DTypeLike = np.float64, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """The network's inputs, (rows, features). Scaling is in float64 whatever the `dtype`."""
        if self.sparse:
            return dense(self.compact(table, dtype, rows))
        return feature_matrix(self.inputs, self.features, self.align(table), rows, dtype)

    def compact(
        self, table: Table, dtype: DTypeLike = np.float64, rows: np.ndarray | None = None
    ) -> Matrix:
        """The same numbers, in a sparse matrix if the encoder is `sparse`."""
        if not self.sparse:
            return self.encode(table, dtype, rows)
        if self.coder not in (known := _coded_by(table)):
            known[self.coder] = self.coder.of_columns(self.align(table))
        whole = known[self.coder]
        return (whole if rows is None else whole[rows]).astype(dtype)

    @cached_property
    def coder(self) -> SparseCoder:
        return SparseCoder(self.inputs, self.features)

    def actual(self, table: Table, rows: np.ndarray | None = None) -> np.ndarray:
        """Class indices (-1 if blank or unknown), or real values (rows, targets; NaN if blank)."""
        found = self.match(table, self.targets)
        chosen = slice(None) if rows is None else rows
        if self.task == "classify":
            name = self.targets[0]
            column = conform(found[name], name, "category", self.classes, table)
            return positions(column.labels, self.classes)[column.values[chosen]]
        values = [conform(found[name], name, "number", (), table).values for name in self.targets]
        return np.column_stack(
            [
                without_codes(column[chosen], codes, self.target_replacement)
                for column, codes in zip(values, self.target_sentinels, strict=True)
            ]
        )

    def encode_targets(
        self, table: Table, dtype: DTypeLike = np.float64, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """What the network should answer, (rows, outputs); NaN where the table does not say."""
        if self.autoencodes and (self.target_offset, self.target_scale) == self.inputs_coding:
            return self.encode(table, dtype, rows)
        actual, classify = self.actual(table, rows), self.task == "classify"
        if self.autoencodes:  # a gap is to come out as it went in
            np.copyto(actual, [feature.fill for feature in self.features], where=np.isnan(actual))
        # Classes are coded once each, with a last row for an unknown one.
        values = np.vstack([np.eye(n := len(self.classes)), [np.nan] * n]) if classify else actual
        for step in self.answer_steps:
            values = step.forward(values)
        coded = np.ascontiguousarray(values, dtype)
        return coded[actual] if classify else coded

    def flags(self, table: Table) -> list[str]:
        """A sentence for each column with unseen categories or values out of range."""
        # A date that gives only cycles has no range to leave, nor has a column that gives nothing.
        ranged = {at for f in self.features if f.op == "value" or f.is_further for at in f.sources}
        pairs = enumerate(zip(self.inputs, self.align(table), strict=True))
        watched = [pair for at, pair in pairs if at in ranged or pair[0].kind == "category"]
        return [*self.undefined(table), *flag_rows(watched)]

    def undefined(self, table: Table) -> list[str]:
        """A sentence for each further input that some rows give no value, as 0 gives no log."""
        further = [self.features[place] for place in self.further]
        columns, found = self.align(table) if further else [], []
        for feature in further:
            raws = (self.inputs[at].read(columns[at]) for at in feature.sources)
            if (rows := np.flatnonzero(feature.is_undefined(*raws))).size:
                found.append(
                    f"{feature.name} has no value in {rows_named(rows)}, and counts as missing; "
                    "predictions there are unreliable."
                )
        return found

    def unread(self, table: Table) -> list[str]:
        """A sentence for each input with cells that could not be read as in training."""
        return [column.unread for column in self.align(table) if column.unread]

    def decode(self, outputs: np.ndarray) -> np.ndarray:
        """Probabilities as (rows, classes), or real units as (rows, targets), in float64."""
        values = np.asarray(outputs, np.float64)
        for step in reversed(self.answer_steps):
            values = step.backward(values)
        return values

    def to_json(self) -> dict[str, Any]:
        notations = {name: stored.dump(one, brief=True) for name, one in self.notations.items()}
        fields = stored.dump(self) | {"notations": notations}
        return {key: part for key, part in fields.items() if part or key not in _IF_SET}

    @classmethod
    def from_json(cls, data: Any) -> "Encoder":
        encoder = stored.load(cls, data, "encoder")
        for part, sound in encoder._checks().items():
            if not sound:
                raise stored.damaged("encoder", f"its {part} do not fit the rest")
        return encoder

    def _checks(self) -> dict[str, bool]:
        names = [*(source.name for source in self.inputs), *self.apart]
        per_target = (self.target_offset, self.target_scale, self.target_sentinels)
        height, width = self.image or (1, len(self.features))
        if self.task == "classify":
            outputs = len(self.targets) == 1 and self.low < self.high and len(self.classes) >= 2
            outputs = outputs and (len(self.classes) == 2 or not self.single)
        else:
            outputs = all(len(part) == len(self.targets) > 0 for part in per_target)
            outputs = outputs and all(self.target_scale)
            outputs = outputs and len(self.log_shift) in (0, len(self.targets))
            outputs = outputs and set(self.non_negative) <= set(self.targets)
        return {
            "columns": len(set(names)) == len(names) and set(names) <= set(self.columns),
            "features": bool(self.features)
            and all(feature.suits(self.inputs) for feature in self.features)
            and not (self.framing and any(feature.is_further for feature in self.features)),
            "pixels": height > 0 and height * width == len(self.features),
            "outputs": outputs,
            "reconstructions": not self.autoencodes
            or (
                self.task == "regress"
                and [(f.source, f.op) for f in self.features]
                == [(at, "value") for at in range(len(self.inputs))]
                and self.targets == tuple(source.name for source in self.inputs)
            ),
            "windows": not (framing := self.framing)
            or (framing.is_sound() and [*framing.input_names, *framing.answer_names] == names),
        }

    def _likeness(self, found: Matched) -> float:
        """The number of inputs whose cells look like the training rows, in shares of a column."""
        total = 0.0
        for source in self.inputs:
            column = found[source.name]
            if column.kind == source.kind:
                total += 1 - float(unfamiliar(source, column, FAR).mean())
        return total
