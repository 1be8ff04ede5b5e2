"""A whole walk as pages, text and JSON."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bpviz.analysis.naming import Neuron, Weight
from bpviz.data.encoder import Encoder
from bpviz.data.table import Column
from bpviz.engine.engine import Engine
from bpviz.engine.layout import layout_of
from bpviz.files import StrPath
from bpviz.settings import Settings
from bpviz.teaching.walkthrough import backwards, forwards, perceptron, unpooling, updating
from bpviz.teaching.walkthrough.document import Digits, Formula, Page, sentences
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.matrices import equation
from bpviz.teaching.walkthrough.walk import Stage, Step, Walk, walk_row
from bpviz.training.run import Run

_PAGES: dict[str, Callable[[Focus], Page]] = {
    "inputs": forwards.inputs,
    "sums": forwards.sums,
    "activations": forwards.activations,
    "pool": forwards.pool,
    "loss": forwards.loss,
    "deltas": backwards.deltas,
    "unpool": unpooling.unpool,
    "gradients": backwards.gradients,
    "update": updating.update,
    "after": forwards.after,
}


def usual_decimals(dtype: object) -> int:
    return 9 if dtype == "float64" else 4


def page_of(focus: Focus, as_matrices: bool = False) -> Page:
    with np.errstate(all="ignore"):  # a diverged network is shown as it is
        pages = _PAGES | perceptron.PAGES if focus.walk.is_perceptron else _PAGES
        page = pages[focus.stage.kind](focus)
        if not as_matrices:
            return page
        general = [block for block in page.blocks if isinstance(block, Formula) and block.general]
        return Page(page.title, [page.blocks[0], *general, equation(focus)])


@dataclass(frozen=True, repr=False)
class Explanation:
    """Print it for the working; index it, or call `to_json`, for the numbers."""

    walk: Walk

    @property
    def heading(self) -> str:
        walk = self.walk
        kind = "perceptron" if walk.is_perceptron else f"{walk.architecture} network"
        about = f"{walk.title}, through a {kind}."
        return sentences(about, walk.frozen.sentence).words

    def pages(self, selection: Neuron | Weight | None = None, decimals: int = 0) -> list[Page]:
        digits = Digits(decimals or usual_decimals(self.walk.weights.dtype))
        return [page_of(Focus(self.walk, stage, selection, digits)) for stage in self.walk.stages]

    def to_json(self) -> dict[str, Any]:
        """`layers` holds W[to][from] and the rest for each layer with weights, first to last."""
        walk, step = self.walk, self.walk.step
        layers = [self._layer(stage) for stage in walk.stages if stage.kind == "sums"]
        numbers = {
            "inputs": walk.x, "targets": walk.t, "outputs": walk.signals[-1].a, "loss": walk.loss,
            "outputs_after": walk.after.signals[-1].a, "loss_after": walk.after.loss,
            "learning_rate": step.rate,
        }  # fmt: skip
        return {
            "row": walk.title,
            "raw": {cell.name: cell.text(0) for cell in walk.cells},
            "optimizer": walk.settings.optimizer,
            "rule": walk.settings.rule,
            "batch_size": step.rows,
            "dropout": walk.dropout,
            "l1": walk.l1,
            "frozen": list(walk.settings.freeze or ()),
            **{name: _listed(values) for name, values in numbers.items()},
            "layers": layers,
        }

    def _layer(self, stage: Stage) -> dict[str, Any]:
        walk, signals = self.walk, self.walk.signals[stage.index]
        found = {"z": signals.z, "a": signals.a, "error": signals.error, "delta": signals.delta}
        flats = {
            "{}": walk.weights,
            "gradient_{}": walk.gradient,
            "exact_gradient_{}": walk.exact and walk.exact.gradient,
            "batch_gradient_{}": walk.step.gradient if walk.step.rows > 1 else None,
            "{}_after": walk.step.weights,
        }
        if stage.index in walk.kept:
            found |= {"mask": walk.kept[stage.index], "passed_on": walk.passed_on(stage.index)}
        if walk.is_perceptron:
            found = {"z": signals.z, "a": signals.a}
            flats = {name: flat for name, flat in flats.items() if "gradient" not in name}
        for name, flat in flats.items():
            if isinstance(flat, np.ndarray):
                view = layout_of(walk.architecture).views(flat)[walk.number(stage.index) - 1]
                found |= {name.format("W"): view.W, name.format("b"): view.b}
        listed = {name: _listed(values) for name, values in found.items()}
        return {"activation": walk.layer(stage.index).activation, **listed}

    def __getitem__(self, name: str) -> Any:
        return self.to_json()[name]

    def __repr__(self) -> str:
        from bpviz.teaching.worksheets.printing.text import as_text
        from bpviz.teaching.worksheets.sheets import solution

        return as_text(solution(self.walk))

    def save(self, path: StrPath, decimals: int = 0, force: bool = False) -> Path:
        """The same working as a PDF, with the network's diagram."""
        from bpviz.teaching.worksheets.sheets import solution
        from bpviz.teaching.worksheets.writing import write_solution

        return write_solution(solution(self.walk, decimals=decimals), path, force=force)


def _listed(values: Any) -> Any:
    """Nested lists, with None where JSON has no number."""
    array = np.asarray(values, float)
    finite = np.isfinite(array)
    return (
        array if finite.all() else np.where(finite, array.astype(object), np.array(None))
    ).tolist()


def explain_row(run: Run, row: int) -> Explanation:
    """A row of the data, counted from 0, at the run's cursor."""
    return Explanation(walk_row(run.problem, run.cursor, row))


def explain_bare(
    engine: Engine, settings: Settings, weights: np.ndarray, x: np.ndarray, t: np.ndarray
) -> Explanation:
    encoder, rate = Encoder.identity(len(x), len(t)), settings.learning_rate or 0
    cells = tuple(
        Column(source.name, "number", x[i : i + 1]) for i, source in enumerate(encoder.inputs)
    )
    step = Step(
        weights - rate * engine.measure(weights, x[None], t[None], None, True).gradient, rate
    )
    return Explanation(
        Walk("One row", encoder, settings, engine.architecture, weights, cells, x, t, step)
    )
