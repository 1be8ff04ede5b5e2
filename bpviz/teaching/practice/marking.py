"""Reading a typed number, and telling whether it comes of a formula, give or take rounding."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from bpviz.errors import InputError
from bpviz.teaching.practice.arithmetic import evaluate
from bpviz.teaching.practice.ledger import Place
from bpviz.teaching.practice.question import Question, Slip, as_number
from bpviz.teaching.walkthrough.document import Digits

_NUMBER = re.compile(
    r"([-+]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30}))(?:(?:e|[x×*·]10\^?)([-+]?\d{1,2}))?"
)
# Each is a share of an answer's distance from its anchor.
_OWN_ROUNDING, _ONE_FIGURE, _OF_A_STEP = 0.05, 0.01, 1 / 3
_CARRIED = 0.1  # the most that a mixture of roundings in the givens may add up to
_BETWEEN_LINES = 0.005  # for products and slopes that were rounded on the way


class Typed(NamedTuple):
    value: float
    unit: float  # of its last digit
    figures: int

    @classmethod
    def read(cls, text: str) -> "Typed":
        plain = "".join(unicodedata.normalize("NFKC", text).lower().split()).removeprefix("=")
        if not (found := _NUMBER.fullmatch(re.sub("[−–‐]", "-", plain).replace(",", "."))):
            raise InputError("Type one number, such as 0.38, −0,38 or 3.8e-4.")
        number = Decimal(f"{found[1]}e{found[2] or 0}")
        _, digits, power = number.as_tuple()
        return cls(float(number), 10.0 ** int(power), len(digits))


class Said(NamedTuple):
    """What a student may have in hand for an earlier number, besides the value that is shown."""

    value: float
    doubt: float = 0  # a calculator holds more digits than were typed


class Marker:
    """Holds one typed number against one question."""

    def __init__(
        self, question: Question, typed: Typed, digits: Digits, said: Mapping[Place, Said]
    ) -> None:
        self.question, self.typed, self.digits = question, typed, digits
        exact, shown = question.values, question.displayed(digits)
        held = [said.get(given.place) if given.place else None for given in question.givens]
        own = [
            np.array(
                [each.value if each else value for each, value in zip(held, base, strict=True)]
            )
            for base in (exact, shown)
        ]
        doubts = np.array([each.doubt if each else 0 for each in held])
        # Versions of the givens, a row each: those at hand, and as they may be rounded further.
        self._at_hand = np.array([exact, shown, *own])
        free = np.array([given.style is not Digits.given for given in question.givens])
        rounded = [
            *(each.round(decimals) for each in (exact, own[1]) for decimals in range(2, 9)),
            *(question.displayed(Digits(decimals)) for decimals in (2, 3)),  # as in the picture
            *([float(f"{value:.{figures}g}") for value in exact] for figures in (2, 3, 4)),
        ]
        self._rounded = np.where(free, np.array(rounded), exact)
        places = min(round(-np.log10(typed.unit)), 20)
        self._like_typed, coarsest = (
            np.where(free, exact.round(max(places, least)), exact) for least in (2, 3)
        )
        self._loose = np.array([*self._at_hand, own[0] - doubts, own[0] + doubts, coarsest])

    @property
    def is_anchor(self) -> bool:
        """0, or the weight as it was."""
        anchor = self.question.anchor
        return self.typed.value in (anchor, as_number(self.digits(anchor)))

    @property
    def is_blunt(self) -> bool:
        """Whether it has so few digits that it may fit a slip by chance."""
        return self.typed.unit > abs(self.question.value - self.question.anchor) / 20

    def is_right(self, loosely: bool) -> bool:
        as_shown = self.typed.value == as_number(self.digits(self.question.value))
        formulas = filter(None, (self.question.markup, self.question.also))
        return as_shown or any(self._fits(markup, loosely) for markup in formulas)

    def slip(self, loosely: bool) -> Slip | None:
        """The nearest that fits. One that lands within a digit of the right value is no slip."""
        values, found = self.question.values, []
        for slip in self.question.slips:
            value = float(evaluate(slip.markup, values))
            apart = abs(value - self.question.value) > self._rounding(self.question.value, 1.5)
            if apart and self._fits(slip.markup, loosely):
                found.append((abs(value - self.typed.value) // (self.typed.unit / 2), slip))
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def is_too_coarse(self) -> bool:
        """Whether rounding would explain it, but more of it than is fair."""
        markup, typed = self.question.markup, self.typed
        low, high = _span(markup, np.array([*self._loose, self._like_typed]))
        value, half = self.question.value, typed.unit / 2
        near = abs(typed.value - value) <= max(abs(value - self.question.anchor) / 2, typed.unit)
        return near and low - half <= typed.value <= high + half

    def _size(self, value: float) -> float:
        """Its distance from the anchor. A slip that gives the step alone has the step's size."""
        right, anchor = self.question.value, self.question.anchor
        return min(abs(value - anchor), max(abs(value), abs(right - anchor)))

    def _rounding(self, value: float, units: float) -> float:
        """So many units of the last typed digit, if that leaves enough of the value."""
        share = _OWN_ROUNDING if self.typed.figures > 1 else _ONE_FIGURE
        if self.question.anchor:
            share = _OF_A_STEP
        return min(units * self.typed.unit, share * self._size(value)) + 1e-13 * abs(value)

    def _fits(self, markup: str, loosely: bool) -> bool:
        exact, typed = float(evaluate(markup, self.question.values)), self.typed.value
        if not np.isfinite(exact):
            return False
        size, versions = self._size(exact), self._loose if loosely else self._at_hand
        span = np.clip(_span(markup, versions), exact - _CARRIED * size, exact + _CARRIED * size)
        further = np.atleast_1d(evaluate(markup, self._rounded.T))
        points = [
            *evaluate(markup, self._at_hand.T).flat,
            *further[np.abs(further - exact) <= _CARRIED * size],
        ]
        for low, high in span, *zip(points, points, strict=True):
            nearest = min(max(typed, low), high)
            cut_short = abs(typed) < abs(nearest)  # digits dropped, and not rounded
            allowed = self._rounding(nearest, 1 if loosely or cut_short else 0.5)
            if abs(typed - nearest) <= allowed + loosely * _BETWEEN_LINES * size:
                return True
        return False


def _span(markup: str, versions: np.ndarray) -> np.ndarray:
    """The least and the most that a formula gives, with each value from any version."""
    exact, lows, highs = versions[0], versions.min(axis=0), versions.max(axis=0)
    alone = np.eye(len(exact), dtype=bool)
    down, up = (evaluate(markup, np.where(alone, ends, exact).T) for ends in (lows, highs))
    corners = np.array([exact, np.where(up > down, lows, highs), np.where(up > down, highs, lows)])
    found = evaluate(markup, corners.T)
    return np.array([np.fmin.reduce(found, axis=None), np.fmax.reduce(found, axis=None)])
