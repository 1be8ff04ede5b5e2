"""The sheets of a forecast's workbook.

The user fills History and reads Forecast. Window picks the latest rows of History and reads their
cells, Course smooths them, and Network is one row of working, as Predict has for a table.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from bpviz.data.answer_steps import LARGEST_POWER, Ceiling, Logarithm, NonNegative
from bpviz.data.table import Column
from bpviz.export import workbook_cells as cells
from bpviz.export.forecast import Forecast, Given
from bpviz.export.forecast_example import Example
from bpviz.export.steps import Steps
from bpviz.export.workbook_book import Book, style_of, typed_cells
from bpviz.export.workbook_row import Computed, FormulaRow, Span

_TERMS = {
    "one": "1",
    "value": "{x}",
    "above": "MAX({x}-({argument}),0)",
    "is": "({x}={argument}+1)",
}
_LAST, _UNIT, _LEAST_UNIT, _TRUST = (f"Course!$I${line}" for line in range(2, 6))
_GUIDE = (
    "History holds a made-up example. Clear it, and put under its headings, a row for each step:",
    "Add a row there as each new value comes in. The forecast starts after the last one.",
    "A gap among the latest values gives #N/A here. The .py, .m and .c exports fill gaps.",
)


class _NetworkRow(FormulaRow):
    def _read(self) -> Span:
        """Window has read the cells already."""
        return self.inputs


class ForecastSheets:
    def __init__(self, book: Book, steps: Steps, forecast: Forecast) -> None:
        self.book, self.steps, self.forecast, self.framing = book, steps, forecast, forecast.framing
        self.example = Example.of(steps, forecast)
        self.row = _NetworkRow(steps, self.example.row)
        # On History the time comes first, as in most files.
        count = len(forecast.inputs)
        self.places = [(at + bool(forecast.time)) % count for at in range(count)]
        # Window has three columns for each input, and then these.
        self.effect, self.z, self.move = range(2 + 3 * count, 5 + 3 * count)

    def write(self) -> None:
        self._forecast_sheet()
        self._history_sheet()
        self._check_sheet()
        self._window_sheet()
        self._course_sheet()
        self._network_sheet()
        framing = self.framing
        whens = map(framing.step.when, range(1 - framing.window, 1))
        titles = ["value \\ course", *map(framing.step.when, framing.offsets.tolist())]
        rows = zip(whens, framing.matrix.T.tolist(), strict=True)
        self.book.table("Matrix", titles, ((when, *values) for when, values in rows))

    def _cell(self, column: int, offset: int) -> str:
        return f"Window!${letter(column)}${self.framing.window + 1 + offset}"

    def _range(self, column: int, first: int, last: int) -> str:
        return f"{self._cell(column, first)}:{self._cell(column, last).removeprefix('Window!')}"

    def _value(self, at: int, offset: int) -> str:
        """Of an input, as the network takes it."""
        return self._cell(4 + 3 * at, offset)

    def _history(self, at: int) -> str:
        return "History!${0}:${0}".format(letter(self.places[at]))

    def _formula(
        self, sheet: Any, line: int, at: int, formula: str, shown: Any, style: str
    ) -> None:
        self.book.computed(sheet, line, at, Computed("", formula, [shown]), style)

    @property
    def _guide(self) -> list[str]:
        wanted = [f"    • {words}" for words in self.forecast.wanted()]
        return [*self.forecast.summary[1:], _GUIDE[0], *wanted, *_GUIDE[1:]]

    @property
    def _results(self) -> str:
        top = len(self._guide) + 5
        return f"Forecast!$B${top}:$D${top + self.framing.horizon - 1}"

    def _forecast_sheet(self) -> None:
        book, framing, top = self.book, self.framing, len(self._guide) + 3
        sheet = book.sheet("Forecast", 4, top)
        book.put(sheet, 0, 0, self.forecast.summary[:1], "title")
        for line, sentence in enumerate(self._guide, 1):
            book.put(sheet, line, 0, [sentence])
        self._formula(sheet, top - 1, 0, self._problem(), "", "problem")
        book.put(sheet, top, 0, ["when"], "heading")
        book.put(sheet, top, 1, [framing.layout.target, "low", "high"], "result heading")
        for ahead, shown in enumerate(self.example.expected.T):
            line, own = top + 1 + ahead, len(framing.lags) + ahead + 2
            book.put(sheet, line, 0, [framing.step.when(ahead + 1)], "when")
            middle, half = f"Course!$E${own}", f"{_UNIT}*Course!$F${own}"
            ends = [middle, f"{middle}-{half}", f"{middle}+{half}"] if framing.widths else [middle]
            for at, end in enumerate(ends):
                formula = f'IF($A${top}="",{self._restored(end)},NA())'
                self._formula(sheet, line, at + 1, formula, shown[at], "result")

    def _problem(self) -> str:
        """Why there is no forecast; empty text if there is one."""
        window, horizon = self.framing.window, self.framing.horizon
        tests = {
            f"{_LAST}<={window}": f"History has too few values; it needs {window:,}.",
            f"COUNT({self._range(self.z, 1 - window, 0)})<{window}": (
                f"One of the latest {window:,} rows of History has no value, or cannot be read."
            ),
        }
        blanks = [
            f'SUMPRODUCT(1*({self._range(3 + 3 * at, 1, horizon)}=""))'
            if one.source.kind == "category"
            else f"{horizon}-COUNT({self._range(4 + 3 * at, 1, horizon)})"
            for at, one in enumerate(self.forecast.columns)
            if one.ahead
        ]
        if blanks:
            tests[f"{'+'.join(blanks)}>0"] = (
                f"History needs the known columns in the {horizon:,} rows after its last value."
            )
        if self.forecast.time:
            time = self._value(len(self.forecast.columns), 0)
            tests[f"NOT(ISNUMBER({time}))"] = "History needs the time of its last value."
        opened = "".join(f'IF({test},"{words}",' for test, words in tests.items())
        return f'{opened}""{")" * len(tests)}'

    def _restored(self, y: str) -> str:
        for step in self.forecast.ending:
            match step:
                case Logarithm((shift,)):
                    y = f"EXP(MAX(-{LARGEST_POWER},MIN({LARGEST_POWER},{y})))-{shift:.17G}"
                case NonNegative():
                    y = f"MAX(0,{y})"
                case Ceiling(most):
                    y = f"MIN({most:.17G},{y})"
                case _:
                    raise NotImplementedError(step)
        return y

    def _history_sheet(self) -> None:
        sheet = self.book.sheet("History", len(self.places))
        sheet.freeze_panes(1, 0)
        for one, place in zip(self.forecast.inputs, self.places, strict=True):
            sheet.set_column(place, place, 20, self.book.styles[style_of(one)])
        self._example_columns(sheet, 0, 0)

    def _example_columns(self, sheet: Any, top: int, left: int) -> None:
        count = self.framing.window + self.framing.horizon * bool(self.framing.known)
        for one, column, place in zip(
            self.forecast.inputs, self.example.columns, self.places, strict=True
        ):
            self.book.put(sheet, top, left + place, [one.source.name], "input heading")
            for line, cell in enumerate(typed_cells(column, one)[:count], top + 1):
                self.book.put(sheet, line, left + place, [cell], style_of(one))

    def _check_sheet(self) -> None:
        """Keeps a copy of the example, so that a forecast from other values is not called wrong."""
        book, framing, example = self.book, self.framing, self.example
        top, left, width = 3, 7, 3 if framing.widths else 1
        sheet = book.sheet("Check", left + len(self.places), top)
        book.put(
            sheet, 0, 0, [f"{self.steps.title} from bpviz. {self.steps.model.origin}"], "title"
        )
        book.put(sheet, 1, 1, ["  is how the example's forecast compares with bpviz's own."])
        names = framing.layout.target, "low", "high"
        titles = [f"{kind} {name}" for kind in ("bpviz:", "tolerance:") for name in names]
        book.put(sheet, top, 0, titles, "heading")
        for ahead in range(framing.horizon):
            book.put(sheet, top + 1 + ahead, 0, example.expected[:width, ahead])
            book.put(sheet, top + 1 + ahead, 3, example.allowed[:width, ahead])
        self._example_columns(sheet, top, left)

        def own(start: int, columns: int, rows: int) -> str:
            return f"{letter(start)}{top + 2}:{letter(start + columns - 1)}{top + 1 + rows}"

        rows, columns = framing.window + framing.horizon, len(self.places)
        typed = f"History!$A$2:${letter(columns - 1)}${rows + 1}"
        changed = f'IFERROR(SUMPRODUCT(1-EXACT({typed}&"",{own(left, columns, rows)}&"")),1)>0'
        errors = f"ABS({self._results}-{own(0, 3, framing.horizon)})>{own(3, 3, framing.horizon)}"
        wrong = f"IFERROR(SUMPRODUCT(1*({errors})),1)>0"
        changed = f"OR({_LAST}<>{framing.window + 1},{changed})"
        verdict = f'IF({changed},"history was changed",IF({wrong},"DIFFERS","OK"))'
        self._formula(sheet, 1, 0, verdict, "", "result")

    def _window_sheet(self) -> None:
        book, framing, framed = self.book, self.framing, self.example.framed
        offsets = np.arange(1 - framing.window, framing.horizon + 1)
        sheet = book.sheet("Window", self.move + 1)
        sheet.freeze_panes(1, 1)
        book.put(sheet, 0, 0, ["steps from now"], "heading")
        for line, offset in enumerate(offsets.tolist(), 1):
            book.put(sheet, line, 0, [offset])

        def write(at: int, title: str, formula: str, shown: Sequence[Any], span: slice) -> None:
            book.put(sheet, 0, at, [title], "heading")
            column = Computed(title, formula, shown[span])
            book.computed(sheet, 1 + span.start, at, column, "working")

        whole, past = slice(0, len(offsets)), slice(0, framing.window)
        rows = (offsets + framing.window + 1).tolist()
        write(1, "row of History", f"IF({_LAST}+$A@<2,NA(),{_LAST}+$A@)", rows, whole)
        first = 2  # of its rows on Categories
        for at, (one, column) in enumerate(
            zip(self.forecast.inputs, self.example.columns, strict=True)
        ):
            for place, each in enumerate(self._reading(at, one, column, first), 2 + 3 * at):
                write(place, each.title, each.formula, list(each.shown), self._needed(at, one))
            first += len(one.spellings)
        write(self.effect, "effect", self._effect(), framed.effects.tolist(), whole)
        scale, value = framing.scale, f"${letter(4)}@"
        scaled = value
        if scale.shift is not None:
            scaled = f"LN(MAX({value},{scale.lowest:.17G})+{scale.shift:.17G})"
        z = f'IF({value}="",NA(),{scaled}-${letter(self.effect)}@)'
        write(self.z, "z", z, framed.filled.tolist(), past)
        book.put(sheet, 0, self.move, ["size of its step"], "heading")
        for line, move in enumerate(np.abs(np.diff(framed.filled[past])), 2):
            formula = "ABS({0}@-{0}{1})".format(letter(self.z), line)
            self._formula(sheet, line, self.move, formula, move, "working")

    def _needed(self, at: int, one: Given) -> slice:
        """The rows of Window at which an input is read."""
        window = self.framing.window
        back = min([0, *(tap.offset for tap in self.forecast.taps if tap.column == at)])
        return slice(0 if one.terms or not at else window - 1 + back, window + one.ahead)

    def _reading(self, at: int, one: Given, column: Column, first: int) -> list[Computed]:
        """The cell as it stands, then as a number or as tidy text, and then as it is used."""
        picked, typed = (f"${letter(2 + 3 * at + n)}@" for n in range(2))
        cell, name = f"INDEX({self._history(at)},$B@)", one.source.name
        shown = ["" if each is None else each for each in typed_cells(column, one)]
        formulas = cells.reading(picked, typed, one, at + 2, first)
        return [
            Computed(name, f'IF(ISBLANK({cell}),"",{cell})', shown),
            Computed(f"cell {name}", formulas[0], cells.as_typed(column)),
            Computed(f"read {name}", formulas[1], cells.as_read(column, one)),
        ]

    def _effect(self) -> str:
        parts = []
        for at, one in enumerate(self.forecast.columns):
            x = f"${letter(4 + 3 * at)}@"
            terms = [
                f"({size:.17G})*" + _TERMS[op].format(x=x, argument=f"{argument:.17G}")
                for op, argument, size in one.terms
            ]
            parts += [f'IF({x}="",0,{"+".join(terms)})'] if terms else []
        return "+".join(parts) or "0"

    def _course_sheet(self) -> None:
        book, framing, windows = self.book, self.framing, self.example.period.windows
        sheet, window, count = book.sheet("Course", 9), framing.window, len(framing.lags)
        sheet.freeze_panes(1, 1)
        titles = ["when", "course", "effect", "correction", "corrected", "half the band, in units"]
        book.put(sheet, 0, 0, titles, "heading")
        z, framed = self._range(self.z, 1 - window, 0), self.example.framed
        courses = (framing.matrix * framed.filled[:window]).sum(axis=1)
        for line, (offset, course) in enumerate(
            zip(framing.offsets.tolist(), courses, strict=True), 1
        ):
            book.put(sheet, line, 0, [framing.step.when(offset)], "title")
            weights = "Matrix!${0}$2:${0}${1}".format(letter(line), window + 1)
            working = {f"SUMPRODUCT({z},{weights})": course}
            if line > count:
                ahead, answer = offset - 1, self.example.row.answers[0, offset - 1]
                correction = framing.trust * windows.unit[0] * answer
                own = f"Network!{self.row.answers[ahead]}".replace("@", "2")
                working[self._cell(self.effect, offset)] = framed.effects[window + ahead]
                working[f"{_TRUST}*{_UNIT}*{own}"] = correction
                working["B@+C@+D@"] = windows.course[0, ahead] + correction
                book.put(sheet, line, 5, framing.widths[ahead : ahead + 1])
            for at, (formula, shown) in enumerate(working.items(), 1):
                self._formula(sheet, line, at, formula, shown, "working")
        names = "last row of History", "unit", "least unit", "trust"
        for line, name in enumerate(names, 1):
            book.put(sheet, line, 7, [name], "title")
        self._formula(sheet, 1, 8, self._last_row(), window + 1, "when")
        moves = f"+AVERAGE({self._range(self.move, 2 - window, 0)})" * framing.unit_follows
        self._formula(sheet, 2, 8, _LEAST_UNIT + moves, windows.unit[0], "working")
        book.put(sheet, 3, 8, [framing.least_unit])
        book.put(sheet, 4, 8, [framing.trust])

    def _last_row(self) -> str:
        """Going through a whole column is slow, so that is kept for a history with many gaps."""
        whole = self._history(0)
        near = f"INDEX({whole},1):INDEX({whole},MIN(2*COUNTA({whole})+1,ROWS({whole})))"
        quick, slow = (f"SUMPRODUCT(MAX((1-ISBLANK({r}))*ROW({r})))" for r in (near, whole))
        return f"IF(COUNTA({near})=COUNTA({whole}),{quick},{slow})"

    def _network_sheet(self) -> None:
        book, row, table = self.book, self.row, self.example.row.table
        formulas = [
            f"({self._cell(self.z, -lag)}-Course!$B${line})/{_UNIT}"
            for line, lag in enumerate(self.framing.lags, 2)
        ]
        for column, offset, relative in self.forecast.taps:
            then, now = self._value(column, offset), self._value(column, 0)
            formulas.append(f'IF(OR({then}="",{now}=""),"",{then}-{now})' if relative else then)
        formulas += [self._value(len(self.forecast.columns), 0)] if self.forecast.time else []
        columns = [
            Computed(column.name, formula, cells.as_read(column, one))
            for formula, column, one in zip(formulas, table.columns, self.steps.inputs, strict=True)
        ]
        columns += [
            Computed(f"correction {name}", each.formula, each.shown)
            for name, each in zip(self.steps.answers, row.results, strict=True)
        ]
        sheet = book.sheet("Network", row.working_start + len(row.working))
        for at, each in [*enumerate(columns), *enumerate(row.working, row.working_start)]:
            book.put(sheet, 0, at, [each.title], "heading")
            book.computed(sheet, 1, at, each, "working")
