"""What a network input can take from raw columns, each with its slopes."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

Op = Literal[
    "value", "missing", "is", "sin", "cos", "power", "product", "ratio", "sine", "cosine", "log"
]


class Operation(NamedTuple):
    """Both functions take the feature's argument, and then each column's values."""

    value: Callable[..., Any]
    slopes: Callable[..., tuple]  # one for each column
    columns: int = 1
    further: bool = False  # the `features` setting asks for it


def _angle(period: float, days: Any) -> Any:
    return 2 * np.pi * days / period


OPERATIONS: dict[Op, Operation] = {
    "value": Operation(lambda _, x: x, lambda _, x: (1.0,)),
    "missing": Operation(lambda _, x: np.isnan(x), lambda _, x: (0.0,)),
    "is": Operation(lambda code, x: x == code, lambda _, x: (0.0,)),
    "sin": Operation(
        lambda period, x: np.sin(_angle(period, x)),
        lambda period, x: (np.cos(_angle(period, x)) * _angle(period, 1),),
    ),
    "cos": Operation(
        lambda period, x: np.cos(_angle(period, x)),
        lambda period, x: (-np.sin(_angle(period, x)) * _angle(period, 1),),
    ),
    "power": Operation(
        lambda n, x: x ** float(n), lambda n, x: (n * x ** (n - 1.0),), further=True
    ),
    "product": Operation(lambda _, x, y: x * y, lambda _, x, y: (y, x), 2, further=True),
    "ratio": Operation(lambda _, x, y: x / y, lambda _, x, y: (1 / y, -x / y**2), 2, further=True),
    "sine": Operation(lambda _, x: np.sin(x), lambda _, x: (np.cos(x),), further=True),
    "cosine": Operation(lambda _, x: np.cos(x), lambda _, x: (-np.sin(x),), further=True),
    "log": Operation(
        lambda shift, x: np.log(x + shift), lambda shift, x: (1 / (x + shift),), further=True
    ),
}
