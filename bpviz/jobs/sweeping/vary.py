"""The settings that a sweep varies, and how their values are written."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from bpviz.errors import InputError
from bpviz.settings import NAMES, as_text, label, make_settings, place

Vary = dict[str, tuple[Any, ...]]

# The other reading and data settings decide which rows are scored, or against what.
VARIABLE = tuple(
    name
    for name in NAMES
    if place(name).group in ("network", "training")
    or name in ("ignore", "use", "sentinels", "image", "scaling", "threshold")
    or name in ("target_coding", "target_transform", "non_negative", "lags", "season")
)
_BY_LAYER = ("hidden", "activation", "freeze")
_AUTOMATIC = "auto"
_NUMBER = r"((?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?)"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?:\.\.{_NUMBER})?")
_MOST_VALUES = 1000


def parse_vary(*texts: str) -> Vary:
    """From `hidden=4,8,8-8` and the like, one text for each setting."""
    values: dict[str, list[str]] = {}
    for text in texts:
        name, equals, listed = text.partition("=")
        if not equals:
            raise InputError(f"Write a setting and its values, as hidden=4,8,16, not '{text:.60}'.")
        name = re.sub(r"[-\s]+", "_", name.strip(" -").lower())
        values.setdefault(name, []).extend(_split(listed))
    return checked(values)


def vary_text(name: str, values: Iterable[Any]) -> str:
    """The text that `parse_vary` reads as these values."""
    joint = "-" if name in _BY_LAYER else "+"
    words = (_AUTOMATIC if v is None else as_text(v).replace(",", joint) for v in values)
    return f"{name}={','.join(words)}"


def checked(vary: Mapping[str, Any]) -> Vary:
    """Each setting's values, parsed as the settings parse them, without repeats."""
    result = {}
    for name, values in vary.items():
        make_settings(**{name: None})  # refuses an unknown name
        if name == "seed":
            raise InputError("A sweep varies the seed itself. Give the number of seeds instead.")
        if name not in VARIABLE:
            raise InputError(
                f"{label(name)} cannot vary in a sweep: the runs would not be scored on the same "
                "rows and targets. Make one sweep for each value."
            )
        if isinstance(values, str) or not isinstance(values, Iterable):
            values = _split(str(values))
        values = (one for value in values for one in _spelt_out(value))
        result[name] = tuple(dict.fromkeys(_value(name, value) for value in values))
        if not result[name]:
            raise InputError(f"Give {name} at least one value to try.")
    return result


def _spelt_out(value: Any) -> list[Any]:
    """`3..12` is each whole number, `0..1..0.25` has a step, and `0.001..0.1` goes by 1 and 3."""
    if not (isinstance(value, str) and (match := _RANGE.fullmatch(value.replace(" ", "")))):
        return [value]
    low, high, step = (Decimal(part or 0) for part in match.groups())
    whole = all(part.isdigit() for part in match.groups()[:2])
    if not (step or whole) and 0 < low * 10 <= high:
        decades = range(low.adjusted(), min(high.adjusted(), low.adjusted() + _MOST_VALUES) + 1)
        rounds = (Decimal(digit).scaleb(power) for power in decades for digit in (1, 3))
        values = [low, *(each for each in rounds if low < each < high), high]
    else:
        step = step or (Decimal(1) if whole else (high - low) / 4)
        if not (low < high and 0 < (count := (high - low) / step) < _MOST_VALUES):
            raise InputError(
                f"The range {value} should rise, and hold at most {_MOST_VALUES} values. "
                "A step goes last, as in 10..200..10."
            )
        values = [low + at * step for at in range(int(count) + 1)]
    return [f"{each.normalize():f}" for each in values]


def _split(listed: str) -> list[str]:
    return [word.strip() for word in listed.split(",") if word.strip()]


def _value(name: str, value: Any) -> Any:
    if value is None or (isinstance(value, str) and value.lower() == _AUTOMATIC):
        return None
    if isinstance(value, str) and name in _BY_LAYER:
        words = re.split(r"(?<=\w)[-+](?!relu)|(?<!leaky)[-+](?=relu)", value.lower())
        value = [
            word.replace("x", ",") if word[:1].isdigit() else word.replace("y-r", "y_r")
            for word in words
        ]
    elif isinstance(value, str) and name in ("ignore", "use", "initial_weights"):
        value = () if value.lower() == "none" else value.split("+")
    return getattr(make_settings(**{name: value}), name)
