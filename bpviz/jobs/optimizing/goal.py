"""The answer that is wanted, as a cost to bring down."""

import math
from dataclasses import dataclass

import numpy as np

from bpviz.data.encoder import Encoder
from bpviz.data.wording import quoted
from bpviz.errors import InputError
from bpviz.jobs.optimizing.question import Question, label_at, value_from

_SIGNS = {"max": -1.0, "min": 1.0}
_ROUNDED = 0.01  # the breadth of the curve that rounds off the V of a wanted value
_LEAST_SHARE, _MOST_SHARE = 1e-30, 1 - 1e-6


@dataclass(frozen=True)
class Goal:
    at: int  # the target, or the class
    title: str
    of_class: bool
    sign: float = 0  # of the cost, for the most or the least
    value: float | None = None

    @classmethod
    def of(cls, question: Question, encoder: Encoder) -> "Goal":
        aim, target, of_class = str(question.aim).strip(), question.target, bool(encoder.classes)
        if of_class and target is None and aim.lower() not in _SIGNS:
            aim, target = "max", aim  # it can only be a class
        at = _answer_named(target, encoder)
        title = f"p({encoder.classes[at]})" if of_class else encoder.targets[at]
        if aim.lower() in _SIGNS:
            return cls(at, title, of_class, _SIGNS[aim.lower()])
        value = value_from(aim, "the aim, if it is not max or min,")
        if not (0 <= value <= 1 if of_class else math.isfinite(value)):
            raise InputError(f"{title} cannot be {aim}.")
        return cls(at, title, of_class, value=value)

    def level(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The answers on the scale of the search, and its slope. A probability is too flat near
        its ends, so it becomes log odds."""
        if not self.of_class:
            return values, np.ones_like(values)
        share = values.clip(_LEAST_SHARE, _MOST_SHARE)
        return np.log(share / (1 - share)), (share == values) / (share * (1 - share))

    def cost(self, values: np.ndarray, unit: float) -> tuple[np.ndarray, np.ndarray]:
        """And its slope by the answer. `unit` is the usual spread of the levels."""
        levels, slopes = self.level(values)
        if self.value is None:
            return self.sign * levels / unit, self.sign * slopes / unit
        miss = (levels - self.level(np.array([self.value]))[0]) / unit
        size = np.hypot(miss, _ROUNDED)
        return size - _ROUNDED, miss / size * slopes / unit


def _answer_named(name: object, encoder: Encoder) -> int:
    names = encoder.answer_names
    at = 0 if name is None and len(names) == 1 else None if name is None else label_at(name, names)
    if at is None:
        kind = "class" if encoder.classes else "target"
        fault = f"Say which {kind} to aim at" if name is None else f"There is no {kind} '{name}'"
        raise InputError(f"{fault}: set the target to one of {quoted(names, 12)}.")
    return at
