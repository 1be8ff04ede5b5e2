"""Short ways to write an example's columns."""

import numpy as np
from numpy.typing import ArrayLike

from bpviz.data.table import Column


def numbers(**columns: ArrayLike) -> list[Column]:
    return [
        Column(name.replace("_", " "), "number", np.array(values, np.float64, ndmin=1))
        for name, values in columns.items()
    ]


def classes(name: str, codes: np.ndarray, *labels: str) -> Column:
    return Column(name, "category", codes.astype(np.int32), labels)
