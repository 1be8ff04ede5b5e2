"""A model as named arrays: what `.npz` and `.json` hold, and how it becomes a model again.

Files of every earlier `VERSION` must keep opening. Each number is stored once, so that a weight or
a scale changed by hand takes effect.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bpviz.data.encoder import Encoder
from bpviz.data.splitting.past import UNKNOWN, Past
from bpviz.engine.fixed import FixedNetwork
from bpviz.engine.layout import layout_of
from bpviz.export.steps import Steps
from bpviz.model import Model
from bpviz.network.architecture import Architecture, build_architecture
from bpviz.project.members import require

MARK = "bpviz network"
VERSION = 2

_PER_FEATURE = {
    "feature_names": "name",
    **{part: part for part in ("source", "op", "argument", "fill", "offset", "scale")},
}
_PER_TARGET = ("target_offset", "target_scale")


class Foreign(Exception):
    """The file is sound, but is not one that this release can open."""


def fields_of(steps: Steps) -> dict[str, Any]:
    """Scalars, lists and arrays, and under `details` a JSON document with the rest."""
    model = steps.model
    encoder, network = model.encoder.to_json(), model.network.architecture.to_json()
    features = encoder.pop("features")
    del encoder["non_negative"]
    fields: dict[str, Any] = {
        "format": MARK,
        "version": VERSION,
        "origin": model.origin,
        "dtype": steps.dtype.name,
        "hidden": list(network.pop("hidden")),
        "activations": [*network.pop("activation"), network.pop("output_activation")],
        "input_names": [source.name for source in steps.sources],
        "input_units": [one.unit for one in steps.inputs],
        "output_units": steps.answer_units[-len(model.encoder.output_names) :],
        "output_names": list(model.encoder.output_names),
        "classes": list(model.encoder.classes),
        **{key: [feature[part] for feature in features] for key, part in _PER_FEATURE.items()},
        **{key: encoder.pop(key) for key in _PER_TARGET},
        "non_negative": list(model.encoder.floor.columns),
    }
    for stage in steps.stages:
        fields[f"W{stage.number}"] = np.ascontiguousarray(stage.W)
        fields[f"b{stage.number}"] = stage.b
    past = model.exported_past.to_json()
    return fields | {"details": {"bias": steps.bias, "encoder": encoder, "past": past}}


def check_mark(fields: Mapping[str, Any]) -> None:
    if "format" not in fields or str(fields["format"]) != MARK:
        raise Foreign("is not a network exported by bpviz; choose a file that Export wrote")
    if int(fields["version"]) > VERSION:
        raise Foreign("was exported by a later release of bpviz; update bpviz to open it")


def model_from(fields: Mapping[str, Any], details: dict[str, Any]) -> Model:
    def items(key: str) -> list[Any]:
        value = fields[key]
        return value.tolist() if isinstance(value, np.ndarray) else value

    features = [
        dict(zip(_PER_FEATURE.values(), parts, strict=True))
        for parts in zip(*map(items, _PER_FEATURE), strict=True)
    ]
    for feature in features:
        if feature["op"] == "is" and float(feature["argument"]).is_integer():
            feature["argument"] = int(feature["argument"])
    scaling, past = {key: items(key) for key in _PER_TARGET}, UNKNOWN
    if int(fields["version"]) > 1:
        pairs = zip(details["encoder"]["targets"], items("non_negative"), strict=True)
        scaling["non_negative"] = [name for name, floored in pairs if floored]
    if "past" in details:
        past = Past.from_json(details["past"])
    encoder = Encoder.from_json(details["encoder"] | scaling | {"features": features})
    *activations, last = items("activations")
    architecture = build_architecture(
        len(features),
        len(encoder.output_names),
        items("hidden"),
        activations,
        last,
        bool(details["bias"]),
        encoder.image,
    )
    network = FixedNetwork(architecture, _weights(fields, architecture))
    return Model(encoder, network, str(fields["origin"]), past)


def _weights(fields: Mapping[str, Any], architecture: Architecture) -> np.ndarray:
    dtype = str(fields["dtype"])
    require(dtype in ("float32", "float64"), "dtype is neither float32 nor float64")

    def numbers(key: str, *shape: int) -> np.ndarray:
        values = np.asarray(fields[key])
        require(values.shape == shape, f"{key} should have the shape {shape}")
        require(values.dtype.kind in "fiu", f"{key} holds something other than numbers")
        require(np.abs(values).max() <= np.finfo(dtype).max, f"{key} is not finite")
        return values.ravel()

    parts = []
    for number, layer in enumerate(architecture.weighted, 1):
        parts.append(numbers(f"W{number}", layer.units, layer.inputs))
        biases = numbers(f"b{number}", layer.units)
        if architecture.bias:
            parts.append(biases)
        else:
            require(not biases.any(), f"b{number} is not zero, though the network has no biases")
    return layout_of(architecture).expand(np.concatenate(parts), dtype)
