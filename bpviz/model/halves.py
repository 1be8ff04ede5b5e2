"""An autoencoder cut at its narrowest layer: rows to codes, and codes to rows."""

from dataclasses import dataclass

import numpy as np

from bpviz.engine.fixed import FixedNetwork
from bpviz.engine.layout import layout_of
from bpviz.errors import InputError
from bpviz.model.member import Member
from bpviz.model.model import Model
from bpviz.model.rows import RawRows
from bpviz.network.architecture import Architecture, build_architecture
from bpviz.training.bottleneck import narrowest


def code_width(architecture: Architecture) -> int:
    return int(architecture.hidden[narrowest(architecture.hidden)])


def code_names(architecture: Architecture) -> list[str]:
    return [f"code {at + 1}" for at in range(code_width(architecture))]


@dataclass(frozen=True, eq=False)
class Halves:
    front: FixedNetwork
    back: Member

    @classmethod
    def of(cls, model: Model) -> "Halves":
        if not model.encoder.autoencodes:
            raise InputError("Only an autoencoder has codes. Train one with the task autoencode.")
        whole, dtype = model.network.architecture, model.dtype
        cut, width = narrowest(whole.hidden), code_width(whole)
        *functions, last = (layer.activation for layer in whole.weighted)
        after = whole.hidden[cut + 1 :]
        *before, own = functions[: len(functions) - len(after)]
        shapes = (
            build_architecture(
                whole.inputs, width, whole.hidden[:cut], before, own, whole.bias, whole.image
            ),
            build_architecture(
                width, whole.outputs, after, functions[len(before) + 1 :], last, whole.bias
            ),
        )
        values = np.split(model.network.weights[layout_of(whole).live], [shapes[0].weight_count])
        front, back = (
            FixedNetwork(shape, layout_of(shape).expand(part, dtype))
            for shape, part in zip(shapes, values, strict=True)
        )
        return cls(front, Member(model.encoder, back))

    def codes(self, rows: RawRows) -> np.ndarray:
        """(rows, the code's width)"""
        blocks = rows.in_blocks(self.back.encoder, self.front.dtype)
        return np.concatenate([self.front.outputs(block) for block in blocks]).astype(float)

    def decoded(self, codes: np.ndarray) -> np.ndarray:
        """Real units, as (rows, columns)."""
        with np.errstate(all="ignore"):
            return self.back.answer(codes.astype(self.front.dtype))
