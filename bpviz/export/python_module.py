"""`.py`: one module that needs only NumPy."""

import keyword
import sys
from pathlib import Path
from pprint import pformat
from typing import Any

from bpviz.data.names import DECIMAL
from bpviz.data.notation import LARGEST, SECONDS, SERIAL_OF_1970, SHARES
from bpviz.data.reading.units import accepted_units
from bpviz.export import python_answers
from bpviz.export.format import Format
from bpviz.export.inputs import MISSING_WORDS, Input
from bpviz.export.networks import Network, Stage
from bpviz.export.source_text import filled, number_lines, shortened, typical_cell
from bpviz.export.steps import Steps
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
        constants=python_answers.constants(steps),
        functions=python_answers.functions(steps),
        layers_argument="layers" if steps.is_committee else "layers=None",
        layers="layers" if steps.is_committee else "layers or LAYERS",
        dtype=steps.dtype.name,
        activations="\n".join(
            f"    {name!r}: {_ACTIVATIONS[name]},"
            for name in dict.fromkeys(s.layer.activation for n in steps.networks for s in n.stages)
        ),
        features="\n".join(
            f"    ({f.source}, {f.op!r}, {f.argument}, {f.fill}, {f.offset}, {f.scale}),"
            f"  # {f.name!r}"
            for f in steps.features
        ),
        weights="\n\n".join(map(_weights, steps.networks)),
    )
    return {path: text.encode()}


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


def _weights(network: Network) -> str:
    p, stages = network.prefix, network.stages
    layers = ", ".join(f"({p}W{s.number}, {p}b{s.number}, {s.layer.activation!r})" for s in stages)
    return "\n".join([*(_arrays(p, stage) for stage in stages), f"{p.upper()}LAYERS = [{layers}]"])


def _arrays(prefix: str, stage: Stage) -> str:
    rows = "\n".join(f"    [{number_lines(row, '     ').lstrip()[:-1]}]," for row in stage.W)
    end = f"\n], np.{stage.W.dtype.name})\n"
    return (
        f"{prefix}W{stage.number} = np.array([\n{rows}{end}"
        f"{prefix}b{stage.number} = np.array([\n{number_lines(stage.b, '    ')}{end}"
    )


def _calling(steps: Steps, path: Path) -> str:
    stem = path.stem
    taken = keyword.iskeyword(stem) or stem in sys.stdlib_module_names
    if stem.isidentifier() and not taken:
        opening = f"from {stem} import predict"
    else:
        opening = f'import runpy\npredict = runpy.run_path({path.name!r})["predict"]'
    one_of = "one of " if steps.classifies else ""
    ends = "" if steps.classifies else "\n# With error bars, the module's interval gives low, high."
    return (
        f"{opening}\n"
        f"# {shortened([repr(one.title) for one in steps.inputs])}\n"
        f"predict([[{shortened([repr(typical_cell(source)) for source in steps.sources])}]])\n"
        f"# gives {one_of}{shortened(list(map(repr, steps.answers)))}{ends}"
    )


FORMAT = Format(
    title="Python module",
    purpose="One readable file with predict(rows), which needs only NumPy.",
    files=_files,
    calling=_calling,
    most_weights=2_000_000,
)
