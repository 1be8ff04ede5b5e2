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
from bpviz.export.forecast_fields import MATRIX, check_forecast, forecast_fields
from bpviz.export.networks import WIDTH, Network, member_names, prefix_of
from bpviz.export.steps import Steps
from bpviz.model import Member, Model
from bpviz.model.calibration import Calibration
from bpviz.model.error_bars import ErrorBars
from bpviz.model.threshold import Threshold
from bpviz.network.architecture import Architecture, build_architecture
from bpviz.project.members import Damaged, require

MARK = "bpviz network"
VERSION = 2

_PER_FEATURE = {
    "feature_names": "name",
    **{part: part for part in ("source", "op", "argument", "fill", "offset", "scale")},
}
_PER_TARGET = ("target_offset", "target_scale", "log_shift")
_CLASS_CODING = ("single", "low", "high")


class Foreign(Exception):
    """The file is sound, but is not one that this release can open."""


def fields_of(steps: Steps) -> dict[str, Any]:
    """Scalars, lists and arrays, and under `details` a JSON document with the rest."""
    model = steps.model
    encoder = model.encoder.to_json()
    features = encoder.pop("features")
    for key in *_PER_TARGET, "non_negative", "ceiling":
        del encoder[key]
    outputs = steps.answers if steps.is_committee else model.encoder.output_names
    fields: dict[str, Any] = {
        "format": MARK,
        "version": VERSION,
        "origin": model.origin,
        "dtype": steps.dtype.name,
        "input_names": [source.name for source in steps.sources],
        "input_units": [one.unit for one in steps.inputs],
        "output_units": steps.answer_units[-len(outputs) :],
        "output_names": list(outputs),
        "classes": list(model.encoder.classes),
        **{key: [feature[part] for feature in features] for key, part in _PER_FEATURE.items()},
    }
    if any(feature.is_further for feature in steps.features):
        fields["other"] = [feature.other for feature in steps.features]
    details: dict[str, Any] = {"encoder": encoder, "past": model.exported_past.to_json()}
    if steps.is_committee:
        fields["shares"] = [float(member.share) for member in model.members]
    if threshold := steps.threshold:
        fields |= {"threshold": float(threshold.level), "threshold_class": int(threshold.rare)}
    if steps.interval and (bars := model.error_bars):
        fields |= {"interval_levels": bars.levels, "interval_factors": bars.factors}
    for network in steps.networks:
        fields |= {network.prefix + key: value for key, value in _of_network(network).items()}
        details[f"{network.prefix}bias"] = network.architecture.bias
        if network.name:
            coding = {key: getattr(network.member.encoder, key) for key in _CLASS_CODING}
            details[f"{network.prefix}coding"] = coding
    if steps.forecast:
        fields |= forecast_fields(steps.forecast)
    return fields | {"details": details}


def _of_network(network: Network) -> dict[str, Any]:
    encoder = network.member.encoder
    fields: dict[str, Any] = {
        "hidden": list(network.architecture.hidden),
        "activations": [stage.layer.activation for stage in network.stages],
        **{key: list(map(float, getattr(encoder, key))) for key in _PER_TARGET},
        "non_negative": list(encoder.floor.columns),
        **({} if encoder.ceiling is None else {"ceiling": float(encoder.ceiling)}),
    }
    for stage in network.stages:
        fields[f"W{stage.number}"] = np.ascontiguousarray(stage.W)
        fields[f"b{stage.number}"] = stage.b
    return fields


def check_mark(fields: Mapping[str, Any]) -> None:
    if "format" not in fields or str(fields["format"]) != MARK:
        raise Foreign("is not a network exported by bpviz; choose a file that Export wrote")
    if int(fields["version"]) > VERSION:
        raise Foreign("was exported by a later release of bpviz; update bpviz to open it")


def model_from(fields: Mapping[str, Any], details: dict[str, Any]) -> Model:
    reader = _Reader(fields, details)
    shares = reader.shares()
    members = tuple(map(reader.member, member_names(len(shares)), shares))
    encoder = members[0].encoder
    model = Model(
        encoder,
        members[0].network,
        str(fields["origin"]),
        Past.from_json(details["past"]) if "past" in details else UNKNOWN,
        members if len(members) > 1 else (),
        Calibration(reader.threshold(encoder), reader.error_bars(encoder)),
    )
    if encoder.framing or MATRIX in fields:
        forecast = Steps.of(model).forecast
        if not forecast:
            raise Damaged("the forecast is missing from details")
        check_forecast(forecast, fields)
    return model


