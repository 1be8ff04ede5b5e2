"""`.c` and `.h`: C99 with constant weights and no heap."""

import textwrap
from pathlib import Path

import numpy as np

from bpviz.data.answer_steps import (
    FLOOR,
    AnswerStep,
    Levels,
    NonNegative,
    Rescale,
    SecondOfTwo,
    Shares,
)
from bpviz.data.features import Feature
from bpviz.data.notation import HEADROOM
from bpviz.export import c_header, c_text
from bpviz.export.c_text import comment, number, string
from bpviz.export.examples import Examples
from bpviz.export.format import Format
from bpviz.export.inputs import Spelling
from bpviz.export.source_text import filled, number_lines
from bpviz.export.steps import Stage, Steps
from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK

_LONGEST_STRING = 4095  # that C99 promises

# {f} is the suffix of the float versions. Softmax is applied with the ending.
_ACTIVATIONS = {
    "linear": "z",
    "sigmoid": "1 / (1 + exp{f}(-z))",
    "tanh": "tanh{f}(z)",
    "relu": "z > 0 ? z : 0",
    "leaky_relu": f"z > 0 ? z : {LEAK}{{f}} * z",
    "gelu": f"z / 2 * (1 + tanh{{f}}({GELU_GAIN}{{f}} * (z + {GELU_CUBE}{{f}} * z * z * z)))",
    "softsign": "z / (1 + fabs{f}(z))",
}
_OPS = {
    "value": "value",
    "is": "value == {}",
    "missing": "isnan(value) != 0",
    "sin": "sin(6.283185307179586 * value / {})",
    "cos": "cos(6.283185307179586 * value / {})",
}
_NORMALISE = """\
double total = 0;
for (int i = 0; i < {count}; i++)
    total += output[i];
for (int i = 0; i < {count}; i++)
    output[i] /= total;"""
_SOFTMAX = """\
double top = output[0];
for (int i = 1; i < {count}; i++)
    top = output[i] > top ? output[i] : top;
for (int i = 0; i < {count}; i++)
    output[i] = exp(output[i] - top);
"""
_LIFT = f"""\
/* Shares under the least stay above zero, and in order. */
const double least = {FLOOR!r};
for (int i = 0; i < {{count}}; i++)
    output[i] = output[i] < least ? least * least / (2 * least - output[i]) : output[i];
"""
_BEST = """\
int best = 0;
for (int i = 1; i < {count}; i++)
    if (output[i] > output[best])
        best = i;
return best;"""


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    header, prefix = path.with_suffix(".h"), c_text.identifier(path.stem)
    c_header.check_name(header)
    return {
        path: _source(steps, prefix, header.name).encode(),
        header: c_header.text(steps, prefix).encode(),
    }


def _source(steps: Steps, prefix: str, header: str) -> str:
    suffix = "f" if steps.dtype == np.float32 else ""
    used = {name: _ACTIVATIONS[name].format(f=suffix) for name in map(_activation, steps.stages)}
    labels = [
        f"    {{{index}, {spelling.position}, {_both_cases(spelling)}}},"
        for index, one in enumerate(steps.inputs)
        for spelling in one.spellings
    ]
    return filled(
        "source.c.txt",
        header=header,
        prefix=prefix,
        PREFIX=prefix.upper(),
        real="float" if suffix else "double",
        headroom=number(HEADROOM),
        names="\n".join(f"    {string(name)}," for name in steps.answers),
        weights="\n".join(_arrays(stage, steps.bias, suffix) for stage in steps.stages),
        features="\n".join(_preparation(steps)),
        activations="".join(
            f"static real apply_{name}(real z) {{ return {body}; }}\n"
            for name, body in used.items()
        ),
        signature=c_header.signature(steps, prefix),
        buffers=", ".join(f"a{n}[{width}]" for n, width in enumerate(_widths(steps))),
        layers="\n".join(_call(stage, steps.bias) for stage in steps.stages),
        ending=_ending(steps),
        lookup=filled("lookup.c.txt", prefix=prefix, labels="\n".join(labels)) if labels else "",
        checks="\n".join(_checks(steps)),
    )


def _both_cases(spelling: Spelling) -> str:
    """Letter for letter, since C cannot change the case of letters beyond ASCII."""
    if spelling.exact:
        return f"{string(spelling.text)}, 0"
    lower, upper = (
        "".join(case(c) if len(case(c)) == 1 else c for c in spelling.text)
        for case in (str.lower, str.upper)
    )
    return f"{string(lower)}, {string(upper)}"


def _widths(steps: Steps) -> list[int]:
    return [len(steps.features), *(stage.layer.units for stage in steps.stages)]


def _activation(stage: Stage) -> str:
    return stage.layer.activation.replace("softmax", "linear")


