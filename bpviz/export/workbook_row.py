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
    LARGEST_POWER,
    AnswerStep,
    Ceiling,
    Levels,
    Logarithm,
    NonNegative,
    Rescale,
    SecondOfTwo,
    Shares,
)
from bpviz.engine.engine import Signals
from bpviz.export import workbook_cells as cells
from bpviz.export.examples import Examples
from bpviz.export.networks import Interval, Network, Stage
from bpviz.export.steps import Steps
from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK, TIE

_OPS = {
    "value": 'IF({raw}="",{fill},{raw})',
    "is": "IF({raw}={argument},1,0)",
    "missing": 'IF({raw}="",1,0)',
    "sin": 'IF({raw}="",{fill},SIN(2*PI()*{raw}/{argument}))',
    "cos": 'IF({raw}="",{fill},COS(2*PI()*{raw}/{argument}))',
    # A cell that could not be read stays an error. What has no value, such as LN(0), is missing.
    "power": 'IF({raw}="",{fill},IFERROR({raw}^({argument}),{fill}))',
    "product": 'IF(OR({raw}="",{other}=""),{fill},IFERROR({raw}*{other},{fill}))',
    "ratio": 'IF(OR({raw}="",{other}=""),{fill},IFERROR({raw}/{other},{fill}))',
    "sine": 'IF({raw}="",{fill},SIN({raw}))',
    "cosine": 'IF({raw}="",{fill},COS({raw}))',
    "log": 'IF({raw}="",{fill},IFERROR(LN({raw}+{argument}),{fill}))',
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
    "step": f"IF({{z}}>{TIE:.0E},1,0)",
    "softmax": "EXP({z}-MAX({all}))/SUMPRODUCT(EXP({all}-MAX({all})))",
}
THRESHOLD_CELL = "Threshold!$B$2"


