"""The times that a date, or its parts in several columns, give."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bpviz.data.series.steps import Unit
from bpviz.data.table import Column

# What a column holds. `digits` are as in 20240225, `seconds` count from 1970, and a `label` is
# such as 2024 Q1.
Part = Literal[
    "date",
    "digits",
    "seconds",
    "label",
    "year",
    "quarter",
    "month",
    "week",
    "day",
    "hour",
    "number",
]

_YEAR_IN_LABEL, _QUARTER_IN_LABEL = re.compile(r"\d{4}"), re.compile(r"(?i)q\w*?\W?([1-4])(?!\d)")
_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec"


@dataclass(frozen=True)
class Timing:
    columns: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()

    @property
    def unit(self) -> Unit:
        units: dict[tuple[Part, ...], Unit] = {
            (): "rows",
            ("number",): "number",
            ("year",): "years",
        }
        return units.get(self.parts, "days")

    @property
    def name(self) -> str:
        """Of the one column that a forecast's times go in."""
        if not self.columns:
            return "step"
        return "date" if self.parts[0] == "year" and self.unit == "days" else self.columns[0]

    def read(self, columns: Mapping[str, Column]) -> np.ndarray:
        """Days since 1970, or plain numbers; NaN where a row has no time."""
        own = {p: numbers_of(columns[n], p) for n, p in zip(self.columns, self.parts, strict=True)}
        first = own[self.parts[0]]
        if self.unit != "days":
            return first
        notation = columns[self.columns[0]].notation
        if notation and notation.zones:  # seasons follow the clock on the wall
            starts, hours = np.array(notation.zones).T
            first = first + hours[(np.searchsorted(starts, first, "right") - 1).clip(0)] / 24
        if self.parts[0] == "seconds":
            return first / np.where(first > 1e11, 86_400_000, 86_400)
        if self.parts[0] == "digits":
            first = np.where(first < 1e7, first * 100 + 1, first)
            first = _days(first // 10_000, first // 100 % 100, first % 100)
        elif "week" in own:  # its Monday, where 4 January is always in week 1
            fourth = _days(first, 1, 4)
            first = fourth - (fourth + 3) % 7 + 7 * (own["week"] - 1)
        elif self.parts[0] == "year":
            month = own["month"] if "month" in own else 3 * own["quarter"] - 2
            first = _days(first, month, own.get("day", 1))
        return first + own.get("hour", 0) / 24


def numbers_of(column: Column, part: Part) -> np.ndarray:
    if not column.labels:
        return column.values.astype(float)
    return np.array([*(_number(label, part) for label in column.labels), np.nan])[column.values]


def _number(label: str, part: Part) -> float:
    names, quarter = _MONTH_NAMES.split(), _QUARTER_IN_LABEL.search(label)
    if part == "month" and label[:3].lower() in names:
        return names.index(label[:3].lower()) + 1
    if part == "quarter" and quarter:
        return int(quarter[1])
    if part == "label" and quarter and (year := _YEAR_IN_LABEL.search(label)):
        return float(_days(np.array(float(year[0])), 3 * int(quarter[1]) - 2, 1))
    return np.nan


def _days(year: np.ndarray, month: np.ndarray | int, day: np.ndarray | int) -> np.ndarray:
    months = (year - 1970) * 12 + month - 1
    starts = np.nan_to_num(months).astype(np.int64).astype("M8[M]").astype("M8[D]").astype(float)
    return np.where(np.isnan(months), np.nan, starts + day - 1)
