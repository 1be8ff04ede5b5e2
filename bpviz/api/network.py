"""A bare network to experiment with: no scaling, no splits, one update at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bpviz.engine.engine import Engine, kernels
from bpviz.engine.initialisers import initial_weights
from bpviz.errors import InputError
from bpviz.kernels import plan
from bpviz.kernels.plan import aligned
from bpviz.network.architecture import build_architecture
from bpviz.settings import Settings, make_settings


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
        if np.ndim(sizes) != 1 or len(sizes) < 2 or np.asarray(sizes).dtype.kind not in "iu":
            raise InputError("Give the size of each layer from inputs to outputs, as in [2, 3, 1].")
        settings = make_settings(
            hidden=sizes[1:-1], activation=activation, bias=bias, rule=rule, loss=loss,
            output_activation=output_activation or "sigmoid", freeze=freeze, init=init, seed=seed,
            dtype="float64", optimizer="sgd", learning_rate=learning_rate, batch_size=1,
            scaling="none",
        )  # fmt: skip
        if settings.init == "steps":
            raise InputError("Steps are placed from data, which a bare network has not. Use train.")
        if settings.output_activation == "step":
            raise InputError("A step has no gradient. Use train, with optimizer='perceptron'.")
        self._build(int(sizes[0]), int(sizes[-1]), settings)
        self.learning_rate = learning_rate

    def _build(self, input_count: int, output_count: int, settings: Settings) -> None:
        architecture = build_architecture(
            input_count, output_count, settings.hidden or (), settings.activation or (),
            settings.output_activation or "", settings.bias,
        )  # fmt: skip
        engine = Engine(
            architecture, "float64", settings.loss or "", settings.rule, settings.freeze or ()
        )
        self._engine, self._settings = engine, settings
        self._flat = initial_weights(engine.layout, settings)
        views = engine.layout.views(self._flat)
        self.weights, self.biases = tuple(v.W for v in views), tuple(v.b for v in views)
        inputs, targets = aligned((1, input_count), float), aligned((1, output_count), float)
        self._input, self._target = inputs[0], targets[0]
        self._no_outputs = aligned((0, 0), float)
        self._arguments = (
            engine.scorings, engine.layers, self._flat, engine.work()[0], *engine.taken(inputs),
            targets, np.zeros(1, np.int64), self._flat,
        )  # fmt: skip
        self._measure = kernels().measure

    def train(self, inputs: Any, targets: Any) -> float:
        """Make one update on one row, and return the loss before it."""
        self._take(inputs, targets)
        scale = -float(self.learning_rate)
        return self._measure(*self._arguments, scale, False, self._no_outputs)[0]

    def query(self, inputs: Any) -> np.ndarray:
        """The outputs for one row, or for each of several."""
        try:
            rows = np.asarray(inputs, float)
        except (TypeError, ValueError):
            raise InputError(f"This network takes rows of {len(self._input)} numbers.") from None
        outputs = self._engine.outputs(self._flat, np.atleast_2d(rows))
        return outputs if rows.ndim > 1 else outputs[0]

    def explain(self, inputs: Any, targets: Any) -> Any:
        """Every number of the update that `train` would make. Nothing changes."""
        from bpviz.teaching.walkthrough import explain_bare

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

    # A plain copy would cut `weights` and `biases` loose from the array that trains.
    def __getstate__(self) -> tuple[Any, ...]:
        return len(self._input), len(self._target), self._settings, self._flat, self.learning_rate

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._build(*state[:3])
        self._flat[:], self.learning_rate = state[3:]

    def __repr__(self) -> str:
        return f"Network({self._engine.architecture}, learning_rate={self.learning_rate})"
