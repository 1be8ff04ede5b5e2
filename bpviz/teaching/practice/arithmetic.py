"""Works out a formula from its markup, so that what is marked is the very formula that is shown.

`‹0›`, `‹1›`, … stand for the values, which may be arrays.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Values = Sequence[Any] | np.ndarray

_TOKEN = re.compile(r"‹\d+›|[\d.]+(?:e[-+]?\d+)?|[a-z]+|[\^√]\{|\S")
_CONSTANTS = {"e": np.e, "π": np.pi}
_FUNCTIONS: dict[str, Callable] = {"tanh": np.tanh, "ln": np.log, "max": np.maximum}
_BRACKETS: dict[str, Callable] = {
    "(": np.asarray, "[": np.asarray, "√{": np.sqrt, "∣": np.abs, "⟦": np.divide,
}  # fmt: skip
# From those that bind loosest.
_OPERATORS: tuple[dict[str, Callable], ...] = (
    {">": lambda left, right: 1.0 * (left > right)},
    {"+": np.add, "−": np.subtract},
    {"·": np.multiply, "/": np.divide},
)


def evaluate(markup: str, values: Values) -> np.ndarray:
    """Where the formula has no value, the result is NaN or infinite."""
    with np.errstate(all="ignore"):
        return np.asarray(_Reader(markup, values).expression(), float)


class _Reader:
    def __init__(self, markup: str, values: Values) -> None:
        self.left, self.values = ["", *reversed(_TOKEN.findall(markup))], values

    def expression(self, level: int = 0) -> Any:
        if level == len(_OPERATORS):
            return self._factor()
        result = self.expression(level + 1)
        while self.left[-1] in _OPERATORS[level]:
            result = _OPERATORS[level][self.left.pop()](result, self.expression(level + 1))
        return result

    def _factor(self) -> Any:
        token = self.left.pop()
        if token in "−-":
            return -self._factor()
        result = self._atom(token)
        if self.left[-1] == "^{":
            self.left.pop()
            return np.power(result, *self._enclosed())
        return result

    def _atom(self, token: str) -> Any:
        if token in _BRACKETS:
            return _BRACKETS[token](*self._enclosed())
        if token in _FUNCTIONS:
            self.left.pop()
            return _FUNCTIONS[token](*self._enclosed())
        if token.startswith("‹"):
            return self.values[int(token[1:-1])]
        return _CONSTANTS[token] if token in _CONSTANTS else float(token)

    def _enclosed(self) -> list[Any]:
        """The expressions up to the closing bracket: arguments, or the parts of a fraction."""
        parts = [self.expression()]
        while self.left.pop() in (",", "|"):
            parts.append(self.expression())
        return parts
