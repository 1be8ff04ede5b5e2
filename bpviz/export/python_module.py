"""`.py`: one module that needs only NumPy."""

import keyword
import sys
import textwrap
from pathlib import Path
from pprint import pformat
from typing import Any

from bpviz.data.answer_steps import (
    FLOOR,
    AnswerStep,
    Levels,
    NonNegative,
    Rescale,
    SecondOfTwo,
    Shares,
)
from bpviz.data.names import DECIMAL
from bpviz.data.notation import LARGEST, SECONDS, SERIAL_OF_1970, SHARES
from bpviz.data.reading.units import accepted_units
from bpviz.export.format import Format
from bpviz.export.inputs import MISSING_WORDS, Input
from bpviz.export.source_text import filled, number_lines, shortened, typical_cell
from bpviz.export.steps import Stage, Steps
from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK

_ACTIVATIONS = {
    "linear": "lambda z: z",
    "sigmoid": "lambda z: np.exp(-np.logaddexp(0, -z))",
    "tanh": "np.tanh",
    "relu": "lambda z: np.maximum(z, 0)",
    "leaky_relu": f"lambda z: np.maximum(z, {LEAK} * z)",
    "gelu": f"lambda z: z / 2 * (1 + np.tanh({GELU_GAIN} * (z + {GELU_CUBE} * z**3)))",
    "softsign": "lambda z: z / (1 + np.abs(z))",
    "softmax": "softmax",
}
_CLASSES = '''\
    return np.array(CLASSES{kind})[probabilities(rows).argmax(axis=1)]


def probabilities(rows):
    """A column for each of CLASSES."""
'''


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    sources = steps.sources
    numeric = steps.model.encoder.numeric_classes
    units = [(one.source.name, one.unit) for one in steps.inputs]
    units += zip(steps.answers, steps.answer_units, strict=True)
    text = filled(
        "module.py.txt",
        origin=repr(steps.model.origin),
        inputs=_literal([source.name for source in sources]),
        answers_name="CLASSES" if steps.classifies else "TARGETS",
        answers=_literal(_numbers(steps.answers) if numeric else list(steps.answers)),
        categories=_literal({s.name: list(s.labels) for s in sources if s.kind == "category"}),
        dates=_literal([source.name for source in sources if source.kind == "date"]),
        units=_literal({name: unit for name, unit in units if unit}),
        sentinels=_literal(
            {
                s.name: (list(map(float, s.sentinels)), s.replacement and float(s.replacement))
                for s in sources
                if s.sentinels
            }
        ),
        notations=_literal({one.source.name: n for one in steps.inputs if (n := _notation(one))}),
        missing=_literal(MISSING_WORDS),
        largest=repr(LARGEST),
        decimal=repr(DECIMAL.pattern),
        ending=_ending(steps),
        dtype=steps.dtype.name,
        activations="\n".join(
            f"    {name!r}: {_ACTIVATIONS[name]},"
            for name in dict.fromkeys(stage.layer.activation for stage in steps.stages)
        ),
        features="\n".join(
            f"    ({f.source}, {f.op!r}, {f.argument}, {f.fill}, {f.offset}, {f.scale}),"
            f"  # {f.name!r}"
            for f in steps.features
        ),
        weights="\n".join(map(_arrays, steps.stages)),
        layers=", ".join(
            f"(W{s.number}, b{s.number}, {s.layer.activation!r})" for s in steps.stages
        ),
    )
    return {path: text.encode()}


def _ending(steps: Steps) -> str:
    lines = ["y = forward(features(rows))", *map(_backward, steps.ending)]
    lines.append("return y" if steps.classifies else "return y[:, 0] if len(TARGETS) == 1 else y")
    body = textwrap.indent("\n".join(lines), "    ")
    kind = "" if steps.model.encoder.numeric_classes else ", object"
    return _CLASSES.format(kind=kind) + body if steps.classifies else body


def _backward(step: AnswerStep) -> str:
    match step:
        case Rescale(offset, scale):
            return f"y = y * {tuple(map(float, scale))} + {tuple(map(float, offset))}"
        case NonNegative(columns):
            return f"y[(y < 0) & {columns}] = 0  # these cannot be negative"
        case Levels(low):
            return f"y = (y - {float(low)}) / {float(step.span)}"
        case SecondOfTwo():
            return "y = np.hstack([1 - y, y]).clip(0, 1)"
        case Shares():
            return (
                f"floor = {FLOOR!r}  # smaller shares stay above zero, and in order\n"
                "y = np.where(y < floor, floor**2 / (2 * floor - np.minimum(y, floor)), y)\n"
                "y = y / y.sum(axis=1, keepdims=True)"
            )
    raise NotImplementedError(step)


def _notation(one: Input) -> dict[str, Any]:
    """What the module needs to read the input's cells, without the parts that are empty."""
    source, notation = one.source, one.notation
    parts: dict[str, Any] = {"markers": notation.markers}
    if source.kind == "category":
        parts = {"exceptions": one.exceptions}
    elif source.kind == "date":
        parts |= {"order": notation.date_order, "first_year": notation.first_year}
        if notation.form == "serial":
            parts["serials_from"] = source.high + SERIAL_OF_1970 / 2
    else:
        units = accepted_units(source.name, notation.units)
        parts |= {
            "marker_values": one.markers,
            "decimal": notation.decimal,
            "units": {unit: power + SHARES.get(unit, 0) for unit, power in units.items()},
            "<": [(limit, notation.beyond("<", limit)) for limit in notation.below],
            ">": [(limit, notation.beyond(">", limit)) for limit in notation.above],
            "seconds": SECONDS.get(notation.form),
        }
    return {key: part for key, part in parts.items() if part}


def _literal(value: Any) -> str:
    return pformat(value, indent=4, width=88, compact=True, sort_dicts=False)


def _numbers(classes: tuple[str, ...]) -> list[float]:
    return [int(value) if value % 1 == 0 else value for value in map(float, classes)]


def _arrays(stage: Stage) -> str:
    rows = "\n".join(f"    [{number_lines(row, '     ').lstrip()[:-1]}]," for row in stage.W)
    end = f"\n], np.{stage.W.dtype.name})\n"
    return (
        f"W{stage.number} = np.array([\n{rows}{end}"
        f"b{stage.number} = np.array([\n{number_lines(stage.b, '    ')}{end}"
    )


def _calling(steps: Steps, path: Path) -> str:
    stem = path.stem
    taken = keyword.iskeyword(stem) or stem in sys.stdlib_module_names
    if stem.isidentifier() and not taken:
        opening = f"from {stem} import predict"
    else:
        opening = f'import runpy\npredict = runpy.run_path({path.name!r})["predict"]'
    one_of = "one of " if steps.classifies else ""
    return (
        f"{opening}\n"
        f"# {shortened([repr(one.title) for one in steps.inputs])}\n"
        f"predict([[{shortened([repr(typical_cell(source)) for source in steps.sources])}]])\n"
        f"# gives {one_of}{shortened(list(map(repr, steps.answers)))}"
    )


FORMAT = Format(
    title="Python module",
    purpose="One readable file with predict(rows), which needs only NumPy.",
    files=_files,
    calling=_calling,
    most_weights=1_000_000,
)
