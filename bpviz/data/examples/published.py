"""Examples that other people measured or printed. Their credits are in `EXAMPLES`."""

from importlib import resources

import numpy as np

from bpviz.data.examples.columns import classes, numbers
from bpviz.data.table import Column

_CURVE = (
    *(-0.9602, -0.5770, -0.0729, 0.3771, 0.6405, 0.6600, 0.4609, 0.1336, -0.2013, -0.4344, -0.5),
    *(-0.3930, -0.1647, 0.0988, 0.3072, 0.3960, 0.3449, 0.1816, -0.0312, -0.2189, -0.3201),
)


def curve() -> list[Column]:
    return numbers(x=np.arange(-10, 11) / 10, y=_CURVE)


def iris() -> list[Column]:
    *sizes, species = _read("iris.csv")
    names = ("sepal_length", "sepal_width", "petal_length", "petal_width")
    return [
        *numbers(**dict(zip(names, sizes, strict=True))),
        classes("species", species, "setosa", "versicolor", "virginica"),
    ]


def digits() -> list[Column]:
    *pixels, digit = _read("digits.csv.gz")
    return numbers(**{f"pixel_{n}": values for n, values in enumerate(pixels, 1)}, digit=digit)


def mazur() -> list[Column]:
    return numbers(x1=0.05, x2=0.1, y1=0.01, y2=0.99)


def hagan() -> list[Column]:
    return numbers(x=1, y=1 + np.sqrt(0.5))


def han_kamber() -> list[Column]:
    return numbers(x1=1, x2=0, x3=1, y=1)


def _read(name: str) -> np.ndarray:
    with resources.as_file(resources.files("bpviz.data.examples") / name) as path:
        return np.loadtxt(path, delimiter=",", unpack=True)