def _arrays(stage: Stage, bias: bool, suffix: str) -> str:
    n, (units, inputs) = stage.number, stage.W.shape
    rows = "\n".join(number_lines(row, "    ", suffix) for row in stage.W)
    text = (
        f"/* Layer {n}: W[to][from], {units} rows of {inputs}. */\n"
        f"static STORED real weights{n}[{stage.W.size}] = {{\n{rows}\n}};\n"
    )
    if not bias:
        return text
    biases = number_lines(stage.b, "    ", suffix)
    return text + f"static STORED real biases{n}[{units}] = {{\n{biases}\n}};\n"


def _preparation(steps: Steps) -> list[str]:
    lines, current, inputs = [], -1, steps.inputs
    for index, feature in enumerate(steps.features):
        if feature.source != current:
            current, source = feature.source, steps.sources[feature.source]
            lines.append(f"\n    value = reading(input[{current}]); /* {comment(source.name)} */")
            lines += [
                f"    if (value == {number(c)}) value = NAN;" for c in inputs[current].markers
            ]
            instead = "NAN" if source.replacement is None else number(source.replacement)
            lines += [f"    if (value == {number(c)}) value = {instead};" for c in source.sentinels]
        lines.append(f"    x[{index}] = {_scaled(feature)};")
    return lines


def _scaled(feature: Feature) -> str:
    constants = ", ".join(map(number, (feature.fill, feature.offset, feature.scale)))
    return f"scaled({_OPS[feature.op].format(feature.argument)}, {constants})"


def _call(stage: Stage, bias: bool) -> str:
    n, layer = stage.number, stage.layer
    biases = f"biases{n}" if bias else "0"
    return (
        f"    dense(a{n - 1}, {layer.inputs}, weights{n}, {biases}, "
        f"apply_{_activation(stage)}, a{n}, {layer.units});"
    )


def _ending(steps: Steps) -> str:
    last = steps.stages[-1]
    count = last.layer.units
    parts = [f"for (int i = 0; i < {count}; i++)\n    output[i] = (double)a{last.number}[i];"]
    if last.layer.function.joint:
        parts.append((_SOFTMAX + _NORMALISE).format(count=count))
    parts += [_backward(step, count) for step in steps.ending]
    if steps.classifies:
        parts.append(_BEST.format(count=len(steps.answers)))
    return textwrap.indent("\n".join(parts), "    ")


def _backward(step: AnswerStep, count: int) -> str:
    match step:
        case Rescale(offsets, scales):
            pairs = enumerate(zip(scales, offsets, strict=True))
            return "\n".join(f"output[{i}] = output[{i}] * {s} + {o};" for i, (s, o) in pairs)
        case NonNegative(columns):
            floored = np.flatnonzero(columns)
            return "\n".join(f"if (output[{i}] < 0) output[{i}] = 0;" for i in floored)
        case Levels(low):
            share = f"(output[i] - {number(low)}) / {number(step.span)}"
            return f"for (int i = 0; i < {count}; i++)\n    output[i] = {share};"
        case SecondOfTwo():
            second = "output[0] < 0 ? 0 : output[0] > 1 ? 1 : output[0]"
            return f"output[1] = {second};\noutput[0] = 1 - output[1];"
        case Shares():
            return (_LIFT + _NORMALISE).format(count=count)
    raise NotImplementedError(step)


def _checks(steps: Steps) -> list[str]:
    examples = Examples.of(steps)
    inputs = np.column_stack([column.values for column in examples.table.columns])
    return [
        "    {" + ",\n     ".join("{" + ", ".join(map(number, part)) + "}" for part in row) + "},"
        for row in zip(inputs, examples.answers, examples.allowed, strict=True)
    ]


def _obstacle(steps: Steps) -> str | None:
    for text in [*steps.answers, *(label for source in steps.sources for label in source.labels)]:
        if len(text.encode()) > _LONGEST_STRING:
            return (
                f"C strings hold up to {_LONGEST_STRING:,} bytes, and {text[:20]!r}… is longer; "
                "shorten it, or export .py or .onnx."
            )
    return None


def _needs(steps: Steps) -> str:
    flash = steps.model.network.architecture.weight_count * steps.dtype.itemsize + 24 * len(
        steps.features
    )
    ram = sum(_widths(steps)) * steps.dtype.itemsize + 8 * (len(steps.sources) + len(steps.answers))
    return (
        f"; it needs about {flash:,} bytes of flash for weights and scaling, besides code, "
        f"and {ram:,} bytes of RAM for its values"
    )


FORMAT = Format(
    title="C source",
    purpose="A .c and a .h file for microcontrollers and Arduino: C99, constant weights, no heap.",
    files=_files,
    calling=c_header.calling,
    most_weights=2_000_000,
    obstacle=_obstacle,
    remark=_needs,
)
