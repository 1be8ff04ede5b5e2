"""When two spellings are one column's name, or one label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from bpviz.data.notation import same_unit, split_name

# Longer runs of digits are identifiers, which a float could not tell apart.
DECIMAL = re.compile(r"[-+]?(?=[0-9.]{1,15}$)(?:[0-9]+\.?[0-9]*|\.[0-9]+)")


def folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).casefold().split())


def label_key(label: str) -> str | float:
    """Labels with one key differ only in case, in spaces, or as 1 does from 01."""
    text = folded(label)
    return float(text) if DECIMAL.fullmatch(text) else text


def loose_labels(labels: Sequence[str]) -> dict[str | float, str]:
    """The label for each key. A key that fits two labels fits neither."""
    keys = list(map(label_key, labels))
    counts = Counter(keys)
    return {key: label for key, label in zip(keys, labels, strict=True) if counts[key] == 1}


def by_name(present: Sequence[str], wanted: Sequence[str]) -> dict[str, int]:
    """The position in `present` of each wanted name that is there."""
    others = {name: at for at, name in enumerate(present)}
    found = {name: others.pop(name) for name in wanted if name in others}
    absent = [name for name in wanted if name not in found]
    # A spelling that fits two columns fits neither.
    counts = Counter(map(_column_key, [*others, *absent]))
    loose = {_column_key(name): name for name in others}
    for name in absent:
        other = loose.get(key := _column_key(name))
        if other and counts[key] == 2 and not _differ_in_size(name, other):
            found[name] = others[other]
    return found


def in_other_unit(present: Sequence[str], name: str) -> str | None:
    """Such as `weight (lb)`, for the name `weight (kg)` or `weight`."""
    stem = _column_key(split_name(name)[0])
    parts = zip(present, map(split_name, present), strict=True)
    return next((other for other, (own, unit) in parts if unit and _column_key(own) == stem), None)


def layouts(names: Sequence[str], inputs: Sequence[str], targets: Sequence[str]) -> list[list[str]]:
    """What rows without a header may hold: with or without targets and ignored columns."""
    every = set(names)
    choices = every, every - set(targets), {*inputs, *targets}, set(inputs)
    return [[name for name in names if name in kept] for kept in choices]


def _column_key(name: str) -> str:
    return "".join(name.replace("_", " ").split()).casefold()


def _differ_in_size(name: str, other: str) -> bool:
    one, two = split_name(name)[1], split_name(other)[1]
    return one.casefold() == two.casefold() and not same_unit(one, two)
