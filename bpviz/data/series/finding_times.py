"""Which columns say when each row was recorded."""

from collections.abc import Collection

import numpy as np

from bpviz.data.guessing.identifiers import is_timestamp
from bpviz.data.guessing.profile import Profile, profiles_of, vocabulary
from bpviz.data.series.timing import Part, Timing, numbers_of
from bpviz.data.splitting.clocks import BIRTHS, DAYS, HOURS, MONTHS, YEARS, holds_dates
from bpviz.data.table import Table
from bpviz.errors import InputError

_QUARTERS = vocabulary("quarter qtr q quartal trimestre 季度")
_WEEKS = vocabulary("week wk kw woche semana semaine 周")
_COUNTS = vocabulary("t time period step week day hour month quarter seconds sec minute")


def find_timing(table: Table, named: int | None, passed: Collection[int]) -> Timing:
    """It starts from the `named` column, if there is one, and never uses those `passed` over."""
    profiles = [p for p in profiles_of(table) if p.position not in passed or p.position == named]
    starts = [(p, _part_of(p)) for p in profiles if named in (None, p.position)]
    if named is None:
        starts = [(p, part) for p, part in starts if _tells_time(p, part)]
        starts.sort(key=lambda start: (start[1] != "date", start[1] in ("year", "number")))
    if not starts:
        return Timing()
    first, kind = starts[0]
    if kind is None:
        raise InputError(
            f"'{first.column.name}' cannot order the rows in time; name a column of dates or "
            "numbers as time."
        )
    found: dict[Part, str] = {kind: first.column.name}

    def add(part: Part, names: frozenset[str], least: int, most: int) -> bool:
        for profile in (p for p in profiles if p is not first):
            form = profile.column.notation and profile.column.notation.form
            if profile.key in names or (part, form) == ("hour", "clock"):
                values = numbers_of(profile.column, part)[~profile.column.missing]
                if values.size and least <= values.min() < values.max() <= most:
                    found[part] = profile.column.name
                    return True
        return False

    daily = kind in ("date", "digits") and not (first.ordered % 1).any()
    if kind == "year":
        daily = add("month", MONTHS, 1, 12) and add("day", DAYS, 1, 31)
        if len(found) == 1:
            _ = add("quarter", _QUARTERS, 1, 4) or add("week", _WEEKS, 1, 53)
    if daily and first.unique_share < 1:
        add("hour", HOURS, 0, 24)
    return Timing(tuple(found.values()), tuple(found))


def _part_of(profile: Profile) -> Part | None:
    if profile.labelled:
        return "label" if np.isfinite(numbers_of(profile.column, "label")).mean() > 0.9 else None
    if profile.column.kind == "date":
        return "date"
    if holds_dates(profile):
        return "seconds" if is_timestamp(profile) else "digits"
    is_year = profile.key in YEARS and 1000 < profile.extent[0] < 2200
    if profile.key == "time" and 1600 < profile.extent[0] < profile.extent[1] < 2100:  # as R has it
        is_year = any(np.allclose(np.diff(profile.sample) * n, 1, atol=0.02) for n in (1, 4, 12))
    return "year" if is_year else "number"


def _tells_time(profile: Profile, part: Part | None) -> bool:
    """Unasked, a plain number must be named as a time and run one way."""
    if part is None or BIRTHS.intersection(profile.words) or profile.distinct < 2:
        return False
    if part != "number":
        return part not in ("digits", "seconds") or profile.position < len(profile.table.names) - 1
    steps = np.diff(profile.sample)
    one_way = max(np.mean(steps > 0), np.mean(steps < 0)) > 0.9
    return bool(one_way and (_COUNTS | YEARS).intersection(profile.words[:1]))
