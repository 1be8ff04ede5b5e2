"""Deciding what each column holds, and converting it."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from bpviz.data.reading import dates
from bpviz.data.reading.grid import Cells, Grid, cell_text
from bpviz.data.reading.labels import label_column
from bpviz.data.reading.numbers import MISSING, Numbers, agreed_mark, is_no_value, is_number, parse
from bpviz.data.table import Column, DateOrder, Kind
from bpviz.errors import InputError
from bpviz.settings import Settings

_PADDED_CODE = re.compile(r"0\d{4,}")
_FIRST_INEXACT = 2**53
_DATE_NAME = re.compile(r"(?<![a-z])(date|datetime|datum|fecha|дата)(?![a-z])|日期", re.IGNORECASE)
_SERIAL_OF_1970 = 25_569


def user_markers(settings: Settings) -> set[str]:
    """The `missing` setting, where "-200,-999" is two markers and "-9,9" is one."""
    return {
        marker.strip()
        for item in settings.missing
        for marker in ([item] if parse(item).plain and "-" in item else item.split(","))
    }


def marker_values(settings: Settings) -> list[float]:
    """Those of the user's markers that are numbers."""
    values = {parse(marker).either for marker in user_markers(settings)}
    return sorted(value for value in values if not np.isnan(value))


class Reading:
    """What the cells of one column could be."""

    def __init__(self, name: str, cells: Cells, kind: Kind | None, markers: set[str]) -> None:
        self.name, self.cells, self.kind = name, cells, kind
        self.counts = cells.counts()
        self.missing = np.array([word in MISSING or word in markers for word in cells.words], bool)
        self.no_value = self.missing | np.array(list(map(is_no_value, cells.words)), bool)
        self.form = self._form()

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.cells.words, self.counts * ~self.no_value)

    @cached_property
    def days(self) -> np.ndarray:
        """Shape (words, 2): with the day first, and with the month first."""
        days = np.array([dates.days(word) for word in self.cells.words]).reshape(-1, 2)
        return np.where(self.no_value[:, None], np.nan, days)

    @cached_property
    def hours(self) -> np.ndarray:
        return np.array([dates.hours(word) for word in self.cells.words])

    def _form(self) -> str:
        if self.kind in ("category", "text"):
            return "labels"
        if self.kind != "number" and _DATE_NAME.search(self.name) and self._are_serials():
            return "serial"
        if self.kind == "date":
            return "date"
        # A glance at some of the words spares parsing a million names as numbers.
        words = self.cells.words
        some = words[:: len(words) // 200 + 1]
        numeric = len(some) == len(words) or self._ready or any(map(is_number, some))
        if numeric and self._mostly(self.numbers.valid, self._ready):
            return "labels" if self.kind is None and self._is_code() else "number"
        moments = list(filter(dates.is_moment, some))
        # 10.11.12 could be either, but a column of dates seldom passes as times throughout.
        if moments and not np.isnan(list(map(dates.hours, moments))).any():
            if self._mostly(~np.isnan(self.hours)):
                return "time"
        elif moments and self.kind is None and self._mostly(~np.isnan(self.days).all(axis=1)):
            return "date"
        return "number" if self.kind else "labels"

    @property
    def _ready(self) -> int:
        numbers = self.cells.numbers
        return 0 if numbers is None else int(np.count_nonzero(numbers == numbers))

    def _mostly(self, valid: np.ndarray, ready: int = 0) -> bool:
        """Whether the other words are strays, rather than classes such as 2, 3, 4 and `more`."""
        stray = ~valid & ~self.no_value
        good = ready + self.counts[valid & ~self.no_value].sum()
        bad = self.counts[stray].sum()
        if not good:
            return bool(self.missing.all())
        varied = ready or valid.sum() > 10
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
        return len(values) > 0 and bool(((values > 20_000) & (values < 70_000)).all())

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


class Converter:
    """Converts columns, letting the whole file settle what one column leaves open."""

    def __init__(self, grid: Grid, readings: list[Reading], settings: Settings) -> None:
        self.grid, self.settings = grid, settings
        votes = sum((r.numbers.votes for r in readings if r.form == "number"), Counter[str]())
        self.mark = settings.decimal or agreed_mark(votes) or grid.shown_mark
        orders = {_shown_order(r) for r in readings if r.form == "date"} - {None}
        self.order = settings.date_order or (orders.pop() if len(orders) == 1 else None)
        self.markers = marker_values(settings)
        grid.dialect = replace(grid.dialect, decimal=self.mark or ".", date_order=self.order)
        if len(readings) == 1 and self.mark == ",":
            grid.dialect = replace(grid.dialect, separator=";")

    def column(self, reading: Reading) -> Column:
        if reading.form == "labels":
            return self._labels(reading)
        if reading.form == "date":
            return self._valued(reading, "date", self._days(reading), "a date")
        if reading.form == "serial":
            self.grid.notices.append(f"{cell_text(reading.name)} is read as a spreadsheet's dates.")
            column = self._valued(reading, "date", self._numbers(reading), "a date")
            return replace(column, values=column.values.astype(float) - _SERIAL_OF_1970)
        if reading.form == "time":
            self.grid.notices.append(f"{cell_text(reading.name)} is a time of day, read as hours.")
            return self._valued(reading, "number", reading.hours, "a time")
        if reading.numbers.unit == "%":
            self.grid.notices.append(f"In {cell_text(reading.name)}, 50% is read as 0.5.")
        return self._valued(reading, "number", self._numbers(reading), "a number")

    def _labels(self, reading: Reading) -> Column:
        if reading.cells.numbers is not None:
            cells = reading.cells.as_words(self.grid.dialect.decimal)
            reading = Reading(reading.name, cells, reading.kind, user_markers(self.settings))
        notices = self.grid.notices
        return label_column(reading.name, reading.cells, reading.missing, reading.kind, notices)

    def _numbers(self, reading: Reading) -> np.ndarray:
        numbers = reading.numbers
        mark = self.settings.decimal or agreed_mark(numbers.votes)
        mark = mark or (None if numbers.votes.total() else self.mark)
        doubtful = np.flatnonzero(numbers.ambiguous & ~reading.no_value)
        if not mark and len(doubtful):
            commas = [at for at in doubtful if "," in reading.cells.words[at]]
            cell = self._cell(reading, int((commas or doubtful)[0]))
            if commas or self.grid.dialect.separator == ";":
                raise InputError(
                    f"{cell} could have a decimal mark or a thousands separator; set decimal to "
                    "'.' or ','."
                )
            self.grid.notices.append(
                f"{cell} is read with a decimal point; if it marks thousands, set decimal to ','."
            )
            self.mark = "."
        return numbers.values(mark or ".", strict=self.settings.decimal is not None)

    def _days(self, reading: Reading) -> np.ndarray:
        day_first, month_first = reading.days.T
        order = self.settings.date_order or _shown_order(reading)
        differ = ~np.isnan(reading.days).all(axis=1) & (day_first != month_first)
        if not order and differ.any():
            if self.order and not np.isnan(reading.days[differ]).any():
                order = self.order
            else:
                raise InputError(
                    f"{self._cell(reading, int(differ.argmax()))} does not settle whether dates "
                    "start with the day or the month; set date_order to dmy or mdy."
                )
        return month_first if order == "mdy" else day_first

    def _valued(self, reading: Reading, kind: Kind, per_word: np.ndarray, what: str) -> Column:
        cells = reading.cells
        stray = np.isnan(per_word) & ~reading.no_value & (reading.counts > 0)
        if stray.any():
            others = reading.counts[stray].sum() - 1
            self.grid.notices.append(
                f"{self._cell(reading, int(stray.argmax()))} is not {what}, so it counts as missing"
                + (f", as do {others:,} more in that column." if others else ".")
            )
        values = cells.numbers
        if values is None or cells.codes is not None:
            values = cells.spread(np.where(reading.no_value, np.nan, per_word), np.nan)
            if cells.numbers is not None:
                values = np.where(cells.codes == -1, cells.numbers, values)
        if kind == "number":
            values = self._finite(reading.name, values)
            for marker in self.markers:
                values = np.where(values == marker, np.nan, values)
        column = Column(reading.name, kind, values)
        if reading.form == "number" and self._is_plain(reading):
            return column
        return replace(column, spellings=tuple(cells.words), spelled=cells.codes)

    def _is_plain(self, reading: Reading) -> bool:
        """Whether writing the values afresh would lose nothing."""
        words = reading.cells.words
        simple = re.compile(rf"(-?[1-9]\d*[{self.mark or '.'}]\d*)?")
        return all(simple.fullmatch(words[at]) for at in np.flatnonzero(~reading.numbers.plain))

    def _finite(self, name: str, values: np.ndarray) -> np.ndarray:
        infinite = np.isinf(values)
        if not infinite.any():
            return values
        self.grid.notices.append(
            f"In {cell_text(name)}, {self.grid.where(int(infinite.argmax()))} is infinite, so it "
            "counts as missing, as does any other such cell."
        )
        return np.where(infinite, np.nan, values)

    def _cell(self, reading: Reading, word: int) -> str:
        where = self.grid.where_first(reading.cells, word)
        return (
            f"On {where}, column {cell_text(reading.name)}, {cell_text(reading.cells.words[word])}"
        )


def _shown_order(reading: Reading) -> DateOrder | None:
    """The order of day and month, where dates such as 25/02/2024 leave no doubt."""
    no_day_first, no_month_first = np.isnan(reading.days).T
    dmy, mdy = (no_month_first & ~no_day_first).any(), (no_day_first & ~no_month_first).any()
    return None if dmy == mdy else "dmy" if dmy else "mdy"
