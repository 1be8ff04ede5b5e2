"""Lengths of time: 26:06:00, 30:34, 1 day 02:06:00, 1h 30m and PT26H06M."""

import math
import re
from collections.abc import Sequence

from bpviz.data.notation import SECONDS, Form
from bpviz.data.reading import dates

_COLONS = re.compile(
    r"(?P<sign>-?)(?:(?P<days>\d{1,6}) ?d(?:ays?)?,? )?(?P<first>\d{1,9}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d{1,9})?",
    re.ASCII,
)
_IN_HOURS = re.compile(r"(?<![a-z])(hours?|hrs|h|hh)(?![a-z])", re.IGNORECASE)
_AMOUNT = r"(?:(\d{{1,9}}(?:[.,]\d{{1,9}})?) ?(?:{}) ?)?"
_SPELLED = re.compile(
    "P?{}T?{}{}{}".format(
        *map(_AMOUNT.format, ("d|days?", "h|hrs?|hours?", "m|mins?|minutes?", "s|secs?|seconds?"))
    ),
    re.ASCII | re.IGNORECASE,
)


def is_duration(word: str) -> bool:
    """Whether the word can only be a duration. A single part such as 5m or 3d could be something
    else, so it does not count."""
    spelled = _SPELLED.fullmatch(word)
    return bool(_COLONS.fullmatch(word) or (spelled and sum(map(bool, spelled.groups())) > 1))


def time_value(word: str, form: Form) -> float:
    """In the unit of `form`, which is also that of the first of two parts; NaN if it is no time."""
    if form != "minutes" and not math.isnan(hours := dates.hours(word)):
        return hours
    return _seconds(word, SECONDS[form]) / SECONDS[form]


def duration_form(name: str, words: Sequence[str]) -> Form:
    """Whether a cell such as 12:30 means hours and minutes, or minutes and seconds. It is the
    latter if there are fractions, or if the first part is too large for this column's hours."""
    found = list(filter(None, map(_COLONS.fullmatch, words)))
    pairs = [parts for parts in found if not parts["third"]]
    if not pairs or _IN_HOURS.search(name) or any(parts["days"] for parts in found):
        return "hours"
    most_hours = max((int(parts["first"]) for parts in found if parts["third"]), default=24)
    longest = max(int(parts["first"]) for parts in pairs)
    timed = any(parts["fraction"] for parts in pairs)
    return "minutes" if timed or most_hours < longest < 60 else "hours"


def _seconds(word: str, first_of_two: int) -> float:
    if parts := _COLONS.fullmatch(word):
        last = _amount((parts["third"] or parts["second"]) + (parts["fraction"] or ""))
        if parts["third"]:
            seconds = int(parts["first"]) * 3600 + int(parts["second"]) * 60 + last
        else:
            unit = 60 if parts["fraction"] else first_of_two  # only seconds have fractions
            seconds = (int(parts["first"]) * 60 + last) * unit / 60
        seconds += _amount(parts["days"]) * 86400
        return -seconds if parts["sign"] else seconds
    if (spelled := _SPELLED.fullmatch(word)) and any(spelled.groups()):
        amounts = zip(spelled.groups(), (86400, 3600, 60, 1), strict=True)
        return sum(_amount(text) * size for text, size in amounts)
    return math.nan


def _amount(text: str | None) -> float:
    return float(text.replace(",", ".")) if text else 0.0
