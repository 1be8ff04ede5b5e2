"""What the user asks for, and the reading of its parts."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from bpviz.analysis.score_text import number
from bpviz.data.encoder import Encoder
from bpviz.data.features import Source
from bpviz.data.names import label_key, loose_labels
from bpviz.data.reading.dates import certain_days
from bpviz.data.selection import select
from bpviz.data.table import Column
from bpviz.data.wording import quoted
from bpviz.errors import InputError

Span = tuple[float, float]  # an open end is infinite

_MOST_ANSWERS = 20


@dataclass(frozen=True)
class Question:
    """Its parts are as they were given: Python values, or text as the command line has it."""

    aim: Any = "max"
    limits: Mapping[str, Any] = field(default_factory=dict)
    sums: Mapping[Any, Any] = field(default_factory=dict)
    target: Any = None  # one of several targets, or a class
    leave_data: bool = False
    whole: Any = None  # the inputs that are whole numbers, if not those that the data show
    count: int = 3
    seed: int = 0

    def __post_init__(self) -> None:
        for name, example in ("limits", '{"age": 28}'), ("sums", '{"a+b+c": 100}'):
            if not isinstance(getattr(self, name), Mapping):
                raise InputError(f"Give {name} as a dict, such as {example}.")
        if not (isinstance(self.count, Integral) and 1 <= self.count <= _MOST_ANSWERS):
            raise InputError(f"Ask for 1 to {_MOST_ANSWERS} answers, not {self.count!r}.")
        if not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise InputError(f"The seed must be a whole number, 0 or more, not {self.seed!r}.")


def input_named(name: Any, encoder: Encoder) -> int:
    """Its position among the encoder's inputs."""
    columns, inputs = list(encoder.columns), [source.name for source in encoder.inputs]
    found = [columns[at] for at in select([str(name)], columns)]
    if len(found) != 1 or found[0] not in inputs:
        raise InputError(f"'{name}' is not an input. The inputs are {quoted(inputs, 12)}.")
    return inputs.index(found[0])


def inputs_named(names: Any, encoder: Encoder) -> list[int]:
    """From a list, or from text such as `a+b+c`. A name may itself hold a plus sign."""
    if not isinstance(names, str):
        return [input_named(name, encoder) for name in _as_list(names)]
    known = {name.casefold() for name in encoder.columns}
    parts, found = names.split("+"), []
    while parts:
        joined = ["+".join(parts[:count]).strip().casefold() for count in range(1, len(parts) + 1)]
        count = max((at for at, name in enumerate(joined, 1) if name in known), default=1)
        found.append(input_named("+".join(parts[:count]), encoder))
        del parts[:count]
    return found


def named_values(texts: Iterable[str], encoder: Encoder, form: str) -> dict[str, str]:
    """From texts such as `age=28` or `cement<400`. Either side may itself hold such a sign."""
    found: dict[str, str] = {}
    for text in texts:
        cuts = [sign.start() for sign in re.finditer("[<>≤≥]=?|=", text)]
        if not cuts:
            raise InputError(f"Write {form}, not '{text}'.")
        known = (at for at in cuts if text[:at].strip() in encoder.columns)
        cut = next(known, next((at for at in reversed(cuts) if text[at] == "="), cuts[-1]))
        if (name := text[:cut].strip()) in found:
            raise InputError(f"'{name}' is given twice. Give both ends at once, as in 100..400.")
        found[name] = text[cut:].removeprefix("=")
    return found


def span_from(given: Any, what: str, kind: str = "number") -> Span:
    """From a value, a pair, or text such as `100..400` or `<400`. None leaves an end open."""
    ends = _ends_in(given) if isinstance(given, str) else _as_list(given)
    if len(ends) not in (1, 2) or (len(ends) == 1 and _is_open(ends[0])):
        raise InputError(f"Give {what} one value, or a low and a high one, not {given!r}.")
    low, high = (
        beyond if _is_open(end) else value_from(end, what, kind)
        for end, beyond in ((ends[0], -math.inf), (ends[-1], math.inf))
    )
    if low > high or low == math.inf or high == -math.inf:
        raise InputError(f"No value of {what} lies from {ends[0]} up to {ends[-1]}.")
    return low, high


def value_from(given: Any, what: str, kind: str = "number") -> float:
    """A number, or a date as days."""
    text, value = str(given).strip().replace("−", "-"), math.nan
    with suppress(ValueError):
        value = certain_days(text) if kind == "date" else float(text)
    if math.isnan(value):
        wanted = "a date such as 2024-03-31" if kind == "date" else "a number such as 12.5"
        ranged = kind == "number" and re.fullmatch(r"([\d.]+) ?(?:[-–:]|to) ?([\d.]+)", text)
        hint = f" A range is written {ranged[1]}..{ranged[2]}." if ranged else ""
        raise InputError(f"{what[0].upper()}{what[1:]} must be {wanted}, not '{text:.30}'.{hint}")
    return value


def labels_from(given: Any, source: Source) -> list[int]:
    """The positions of one category, of a list, or of text such as `oak,ash`."""
    words = [given] if isinstance(given, str) else _as_list(given)
    if isinstance(given, str) and label_at(given, source.labels) is None:
        words = given.split(",")
    found = [label_at(word, source.labels) for word in words]
    if not found or None in found:
        raise InputError(
            f"'{source.name}' cannot be {given!r}: choose from {quoted(source.labels, 12)}."
        )
    return sorted({at for at in found if at is not None})


def label_at(word: Any, labels: tuple[str, ...]) -> int | None:
    label = str(word) if str(word) in labels else loose_labels(labels).get(label_key(str(word)))
    return None if label is None else labels.index(label)


def value_text(value: float, source: Source) -> str:
    if source.kind == "number":
        closeness = abs(value) / (source.high - source.low or abs(value) or 1)
        return number(value, 4 + int(math.log10(min(max(3 * closeness, 1), 1e8))))
    cell = np.array([value], np.int32 if source.kind == "category" else float)
    return Column(source.name, source.kind, cell, source.labels).text(0)


def _ends_in(text: str) -> list[str]:
    if side := re.fullmatch(r"\s*([<>≤≥])=?(.+)", text):
        return ["", side[2]] if side[1] in "<≤" else [side[2], ""]
    return re.split(r"\.{2,}|…", text)


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) else [given]


def _is_open(end: Any) -> bool:
    return end is None or not str(end).strip()
