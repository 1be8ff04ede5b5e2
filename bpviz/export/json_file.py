"""`.json`: the arrays of the `.npz` export as text."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from bpviz.export import forecast_fields
from bpviz.export.fields import check_mark, fields_of, model_from
from bpviz.export.format import Format
from bpviz.export.steps import Steps
from bpviz.model import Model


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    entries = [f'  "{key}": {_text(value)}' for key, value in fields_of(steps).items()]
    return {path: ("{\n" + ",\n".join(entries) + "\n}\n").encode()}


def _text(value: Any) -> str:
    """A line for each neuron's weights."""
    if not isinstance(value, np.ndarray):
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    if value.ndim == 1:
        return json.dumps(value.tolist())
    return "[\n    " + ",\n    ".join(map(_text, value)) + "\n  ]"


def read(path: Path) -> Model:
    fields = json.loads(path.read_bytes())
    check_mark(fields)
    return model_from(fields, fields["details"])


def _calling(steps: Steps, path: Path) -> str:
    prefix, first = steps.members[0].prefix, steps.features[0].name
    return (
        "import bpviz, json\n"
        f'model = json.load(open({path.name!r}, encoding="utf-8"))\n'
        f'model["{prefix}W1"][0][0]  # from {first!r} to the first neuron\n'
        'model["offset"], model["scale"]  # input = (raw - offset) * scale\n'
        f"bpviz.load({path.name!r}).predict(rows)  # the whole model again"
    )


FORMAT = Format(
    title="JSON",
    purpose="Weights, scaling and names as text for any language; opens again in bpviz.",
    files=_files,
    calling=_calling,
    forecasting=forecast_fields.calling,
    convolution=True,
    most_weights=5_000_000,
)
