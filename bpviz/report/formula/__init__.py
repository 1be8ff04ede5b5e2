"""A small network as an explicit equation, from raw inputs to real units."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bpviz.errors import InputError
from bpviz.model import Model
from bpviz.report.formula.folding import fold
from bpviz.report.formula.writing import as_latex, as_text, weight_sheets
from bpviz.report.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Formula", "formula_of", "refusal", "small_layer"]

MOST_WEIGHTS = 1000
_ADVISED_NEURONS = 8


class Formula(str):
    """The equations as text, which is also Python. `latex` has the same ones."""

    latex: str
    sheets: Sequence[Sheet]

    @property
    def text(self) -> str:
        return str(self)

    @property
    def table(self) -> str:
        """The weights between tabs, for pasting into a spreadsheet or a document."""
        return "\n\n".join("\n".join(map("\t".join, sheet.cells())) for sheet in self.sheets)

    @property
    def weights(self) -> list["pd.DataFrame"]:
        """For each layer, a row for each neuron, with the scaling folded in and the bias last."""
        import pandas as pd

        return [
            pd.DataFrame({c.name: c.values for c in columns}, neurons.labels)
            for neurons, *columns in (sheet.columns for sheet in self.sheets)
        ]

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.text)


def formula_of(model: Model) -> Formula:
    if reason := refusal(model):
        raise InputError(reason)
    folded = fold(model)
    formula = Formula(as_text(folded))
    formula.latex, formula.sheets = as_latex(folded), weight_sheets(folded)
    return formula


def refusal(model: Model, commands: bool = True) -> str | None:
    """Why the model has no formula, and how to get one, with the `commands` that do so."""
    count, neurons = model.weight_count, small_layer(model)
    if model.encoder.framing:
        how = ": bpviz export RUN.bpviz forecast.py, or run.export('forecast.py') in Python"
        return (
            "A forecast has no formula, because its network only corrects a course that is worked "
            f"out from the series' past. The .py and .m exports hold every step{how * commands}."
        )
    if not model.is_finite:
        return (
            "Some weights are infinite or not numbers, as when training diverges. Go back to an "
            "earlier epoch, or train again with a lower learning rate."
        )
    if model.network.architecture.convolutional:
        return "A formula holds dense layers only. Export this network as .onnx instead."
    if len(model.members) == 1 and count <= MOST_WEIGHTS:
        return None
    limit = f"A formula is for one network of up to {MOST_WEIGHTS:,} weights"
    if not neurons:
        size = f"{len(model.encoder.features):,} inputs"
        return f"{limit}, and {size} need more. Use fewer columns, or export the model as code."
    if len(model.members) > 1:
        how = (
            f": bpviz distil RUN.bpviz --hidden {neurons} -o SMALL.bpviz, or run.distil({neurons})"
        )
        return f"{limit}, and this is a {model}. Distil it into one small network{how * commands}."
    how = f" (--hidden {neurons}, or hidden={neurons} in Python)"
    return (
        f"{limit}, and this {model} network has {count:,}. Train one with a single small hidden "
        f"layer{how * commands}, and compare its scores."
    )


def small_layer(model: Model) -> int:
    """The neurons of one hidden layer that has a formula; 0 if there is none."""
    inputs, outputs = model.network.architecture.inputs, model.network.architecture.outputs
    return min(max(MOST_WEIGHTS - outputs, 0) // (inputs + 1 + outputs), _ADVISED_NEURONS)
