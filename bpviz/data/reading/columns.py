"""Deciding what each column holds."""

import re
from collections import Counter
from functools import cached_property
from itertools import islice

import numpy as np

from bpviz.data.notation import DateOrder, Form, Kind, Mark, Notation
from bpviz.data.reading import dates, durations, units
from bpviz.data.reading.grid import Cells
from bpviz.data.reading.numbers import MISSING, Numbers, agreed_mark, is_no_value, is_number, parse

_PADDED_CODE = re.compile(r"0\d{4,}")
_FIRST_INEXACT = 2**53
_DATE_NAME = re.compile(r"(?<![a-z])(date|datetime|datum|fecha|дата)(?![a-z])|日期", re.IGNORECASE)
_CALENDAR = re.compile(rf"day|week|month|{_DATE_NAME.pattern}", re.IGNORECASE)
_FEW_LEVELS = 10


class Reading:
    """What the cells of one column could be. What is `stored` about them is not guessed again.

    `form` is labels, date, or the form of a notation.
    """

    def __init__(
        self,
        name: str,
        cells: Cells,
        kind: Kind | None,
        markers: set[str],
        stored: Notation | None = None,
        may_guess: bool = True,
    ) -> None:
        self.name, self.cells, self.kind = name, cells, kind
        self.stored, self.may_guess = stored, may_guess
        self.markers = markers.union(stored.markers if stored else ())
        self.counts = cells.counts()
        gaps = MISSING.difference(stored.real_words if stored else ()) | self.markers
        self.missing = np.array([word in gaps for word in cells.words], bool)
        self.no_value = self.missing | np.array(list(map(is_no_value, cells.words)), bool)
        self.filled = self.counts * ~self.no_value
        # A glance at some of the words spares parsing a million names as numbers.
        self.some = _spread_sample(cells.words, 200)
        self.mixes_units = False
        self.time_form: Form = stored.form if stored else "clock"
        self.form = self._form()

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.cells.words, self.filled)

    @cached_property
    def units(self) -> dict[str, int]:
        if self.stored:
            return self.stored.units
        shown = units.units_shown(self.numbers, self.filled)
        return shown if self.may_guess else dict(islice(shown.items(), 1))

    @cached_property
    def powers(self) -> np.ndarray:
        bare = bool(self.stored) or units.are_bare_numbers_clear(self.units)
        return units.powers(self.numbers, units.accepted_units(self.name, self.units), bare)

    @cached_property
    def first_year(self) -> int:
        if self.stored or not self.may_guess:
            return (self.stored or Notation()).first_year
        # Only a column that has short years needs every one of its years looked at.
        return dates.first_year(_spread_sample(self.cells.words, 2000))

    @cached_property
    def days(self) -> np.ndarray:
        """Shape (words, 2): with the day first, and with the month first."""
        first_year = self.first_year
        days = np.array([dates.days(word, first_year) for word in self.cells.words]).reshape(-1, 2)
        return np.where(self.no_value[:, None], np.nan, days)

    @property
    def shown_mark(self) -> Mark | None:
        return agreed_mark(self.numbers.votes)

    @property
    def order_votes(self) -> Counter[str]:
        """How many cells can have only the day first, and only the month first."""
        no_day_first, no_month_first = np.isnan(self.days).T
        return Counter(
            dmy=int(self.filled[no_month_first & ~no_day_first].sum()),
            mdy=int(self.filled[no_day_first & ~no_month_first].sum()),
        )

    @property
    def shown_order(self) -> DateOrder | None:
        """The order of day and month, where dates such as 25/02/2024 leave no doubt."""
        dmy, mdy = map(bool, self.order_votes.values())
        if dmy == mdy:
            return None
        return "dmy" if dmy else "mdy"

    @cached_property
    def times(self) -> np.ndarray:
        return np.array([durations.time_value(word, self.time_form) for word in self.cells.words])

    def _form(self) -> str:
        if self.kind in ("category", "text"):
            return "labels"
        if self.stored:
            return "date" if self.kind == "date" else self.stored.form
        if self.kind != "number" and _CALENDAR.search(self.name) and self._are_serials():
            return "serial"
        if self.kind == "date":
            return "date"
        some = self.some
        # If some cells are durations such as `1h 30m`, then `45m` means minutes and not metres.
        timed = any(word.endswith("m") and durations.is_duration(word) for word in some)
        numeric = len(some) == len(self.cells.words) or self._ready or any(map(is_number, some))
        if numeric and not timed:
            if self._mostly(self.numbers.valid & ~np.isnan(self.powers), self._ready):
                is_label = self.kind is None and (self._is_code() or self._is_banded())
                return "labels" if is_label else "plain"
            self.mixes_units = self._mostly(self.numbers.valid, self._ready)
        return self._moment_form() or ("plain" if self.kind else "labels")

    def _moment_form(self) -> str | None:
        moments = list(filter(dates.is_moment, self.some))
        # 10.11.12 could be either, but a column of dates seldom passes as times throughout.
        if any(np.isnan(durations.time_value(word, "clock")) for word in moments):
            is_date = self.kind is None and self._mostly(~np.isnan(self.days).all(axis=1))
            return "date" if is_date and not dates.may_lack_years(self.cells.words[:400]) else None
        if not moments and not any(map(durations.is_duration, self.some)):
            return None
        lengths = (word for word in self.cells.words if np.isnan(dates.hours(word)))
        if (self.may_guess or not self.kind) and any(map(durations.is_duration, lengths)):
            self.time_form = durations.duration_form(self.name, self.cells.words)
        return self.time_form if self._mostly(~np.isnan(self.times)) else None

    @property
    def _ready(self) -> int:
        numbers = self.cells.numbers
        return 0 if numbers is None else int(np.count_nonzero(numbers == numbers))

    def _mostly(self, valid: np.ndarray, ready: int = 0) -> bool:
        """Whether the other words are strays, rather than classes such as 2, 3, 4 and `more`."""
        stray = ~valid & ~self.no_value
        good = ready + self.filled[valid].sum()
        bad = self.counts[stray].sum()
        if not good:
            return bool(self.missing.all())
        varied = ready or valid.sum() > _FEW_LEVELS
        return bool(
            bad <= 0.1 * (good + bad)
            or (bad == 1 and good > 1)
            or (varied and stray.sum() <= 5 and good > bad)
        )

    def _are_serials(self) -> bool:
        """Whether all are day numbers, as a spreadsheet writes dates that lost their format."""
        filled = (
            word for word, gap in zip(self.cells.words, self.no_value, strict=True) if not gap
        )
        values = np.array([parse(word).either for word in islice(filled, 1000)])
        if self.cells.numbers is not None:
            values = np.append(values, self.cells.numbers[~np.isnan(self.cells.numbers)])
        # Amounts such as daily sales can be as large as day numbers. So the column must also be
        # named like a date, or rise from row to row.
        named = _DATE_NAME.search(self.name) or (len(values) > 10 and _rise_by_days(values))
        return len(values) > 0 and bool(named and dates.could_be_serial(values).all())

    def _is_code(self) -> bool:
        """Digits that name something: too many for a float, or padded like a postcode."""
        odd = [self.cells.words[at] for at in np.flatnonzero(~self.numbers.plain & ~self.no_value)]
        if not odd:
            return False
        words = [self.cells.words[at] for at in np.flatnonzero(self.numbers.valid & ~self.no_value)]
        if not all(map(str.isdecimal, words)):
            return False
        padded = any(map(_PADDED_CODE.fullmatch, odd)) and len(set(map(len, words))) == 1
        return padded or any(float(word) >= _FIRST_INEXACT for word in words)

    def _is_banded(self) -> bool:
        """Classes such as 1, 2, 3 and >3, rather than measurements of which some met a limit."""
        numbers = self.numbers
        if not (limits := numbers.signs.astype(bool) & ~self.no_value).any():
            return False
        exact = numbers.valid & ~limits & ~self.no_value
        values = np.fmin(numbers.point, numbers.comma)[exact]
        if self.cells.numbers is not None:
            values = np.append(values, self.cells.numbers[~np.isnan(self.cells.numbers)])
        levels, rows = len(np.unique(values)), self._ready + self.filled[exact].sum()
        return levels <= min(_FEW_LEVELS, rows / 2) and not (values % 1).any()


def _rise_by_days(values: np.ndarray) -> bool:
    return bool(np.isin(np.diff(values), (0, 1, 2, 3, 7, 28, 29, 30, 31)).mean() > 0.9)


def _spread_sample(words: list[str], most: int) -> list[str]:
    return words[:: len(words) // most + 1]
