"""The formulas that read one raw cell.

Text is taken apart here, never left to the spreadsheet, which would read it by its own locale.
What cannot be read as in training is an error, never a silent gap.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from bpviz.data.notation import LARGEST, SECONDS, SERIAL_OF_1970, SHARES, Notation, beside
from bpviz.data.table import Column
from bpviz.export.inputs import MISSING_WORDS, Input

_REFUSED = "#VALUE!"
_MISSING = "{" + ",".join(f'"{word}"' for word in MISSING_WORDS) + "}"
_DAYS_IN_2000_YEARS = 730_485


def reading(cell: str, typed: str, one: Input, line: int, first: int) -> tuple[str, str]:
    """The cell as a number or as tidy text, which is to stand in `typed`, and then as the network
    takes it. `line` is the input's row on the Inputs sheet, and `first` its first on Categories."""
    if one.source.kind == "category":
        return _tidied(cell), _position(cell, typed, first, len(one.spellings))
    return _number(cell, one, line), _without_codes(typed, one)


def as_typed(column: Column) -> list[Any]:
    """What the first formula of `reading` gives."""
    if column.kind == "category":
        return [" ".join(column.text(row).split()) for row in range(len(column.values))]
    return _gaps_as_text(column.values)


def as_read(column: Column, one: Input) -> list[Any]:
    """What the second gives."""
    values = one.source.read(column)
    return list(values + 1) if one.source.kind == "category" else _gaps_as_text(values)


def _gaps_as_text(values: np.ndarray) -> list[Any]:
    return ["" if np.isnan(value) else value for value in values]


def _number(cell: str, one: Input, line: int) -> str:
    """Empty text where the cell is missing."""
    source, notation, text = one.source, one.notation, f"TRIM({cell})"
    if source.kind == "date":
        value = f"IF(ISNUMBER({cell}),{cell},{_date(text, notation)})-{SERIAL_OF_1970}"
    elif notation.form in SECONDS:
        value = f"IF(ISNUMBER({cell}),{_pasted_time(cell, one)},{_time(text, notation)})"
    else:
        value = f"IF(ISNUMBER({cell}),{cell},{_quantity(text, notation, f'Inputs!$C${line}')})"
    gaps = [f"LOWER({text})={_MISSING}"]
    if notation.markers:
        markers = f"Inputs!$D${line}:${letter(2 + len(notation.markers))}${line}"
        gaps.append(f"SUMPRODUCT(1*EXACT({markers},{text}))>0")
    return f'IF(ISERROR({cell}),"",IF(OR({",".join(gaps)}),"",{value}))'


def _without_codes(value: str, one: Input) -> str:
    """From the cell that holds `_number`."""
    source, result = one.source, value
    if source.sentinels:
        instead = '""' if source.replacement is None else f"{source.replacement:.17G}"
        result = f"IF({_is_among(value, source.sentinels)},{instead},{result})"
    if one.markers:
        result = f'IF({_is_among(value, one.markers)},"",{result})'
    return f'IF({value}="","",IF(ABS({value})>{LARGEST:.15G},"",{result}))'


def _tidied(cell: str) -> str:
    """A category's text, with single plain spaces."""
    text = f'IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),{cell})'
    for space in '"\xa0"', "CHAR(9)", "CHAR(10)":
        text = f'SUBSTITUTE({text},{space}," ")'
    return f'IF(ISERROR({cell}),"",TRIM({text}))'


def _position(cell: str, text: str, first: int, count: int) -> str:
    """From 1, or 0 if unknown. Lookups are avoided because they read * and ? as wildcards."""
    if not count:
        return "0"
    codes, exact, loose = (f"Categories!${c}${first}:${c}${first + count - 1}" for c in "CDE")
    value = f'IFERROR(IF(ISNUMBER({cell}),{cell},{_bare(text, ".")}),"")'
    same = f'EXACT({exact}&"",{text})'
    alike = f'(EXACT({loose}&"",LOWER({text}))+ISNUMBER({loose})*({loose}={value})>0)'
    found = (
        f"IF(SUMPRODUCT(1*{same})>0,SUMPRODUCT({same}*{codes}),SUMPRODUCT(MAX({alike}*{codes})))"
    )
    return f'IF({text}="",0,{found})'


def _is_among(value: str, codes: Iterable[float]) -> str:
    return "OR(" + ",".join(f"{value}={code:.17G}" for code in codes) + ")"