class _Reader:
    """Checks every shape, since the kernels check none."""

    def __init__(self, fields: Mapping[str, Any], details: dict[str, Any]) -> None:
        self.fields, self.details, self.dtype = fields, details, str(fields["dtype"])
        require(self.dtype in ("float32", "float64"), "dtype is neither float32 nor float64")
        self.features = [
            dict(zip(_PER_FEATURE.values(), parts, strict=True))
            for parts in zip(*map(self._items, _PER_FEATURE), strict=True)
        ]
        if "other" in fields:
            for feature, other in zip(self.features, self._items("other"), strict=True):
                feature["other"] = other
        for feature in self.features:
            if feature["op"] == "is" and float(feature["argument"]).is_integer():
                feature["argument"] = int(feature["argument"])

    def shares(self) -> list[float]:
        if "shares" not in self.fields:
            return [1.0]
        shares = self._numbers("shares", len(self.fields["shares"])).astype(float)
        require(len(shares) > 1, "shares should name several members")
        sound = shares.min() >= 0 and abs(shares.sum() - 1) < 1e-6
        require(sound, "shares should be 0 at least, and add up to 1")
        return shares.tolist()

    def member(self, name: str, share: float = 1.0) -> Member:
        prefix = prefix_of(name)
        encoder = self._encoder(prefix)
        *activations, last = self._items(f"{prefix}activations")
        architecture = build_architecture(
            len(encoder.features),
            len(encoder.output_names),
            self._items(f"{prefix}hidden"),
            activations,
            last,
            bool(self.details[f"{prefix}bias"]),
            None if name == WIDTH else encoder.image,
        )
        network = FixedNetwork(architecture, self._weights(prefix, architecture))
        return Member(encoder, network, share)

    def threshold(self, encoder: Encoder) -> Threshold | None:
        if "threshold" not in self.fields:
            return None
        level, rare = float(self._numbers("threshold")), float(self._numbers("threshold_class"))
        require(len(encoder.classes) == 2, "a threshold needs two classes")
        require(0 < level < 1, "threshold should lie between 0 and 1")
        require(rare in (0, 1), "threshold_class is neither 0 nor 1")
        return Threshold(int(rare), level)

    def error_bars(self, encoder: Encoder) -> ErrorBars | None:
        if not any(key in self.fields for key in ("interval_levels", "interval_factors")):
            return None
        require(encoder.task == "regress", "classes have no intervals")
        count = len(self.fields["interval_levels"])
        levels = self._numbers("interval_levels", count).astype(float)
        factors = self._numbers("interval_factors", count, len(encoder.targets)).astype(float)
        require(np.diff([0, *levels, 1]).min() > 0, "interval_levels should rise between 0 and 1")
        require(factors.min() >= 0, "interval_factors should be 0 at least")
        return ErrorBars(self.member(WIDTH), levels, factors)

    def _encoder(self, prefix: str) -> Encoder:
        shared, own = self.details["encoder"], {"features": self.features}
        for key in _PER_TARGET:
            if prefix or key != "log_shift" or key in self.fields:  # earlier files lack it
                own[key] = self._items(prefix + key)
        if int(self.fields["version"]) > 1:
            pairs = zip(shared["targets"], self._items(f"{prefix}non_negative"), strict=True)
            own["non_negative"] = [name for name, floored in pairs if floored]
        if f"{prefix}ceiling" in self.fields:
            own |= {"ceiling": self._items(f"{prefix}ceiling")}
        if prefix:
            own |= {key: self.details[f"{prefix}coding"][key] for key in _CLASS_CODING}
        return Encoder.from_json(shared | own)

    def _weights(self, prefix: str, architecture: Architecture) -> np.ndarray:
        parts = []
        for number, layer in enumerate(architecture.weighted, 1):
            weights, biases = f"{prefix}W{number}", f"{prefix}b{number}"
            parts.append(self._numbers(weights, layer.units, layer.inputs, dtype=self.dtype))
            values = self._numbers(biases, layer.units, dtype=self.dtype)
            if architecture.bias:
                parts.append(values)
            else:
                require(not values.any(), f"{biases} is not zero, though the network has no biases")
        return layout_of(architecture).expand(np.concatenate(parts, axis=None), self.dtype)

    def _items(self, key: str) -> list[Any]:
        value = self.fields[key]
        return value.tolist() if isinstance(value, np.ndarray) else value

    def _numbers(self, key: str, *shape: int, dtype: str = "float64") -> np.ndarray:
        values = np.asarray(self.fields[key])
        require(values.shape == shape, f"{key} should have the shape {shape}")
        require(values.dtype.kind in "fiu", f"{key} holds something other than numbers")
        require(np.abs(values).max() <= np.finfo(dtype).max, f"{key} is not finite")
        return values
