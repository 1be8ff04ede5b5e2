"""The numbers of one update. They come from the kernels and the trainer that really train."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpviz.analysis.frozen import Frozen
from bpviz.analysis.naming import Weight
from bpviz.data.encoder import Encoder
from bpviz.data.matrices import dense
from bpviz.data.table import Column, Table
from bpviz.engine.engine import Engine, Signals
from bpviz.errors import InputError
from bpviz.kernels import plan
from bpviz.network.architecture import Architecture
from bpviz.network.layers import Layer
from bpviz.network.losses import LOSSES, Loss
from bpviz.settings import Settings
from bpviz.training.changes import carried_over
from bpviz.training.dropping import kept_neurons, next_dropout
from bpviz.training.optimizers import optimizer_of
from bpviz.training.problem import Coded, Problem
from bpviz.training.snapshot import Snapshot
from bpviz.training.trainer import Interrupt, Trainer, never

NUDGE = 1e-6
_OPTIMIZER_POSITION = ("updates", "rate", "momentum", "beta1_power", "beta2_power")


@dataclass(frozen=True)
class Stage:
    kind: str  # inputs, sums, activations, pool, loss, deltas, unpool, gradients, update, after
    index: int = -1  # in `architecture.layers`


@dataclass(frozen=True, eq=False)
class Step:
    """The update that the optimizer takes."""

    weights: np.ndarray
    rate: float
    rows: int = 1
    includes_row: bool = True
    in_turn: bool = True  # training would have taken these very rows, so the epoch moves on
    gradient: np.ndarray | None = None  # the mean over the batch
    start: Snapshot | None = None
    end: Snapshot | None = None
    points: np.ndarray | None = None  # what it adds to the error curve
    unpulled: np.ndarray | None = None  # the weights after the step, before L1 pulls on them


@dataclass(frozen=True, eq=False)
class Walk:
    title: str
    encoder: Encoder
    settings: Settings
    architecture: Architecture
    weights: np.ndarray
    cells: tuple[Column, ...]  # the raw inputs, one row each
    x: np.ndarray
    t: np.ndarray
    step: Step
    held_out: bool = False  # a validation or test row, which training must not see
    class_weights: tuple[float, ...] = ()
    undecayed: int = 0  # the number of a layer that weight decay and L1 leave alone
    draw: plan.Dropout = plan.NO_DROPOUT  # decides which neurons this row loses

    @property
    def dropout(self) -> float:
        """The share of hidden neurons that are dropped; 0 without dropout."""
        return self.draw.share

    @property
    def l1(self) -> float:
        """The L1 penalty; 0 without one."""
        return self.settings.in_effect("l1")

    @property
    def is_perceptron(self) -> bool:
        """It has no stages of deltas or gradients, and its stage of loss finds t − y."""
        return self.settings.is_perceptron

    @cached_property
    def kept(self) -> dict[int, np.ndarray]:
        """Dropout's mask m, for each index in `architecture.layers` that has one."""
        return kept_neurons(self.architecture, self.draw)

    def passed_on(self, index: int) -> np.ndarray:
        """What leaves a layer: a, or under dropout a·m / (1 − p)."""
        a = self.signals[index].a
        return a * self.kept[index] / (1 - self.dropout) if index in self.kept else a

    @property
    def row_weight(self) -> float:
        """That of its class."""
        if not self.class_weights:
            return 1
        return self.class_weights[self.encoder.decode(self.t[None]).argmax()]

    def decay_on(self, weight: Weight) -> float:
        return 0 if self._is_spared(weight) else self.settings.in_effect("weight_decay")

    def l1_on(self, weight: Weight) -> float:
        return 0 if self._is_spared(weight) else self.l1

    def _is_spared(self, weight: Weight) -> bool:
        return weight.source is None or weight.layer == self.undecayed

    @property
    def loss_kind(self) -> Loss:
        return LOSSES[self.settings.loss or ""]

    def engine(self, rule: str | None = None, dtype: object = None) -> Engine:
        loss, rule = self.loss_kind.name, rule or self.settings.rule
        boundary, dtype = (self.encoder.low + self.encoder.high) / 2, dtype or self.weights.dtype
        return Engine(
            self.architecture, dtype, loss, rule, (), boundary, self.class_weights, self.draw
        )

    @cached_property
    def signals(self) -> list[Signals]:
        """For each of `architecture.layers`, without the axis of rows."""
        return self.engine().row_signals(self.weights, self.x, self.t)

    @cached_property
    def loss(self) -> float:
        return self.engine().measure(self.weights, self.x[None], self.t[None]).loss

    @cached_property
    def gradient(self) -> np.ndarray:
        """This row's, by the rule in force."""
        return self.engine().measure(self.weights, self.x[None], self.t[None], None, True).gradient

    @cached_property
    def exact(self) -> "Walk | None":
        """The same row under exact back-propagation, if that is not the rule in force."""
        exact = self.settings.rule == "exact"
        return None if exact else replace(self, settings=self.settings.changed(rule="exact"))

    @cached_property
    def after(self) -> "Walk":
        """The same row on the updated weights."""
        return replace(self, weights=self.step.weights)

    @cached_property
    def stages(self) -> list[Stage]:
        if self.is_perceptron:
            kinds = "sums", "activations", "loss", "update", "after"
            return [Stage("inputs"), *(Stage(kind, 0) for kind in kinds)]
        layers = self.architecture.layers
        weighted = [index for index, layer in enumerate(layers) if layer.has_weights]
        stages = [Stage("inputs")]
        for index, layer in enumerate(layers):
            if layer.has_weights:
                stages += [Stage("sums", index), Stage("activations", index)]
            elif layer.word:
                stages.append(Stage("pool", index))
        stages.append(Stage("loss", weighted[-1]))
        for index, layer in reversed(list(enumerate(layers))):
            if layer.has_weights:
                stages.append(Stage("deltas", index))
            elif layer.word and index > weighted[0]:  # else no weight below awaits an error
                stages.append(Stage("unpool", index))
        for kind in "gradients", "update":
            stages += [Stage(kind, index) for index in reversed(weighted)]
        return [*stages, Stage("after", weighted[-1])]

    def with_numbers(self, step: Step, **numbers: object) -> "Walk":
        """A copy with other `signals`, `loss` or `gradient` than the kernels would give."""
        copy = replace(self, step=step)
        vars(copy).update(numbers)  # where cached properties are kept
        return copy

    @property
    def stage_names(self) -> list[str]:
        """Such as `deltas 2`, as a set-up or a lesson has them."""
        return [f"{stage.kind} {self.number(stage.index)}" for stage in self.stages]

    def number(self, index: int) -> int:
        """How many layers with weights there are up to this one."""
        return sum(layer.has_weights for layer in self.architecture.layers[: index + 1])

    def index(self, number: int) -> int:
        return [i for i, layer in enumerate(self.architecture.layers) if layer.has_weights][
            number - 1
        ]

    def layer(self, index: int) -> Layer:
        return self.architecture.layers[index]

    def below(self, index: int) -> np.ndarray:
        """What enters a layer: a vector, or a picture as (height, width, channels)."""
        if index:
            return self.passed_on(index - 1)
        image = self.architecture.image
        return self.x.reshape(*image, 1) if image and self.architecture.convolutional else self.x

    @property
    def frozen(self) -> Frozen:
        return Frozen.of(self.settings, self.architecture)

    @property
    def all_deltas(self) -> list[np.ndarray]:
        """Those of each layer with weights."""
        return [self.signals[stage.index].delta for stage in self.stages if stage.kind == "sums"]

    def finite_difference(self, weight: Weight) -> tuple[float, float]:
        """The loss with one weight nudged up and down, in float64."""
        engine, position = self.engine("exact", "float64"), weight.position(self.architecture)
        weights, losses = plan.aligned_copy(self.weights, float), []
        for nudge in NUDGE, -NUDGE:
            weights[position] = float(self.weights[position]) + nudge
            losses.append(engine.measure(weights, self.x[None], self.t[None]).loss)
        return losses[0], losses[1]


