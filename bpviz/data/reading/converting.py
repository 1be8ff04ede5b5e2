"""From a column's words to its values, and the notation that they were read by."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar, cast

import numpy as np

from bpviz.data.notation import LARGEST, SERIAL_OF_1970, DateOrder, Kind, Mark, Notation
from bpviz.data.reading import dates
from bpviz.data.reading.changes import changed_mark, changed_order
from bpviz.data.reading.columns import Reading
from bpviz.data.reading.grid import CellGrid, cell_text
from bpviz.data.reading.labels import label_column, real_words
from bpviz.data.reading.numbers import agreed_mark, marker_values, out_of_reach
from bpviz.data.reading.units import units_by_use
from bpviz.data.table import Column
from bpviz.data.wording import listed, quoted
from bpviz.errors import InputError
from bpviz.settings import Settings

T = TypeVar("T")

# Beyond this many, the spellings of ordinary numbers are not worth their room in a project.
_MOST_PLAIN_SPELLINGS = 10_000
_TIMES = {
    "clock": "a time of day, read as hours",
    "hours": "a duration, read as hours",
    "minutes": "a duration in minutes and seconds, read as minutes",
}


class Converter:
    """Converts columns, letting the whole file settle what one column leaves open.

    A stored mark or order gives way only to one that the new cells plainly show.
    """

    def __init__(
        self, grid: CellGrid, readings: list[Reading], settings: Settings, from_program: bool
    ) -> None:
        self.grid, self.settings, self.from_program = grid, settings, from_program
        numeric = [reading for reading in readings if reading.form == "plain"]
        dated = [reading for reading in readings if reading.form == "date"]
        votes = sum((r.numbers.votes for r in numeric if r.cells.words), Counter[str]())
        ready_mark = cast(Mark | None, grid.shown_mark)
        self.mark: Mark | None = settings.decimal or agreed_mark(votes) or ready_mark
        self.order = settings.date_order or _sole(reading.shown_order for reading in dated)
        new_mark = settings.decimal or (not from_program and ready_mark) or changed_mark(numeric)
        self.new_mark = cast(Mark | None, new_mark)
        self.new_order = cast(DateOrder | None, settings.date_order or changed_order(dated))
        self.gaps = {r.cells.words[at] for r in numeric + dated for at in np.flatnonzero(r.missing)}
        self.declared = {readings[at] for at, kind in grid.declared.items() if kind == "category"}
        marks = (r.stored.decimal for r in numeric if r.stored)
        usual = None if grid.dialect.separator == "," else _sole(marks)
        decimal = self.mark or usual or "."
        grid.dialect = replace(grid.dialect, decimal=decimal, date_order=self.order)
        if len(readings) == 1 and self.mark == ",":
            grid.dialect = replace(grid.dialect, separator=";")

    def column(self, reading: Reading) -> Column:
        notation = reading.stored or Notation()
        notation = replace(notation, markers=tuple(sorted(reading.markers)))
        if reading.form == "labels":
            return self._labels(reading, notation)
        if reading.form in ("date", "serial"):
            return self._dates(reading, notation)
        if reading.form == "plain":
            return self._numbers(reading, notation)
        return self._times(reading, notation)

    def _say(self, reading: Reading, notice: str) -> None:
        """Add a notice, unless the column is read as in the training file, where the user has
        already seen it."""
        if not reading.stored:
            self.grid.notices.append(notice)

    def _labels(self, reading: Reading, notation: Notation) -> Column:
        name, cells = reading.name, reading.cells.as_words(self.grid.dialect.decimal)
        if reading.mixes_units:
            units = [unit or "no unit" for unit in units_by_use(reading.numbers, reading.filled)]
            self._say(
                reading,
                f"{cell_text(name)} mixes the units {listed(units)}, so it is not read as numbers; "
                "write its cells in one unit.",
            )
        declared = reading in self.declared
        if reading.may_guess and (real := real_words(reading, declared, self.gaps)):
            notation = replace(notation, real_words=real)
            self._say(
                reading,
                f"In {cell_text(name)}, {quoted(real)} is a label like the others; if it marks a "
                "gap, add it to missing.",
            )
        notices = self.grid.notices if reading.may_guess else None
        return label_column(name, cells, reading.kind, notation, notices)

    def _numbers(self, reading: Reading, notation: Notation) -> Column:
        name, mark = cell_text(reading.name), self._mark(reading)
        values = reading.numbers.values(mark or ".", strict=self.settings.decimal is not None)
        if (powers := reading.powers).any():
            with np.errstate(over="ignore"):
                values = np.where(powers < 0, values / 10.0**-powers, values * 10.0**powers)
        notation = replace(notation, decimal=mark, units=reading.units)
        if notation.unit == "%":
            self._say(reading, f"In {name}, 50% is read as 0.5.")
        if others := list(notation.units)[1:]:
            self._say(reading, f"In {name}, {listed(others)} is converted to {notation.unit}.")
        if (signs := reading.numbers.signs).any():
            if reading.may_guess:
                notation = self._with_limits(reading, notation, values)
            values = values.copy()
            for at in np.flatnonzero(signs):
                values[at] = notation.beyond(signs[at], values[at])
        column = self._valued(reading, "number", values, notation)
        alien = np.isnan(powers) & (reading.filled > 0)
        if reading.stored and alien.any() and column.missing.all():
            raise InputError(f"{self._fault(reading, int(alien.argmax()))}; convert the column.")
        many = len(values) > _MOST_PLAIN_SPELLINGS and reading.may_guess
        if many and (reading.numbers.plain | reading.missing).all():
            return replace(column, spellings=(), spelled=None)
        return column

    def _with_limits(self, reading: Reading, notation: Notation, values: np.ndarray) -> Notation:
        signs, met = reading.numbers.signs, (reading.filled > 0) & (abs(values) <= LARGEST)
        known = np.append(
            values[met], [] if reading.cells.numbers is None else reading.cells.numbers
        )

        def limits(sign: str, end: np.ufunc) -> np.ndarray:
            """Where no cell states the limit, as in <LOD, it is the furthest value measured."""
            stated = np.unique(values[met & (signs == sign)])
            if stated.size or not known.size or not reading.filled[signs == sign].any():
                return stated
            return np.array([end.reduce(known)])

        below, above = limits("<", np.fmin), limits(">", np.fmax)
        notation = replace(notation, below=tuple(below.tolist()), above=tuple(above[::-1].tolist()))
        if notation.limits:
            self._say(
                reading,
                f"In {cell_text(reading.name)}, {quoted(list(notation.limits.values()))} is read "
                "as the limit itself. For an input, the network is also told that it lay beyond.",
            )
        return notation

    def _mark(self, reading: Reading) -> Mark | None:
        numbers, stored = reading.numbers, reading.stored and reading.stored.decimal
        mark = self.settings.decimal or reading.shown_mark
        if stored:
            mark = self.new_mark or stored
            if mark != stored and not self.settings.decimal and numbers.ambiguous.any():
                self.grid.notices.append(
                    f"{cell_text(reading.name)} is read with the decimal mark '{mark}', which this "
                    f"file shows; the training file had '{stored}'."
                )
        if not mark and not numbers.votes.total():
            mark = self.mark
        doubtful = np.flatnonzero(numbers.ambiguous & ~reading.no_value)
        if mark or not len(doubtful):
            return mark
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
        return "."

    def _times(self, reading: Reading, notation: Notation) -> Column:
        notation = replace(notation, form=reading.time_form, decimal=notation.decimal or self.mark)
        self._say(reading, f"{cell_text(reading.name)} is {_TIMES[reading.form]}.")
        values = reading.times
        if reading.stored:
            values = np.where(np.isnan(values), reading.numbers.bare(notation.decimal), values)
        return self._valued(reading, "number", values, notation)

    def _dates(self, reading: Reading, notation: Notation) -> Column:
        if reading.form == "serial":
            self._say(reading, f"{cell_text(reading.name)} is read as a spreadsheet's dates.")
            notation = replace(notation, form="serial")
        order = self._order(reading)
        notation = replace(notation, date_order=order, first_year=reading.first_year)
        if dates.has_short_years(reading.some):
            self._say(
                reading,
                f"In {cell_text(reading.name)}, two-digit years are read as "
                f"{notation.first_year} to {notation.first_year + 99}.",
            )
        values, ready = reading.days[:, int(order == "mdy")], reading.cells.numbers
        notation = replace(notation, zones=dates.zones(reading.cells.words, values))
        if reading.stored or notation.form == "serial":
            # A program counts days from 1970, and a spreadsheet from 1900.
            serial = notation.form == "serial" or not self.from_program
            if (undated := np.isnan(values) & ~reading.no_value).any():
                numbers = reading.numbers.bare(self.mark)
                counted = np.where(dates.could_be_serial(numbers), numbers - SERIAL_OF_1970, np.nan)
                values = np.where(undated & serial, counted, values)
            if serial and ready is not None:
                ready = ready.astype(float) - SERIAL_OF_1970
        return self._valued(reading, "date", values, notation, ready)

    def _order(self, reading: Reading) -> DateOrder | None:
        stored = reading.stored and reading.stored.date_order
        order = self.settings.date_order or reading.shown_order
        if stored and not self.settings.date_order:
            order = self.new_order or stored
            if order != stored:
                self.grid.notices.append(
                    f"{cell_text(reading.name)} is read as {order}, which this file's dates show; "
                    f"the training file had {stored}."
                )
        day_first, month_first = reading.days.T
        differ = ~np.isnan(reading.days).all(axis=1) & (day_first != month_first)
        if (
            not (order or self.order)
            and differ.any()
            and (order := dates.evener_order(reading.days))
        ):
            first = "day" if order == "dmy" else "month"
            self._say(
                reading,
                f"{cell_text(reading.name)} has even steps only with the {first} first.",
            )
        if not order and differ.any() and (not self.order or np.isnan(reading.days[differ]).any()):
            raise InputError(
                f"{self._cell(reading, int(differ.argmax()))} does not settle whether dates "
                "start with the day or the month; set date_order to dmy or mdy. If they are no "
                "dates, add the column to categories."
            )
        return order or self.order

    def _valued(
        self,
        reading: Reading,
        kind: Kind,
        per_word: np.ndarray,
        notation: Notation,
        ready: np.ndarray | None = None,
    ) -> Column:
        cells, unread = reading.cells, ""
        if (stray := np.isnan(per_word) & (reading.filled > 0)).any():
            unread = self._fault(reading, int(stray.argmax()))
            others = reading.counts[stray].sum() - 1
            unread += ", so it counts as missing"
            unread += f", as do {others:,} more in that column." if others else "."
            self.grid.notices.append(unread)
        values = ready = cells.numbers if ready is None else ready
        if values is None or cells.codes is not None:
            values = cells.spread(np.where(reading.no_value, np.nan, per_word), np.nan)
            if ready is not None:
                values = np.where(cells.codes == -1, ready, values)
        if kind == "number":
            values = self._within_reach(reading.name, values)
            for marker in marker_values(notation):
                values = np.where(values == marker, np.nan, values)
        return Column(
            reading.name, kind, values, (), tuple(cells.words), cells.codes, notation, unread
        )

    def _within_reach(self, name: str, values: np.ndarray) -> np.ndarray:
        huge = out_of_reach(values)
        if not huge.any():
            return values
        self.grid.notices.append(
            f"In {cell_text(name)}, {self.grid.where(int(huge.argmax()))} is infinite or too large "
            "to compute with, so it counts as missing, as does any other such cell."
        )
        return np.where(huge, np.nan, values)

    def _fault(self, reading: Reading, word: int) -> str:
        if reading.form != "plain":
            why = "is not a time" if reading.form in _TIMES else "is not a date"
        elif not reading.numbers.valid[word]:
            why = "is not a number"
        elif np.isnan(reading.powers[word]):
            whose = "the training rows had" if reading.stored else "the column has"
            own, unit = reading.numbers.units[word], next(iter(reading.units), "")
            why = f"has {_unit_words(own)} where {whose} {_unit_words(unit)}"
        elif reading.numbers.signs[word]:
            why = "is a limit that the training rows did not have"
        else:
            why = f"is not a number with the decimal mark '{self.settings.decimal}'"
        return f"{self._cell(reading, word)} {why}"

    def _cell(self, reading: Reading, word: int) -> str:
        where = self.grid.where_first(reading.cells, word)
        return (
            f"On {where}, column {cell_text(reading.name)}, {cell_text(reading.cells.words[word])}"
        )


def _unit_words(unit: str) -> str:
    return f"the unit {unit}" if unit else "no unit"


def _sole(choices: Iterable[T | None]) -> T | None:
    distinct = set(choices) - {None}
    return distinct.pop() if len(distinct) == 1 else None
