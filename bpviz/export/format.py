"""What every export format provides."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bpviz.export.steps import Steps
from bpviz.files import StrPath
from bpviz.model import Model


@dataclass(frozen=True, kw_only=True)
class Format:
    title: str
    purpose: str
    files: Callable[[Steps, Path], dict[Path, bytes]]  # the named file first
    calling: Callable[[Steps, Path], str]
    convolution: bool = False
    most_weights: int | None = None
    obstacle: Callable[[Steps], str | None] = lambda steps: None
    remark: Callable[[Steps], str] = lambda steps: ""

    def usage(self, model: Model, path: StrPath) -> str:
        """A few lines that show how to call the exported file."""
        return self.calling(Steps.of(model), Path(path))

    def refusal(self, model: Model) -> str | None:
        """Why this format cannot express the model, and what does fit."""
        architecture = model.network.architecture
        if not model.is_finite:
            return (
                "Some weights are infinite or not numbers, as when training diverges; "
                "export an earlier epoch, or train again with a lower learning rate."
            )
        if architecture.convolutional and not self.convolution:
            return (
                f"The {self.title} export holds dense layers only; "
                "a network with convolution or pooling fits .onnx, .npz and .json."
            )
        if self.most_weights and architecture.weight_count > self.most_weights:
            return (
                f"The {self.title} export holds up to {self.most_weights:,} weights, and this "
                f"network has {architecture.weight_count:,}; use smaller layers, .onnx or .npz."
            )
        return self.obstacle(Steps.of(model))
