"""Dates as days since 1970, and times of day as hours."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import pairwise

import numpy as np

from bpviz.data.notation import DateOrder, Notation

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTHS = {
    name[:length]: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
_EPOCH = datetime(1970, 1, 1)
_NO_DATE = (math.nan, math.nan)
_USUAL_FIRST_YEAR = Notation().first_year
# A run of two-digit years is placed so that its middle falls before this year.
_LATEST_MIDDLE = 2040

_CLOCK = re.compile(
    r"(?P<h>\d\d?)(?::(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:[.,]\d+)?))?"
    r"|\.(?P<dot_m>[0-5]\d)\.(?P<dot_s>[0-5]\d))\s?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?:z|utc|gmt)?(?:(?P<zone>[-+]\d\d):?(?P<zone_m>\d\d)?)?",
    re.IGNORECASE,
)
_ZONE = re.compile(r":\d\d(?:[.,]\d+)? ?(?:utc|gmt)?([-+]\d\d):?(\d\d)?$", re.IGNORECASE)
_MOST_ZONES = 400
_TIMER = re.compile(r"-?\d{1,9}(?::[0-5]\d){1,2}(?:[.,]\d{1,9})?", re.ASCII)
_DATE_THEN_CLOCK = re.compile(r"(.{6,30}?\d日?)(?:T|,? +)(\d\d?[:.]\d\d.*)")
_COMPACT = re.compile(r"([12]\d{3})(\d\d)(\d\d)[T_ ](\d\d)(\d\d)(\d\d(?:\.\d+)?)?(Z|[-+]\d+)?")
_NAME = r"[^\W\d]{3,10}"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_MONTH_YEAR = re.compile(r"(?P<m>[^\W\d]{3})-(?P<y>\d\d)")  # as a spreadsheet writes Jan-95
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?P<y>[12]\d{3})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)",
        r"(?P<y>[12]\d{3})年(?P<m>\d\d?)月(?P<d>\d\d?)日",
        r"(?P<y>1[5-9]\d\d|2[01]\d\d)[-/M](?P<m>\d\d)",
        r"(?P<m>\d\d)[-/](?P<y>1[5-9]\d\d|2[01]\d\d)",
        r"(?P<either>\d\d?)([-/.])(?P<m>\d\d?)\2(?P<y>[12]\d{3}|\d\d)",
        rf"{_WEEKDAY}{_DAY}[-/ ]?(?P<m>{_NAME})\.?,?[-/ ]?(?P<y>\d{{4}}|\d\d)",
        rf"{_WEEKDAY}(?P<m>{_NAME})\.?[-/ ]{_DAY},?[-/ ](?P<y>\d{{4}}|\d\d)",
        rf"(?P<m>{_NAME})\.?[- ](?P<y>[12]\d{{3}})",
        r"(?P<y>[12]\d{3})[- ]?W(?P<week>\d\d)",
        r"(?P<y>[12]\d{3})[- ]?Q(?P<quarter>[1-4])",
        r"Q(?P<quarter>[1-4])[-/ ](?P<y>[12]\d{3})",
        _MONTH_YEAR.pattern,
    )
]


def is_moment(word: str) -> bool:
    """A date, a time of day, or a duration written like one."""
    return bool(_TIMER.fullmatch(word)) or not all(map(math.isnan, (*days(word), hours(word))))


@lru_cache(maxsize=2**17)
def hours(word: str) -> float:
    """A time of day, or NaN. One with an offset is moved to UTC."""
    clock = _CLOCK.fullmatch(word)
    if not clock or int(clock["h"]) > 24:
        return math.nan
    hour = int(clock["h"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    minutes = hour * 60 + int(clock["m"] or clock["dot_m"])
    if zone := clock["zone"]:
        minutes -= int(zone) * 60 + int(zone[0] + (clock["zone_m"] or "0"))
    seconds = float((clock["s"] or clock["dot_s"] or "0").replace(",", "."))
    return (minutes * 60 + seconds) / 3600


def days(word: str, first_year: int = _USUAL_FIRST_YEAR) -> tuple[float, float]:
    """A date if the day comes before the month, and if it comes after; NaN if it is none."""
    if len(word) > 60:
        return _NO_DATE
    if len(word) == 19 and word[4] == "-" and word[13] == word[16] == ":":
        with suppress(ValueError):
            number = (datetime.fromisoformat(word) - _EPOCH).total_seconds() / 86400
            return number, number
    if word[:8].isdecimal() and (compact := _COMPACT.fullmatch(word)):
        word = (
            "{}-{}-{}T{}:{}:".format(*compact.groups()) + (compact[6] or "00") + (compact[7] or "")
        )
    if parts := _DATE_THEN_CLOCK.fullmatch(word):
        day_first, month_first = _whole_days(parts[1], first_year)
        seconds = round(hours(parts[2]) * 3600, 6)
        return (day_first * 86400 + seconds) / 86400, (month_first * 86400 + seconds) / 86400
    return _whole_days(word, first_year)


def zones(words: Sequence[str], moments: np.ndarray) -> tuple[tuple[float, float], ...]:
    """For `Notation.zones`. Times from all over the world have none to speak of."""
    found = [_ZONE.search(word) for word in words[:20]]
    if not any(found) or not (real := np.flatnonzero(np.isfinite(moments))).size:
        return ()
    order = real[np.argsort(moments[real])]
    found = [_ZONE.search(words[at]) for at in order]
    offsets = np.array([int(z[1]) + int(z[1][0] + (z[2] or "0")) / 60 if z else 0 for z in found])
    changes = np.flatnonzero(np.diff(offsets, prepend=np.nan))
    pairs = zip(moments[order[changes]].tolist(), offsets[changes].tolist(), strict=True)
    return tuple(pairs) if len(changes) <= _MOST_ZONES else ()


def evener_order(both: np.ndarray) -> DateOrder | None:
    """The one order, if any, that puts dates such as 01/02/2015 at even steps."""
    both = both[np.isfinite(both).all(axis=1)]
    gaps = [np.diff(np.unique(own)) for own in both.T]
    by_day, by_month = (len(own) > 5 and own.max() < 4 * np.median(own) for own in gaps)
    return None if by_day == by_month else "dmy" if by_day else "mdy"


def certain_days(word: str) -> float:
    """A date that does not depend on the order of day and month, or NaN."""
    day_first, month_first = days(word.strip())
    return day_first if day_first == month_first else math.nan


def could_be_serial(values: np.ndarray) -> np.ndarray:
    return (values > 20_000) & (values < 70_000)


def has_short_years(words: Sequence[str]) -> bool:
    return any(year < 100 for year in _years(words))


def may_lack_years(words: Sequence[str]) -> bool:
    """Whether these are all like Mar-10, and nothing shows that the 10 is a year."""
    found = [parts for word in words if (parts := _MONTH_YEAR.fullmatch(word))]
    numbers = {int(parts["y"]) for parts in found}
    if len(found) < len(words) / 2 or not numbers <= set(range(1, 32)):
        return False
    # From row to row, a year stays while the month moves on.
    stays = sum(one["m"] == other["m"] for one, other in pairwise(found))
    return len(found) < 10 or len(numbers) >= 28 or stays > len(found) / 2


def first_year(words: Sequence[str]) -> int:
    """The first of the hundred years around these dates, whose two-digit years form one run."""
    years = sorted(_years(words))
    if full := [year for year in years if year >= 100]:
        return (full[0] + full[-1]) // 2 - 50
    if not years:
        return _USUAL_FIRST_YEAR
    # The run starts after the widest gap; of equal gaps, after the one nearest the latest year.
    gaps = zip([years[-1] - 100, *years], years, strict=False)
    last, start = max(gaps, key=lambda gap: (gap[1] - gap[0], -abs(gap[1] - 30)))
    length = 100 - (start - last)
    start += 2000
    while start + length / 2 >= _LATEST_MIDDLE:
        start -= 100
    return start - (99 - length) // 2


def _years(words: Sequence[str]) -> set[int]:
    whole = {parts[1] if (parts := _DATE_THEN_CLOCK.fullmatch(w)) else w for w in words}
    return {int(parts["y"]) for parts in map(_parts, whole) if parts}


def _parts(word: str) -> dict[str, str] | None:
    found = next(filter(None, (form.fullmatch(word) for form in _FORMS)), None)
    return found.groupdict() if found else None


@lru_cache(maxsize=4096)
def _whole_days(word: str, first_year: int) -> tuple[float, float]:
    if not (parts := _parts(word)):
        return _NO_DATE
    year = int(parts["y"])
    if year < 100:
        year = first_year + (year - first_year) % 100
    if "week" in parts:
        fourth = datetime(year, 1, 4)  # always in week 1
        monday = (fourth - _EPOCH).days - fourth.weekday() + 7 * (int(parts["week"]) - 1)
        return monday, monday
    if "quarter" in parts:
        parts["m"] = str(3 * int(parts["quarter"]) - 2)
    month = int(parts["m"]) if parts["m"].isdecimal() else _MONTHS.get(parts["m"].lower(), 0)
    if "either" in parts:
        first = int(parts["either"])
        return _day_number(year, month, first), _day_number(year, first, month)
    number = _day_number(year, month, int(parts.get("d", 1)))
    return number, number


def _day_number(year: int, month: int, day: int) -> float:
    try:
        return (datetime(year, month, day) - _EPOCH).days
    except ValueError:
        return math.nan
