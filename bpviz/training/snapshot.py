"""One moment of training: enough to show it, save it, or go on from it exactly."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bpviz.kernels import plan
from bpviz.settings import Settings


@dataclass(frozen=True, eq=False)
class Snapshot:
    weights: np.ndarray
    optimizer_arrays: np.ndarray  # the optimizer's arrays, each laid out like the weights
    memory: Mapping[str, float]  # the optimizer's single numbers
    positions: np.ndarray  # one plan.POSITION
    settings: Settings  # resolved, and in force from here on
    rows: int  # in an epoch

    def __post_init__(self) -> None:
        for values in self.weights, self.optimizer_arrays, self.positions:
            values.flags.writeable = False

    @property
    def position(self) -> Any:
        return self.positions[0]

    @property
    def seen(self) -> int:
        """Rows trained on so far, which is the clock of a run."""
        return int(self.position["epoch"] * self.rows + self.position["offset"])

    @property
    def best_seen(self) -> int:
        """The clock at the best epoch so far."""
        return int(self.position["best_epoch"]) * self.rows

    @property
    def epoch(self) -> float:
        return self.seen / self.rows

    @property
    def updates(self) -> int:
        return int(self.position["updates"])

    @property
    def stopped(self) -> str | None:
        """The name of the rule that ended training here, if one did."""
        return plan.Stopped._fields[code] if (code := self.position["stopped"]) else None

    @property
    def nbytes(self) -> int:
        return self.weights.nbytes + self.optimizer_arrays.nbytes + 1024

    def repositioned(self, **fields: float) -> "Snapshot":
        positions = self.positions.copy()
        for name, value in fields.items():
            positions[name] = value
        return replace(self, positions=positions)

    def __repr__(self) -> str:
        return f"Snapshot(epoch={self.epoch:g}, updates={self.updates})"


def epoch_text(epoch: float) -> str:
    return f"{epoch:,.0f}" if epoch == int(epoch) else f"{epoch:,.2f}"
