"""The steps between the user's answers and a network's outputs.

Each works on (rows, columns). `forward` goes towards the network, and `backward` undoes it, for
any output that a network may give. Every export has a translation of each `backward`.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

# A class's share s under FLOOR becomes FLOOR² / (2·FLOOR - s): above zero, and in the same order.
FLOOR = 1e-12
LARGEST_POWER = 700  # of e, short of overflow


class AnswerStep(Protocol):
    def forward(self, values: np.ndarray) -> np.ndarray: ...

    def backward(self, values: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class NonNegative:
    """Quantities that cannot be under 0."""

    columns: tuple[bool, ...]

    def forward(self, values: np.ndarray) -> np.ndarray:
        return values

    def backward(self, values: np.ndarray) -> np.ndarray:
        """Negative answers become 0. Minus infinity is kept, so that an overflow is noticed."""
        return np.where((values < 0) & np.isfinite(values) & self.columns, 0.0, values)


@dataclass(frozen=True)
class Ceiling:
    most: float

    def forward(self, values: np.ndarray) -> np.ndarray:
        return values

    def backward(self, values: np.ndarray) -> np.ndarray:
        return np.minimum(values, self.most)


@dataclass(frozen=True)
class Logarithm:
    """Of each quantity plus its shift, which lets it be 0."""

    shift: tuple[float, ...]

    def forward(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.log(values + self.shift)

    def backward(self, values: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(values, LARGEST_POWER)) - self.shift


@dataclass(frozen=True)
class Rescale:
    offset: tuple[float, ...]
    scale: tuple[float, ...]

    def forward(self, values: np.ndarray) -> np.ndarray:
        return (values - self.offset) / self.scale

    def backward(self, values: np.ndarray) -> np.ndarray:
        return values * self.scale + self.offset


@dataclass(frozen=True)
class Shares:
    """Each class has an output of its own, and nothing makes those add up to 1."""

    def forward(self, values: np.ndarray) -> np.ndarray:
        return values

    def backward(self, values: np.ndarray) -> np.ndarray:
        share = self.lifted(values)
        return share / share.sum(axis=-1, keepdims=True)

    def lifted(self, values: np.ndarray) -> np.ndarray:
        share = values.clip(-1e100, 1e100)  # a network that has diverged gives infinities
        return np.where(share < FLOOR, FLOOR**2 / (2 * FLOOR - np.minimum(share, FLOOR)), share)


@dataclass(frozen=True)
class SecondOfTwo:
    """One output stands for the second of two classes."""

    def forward(self, values: np.ndarray) -> np.ndarray:
        return values[:, 1:]

    def backward(self, values: np.ndarray) -> np.ndarray:
        share = values.clip(0, 1)
        return np.concatenate([1 - share, share], axis=-1)


@dataclass(frozen=True)
class Levels:
    """The outputs that mean "not this class" and "this class"."""

    low: float
    high: float

    @property
    def span(self) -> float:
        return self.high - self.low

    def forward(self, values: np.ndarray) -> np.ndarray:
        return values * self.high + (1 - values) * self.low

    def backward(self, values: np.ndarray) -> np.ndarray:
        return (values - self.low) / self.span
