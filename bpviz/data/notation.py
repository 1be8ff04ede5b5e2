"""How a column's cells were written, which a model keeps so as to read new cells the same way."""

import math
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from bpviz.data import stored

Kind = Literal["number", "category", "date", "text"]
DateOrder = Literal["dmy", "mdy"]
Mark = Literal[".", ","]
Role = Literal["input", "target", "ignored"]
# clock: a time of day, in hours.  hours, minutes: a duration.  serial: a spreadsheet's day number.
Form = Literal["plain", "clock", "hours", "minutes", "serial"]

SERIAL_OF_1970 = 25_569
# A number that overflows when multiplied by this cannot be summed or scaled, so it is missing.
HEADROOM = 1e8
LARGEST = sys.float_info.max / HEADROOM
SECONDS = {"clock": 3600, "hours": 3600, "minutes": 60}  # in the unit of each form of time
SHARES = {"%": -2, "‰": -3}  # as powers of ten

_TIME_UNITS = {
    "clock": "hours since midnight: 14:30 is 14.5",
    "hours": "hours: 26:06:00 is 26.1",
    "minutes": "minutes: 30:30 is 30.5",
}
_UNIT_IN_NAME = re.compile(r"(.*?\S)\s*[(\[]([^()\[\]]*[^\d\s()\[\]][^()\[\]]*)[)\]]")


@dataclass(frozen=True)
class Notation:
    """`decimal` and `date_order` are None where nothing showed them."""

    __pydantic_config__ = stored.FINITE

    form: Form = "plain"
    decimal: Mark | None = None
    # Each unit that the cells bore, with the power of ten that takes it to the first.
    units: dict[str, int] = field(default_factory=dict)
    header_unit: str = ""  # from a row of units under the names
    below: tuple[float, ...] = ()  # the limits in cells such as <5, rising
    above: tuple[float, ...] = ()  # and in cells such as >100, falling
    date_order: DateOrder | None = None
    first_year: int = 1969  # of the hundred that two digits can mean
    # Where times had an offset from UTC: each day from which one held, and its hours.
    zones: tuple[tuple[float, float], ...] = ()
    markers: tuple[str, ...] = ()  # the user's own for a missing cell
    real_words: tuple[str, ...] = ()  # labels here, though they usually mean missing
    # Rarer forms of labels that differ by more than case and spaces, such as ＥＵ for EU.
    spellings: dict[str, str] = field(default_factory=dict)

    @property
    def unit(self) -> str:
        return next(iter(self.units), "")

    def unit_words(self, name: str) -> str:
        """What a bare number in the column means; empty if nothing says."""
        if self.unit in SHARES:
            return f"a fraction: 45{self.unit} is {45 / 10 ** -SHARES[self.unit]}"
        return _TIME_UNITS.get(self.form) or self.unit or self.header_unit or split_name(name)[1]

    @cached_property
    def limits(self) -> dict[float, str]:
        """The number that stands for each cell such as <5, with that cell."""
        sides = ("<", self.below), (">", self.above)
        return {beside(n, sign): f"{sign}{n:.15g}" for sign, limits in sides for n in limits}

    def beyond(self, sign: str, limit: float) -> float:
        """The number for a cell such as <2: that of the nearest known limit that it implies."""
        if sign == "<":
            return next((beside(n, sign) for n in self.below if limit <= n), math.nan)
        return next((beside(n, sign) for n in self.above if limit >= n), math.nan)


@dataclass(frozen=True)
class Expected:
    """A column of the training file. Models from bpviz 0.1.0 have no `notation`."""

    kind: Kind
    role: Role = "input"
    notation: Notation | None = None


# The columns of the training file, for reading other rows in the same way.
Like = Mapping[str, Expected]


def beside(limit: float, sign: str) -> float:
    """4.999999 for <5: on the scale it is the limit, yet it can be told from a true 5."""
    step = 10.0 ** (math.floor(math.log10(abs(limit) or 1e-3)) - 6)
    return float(f"{limit - step if sign == '<' else limit + step:.12g}")


def split_name(name: str) -> tuple[str, str]:
    """`weight (kg)` as `weight` and `kg`."""
    parts = _UNIT_IN_NAME.fullmatch(name)
    return (parts[1], parts[2].strip()) if parts else (name, "")


def same_unit(one: str, other: str) -> bool:
    """Letter case matters only where it tells milli from mega, as in mW and MW."""
    if {one[:1], other[:1]} == {"m", "M"} and one[1:] == other[1:] != one[1:].lower():
        return False
    return one.casefold() == other.casefold()
