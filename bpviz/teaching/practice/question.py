"""A number to work out: what is given, the formula, and the formulas of the usual slips."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpviz.teaching.practice.arithmetic import evaluate
from bpviz.teaching.practice.ledger import Place
from bpviz.teaching.walkthrough.document import Digits

Style = Callable[[Digits, float], str]

_MOST_DECIMALS = 15
_DISPLAY_ERROR = 0.05  # the most that the rounding of what is shown may move an answer by
# A value that follows an operator, or is raised to a power.
_AS_FACTOR = re.compile(r"(?:(?<=[·−])|(?<=[+−] ))‹(\d+)›|‹(\d+)›(?=\^)")


class Given(NamedTuple):
    symbol: str
    value: float
    place: Place | None = None  # where it was itself worked out
    style: Style = Digits.__call__


class Slip(NamedTuple):
    name: str
    words: str
    markup: str


@dataclass(eq=False)
class Question:
    place: Place
    symbol: str = ""
    markup: str = ""
    also: str = ""  # an equal formula, which differs only after a slip
    rule: str = ""  # in symbols, where it is not the stage's general formula
    note: str = ""
    anchor: float = 0.0  # what an answer has to be told from: 0, or the weight before its update
    givens: list[Given] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)

    def give(
        self, symbol: str, value: float, place: Place | None = None, style: Style = Digits.__call__
    ) -> str:
        """Returns what stands for it in formulas."""
        self.givens.append(Given(symbol, float(value), place, style))
        return f"‹{len(self.givens) - 1}›"

    def setting(self, symbol: str, value: float) -> str:
        return self.give(symbol, value, style=Digits.given)

    def slip(self, name: str, words: str, markup: str) -> None:
        self.slips.append(Slip(name, words, markup))

    @property
    def values(self) -> np.ndarray:
        return np.array([given.value for given in self.givens])

    @cached_property
    def value(self) -> float:
        return float(evaluate(self.markup, self.values))

    def written(self, digits: Digits) -> list[str]:
        return [given.style(digits, given.value) for given in self.givens]

    def displayed(self, digits: Digits) -> np.ndarray:
        return np.array([as_number(text) for text in self.written(digits)])

    def is_negligible(self, dtype: np.dtype) -> bool:
        """Whether it differs from the anchor only by the noise of the network's own precision."""
        values, step = self.values, 1e-6
        nudged = evaluate(self.markup, values[:, None] * (1 - step * np.eye(len(values))))
        noise = np.nansum(np.abs(nudged - self.value)) / step * max(np.finfo(dtype).eps, 1e-13)
        return bool(abs(self.value - self.anchor) <= noise)

    def digits(self, decimals: int) -> Digits:
        """With more decimals where the answer could not be had from so few: from a = 1, say, in
        place of 0.99998, or for a weight that moves in its sixth place."""
        value, allowed = self.value, _DISPLAY_ERROR * abs(self.value - self.anchor)
        for digits in map(Digits, range(decimals, _MOST_DECIMALS + 1)):
            shown = float(evaluate(self.markup, self.displayed(digits))), as_number(digits(value))
            if all(abs(each - value) <= allowed for each in shown):
                return digits
        return Digits(decimals)

    def working(self, digits: Digits) -> str:
        """The formula with its numbers in, and the result."""
        texts, result = self.written(digits), f"«{digits(self.value)}»"

        def factor(found: re.Match) -> str:
            text = texts[int(found[1] or found[2])]
            return f"({text})" if text.startswith("−") or (found[2] and "e" in text) else text

        worked = _AS_FACTOR.sub(factor, self.markup)
        worked = re.sub(r"‹(\d+)›", lambda found: texts[int(found[1])], worked)
        return " = ".join([self.symbol, *([] if worked in texts else [worked]), result])


def as_number(written: str) -> float:
    return float(written.replace("−", "-"))


def literal(value: float) -> str:
    """A number that a slip uses, and the question does not give."""
    return f"({float(np.nan_to_num(value))!r})"
