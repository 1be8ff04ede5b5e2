"""`.c` and `.h`: C99 with constant weights and no heap."""

from collections.abc import Sequence
from pathlib import Path

from bpviz.data.features import Feature
from bpviz.data.notation import HEADROOM
from bpviz.export import c_answers, c_forecast, c_header, c_memory, c_self_test, c_text
from bpviz.export.c_text import comment, number, string
from bpviz.export.examples import TOLERANCES
from bpviz.export.format import Format
from bpviz.export.inputs import Spelling
from bpviz.export.networks import Network, Stage
from bpviz.export.source_text import filled
from bpviz.export.steps import Steps
from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK, TIE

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
    "step": f"z > {TIE}{{f}} ? 1 : 0",
}
_OPS = {
    "value": "value",
    "is": "value == {}",
    "missing": "isnan(value) != 0",
    "sin": "sin(6.283185307179586 * fmod(value, {0}) / {0})",
    "cos": "cos(6.283185307179586 * fmod(value, {0}) / {0})",
    "power": "pow(value, {})",
    "product": "value * other",
    "ratio": "value / other",
    "sine": "sin(value)",
    "cosine": "cos(value)",
    "log": "log(value + {})",
}


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    header, prefix = path.with_suffix(".h"), c_text.identifier(path.stem)
    c_header.check_name(header)
    needs = c_memory.header_lines(steps)
    if forecast := steps.forecast:
        text = c_forecast.header(steps, forecast, prefix, needs)
    else:
        text = c_header.text(steps, prefix, needs)
    return {path: _source(steps, prefix, header.name).encode(), header: text.encode()}


def _source(steps: Steps, prefix: str, header: str) -> str:
    labels = [
        f"    {{{index}, {spelling.position}, {_both_cases(spelling)}}},"
        for index, one in enumerate(steps.given)
        for spelling in one.spellings
    ]
    return filled(
        "source.c.txt",
        header=header,
        prefix=prefix,
        PREFIX=prefix.upper(),
        real="float" if c_text.suffix(steps.dtype) else "double",
        guard=c_memory.guard(steps),
        widening=round(TOLERANCES["float32"] / TOLERANCES[steps.dtype.name]),
        headroom=number(HEADROOM),
        weights=_weights(steps.members),
        features="\n".join(_preparation(steps)),
        activations=_activations(steps, _used(steps.members)),
        body=c_answers.predict_body(steps, prefix),
        lookup=filled("lookup.c.txt", prefix=prefix, labels="\n".join(labels)) if labels else "",
        **_parts(steps, prefix),
    )


def _parts(steps: Steps, prefix: str) -> dict[str, str]:
    """Those in which a forecast differs. It keeps its networks to itself."""
    if forecast := steps.forecast:
        return {
            "names": "",
            "signature": c_forecast.CORRECTIONS,
            "more": c_forecast.source(steps, forecast, prefix),
            "self_test": c_forecast.self_test(steps, forecast, prefix),
        }
    names = "".join(f"    {string(name)},\n" for name in steps.answers)
    array = f"const char *const {prefix}_names[{prefix.upper()}_OUTPUTS]"
    return {
        "names": f"{array} = {{\n{names}}};\n\n",
        "signature": c_header.signature(steps, prefix),
        "more": _interval(steps, prefix),
        "self_test": c_self_test.text(steps, prefix),
    }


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
        f"\n#if {prefix.upper()}_INTERVAL\n{_weights([interval.width])}\n"
        f"{_activations(steps, others)}\n{c_header.interval_signature(prefix)}\n"
        f"{{\n{c_answers.interval_body(interval, prefix)}\n}}\n#endif\n"
    )


def _used(networks: Sequence[Network]) -> set[str]:
    return {c_answers.activation(stage) for network in networks for stage in network.stages}


def _activations(steps: Steps, names: set[str]) -> str:
    suffix = c_text.suffix(steps.dtype)
    return "".join(
        f"static real apply_{name}(real z) {{ return {body.format(f=suffix)}; }}\n"
        for name, body in _ACTIVATIONS.items()
        if name in names
    )


def _weights(networks: Sequence[Network]) -> str:
    return "\n".join(_arrays(network, stage) for network in networks for stage in network.stages)


def _arrays(network: Network, stage: Stage) -> str:
    n, (units, inputs), title = stage.number, stage.W.shape, network.titled("layer").capitalize()
    text = f"/* {title} {n}: W[to][from], {units} rows of {inputs}. */\n"
    text += c_text.tables(f"{network.prefix}weights{n}", stage.W)
    if not network.architecture.bias:
        return text
    return text + c_text.tables(f"{network.prefix}biases{n}", stage.b[None])


def _preparation(steps: Steps) -> list[str]:
    current, inputs = tuple[int, ...](), steps.inputs
    lines = ["    double other;"] if any(feature.other >= 0 for feature in steps.features) else []
    for index, feature in enumerate(steps.features):
        if feature.sources != current:
            current = feature.sources
            lines.append("")
            for name, at in zip(("value", "other"), current, strict=False):
                about = comment(inputs[at].source.name)
                lines.append(f"    {name} = reading(input[{at}]); /* {about} */")
                lines += [f"    {line}" for line in c_answers.without_codes(inputs[at], name)]
        lines.append(f"    x[{index}] = {_scaled(feature)};")
    return lines


def _scaled(feature: Feature) -> str:
    constants = ", ".join(map(number, (feature.fill, feature.offset, feature.scale)))
    value = _OPS[feature.op].format(feature.argument)
    return f"scaled({f'reading({value})' if feature.is_further else value}, {constants})"


def _obstacle(steps: Steps) -> str | None:
    for text in [*steps.answers, *(label for source in steps.sources for label in source.labels)]:
        if len(text.encode()) > _LONGEST_STRING:
            return (
                f"C strings hold up to {_LONGEST_STRING:,} bytes, and {text[:20]!r}… is longer; "
                "shorten it."
            )
    return None


FORMAT = Format(
    title="C source",
    purpose="A .c and a .h file for microcontrollers and Arduino: C99, constant weights, no heap.",
    files=_files,
    calling=c_header.calling,
    forecasting=c_forecast.calling,
    most_weights=2_000_000,
    obstacle=_obstacle,
    remark=c_memory.remark,
)
