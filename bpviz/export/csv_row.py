"""A row of the CSV export's scaling file."""

from typing import NamedTuple

import numpy as np


class Row(NamedTuple):
    part: str
    name: str
    column: str = ""
    function: str = ""
    argument: float = np.nan
    fill: float = np.nan
    offset: float = np.nan
    scale: float = np.nan
    unit: str = ""
