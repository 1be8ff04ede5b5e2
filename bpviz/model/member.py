"""One network with its encoder, and the mean of several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bpviz.data.answer_steps import AnswerStep
from bpviz.data.encoder import Encoder
from bpviz.data.matrices import Matrix
from bpviz.engine.fixed import FixedNetwork
from bpviz.model.rows import RawRows
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Member:
    """The members of a model have the same inputs and features, and may code targets apart."""

    encoder: Encoder
    network: FixedNetwork
    share: float = 1.0

    @classmethod
    def of(cls, run: Run, snapshot: Snapshot | None = None, share: float = 1.0) -> "Member":
        weights = (snapshot or run.cursor).weights
        return cls(run.dataset.encoder, FixedNetwork(run.problem.architecture, weights), share)

    @property
    def ending(self) -> tuple[AnswerStep, ...]:
        """The steps from the outputs back to the answers. A softmax gives them as they are."""
        is_softmax = self.network.architecture.layers[-1].function.joint
        if is_softmax and self.encoder.task == "classify":
            return ()
        return self.encoder.answer_steps[::-1]

    def answer(self, coded: Matrix) -> np.ndarray:
        values = self.network.outputs(coded).astype(float)
        for step in self.ending:
            values = step.backward(values)
        return values


def mean_answer(members: Sequence[Member], coded: Matrix) -> np.ndarray:
    with np.errstate(all="ignore"):  # a network that has diverged is shown as it is
        return sum((each.share * each.answer(coded) for each in members), np.zeros(1))


def answers_of(members: Sequence[Member], rows: RawRows) -> np.ndarray:
    """Probabilities as (rows, classes), or real units as (rows, targets)."""
    blocks = rows.in_blocks(members[0].encoder, members[0].network.dtype)
    return np.concatenate([mean_answer(members, block) for block in blocks])