def _array(values: Iterable[float]) -> str:
    return "{" + ",".join(f"{value:.15G}" for value in values) + "}"


def _bare(text: str, mark: str) -> str:
    """Digits with that decimal mark, and nothing else that NUMBERVALUE would make sense of."""
    other = "," if mark == "." else "."
    odd = f'COUNT(FIND({{"{other}",":","%","/"}},{text}))>0'
    return f'IF({odd},{_REFUSED},_xlfn.NUMBERVALUE({text},"{mark}","_"))'


def _quantity(text: str, notation: Notation, unit: str) -> str:
    digits = f'SUBSTITUTE({text},{unit},"",1)' if notation.unit else text
    for sign in "<" if notation.below else "", ">" if notation.above else "":
        digits = f'SUBSTITUTE({digits},"{sign}","",1)' if sign else digits
    if notation.decimal:
        other = "," if notation.decimal == "." else "."
        after = f'MID(TRIM({digits})&"{other}",FIND("{other}",TRIM({digits}))+4,1)'
        grouped = f'IFERROR(AND(OR({after}={{".",","}}),LEFT({text},1)<>"0"),FALSE)'
        digits = f'SUBSTITUTE({digits},IF({grouped},"{other}","_"),"")'
    value = _bare(f"TRIM({digits})", notation.decimal or ".")
    if notation.unit in SHARES:
        value += f"/IF(ISNUMBER(FIND({unit},{text})),{10 ** -SHARES[notation.unit]},1)"
    result = value
    for sign, limits in ("<", notation.below), (">", notation.above):
        if limits:
            # The nearest known limit that the cell implies, and an error if there is none.
            passed = f"SUMPRODUCT(1*({_array(limits)}{sign}{value}))"
            codes = _array(beside(limit, sign) for limit in limits)
            code = f"IF({passed}={len(limits)},{_REFUSED},INDEX({codes},1,1+{passed}))"
            result = f'IF(LEFT({text},1)="{sign}",{code},{result})'
    return result


def _pasted_time(cell: str, one: Input) -> str:
    """Typed times stay text. A number is a spreadsheet's own time, which is a share of a day."""
    per_day, form = 86400 // SECONDS[one.notation.form], one.notation.form
    longest = 1 if form == "clock" else 2 * one.source.high / per_day
    otherwise = cell if form == "clock" else _REFUSED
    return f"IF(AND({cell}>=0,{cell}<{longest:.15G}),{cell}*{per_day},{otherwise})"


def _time(text: str, notation: Notation) -> str:
    mark = notation.decimal or "."
    first, rest = f'LEFT({text},FIND(":",{text})-1)', f'MID({text},FIND(":",{text})+1,99)'
    hours = f"({_bare(first, mark)}+LEFT({rest},2)/60+{_bare(f'MID({rest},4,99)', mark)}/3600)"
    three = f"{hours}*{3600 // SECONDS[notation.form]}"
    # Only seconds have fractions, so 01:15.0 is minutes and seconds.
    size = f'IF(ISNUMBER(FIND("{mark}",{rest})),60/{SECONDS[notation.form]},1)'
    two = f"({_bare(first, mark)}+{_bare(rest, mark)}/60)*{size}"
    parts = f'IF(LEFT({text},1)="-",{_REFUSED},IF(MID({rest},3,1)=":",{three},{two}))'
    if notation.form == "clock":
        parts = f'IF(LOWER(RIGHT({text},1))="m",TIMEVALUE({text})*24,{parts})'
    return f'IF(ISNUMBER(FIND(":",{text})),{parts},{_bare(text, mark)})'


def _date(text: str, notation: Notation) -> str:
    def day(*starts: int) -> str:
        year, month, day = (
            f"MID({text},{at},{n})" for at, n in zip(starts, (4, 2, 2), strict=True)
        )
        # DATE takes years before 1900 for later ones, and the calendar repeats every 400 years.
        later = f"DATE({year}+2000,{month},{day})"
        return f"IF(MONTH({later})={month}+0,{later}-{_DAYS_IN_2000_YEARS},{_REFUSED})"

    own = {"dmy": day(7, 4, 1), "mdy": day(7, 1, 4), None: _REFUSED}[notation.date_order]
    whole = f'IF(MID({text},5,1)="-",{day(1, 6, 9)},{own})'
    clock = f"IF(LEN({text})>10,TIMEVALUE(MID({text},12,99)),0)"
    return f"IF(LEN({text})<10,{_REFUSED},{whole}+{clock})"