def row_in_turn(problem: Problem, start: Snapshot, preferred: int) -> int:
    """A row of the table that the next update would take: `preferred`, if that is one."""
    rows = problem.dataset.rows["train"][Trainer(problem, start).upcoming()]
    return preferred if preferred in rows else int(rows[0])


def walk_row(
    problem: Problem, start: Snapshot, row: int | Table, interrupted: Interrupt = never
) -> Walk:
    """Follow a row of the data, or a typed one, through the update that would come next.

    With a per-batch method the row takes a place in the next batch. If it had none, the update
    is an extra one, and the rows that were due stay due.
    """
    dataset, member, held_out = problem.dataset, None, False
    if isinstance(row, Table):
        table, title = row, "A typed row"
    elif 0 <= row < len(dataset.table):
        table, title = dataset.table.take([row]), f"Row {row + 1} of {dataset.table.name}"
        member = next(iter(np.flatnonzero(dataset.rows["train"] == row).tolist()), None)
        held_out = member is None
    else:
        raise InputError(f"There is no row {row + 1}: they run from 1 to {len(dataset.table):,}.")
    encoder = dataset.encoder
    x, t = encoder.encode(table, problem.dtype)[0], encoder.encode_targets(table, problem.dtype)[0]
    if np.isnan(t).any():
        raise InputError(f"{title} has no known target, so it has no error to pass back.")
    step, place = _next_step(problem, start, Coded(x, t), member, interrupted)
    cells = tuple(encoder.align(table))
    return Walk(
        title,
        encoder,
        start.settings,
        problem.architecture,
        start.weights,
        cells,
        x,
        t,
        step,
        held_out,
        problem.class_weights,
        undecayed=0 if problem.decays(1) else 1,
        draw=next_dropout(start, place),
    )


