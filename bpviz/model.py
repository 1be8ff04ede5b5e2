"""A trained network with its encoder: raw rows in, class names or real units out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.data.splitting.past import MOST_EXPORTED_ROWS, UNKNOWN, Past
from bpviz.data.table import Column, Table
from bpviz.network.architecture import Architecture
from bpviz.network.engine import Engine
from bpviz.network.layout import Weights, layout_of
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot, epoch_text

_VALUES_AT_ONCE = 2**23


@dataclass(frozen=True, eq=False)
class Model:
    encoder: Encoder
    architecture: Architecture
    weights: np.ndarray  # flat, as `Layout` arranges it
    origin: str = ""  # the run and epoch that the weights come from
    met: Past | Dataset = UNKNOWN  # the rows that the weights have met, or were trained on last

    @classmethod
    def of(cls, run: Run, snapshot: Snapshot | None = None) -> "Model":
        """The run's network at the cursor, or at another moment."""
        snapshot = snapshot or run.cursor
        origin = f"{run.name}, epoch {epoch_text(snapshot.epoch)}"
        met = run.dataset if run.latest.updates else run.dataset.past
        return cls(run.dataset.encoder, run.problem.architecture, snapshot.weights, origin, met)

    @property
    def past(self) -> Past:
        return self.met.past_once_trained() if isinstance(self.met, Dataset) else self.met

    @property
    def exported_past(self) -> Past:
        too_many = isinstance(self.met, Dataset) and len(self.met.table) > MOST_EXPORTED_ROWS
        return UNKNOWN if too_many else self.past.for_export()

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.architecture, self.weights.dtype)

    @property
    def layers(self) -> list[Weights]:
        """Views of W[to][from] and b for each of `architecture.weighted`."""
        return layout_of(self.architecture).views(self.weights)

    def outputs(self, table: Table) -> np.ndarray:
        """The network's own outputs for raw rows, before decoding."""
        rows = np.arange(len(table))
        step = max(_VALUES_AT_ONCE // self.architecture.inputs, 1)
        parts = [
            self.engine.outputs(
                self.weights, self.encoder.encode(table, self.weights.dtype, rows[start:][:step])
            )
            for start in range(0, max(len(rows), 1), step)
        ]
        return np.concatenate(parts)

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        softmax = self.architecture.layers[-1].activation == "softmax"
        return self.encoder.probabilities(outputs, softmax)

    def with_predictions(self, table: Table) -> Table:
        """The table plus `predicted <target>` and, for classes, `p(<class>)`."""
        encoder, outputs = self.encoder, self.outputs(table)
        decoded, names = encoder.decode(outputs), [f"predicted {name}" for name in encoder.targets]
        if encoder.task == "regress":
            added = [Column(name, "number", v) for name, v in zip(names, decoded.T, strict=True)]
        else:
            shares = self.probabilities(outputs).T.astype(self.weights.dtype)
            added = [Column(names[0], "category", decoded, encoder.classes)]
            added += [
                Column(f"p({name})", "number", share)
                for name, share in zip(encoder.classes, shares, strict=True)
            ]
        # Predictions already in the table, from an earlier pass, stay under a name of their own.
        new = {column.name for column in added}
        kept = (replace(c, name=f"earlier {c.name}") if c.name in new else c for c in table.columns)
        return replace(table, columns=(*kept, *added))
