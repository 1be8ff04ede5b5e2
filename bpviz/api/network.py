"""A bare network to experiment with: no scaling, no splits, one update at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bpviz.errors import InputError
from bpviz.kernels import plan
from bpviz.kernels.plan import aligned
from bpviz.network.architecture import build_architecture
from bpviz.network.engine import Engine, kernels
from bpviz.network.initialisers import initial_weights
from bpviz.settings import make_settings


class Network:
    """Float64 and plain gradient descent. `weights[k]` is W[to][from]; it and `biases[k]` are
    writable views."""

    def __init__(
        self,
        sizes: Sequence[int],
        learning_rate: float = 0.1,
        activation: str | Sequence[str] = "sigmoid",
        output_activation: str | None = None,
        bias: bool = True,
        rule: str = "exact",
        loss: str = "squared",
        freeze: str | None = None,
        init: str = "lecun",
        seed: int = 0,
    ) -> None:
        """Without an `output_activation`, the output is a sigmoid."""
        if len(sizes) < 2:
            raise InputError("Give the size of each layer from inputs to outputs, as in [2, 3, 1].")
        self._settings = settings = make_settings(
            hidden=sizes[1:-1], activation=activation, output_activation=output_activation or "sigmoid",
            bias=bias, rule=rule, loss=loss, freeze=freeze, init=init, seed=seed, dtype="float64",
            optimizer="sgd", learning_rate=learning_rate, batch_size=1,
        )  # fmt: skip
        architecture = build_architecture(
            sizes[0], sizes[-1], settings.hidden or (), settings.activation or (),
            settings.output_activation or "", bias,
        )  # fmt: skip
        self._engine = engine = Engine(architecture, "float64", loss, rule, settings.freeze or ())
        self._flat = initial_weights(engine.layout, settings)
        views = engine.layout.views(self._flat)
        self.weights, self.biases = tuple(v.W for v in views), tuple(v.b for v in views)
        self.learning_rate = learning_rate
        inputs, targets = aligned((1, sizes[0]), float), aligned((1, sizes[-1]), float)
        self._input, self._target = inputs[0], targets[0]
        self._no_outputs = aligned((0, 0), float)
        self._arguments = (
            engine.recipes, engine.layers, self._flat, engine.work()[0], inputs, targets,
            np.zeros(1, np.int64), self._flat,
        )  # fmt: skip
        self._measure = kernels().measure

    def train(self, inputs: Any, targets: Any) -> float:
        """Make one update on one row, and return the loss before it."""
        self._take(inputs, targets)
        return self._measure(*self._arguments, -float(self.learning_rate), False, self._no_outputs)[
            0
        ]

    def query(self, inputs: Any) -> np.ndarray:
        """The outputs for one row, or for each of several."""
        rows = np.asarray(inputs, float)
        outputs = self._engine.outputs(self._flat, np.atleast_2d(rows))
        return outputs if rows.ndim > 1 else outputs[0]

    def explain(self, inputs: Any, targets: Any) -> Any:
        """Every number of the update that `train` would make. Nothing changes."""
        from bpviz.analysis.walkthrough import explain_bare

        self._take(inputs, targets)
        settings = self._settings.changed(learning_rate=self.learning_rate)
        flat = plan.aligned_copy(self._flat, float)
        return explain_bare(self._engine, settings, flat, self._input.copy(), self._target.copy())

    def _take(self, inputs: Any, targets: Any) -> None:
        try:
            if len(inputs) != len(self._input) or len(targets) != len(self._target):
                raise ValueError
            self._input[:], self._target[:] = inputs, targets
        except (TypeError, ValueError):
            raise InputError(
                f"This network takes a list of {len(self._input)} numbers, and "
                f"{len(self._target)} for the target."
            ) from None

    def __repr__(self) -> str:
        return f"Network({self._engine.architecture}, learning_rate={self.learning_rate})"
