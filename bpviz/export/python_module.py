"""`.py`: one module that needs only NumPy."""

import keyword
import sys
from pathlib import Path
from typing import Any

from bpviz.data.names import DECIMAL
from bpviz.data.notation import LARGEST, SECONDS, SERIAL_OF_1970, SHARES
from bpviz.data.reading.units import accepted_units
from bpviz.export import python_answers, python_forecast
from bpviz.export.format import Format
from bpviz.export.inputs import MISSING_WORDS, Input
from bpviz.export.networks import Network, Stage
from bpviz.export.python_text import literal, matrix
from bpviz.export.source_text import filled, number_lines, shortened, typical_cell
from bpviz.export.steps import Steps
from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK, TIE

_OPERATIONS = {
    "value": "_, x: x",
    "is": "code, x: x == code",
    "missing": "_, x: np.isnan(x)",
    "sin": "period, x: np.sin(2 * np.pi * x / period)",
    "cos": "period, x: np.cos(2 * np.pi * x / period)",
    "power": "n, x: x**n",
    "product": "_, x, y: x * y",
    "ratio": "_, x, y: x / y",
    "sine": "_, x: np.sin(x)",
    "cosine": "_, x: np.cos(x)",
    "log": "shift, x: np.log(x + shift)",
}
_ACTIVATIONS = {
    "linear": "lambda z: z",
    "sigmoid": "lambda z: np.exp(-np.logaddexp(0, -z))",
    "tanh": "np.tanh",
    "relu": "lambda z: np.maximum(z, 0)",
    "leaky_relu": f"lambda z: np.maximum(z, {LEAK} * z)",
    "gelu": f"lambda z: z / 2 * (1 + np.tanh({GELU_GAIN} * (z + {GELU_CUBE} * z**3)))",
    "softsign": "lambda z: z / (1 + np.abs(z))",
    "step": f"lambda z: np.heaviside(z - {TIE}, 0)",
    "softmax": "softmax",
}


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    sources = [one.source for one in steps.given]
    units = [(one.source.name, one.unit) for one in steps.given]
    units += zip(steps.answers, steps.answer_units, strict=True)
    text = filled(
        "module.py.txt",
        origin=repr(steps.model.origin),
        inputs=literal([source.name for source in sources]),
        categories=literal({s.name: list(s.labels) for s in sources if s.kind == "category"}),
        dates=literal([source.name for source in sources if source.kind == "date"]),
        units=literal({name: unit for name, unit in units if unit}),
        sentinels=literal(
            {
                s.name: (list(map(float, s.sentinels)), s.replacement and float(s.replacement))
                for s in sources
                if s.sentinels
            }
        ),
        notations=literal({one.source.name: n for one in steps.given if (n := _notation(one))}),
        missing=literal(MISSING_WORDS),
        largest=repr(LARGEST),
        decimal=repr(DECIMAL.pattern),
        constants=python_answers.constants(steps),
        layers_argument="layers" if steps.is_committee else "layers=None",
        layers="layers" if steps.is_committee else "layers or LAYERS",
        dtype=steps.dtype.name,
        activations="\n".join(
            f"    {name!r}: {_ACTIVATIONS[name]},"
            for name in dict.fromkeys(s.layer.activation for n in steps.networks for s in n.stages)
        ),
        operations="\n".join(
            f"    {op!r}: lambda {_OPERATIONS[op]},"
            for op in dict.fromkeys(feature.op for feature in steps.features)
        ),
        features="\n".join(
            f"    ({list(f.sources)}, {f.op!r}, {f.argument}, {f.fill}, {f.offset}, {f.scale}),"
            f"  # {f.name!r}"
            for f in steps.features
        ),
        weights="\n\n".join(map(_weights, steps.networks)),
        **(python_forecast.parts(steps, steps.forecast) if steps.forecast else _parts(steps)),
    )
    return {path: text.encode()}


def _parts(steps: Steps) -> dict[str, str]:
    numeric = steps.model.encoder.numeric_classes
    answers = literal(_numbers(steps.answers) if numeric else list(steps.answers))
    return {
        "about": "`predict(rows)` takes raw values, in the order of INPUTS or by those names.",
        "answers": f"{'CLASSES' if steps.classifies else 'TARGETS'} = {answers}",
        "entry": filled("predict.py.txt", functions=python_answers.functions(steps)).rstrip(),
        "more": "",
    }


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


def _numbers(classes: tuple[str, ...]) -> list[float]:
    return [int(value) if value % 1 == 0 else value for value in map(float, classes)]


def _weights(network: Network) -> str:
    p, stages = network.prefix, network.stages
    layers = ", ".join(f"({p}W{s.number}, {p}b{s.number}, {s.layer.activation!r})" for s in stages)
    return "\n".join([*(_arrays(p, stage) for stage in stages), f"{p.upper()}LAYERS = [{layers}]"])


def _arrays(prefix: str, stage: Stage) -> str:
    biases = f"np.array([\n{number_lines(stage.b, '    ')}\n], np.{stage.b.dtype.name})"
    return f"{prefix}W{stage.number} = {matrix(stage.W)}\n{prefix}b{stage.number} = {biases}\n"


def _opening(path: Path, function: str) -> str:
    stem = path.stem
    taken = keyword.iskeyword(stem) or stem in sys.stdlib_module_names
    if stem.isidentifier() and not taken:
        return f"from {stem} import {function}"
    return f'import runpy\n{function} = runpy.run_path({path.name!r})["{function}"]'


def _calling(steps: Steps, path: Path) -> str:
    one_of = "one of " if steps.classifies else ""
    ends = "" if steps.classifies else "\n# With error bars, the module's interval gives low, high."
    return (
        f"{_opening(path, 'predict')}\n"
        f"# {shortened([repr(one.title) for one in steps.inputs])}\n"
        f"predict([[{shortened([repr(typical_cell(source)) for source in steps.sources])}]])\n"
        f"# gives {one_of}{shortened(list(map(repr, steps.answers)))}{ends}"
    )


FORMAT = Format(
    title="Python module",
    purpose="One readable file to import and call, which needs only NumPy.",
    files=_files,
    calling=_calling,
    forecasting=lambda forecast, path: python_forecast.calling(
        forecast, _opening(path, "forecast")
    ),
    most_weights=2_000_000,
)
