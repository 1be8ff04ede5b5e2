"""The formulas that take one row of the Predict sheet from raw cells to answers.

All the working stands in that row, so filling down needs nothing else. In a formula, `@` stands
for the row's number; no text of the user's is ever part of one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from bpviz.data.answer_steps import (
    FLOOR,
    AnswerStep,
    Levels,
    NonNegative,
    Rescale,
    SecondOfTwo,
    Shares,
)
from bpviz.data.table import Column
from bpviz.export import workbook_cells as cells
from bpviz.export.examples import Examples
from bpviz.export.steps import Stage, Steps
from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK

_OPS = {
    "value": 'IF({raw}="",{fill},{raw})',
    "is": "IF({raw}={argument},1,0)",
    "missing": 'IF({raw}="",1,0)',
    "sin": 'IF({raw}="",{fill},SIN(2*PI()*{raw}/{argument}))',
    "cos": 'IF({raw}="",{fill},COS(2*PI()*{raw}/{argument}))',
}
# EXP is an error above 709, and below -745 in some programs.
_ACTIVATIONS = {
    "linear": "{z}",
    "sigmoid": "1/(1+EXP(MAX(-700,MIN(700,-{z}))))",
    "tanh": "TANH({z})",
    "relu": "MAX({z},0)",
    "leaky_relu": f"MAX({{z}},{LEAK}*{{z}})",
    "gelu": f"{{z}}/2*(1+TANH({GELU_GAIN}*({{z}}+{GELU_CUBE}*{{z}}^3)))",
    "softsign": "{z}/(1+ABS({z}))",
    "softmax": "EXP({z}-MAX({all}))/SUMPRODUCT(EXP({all}-MAX({all})))",
}


@dataclass(frozen=True)
class Computed:
    """A column of formulas. `shown` is what viewers that do not calculate show in the examples."""

    title: str
    formula: str
    shown: Sequence[Any] | np.ndarray


@dataclass(frozen=True)
class Span:
    """Neighbouring cells of the row."""

    start: int
    count: int

    def __getitem__(self, index: int) -> str:
        return f"${letter(self.start + index)}@"

    def __str__(self) -> str:
        return f"{self[0]}:{self[self.count - 1]}"


class FormulaRow:
    """After the inputs come the `results`, an empty column, and the `working`."""

    def __init__(self, steps: Steps, examples: Examples) -> None:
        self.steps, self.examples = steps, examples
        self.inputs = Span(0, len(steps.sources))
        first_answer = self.inputs.count + 1 if steps.classifies else self.inputs.count
        self.answers = Span(first_answer, len(steps.answers))
        self.working_start = self.answers.start + self.answers.count + 1
        self.working: list[Computed] = []
        model = steps.model
        x = model.encoder.encode(examples.table)
        signals = model.network.signals(x.astype(steps.dtype))
        below = self._features(self._read(), x)
        for stage, names, signal in zip(steps.stages, steps.unit_names[1:], signals, strict=True):
            below = self._layer(stage, names, below, signal.z, signal.a)
        self.results = self._results(below, signals[-1].a)

    def _add(self, titles: Sequence[str], formulas: Sequence[str], shown: Any) -> Span:
        span = Span(self.working_start + len(self.working), len(formulas))
        self.working += map(Computed, titles, formulas, shown)
        return span

    def _read(self) -> Span:
        """Each cell as a number or as tidy text, and then as the network takes it."""
        inputs, columns = self.steps.inputs, self.examples.table.columns
        first = [
            cells.tidied(self.inputs[index])
            if one.source.kind == "category"
            else cells.number(self.inputs[index], one, index + 2)
            for index, one in enumerate(inputs)
        ]
        titles = [f"cell {one.source.name}" for one in inputs]
        typed = self._add(titles, first, map(_as_typed, columns))
        formulas, shown, top = [], [], 2
        for index, (one, column) in enumerate(zip(inputs, columns, strict=True)):
            values = one.source.read(column)
            if one.source.kind == "category":
                count = len(one.spellings)
                formulas.append(cells.position(self.inputs[index], typed[index], top, count))
                top += count
                shown.append(values + 1)
            else:
                formulas.append(cells.without_codes(typed[index], one))
                shown.append(_gaps_as_text(values))
        return self._add([f"read {s.name}" for s in self.steps.sources], formulas, shown)

    def _features(self, raw: Span, x: np.ndarray) -> Span:
        formulas = []
        for line, feature in enumerate(self.steps.features, 2):
            fill, offset, scale = (f"Scaling!${column}${line}" for column in "BCD")
            argument = feature.argument
            if self.steps.sources[feature.source].kind == "category":
                argument += 1
            value = _OPS[feature.op].format(raw=raw[feature.source], fill=fill, argument=argument)
            formulas.append(f"({value}-{offset})*{scale}")
        return self._add([f"scaled {f.name}" for f in self.steps.features], formulas, x.T)

    def _layer(
        self, stage: Stage, names: list[str], below: Span, z: np.ndarray, a: np.ndarray
    ) -> Span:
        sheet, last = f"'Layer {stage.number}'!", letter(below.count + 1)
        formulas = [
            f"SUMPRODUCT({below},{sheet}$C${line}:${last}${line})+{sheet}$B${line}"
            for line in range(2, len(names) + 2)
        ]
        sums = self._add([f"sum {name}" for name in names], formulas, z.T)
        activation = stage.layer.activation
        formulas = [_ACTIVATIONS[activation].format(z=sums[i], all=sums) for i in range(sums.count)]
        return self._add([f"{activation} {name}" for name in names], formulas, a.T)

    def _results(self, outputs: Span, values: np.ndarray) -> list[Computed]:
        steps, answers = self.steps, self.examples.answers
        formulas, values = [outputs[i] for i in range(outputs.count)], values.astype(float)
        for step in steps.ending:
            formulas, values = self._backward(step, formulas, values), step.backward(values)
        if not steps.classifies:
            titles = [f"predicted {name}" for name in steps.answers]
            return list(map(Computed, titles, formulas, answers.T))
        names = f"Outputs!$A$2:$A${len(steps.answers) + 1}"
        best = Computed(
            f"predicted {steps.model.encoder.targets[0]}",
            f"INDEX({names},MATCH(MAX({self.answers}),{self.answers},0))",
            [steps.answers[index] for index in answers.argmax(axis=1)],
        )
        titles = [f"p({name})" for name in steps.answers]
        return [best, *map(Computed, titles, formulas, answers.T)]

    def _backward(self, step: AnswerStep, ys: list[str], values: np.ndarray) -> list[str]:
        """`values` are what the formulas `ys` give for the examples."""
        match step:
            case Rescale():
                return [f"{y}*Outputs!$C${at}+Outputs!$B${at}" for at, y in enumerate(ys, 2)]
            case NonNegative(columns):
                return [f"MAX(0,{y})" if on else y for y, on in zip(ys, columns, strict=True)]
            case Levels(low):
                return [f"({y}-({low}))/{step.span}" for y in ys]
            case SecondOfTwo():
                return [f"1-{self.answers[1]}", f"MAX(0,MIN(1,{ys[0]}))"]
            case Shares():
                floor = f"{FLOOR:G}"
                lifted = self._add(
                    [f"share {name}" for name in self.steps.answers],
                    [f"IF({y}<{floor},{floor}^2/(2*{floor}-{y}),{y})" for y in ys],
                    step.lifted(values).T,
                )
                return [f"{lifted[i]}/SUM({lifted})" for i in range(len(ys))]
        raise NotImplementedError(step)


def _as_typed(column: Column) -> list[Any]:
    if column.kind == "category":
        return [" ".join(column.text(row).split()) for row in range(len(column.values))]
    return _gaps_as_text(column.values)


def _gaps_as_text(values: np.ndarray) -> list[Any]:
    return ["" if np.isnan(value) else value for value in values]
