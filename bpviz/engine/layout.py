"""Where each layer lies in the flat array of weights, and in a work buffer."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bpviz.errors import InputError
from bpviz.kernels import plan
from bpviz.kernels.plan import PAD, padded
from bpviz.network.architecture import Architecture
from bpviz.network.layers import Layer, Pooling

_BLOCK_VALUES = 2**17  # a block of rows should stay in the processor's second-level cache


class Weights(NamedTuple):
    """Views of one layer: W[to][from] and b[to]. A filter's `from` is (row, column, channel)."""

    W: np.ndarray
    b: np.ndarray


class Layout:
    """The flat array holds each layer as [from][to] with a last row of biases. Its rows are
    padded with zeros, which stay zero, so optimizers need no layer logic."""

    def __init__(self, architecture: Architecture, block: int = 0) -> None:
        """`block` is the rows that a work buffer holds, unless the cache is to decide."""
        self.architecture = architecture
        rows = [_input_record(architecture)]
        self.size = 0
        for layer in architecture.layers:
            rows.append(_record(layer, rows[-1], self.size, architecture.bias))
            self.size += (layer.inputs + 1) * padded(layer.units) if layer.has_weights else 0
        row_values = rows[0]["stride"] + 4 * sum(row["stride"] for row in rows[1:])
        least = 1 if row_values > 2**18 else 4 if architecture.convolutional else 64
        # Each block reads all the weights, so where they outgrow the cache, blocks are large.
        values = _BLOCK_VALUES if self.size <= _BLOCK_VALUES else 8 * _BLOCK_VALUES
        self.row_values = row_values
        self.block = block or min(max(values // row_values, least), 256)
        tables = list(map(_tables, architecture.layers, rows))
        self.work_size = _place_buffers(rows, tables, self.block)
        for row in rows[1:-1]:
            row["drops"] = row["kind"] == plan.Kind.dense
        self.records = np.array(
            [tuple(row.get(name, 0) for name in plan.LAYER.names or ()) for row in rows], plan.LAYER
        )
        self.tables = {
            row["tables"]: table for row, table in zip(rows[1:], tables, strict=True) if len(table)
        }
        self._blocks = [row for row in rows[1:] if row["has_weights"]]

    def views(self, flat: np.ndarray) -> list[Weights]:
        result = []
        for row in self._blocks:
            block = flat[row["weights"] : row["weights"] + (row["inputs"] + 1) * row["width"]]
            block = block.reshape(-1, row["width"])[:, : row["units"]]
            result.append(Weights(block[:-1].T, block[-1]))
        return result

    def position(self, layer: int, to: int, source: int | None) -> int:
        """Where one weight, or with no source a bias, lies in the flat array."""
        row = self._blocks[layer]
        return row["weights"] + (row["inputs"] if source is None else source) * row["width"] + to

    def positions(self, freeze: Iterable[str] = ()) -> np.ndarray:
        """Where the weights lie that are not frozen, in the order W1 row by row, b1, W2, …"""
        records = self.frozen(freeze)[1:]
        parts = [np.empty(0, np.int64)]
        for view, record in zip(
            self.views(np.arange(self.size)), records[records["has_weights"] > 0], strict=True
        ):
            if record.train_weights:
                parts.append(view.W.ravel())
            if record.train_biases:
                parts.append(view.b)
        return np.concatenate(parts)

    @functools.cached_property
    def live(self) -> np.ndarray:
        """The positions of all real weights: `flat[live]` is the form that is saved."""
        return self.positions()

    def expand(self, values: np.ndarray | Sequence[float], dtype: object) -> np.ndarray:
        """The flat array that holds `values` at the live positions."""
        if np.shape(values) != self.live.shape:
            raise InputError(
                f"A {self.architecture} network takes {len(self.live):,} weights and biases, "
                f"not {np.size(values):,}."
            )
        flat = plan.aligned(self.size, dtype)
        flat[self.live] = values
        return flat

    def frozen(self, freeze: Iterable[str]) -> np.ndarray:
        """The layer records, with `biases` or numbered layers kept out of training."""
        records = self.records.copy()
        weighted = np.flatnonzero(records["has_weights"])
        for word in freeze:
            if word in ("biases", "bias"):
                records["train_biases"] = 0
            elif word in map(str, range(1, len(weighted) + 1)):
                record = records[weighted[int(word) - 1]]
                record.train_weights = record.train_biases = 0
            else:
                raise InputError(
                    f"Freeze takes 'biases' or a layer from 1 to {len(weighted)}, not '{word}'."
                )
        return records


layout_of = functools.lru_cache(maxsize=8)(Layout)


def spans(records: np.ndarray) -> np.ndarray:
    """The stretches of the flat array that training changes. Biases do not decay."""
    found = []
    for record in records:
        if record.train_weights:
            found.append((record.weights, record.biases, record.decays))
        if record.train_biases:
            found.append((record.biases, record.biases + record.width, False))
    return np.array(found, plan.SPAN)


def _input_record(architecture: Architecture) -> dict[str, int]:
    count = architecture.inputs
    record = {"kind": plan.Kind.inputs, "inputs": count, "stride": padded(count)}
    if architecture.convolutional and architecture.image:
        columns = architecture.image[1]
        return record | {"units": 1, "width": 1, "columns": columns, "positions": count}
    return record | {"units": count, "width": padded(count), "columns": 1, "positions": 1}


def _record(layer: Layer, below: dict[str, int], start: int, bias: bool) -> dict[str, int]:
    # Pooling keeps the spacing of the pixels below it, and those of the input have no padding.
    width = below["width"] if isinstance(layer, Pooling) else padded(layer.units)
    return {
        "kind": getattr(plan.Kind, layer.kind),
        "activation": getattr(plan.Activation, layer.activation),
        "has_weights": layer.has_weights,
        "decays": layer.has_weights,
        "inputs": layer.inputs,
        "units": layer.units,
        "width": width,
        "side": layer.size,
        "columns": layer.shape[1],
        "positions": layer.positions,
        "stride": padded(layer.positions * width),
        "weights": start,
        "biases": start + layer.inputs * width,
        "train_weights": layer.has_weights,
        "train_biases": layer.has_weights and bias,
    }


def _tables(layer: Layer, below: dict[str, int]) -> np.ndarray:
    """Offsets in the picture below: of each patch's corner, then of each term within a patch."""
    if not layer.is_picture and layer.has_weights:
        return np.empty(0, np.int32)
    pixels = np.arange(below["positions"]).reshape(-1, below["columns"]) * below["width"]
    channels, side = np.arange(below["units"]), layer.size
    if not layer.is_picture:  # the whole picture is one patch
        return np.append(0, np.add.outer(channels, pixels)).astype(np.int32)
    corners = pixels[:: layer.step, :: layer.step][: layer.shape[0], : layer.shape[1]]
    terms = np.add.outer(pixels[:side, :side], channels if layer.has_weights else 0)
    return np.append(corners, terms).astype(np.int32)


def _place_buffers(rows: list[dict[str, int]], tables: list[np.ndarray], block: int) -> int:
    """Give each layer its offsets in the work buffer, and return the buffer's size."""
    end = plan.ZEROS + max(max(row["width"], padded(row["inputs"])) for row in rows)

    def take(count: int) -> int:
        nonlocal end
        start, end = end, end + count + 3 * PAD  # the gap takes overruns and staggers cache sets
        return start

    rows[0]["a"] = take(block * rows[0]["stride"])
    for row, table in zip(rows[1:], tables, strict=True):
        size, height = block * row["stride"], padded(row["inputs"])
        row["z"] = row["a"] = take(size)
        row["error"] = row["delta"] = take(size)
        if row["has_weights"]:
            row["a"], row["delta"] = take(size), take(size)
        if row is not rows[1]:  # which passes no error down
            row["room"] = take(row["width"] * height)
            row["patch_errors"] = take(row["positions"] * height)
        row["tables"] = take(padded(len(table)))
    return end