def _next_step(
    problem: Problem, start: Snapshot, row: Coded, member: int | None, interrupted: Interrupt
) -> tuple[Step, int]:
    """With the row's place in the batch."""
    trainer, data = Trainer(problem, start.repositioned(stopped=0)), problem.coded("train")
    whole, in_turn = optimizer_of(start.settings).step is not None, True
    place, unpulled = 0, None
    if whole:
        batch, points = data, trainer.advance(start.seen + 1, interrupted)
    else:
        picks = trainer.upcoming()
        batch, in_turn = Coded(dense(data.inputs[picks]), data.targets[picks]), member in picks
        if in_turn:
            place = picks.tolist().index(member)
        else:
            batch.inputs[0], batch.targets[0] = row
        points = trainer.update_on(batch)
        if start.settings.in_effect("l1"):
            plain = Trainer(problem, carried_over(start, start.settings.changed(l1=0)))
            plain.update_on(batch)
            unpulled = plain.weights
    end, rows = trainer.snapshot(), len(batch.targets)
    if not in_turn:
        end, points = _at_the_same_moment(start, end), points[:0]
    engine = problem.engine(start.settings.rule, dropout=next_dropout(start))
    step = Step(
        end.weights,
        float(end.position["rate"]),
        rows,
        includes_row=not whole or member is not None,
        in_turn=in_turn,
        gradient=engine.measure(start.weights, *batch, None, True).gradient / rows,
        start=start,
        end=end,
        points=points,
        unpulled=unpulled,
    )
    return step, place


def _at_the_same_moment(start: Snapshot, end: Snapshot) -> Snapshot:
    """The weights and the optimizer as they are at `end`, with the epoch where it was."""
    moved = {name: end.position[name] for name in _OPTIMIZER_POSITION}
    return replace(end, positions=start.positions).repositioned(stopped=0, **moved)
