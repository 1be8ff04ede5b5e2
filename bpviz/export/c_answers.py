"""The statements of a C export that lead from the features to the answers."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import numpy as np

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
from bpviz.export.c_text import blocks, number
from bpviz.export.inputs import Input
from bpviz.export.networks import Interval, Network, Stage
from bpviz.export.steps import Steps

# In these, {y} is an array of {count} doubles.
_EACH = "for (int i = 0; i < {count}; i++)\n    "
_NORMALISE = f"double total = 0;\n{_EACH}total += {{y}}[i];\n{_EACH}{{y}}[i] /= total;"
_SOFTMAX = """\
double top = {y}[0];
for (int i = 1; i < {count}; i++)
    top = {y}[i] > top ? {y}[i] : top;
for (int i = 0; i < {count}; i++)
    {y}[i] = exp({y}[i] - top);
"""
_LIFT = f"""\
/* Shares under the least stay above zero, and in order. */
const double least = {FLOOR!r};
for (int i = 0; i < {{count}}; i++)
    {{y}}[i] = {{y}}[i] < least ? least * least / (2 * least - {{y}}[i]) : {{y}}[i];
"""
_BEST = """\
int best = 0;
for (int i = 1; i < {count}; i++)
    if (output[i] > output[best])
        best = i;
return best;"""


def activation(stage: Stage) -> str:
    """Softmax is applied with the ending."""
    return stage.layer.activation.replace("softmax", "linear")


def buffer_sizes(networks: Sequence[Network]) -> list[int]:
    """For the features and each layer. The networks take turns with the same buffers."""
    units = ([stage.layer.units for stage in network.stages] for network in networks)
    return [networks[0].architecture.inputs, *map(max, zip_longest(*units, fillvalue=0))]


def without_codes(one: Input, name: str = "value") -> list[str]:
    """Statements that set the variable `name` aside if it is a marker or a sentinel."""
    source = one.source
    instead = "NAN" if source.replacement is None else number(source.replacement)
    codes = [*((code, "NAN") for code in one.markers), *((c, instead) for c in source.sentinels)]
    return [f"if ({name} == {number(code)}) {name} = {other};" for code, other in codes]


def predict_body(steps: Steps, prefix: str) -> str:
    count, lines = len(steps.answers), _opening(steps.members)
    if steps.is_committee:
        each = _EACH.format(count=count)
        lines.append(f"{each}output[i] = 0;")
        for network in steps.members:
            adding = f"{each}output[i] += {number(network.member.share)} * answer[i];"
            own = _indented([f"double answer[{count}];", *_answer(network, "answer"), adding])
            lines.append(f"\n{{ /* {network.name}: {network.architecture} */\n{own}\n}}")
    else:
        lines += _answer(steps.members[0], "output")
    if steps.threshold:
        rare = steps.threshold.rare
        lines.append(f"return output[{rare}] > {prefix.upper()}_THRESHOLD ? {rare} : {1 - rare};")
    elif steps.classifies:
        lines.append(_BEST.format(count=count))
    return _indented(lines)


def interval_body(interval: Interval, prefix: str) -> str:
    count = len(interval.factors)
    lines = [*_opening([interval.width]), *_answer(interval.width, "high")]
    lines += ["\n/* So far `high` holds the widths, and now `low` gets the answers. */"]
    lines += [f"{prefix}_predict(input, low);", "double middle, half;"]
    for i, factor in enumerate(interval.factors):
        middle = f"low[{i}]"
        if interval.logarithm:
            middle = f"log({middle} + {number(interval.logarithm.shift[i])})"
        lines += [f"middle = {middle};", f"half = {number(factor)} * high[{i}];"]
        lines += [f"low[{i}] = middle - half;", f"high[{i}] = middle + half;"]
    lines += [backward(step, "low", count) for step in interval.low_ending]
    lines += [backward(step, "high", count) for step in interval.high_ending]
    return _indented(lines)


def _indented(lines: Iterable[str]) -> str:
    return textwrap.indent("\n".join(lines), "    ")


def _opening(networks: Sequence[Network]) -> list[str]:
    buffers = ", ".join(f"a{n}[{size}]" for n, size in enumerate(buffer_sizes(networks)))
    return [f"real {buffers};\n", "prepare(input, a0);"]


def _answer(network: Network, y: str) -> list[str]:
    last = network.stages[-1]
    count = last.layer.units
    lines = [call for stage in network.stages for call in _calls(network, stage)]
    lines.append(f"\n{_EACH.format(count=count)}{y}[i] = (double)a{last.number}[i];")
    if last.layer.function.joint:
        lines.append((_SOFTMAX + _NORMALISE).format(y=y, count=count))
    return lines + [backward(step, y, count) for step in network.ending]


def _calls(network: Network, stage: Stage) -> Iterator[str]:
    n = stage.number
    for weights, start, rows in blocks(f"{network.prefix}weights{n}", stage.W):
        on = f" + {start}" if start else ""
        biases = f"AT({network.prefix}biases{n}, {start})" if network.architecture.bias else "0"
        yield (
            f"dense(a{n - 1}, {stage.layer.inputs}, AT({weights}, 0), {biases}, "
            f"apply_{activation(stage)}, a{n}{on}, {len(rows)});"
        )


def backward(step: AnswerStep, y: str, count: int) -> str:
    match step:
        case Rescale(offsets, scales):
            pairs = enumerate(zip(scales, offsets, strict=True))
            return "\n".join(f"{y}[{i}] = {y}[{i}] * {s} + {o};" for i, (s, o) in pairs)
        case Logarithm(shifts):
            top = LARGEST_POWER
            return "\n".join(
                f"{y}[{i}] = exp({y}[{i}] > {top} ? {top} : {y}[{i}]) - {number(shift)};"
                for i, shift in enumerate(shifts)
            )
        case Ceiling(most):
            capped = f"if ({y}[i] > {most!r}) {y}[i] = {most!r};"
            return f"for (int i = 0; i < {count}; i++)\n    {capped}"
        case NonNegative(columns):
            return "\n".join(f"if ({y}[{i}] < 0) {y}[{i}] = 0;" for i in np.flatnonzero(columns))
        case Levels(low):
            share = f"({y}[i] - {number(low)}) / {number(step.span)}"
            return f"{_EACH.format(count=count)}{y}[i] = {share};"
        case SecondOfTwo():
            return f"{y}[1] = {y}[0] < 0 ? 0 : {y}[0] > 1 ? 1 : {y}[0];\n{y}[0] = 1 - {y}[1];"
        case Shares():
            return (_LIFT + _NORMALISE).format(y=y, count=count)
    raise NotImplementedError(step)
