"""`.c` and `.h`: C99 with constant weights and no heap."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bpviz.data.features import Feature
from bpviz.data.notation import HEADROOM
from bpviz.export import c_answers, c_header, c_self_test, c_text
from bpviz.export.c_text import comment, number, string
from bpviz.export.format import Format
from bpviz.export.inputs import Spelling
from bpviz.export.networks import Network, Stage
from bpviz.export.source_text import filled, number_lines
from bpviz.export.steps import Steps
from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK

_LONGEST_STRING = 4095  # that C99 promises

# {f} is the suffix of the float versions.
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


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    header, prefix = path.with_suffix(".h"), c_text.identifier(path.stem)
    c_header.check_name(header)
    return {
        path: _source(steps, prefix, header.name).encode(),
        header: c_header.text(steps, prefix).encode(),
    }


def _source(steps: Steps, prefix: str, header: str) -> str:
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
        real="float" if _suffix(steps) else "double",
        headroom=number(HEADROOM),
        names="\n".join(f"    {string(name)}," for name in steps.answers),
        weights=_weights(steps, steps.members),
        features="\n".join(_preparation(steps)),
        activations=_activations(steps, _used(steps.members)),
        signature=c_header.signature(steps, prefix),
        body=c_answers.predict_body(steps, prefix),
        interval=_interval(steps, prefix),
        lookup=filled("lookup.c.txt", prefix=prefix, labels="\n".join(labels)) if labels else "",
        self_test=c_self_test.text(steps, prefix),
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


def _interval(steps: Steps, prefix: str) -> str:
    """All that it alone needs is behind its macro."""
    if not (interval := steps.interval):
        return ""
    others = _used([interval.width]) - _used(steps.members)
    return (
        f"\n#if {prefix.upper()}_INTERVAL\n{_weights(steps, [interval.width])}\n"
        f"{_activations(steps, others)}\n{c_header.interval_signature(prefix)}\n"
        f"{{\n{c_answers.interval_body(interval, prefix)}\n}}\n#endif\n"
    )


def _suffix(steps: Steps) -> str:
    return "f" if steps.dtype == np.float32 else ""


def _used(networks: Sequence[Network]) -> set[str]:
    return {c_answers.activation(stage) for network in networks for stage in network.stages}


def _activations(steps: Steps, names: set[str]) -> str:
    return "".join(
        f"static real apply_{name}(real z) {{ return {body.format(f=_suffix(steps))}; }}\n"
        for name, body in _ACTIVATIONS.items()
        if name in names
    )


def _weights(steps: Steps, networks: Sequence[Network]) -> str:
    return "\n".join(_arrays(n, stage, _suffix(steps)) for n in networks for stage in n.stages)


def _arrays(network: Network, stage: Stage, suffix: str) -> str:
    n, (units, inputs), kind = stage.number, stage.W.shape, f"static STORED real {network.prefix}"
    rows = "\n".join(number_lines(row, "    ", suffix) for row in stage.W)
    title = network.titled("layer").capitalize()
    text = (
        f"/* {title} {n}: W[to][from], {units} rows of {inputs}. */\n"
        f"{kind}weights{n}[{stage.W.size}] = {{\n{rows}\n}};\n"
    )
    if not network.architecture.bias:
        return text
    return text + f"{kind}biases{n}[{units}] = {{\n{number_lines(stage.b, '    ', suffix)}\n}};\n"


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


def _obstacle(steps: Steps) -> str | None:
    for text in [*steps.answers, *(label for source in steps.sources for label in source.labels)]:
        if len(text.encode()) > _LONGEST_STRING:
            return (
                f"C strings hold up to {_LONGEST_STRING:,} bytes, and {text[:20]!r}… is longer; "
                "shorten it, or export .py or .onnx."
            )
    return None


def _needs(steps: Steps) -> str:
    size, answers = steps.dtype.itemsize, len(steps.answers)
    flash = steps.model.weight_count * size + 24 * len(steps.features)
    doubles = len(steps.sources) + answers * (2 if steps.is_committee else 1)
    ram = sum(c_answers.buffer_sizes(steps.members)) * size + 8 * doubles
    words = (
        f"; it needs about {flash:,} bytes of flash for weights and scaling, besides code, "
        f"and {ram:,} bytes of RAM for its values"
    )
    if not steps.interval:
        return words
    width = steps.interval.width
    flash = width.architecture.weight_count * size
    ram = sum(c_answers.buffer_sizes([width])) * size + 8 * answers
    return f"{words}; intervals, if you build them in, add {flash:,} and {ram:,} bytes"


FORMAT = Format(
    title="C source",
    purpose="A .c and a .h file for microcontrollers and Arduino: C99, constant weights, no heap.",
    files=_files,
    calling=c_header.calling,
    most_weights=2_000_000,
    obstacle=_obstacle,
    remark=_needs,
)