def layer_sheet(network: Network, stage: Stage) -> str:
    return network.titled(f"layer {stage.number}").capitalize()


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
        self.checked = Span(first_answer, examples.expected.shape[1])  # with any intervals
        self.working_start = self.checked.start + self.checked.count + 1
        self.working: list[Computed] = []
        x = steps.model.encoder.encode(examples.table)
        self._x, self._scaled = x.astype(steps.dtype), self._features(self._read(), x)
        self.results = self._results()

    def _add(self, titles: Sequence[str], formulas: Sequence[str], shown: Any) -> Span:
        span = Span(self.working_start + len(self.working), len(formulas))
        self.working += map(Computed, titles, formulas, shown)
        return span

    def _read(self) -> Span:
        """Each cell as a number or as tidy text, and then as the network takes it."""
        inputs, columns = self.steps.inputs, self.examples.table.columns
        typed, formulas, top = Span(self.working_start, len(inputs)), [], 2
        for index, one in enumerate(inputs):
            formulas.append(cells.reading(self.inputs[index], typed[index], one, index + 2, top))
            top += len(one.spellings)
        first, second = zip(*formulas, strict=True)
        names = [one.source.name for one in inputs]
        self._add([f"cell {name}" for name in names], first, map(cells.as_typed, columns))
        return self._add([f"read {n}" for n in names], second, map(cells.as_read, columns, inputs))

    def _features(self, raw: Span, x: np.ndarray) -> Span:
        formulas = []
        for line, feature in enumerate(self.steps.features, 2):
            fill, offset, scale = (f"Scaling!${column}${line}" for column in "BCD")
            argument = feature.argument
            if self.steps.sources[feature.source].kind == "category":
                argument += 1
            own, other = raw[feature.source], raw[feature.sources[-1]]
            value = _OPS[feature.op].format(raw=own, other=other, fill=fill, argument=argument)
            formulas.append(f"({value}-{offset})*{scale}")
        return self._add([f"scaled {f.name}" for f in self.steps.features], formulas, x.T)

    def _layer(self, network: Network, stage: Stage, below: Span, signal: Signals) -> Span:
        sheet, last = f"'{layer_sheet(network, stage)}'!", letter(below.count + 1)
        names = list(map(network.titled, network.unit_names[stage.number]))
        formulas = [
            f"SUMPRODUCT({below},{sheet}$C${line}:${last}${line})+{sheet}$B${line}"
            for line in range(2, len(names) + 2)
        ]
        sums = self._add([f"sum {name}" for name in names], formulas, signal.z.T)
        activation = stage.layer.activation
        formulas = [_ACTIVATIONS[activation].format(z=sums[i], all=sums) for i in range(sums.count)]
        return self._add([f"{activation} {name}" for name in names], formulas, signal.a.T)

    def _answer(self, network: Network) -> list[str]:
        """Adds the network's working, and returns the formulas of its answers."""
        below, signals = self._scaled, network.member.network.signals(self._x)
        for stage, signal in zip(network.stages, signals, strict=True):
            below = self._layer(network, stage, below, signal)
        formulas, values = [below[i] for i in range(below.count)], signals[-1].a.astype(float)
        for step in network.ending:
            formulas = self._backward(step, network, formulas, values)
            values = step.backward(values)
        return formulas

    def _own_answer(self, network: Network) -> Span:
        titles = [network.titled(name) for name in self.steps.answers]
        return self._add(titles, self._answer(network), network.member.answer(self._x).T)

    def _mean(self) -> list[str]:
        if not self.steps.is_committee:
            return self._answer(self.steps.members[0])
        spans = list(map(self._own_answer, self.steps.members))
        return [
            "+".join(f"{span[i]}*Members!$B${line}" for line, span in enumerate(spans, 2))
            for i in range(self.answers.count)
        ]

    def _results(self) -> list[Computed]:
        steps, formulas = self.steps, self._mean()
        titles = [f"p({n})" if steps.classifies else f"predicted {n}" for n in steps.answers]
        if steps.interval:
            titles += [f"{side} {name}" for side in ("low", "high") for name in steps.answers]
            formulas += self._ends(steps.interval)
        results = list(map(Computed, titles, formulas, self.examples.expected.T))
        return [self._best(), *results] if steps.classifies else results

    def _best(self) -> Computed:
        steps, place = self.steps, f"MATCH(MAX({self.answers}),{self.answers},0)"
        if steps.threshold:
            rare = steps.threshold.rare
            place = f"IF({self.answers[rare]}>{THRESHOLD_CELL},{rare + 1},{2 - rare})"
        return Computed(
            f"predicted {steps.model.encoder.targets[0]}",
            f"INDEX(Outputs!$A$2:$A${len(steps.answers) + 1},{place})",
            [steps.answers[at] for at in steps.model.predict(self.examples.table).predicted],
        )

    def _ends(self, interval: Interval) -> list[str]:
        """The low ends, and then the high ends. Their logarithm is the first member's."""
        widths, first = self._own_answer(interval.width), self.steps.members[0]
        middles = [self.answers[i] for i in range(widths.count)]
        if interval.logarithm:
            sums = [f"{y}+Outputs!$F${at}" for at, y in enumerate(middles, 2)]
            middles = [f"IF({y}=0,-{LARGEST_POWER},LN({y}))" for y in sums]
        formulas = []
        for sign, ending in ("-", interval.low_ending), ("+", interval.high_ending):
            ends = [f"{y}{sign}{widths[i]}*Interval!$B${i + 2}" for i, y in enumerate(middles)]
            for step in ending:
                ends = self._backward(step, first, ends, self.examples.answers)
            formulas += ends
        return formulas

    def _backward(
        self, step: AnswerStep, network: Network, ys: list[str], values: np.ndarray
    ) -> list[str]:
        """For classes, `values` are what the formulas `ys` give for the examples."""
        top = 2 + self.steps.networks.index(network) * len(ys)  # its first row of Outputs
        match step:
            case Rescale():
                return [f"{y}*Outputs!$C${at}+Outputs!$B${at}" for at, y in enumerate(ys, top)]
            case Logarithm():
                powers = [f"EXP(MAX(-{LARGEST_POWER},MIN({LARGEST_POWER},{y})))" for y in ys]
                return [f"{power}-Outputs!$F${at}" for at, power in enumerate(powers, top)]
            case Ceiling(most):
                return [f"MIN({most:.17G},{y})" for y in ys]
            case NonNegative(columns):
                return [f"MAX(0,{y})" if on else y for y, on in zip(ys, columns, strict=True)]
            case Levels(low):
                return [f"({y}-({low}))/{step.span}" for y in ys]
            case SecondOfTwo():
                second = f"MAX(0,MIN(1,{ys[0]}))"
                return [f"1-{second}", second]
            case Shares():
                floor = f"{FLOOR:G}"
                lifted = self._add(
                    [f"share {network.titled(name)}" for name in self.steps.answers],
                    [f"IF({y}<{floor},{floor}^2/(2*{floor}-{y}),{y})" for y in ys],
                    step.lifted(values).T,
                )
                return [f"{lifted[i]}/SUM({lifted})" for i in range(len(ys))]
        raise NotImplementedError(step)
