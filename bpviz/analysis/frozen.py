"""What training leaves alone, for every view of an update to say."""

from dataclasses import dataclass

from bpviz.analysis.naming import Weight
from bpviz.data.wording import listed
from bpviz.network.architecture import Architecture
from bpviz.settings import Settings


@dataclass(frozen=True)
class Frozen:
    layers: tuple[int, ...] = ()  # counted from 1
    biases: bool = False

    @classmethod
    def of(cls, settings: Settings, architecture: Architecture) -> "Frozen":
        words = set(settings.freeze or ())
        layers = sorted(int(word) for word in words if word.isdigit())
        return cls(tuple(layers), architecture.bias and bool(words & {"bias", "biases"}))

    def __contains__(self, weight: Weight) -> bool:
        return weight.layer in self.layers or (self.biases and weight.source is None)

    def within(self, layer: int) -> "Frozen":
        return Frozen((layer,)) if layer in self.layers else Frozen((), self.biases)

    @property
    def names(self) -> str:
        """Such as "layer 1 and the biases". Empty if everything trains."""
        names = [f"layer {number}" for number in self.layers]
        if self.biases:
            names.append("the biases")
        return listed(names, len(names))

    @property
    def sentence(self) -> str:
        if not self.names:
            return ""
        verb = "are" if self.biases or len(self.layers) > 1 else "is"
        return f"{self.names.capitalize()} {verb} frozen, and no update changes " + (
            "them." if verb == "are" else "it."
        )
