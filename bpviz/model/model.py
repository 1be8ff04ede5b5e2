"""A network with its encoder."""

from dataclasses import dataclass

import numpy as np

from bpviz.data.answer_steps import AnswerStep
from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.data.splitting.past import UNKNOWN, Past, is_exportable
from bpviz.data.table import Table
from bpviz.engine.fixed import FixedNetwork
from bpviz.model.rows import RawRows, TableRows
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot, epoch_text


@dataclass(frozen=True, eq=False)
class Answers:
    values: np.ndarray  # probabilities as (rows, classes), or real units as (rows, targets)
    of_classes: bool

    @property
    def predicted(self) -> np.ndarray:
        """Class indices, or the real units."""
        return self.values.argmax(axis=1).astype(np.int32) if self.of_classes else self.values

    @property
    def probabilities(self) -> np.ndarray | None:
        return self.values if self.of_classes else None


@dataclass(frozen=True, eq=False)
class Model:
    """Whatever wants answers calls `predict`. Only views of the inside, and exports, need
    `network`."""

    encoder: Encoder
    network: FixedNetwork
    origin: str = ""  # the run and epoch that the weights come from
    met: Past | Dataset = UNKNOWN  # the rows that the weights have met, or were trained on last

    @classmethod
    def of(cls, run: Run, snapshot: Snapshot | None = None) -> "Model":
        """The run's network at the cursor, or at another moment."""
        snapshot = snapshot or run.cursor
        origin = f"{run.name}, epoch {epoch_text(snapshot.epoch)}"
        met = run.dataset if run.latest.updates else run.dataset.past
        network = FixedNetwork(run.problem.architecture, snapshot.weights)
        return cls(run.dataset.encoder, network, origin, met)

    def predict(self, rows: Table | RawRows) -> Answers:
        rows = TableRows(rows) if isinstance(rows, Table) else rows
        blocks = rows.in_blocks(self.encoder, self.dtype)
        values = np.concatenate([self.network.outputs(block) for block in blocks], dtype=float)
        with np.errstate(all="ignore"):  # a network that has diverged is shown as it is
            for step in self.ending:
                values = step.backward(values)
        return Answers(values, self.encoder.task == "classify")

    @property
    def ending(self) -> tuple[AnswerStep, ...]:
        """The steps from the outputs back to the answers. A softmax gives them as they are."""
        is_softmax = self.network.architecture.layers[-1].function.joint
        if is_softmax and self.encoder.task == "classify":
            return ()
        return self.encoder.answer_steps[::-1]

    @property
    def dtype(self) -> str:
        """The precision that it needs compiled."""
        return self.network.dtype

    @property
    def products(self) -> int:
        """What one row costs."""
        return self.network.architecture.products

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.network.weights).all())

    @property
    def past(self) -> Past:
        return self.met.past_once_trained() if isinstance(self.met, Dataset) else self.met

    @property
    def exported_past(self) -> Past:
        """Hashing takes time, so rows that are too many to export are not hashed first."""
        too_many = isinstance(self.met, Dataset) and not is_exportable(len(self.met.table))
        return UNKNOWN if too_many else self.past.for_export()

    def __str__(self) -> str:
        return str(self.network.architecture)
