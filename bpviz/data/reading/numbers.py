"""Numbers as people write them: 1.234,5 and 1,234.5, 45%, −3, (12), $9, 5 cm and <5."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bpviz.data.notation import LARGEST, SHARES, Mark, Notation

# Missing in any column. `None` and `Na` are absent on purpose: they can be classes.
MISSING = frozenset(
    {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "\\N"}
    | {"#N/A", "#NA", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
# Missing only among numbers or dates, in any letter case.
NO_VALUE = {word.lower() for word in MISSING} | {
    "none",
    "n.a.",
    "-nan",
    ".",
    "..",
    "-",
    "--",
    "–",
    "—",
}

_LOOK_ALIKES = str.maketrans("−–‒’", "---'")
_SIGNS = {"<": "<", "≤": "<", ">": ">", "≥": ">"}
_SUMS = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9}  # as in $5.2M
_NAMED_LIMIT = re.compile(r"[<>≤≥] ?[A-Za-z]{2,5}")  # such as <LOD
_NUMBER = re.compile(
    r"(?:(?P<limit>[<>≤≥])=? ?)?"
    r"(?P<open>\()?(?P<sign>[-+]?) ?(?P<money>[$€£¥₹]?) ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]{0,400}\d)?\.?)(?P<power>[eED][-+]\d{1,3}|[eE]\d{1,3})?"
    r"(?P<minus>-?)(?P<unit> ?(?:[%‰$€£¥₹]|°[CF]?|[kcm]?m[23]|[kcmμ][gml]|[gm]|lbs?)"
    r"| [^\d\s,;|()]{1,6}|(?P<size>[kKMB]|bn))?"
    r"(?(open)\))",
    re.ASCII,
)
_GROUPED = r"[1-9]\d{{0,2}}(?:([{0}' ])\d{{3}}(?:\1\d{{3}})*|(?:,\d\d)+,\d{{3}})"
_WITH_POINT = re.compile(rf"(?:\d*|{_GROUPED.format(',')})(?:\.\d*)?")
_WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\1\d{3})*)(?:,\d+)?")
_PLAIN = re.compile(r"[-+]?(?!0\d)(?:\d{1,15}|\d*([.,])\d+)(?:[eE][-+]?\d{1,2})?", re.ASCII)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Number(NamedTuple):
    """A word's value if the decimal mark is a point, and if it is a comma; NaN if it has none."""

    point: float = math.nan
    comma: float = math.nan
    unit: str = ""
    plain: bool = False
    sign: str = ""  # < or >, before a limit

    @property
    def either(self) -> float:
        return self.comma if math.isnan(self.point) else self.point


_NOT_A_NUMBER = Number()
# A limit that is only named lies beyond every limit that is known.
_UNSTATED = {"<": Number(-math.inf, -math.inf, sign="<"), ">": Number(math.inf, math.inf, sign=">")}


def is_no_value(word: str) -> bool:
    return word.lower() in NO_VALUE


def is_number(word: str) -> bool:
    return parse(word) is not _NOT_A_NUMBER


def parse(word: str) -> Number:
    if (plain := _PLAIN.fullmatch(word)) and not _THOUSANDS.fullmatch(word):
        value = float(word.replace(",", "."))
        point = math.nan if plain[1] == "," else value
        return Number(point, math.nan if plain[1] == "." else value, "", True)
    return _parse_dressed(word)


def _parse_dressed(word: str) -> Number:
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).translate(_LOOK_ALIKES)
    parts = _NUMBER.fullmatch(word)
    if not parts:
        return _UNSTATED[_SIGNS[word[0]]] if _NAMED_LIMIT.fullmatch(word) else _NOT_A_NUMBER
    digits, unit = parts["digits"], parts["money"] or (parts["unit"] or "").strip()
    power = int(parts["power"][1:]) if parts["power"] else 0
    if parts["size"] and not parts["money"]:
        # A suffix such as B means billions only in money: 12B may be a seat.
        return _NOT_A_NUMBER
    power += SHARES.get(unit, 0)
    if parts["money"]:
        power += _SUMS.get((parts["unit"] or "").strip(), 0)
    negative = parts["open"] or "-" in parts["sign"] + parts["late_sign"] + parts["minus"]

    def value(pattern: re.Pattern[str], mark: str) -> float:
        if not pattern.fullmatch(digits):
            return math.nan
        bare = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
        size = float(f"{bare}e{power}")
        if math.isinf(size):
            return math.nan
        return -size if negative else size

    point, comma = value(_WITH_POINT, "."), value(_WITH_COMMA, ",")
    if math.isnan(point) and math.isnan(comma):
        return _NOT_A_NUMBER
    return Number(point, comma, unit, False, _SIGNS.get(parts["limit"], ""))


class Numbers:
    """The distinct words of a column, read under both decimal marks."""

    def __init__(self, words: Sequence[str], counts: np.ndarray) -> None:
        parsed = [parse(word) for word in words]
        self.point = np.array([number.point for number in parsed])
        self.comma = np.array([number.comma for number in parsed])
        self.plain = np.array([number.plain for number in parsed], bool)
        self.units = [number.unit for number in parsed]
        self.signs = np.array([number.sign for number in parsed], object)
        self.valid = ~(np.isnan(self.point) & np.isnan(self.comma))
        self.ambiguous = (self.point != self.comma) & ~np.isnan(self.point) & ~np.isnan(self.comma)
        self.votes = Counter(
            {
                ".": int(counts[self.valid & np.isnan(self.comma)].sum()),
                ",": int(counts[self.valid & np.isnan(self.point)].sum()),
            }
        )

    def values(self, mark: str, strict: bool) -> np.ndarray:
        """Unless `strict`, a word that only the other mark can explain is read with that one."""
        first, second = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return first if strict else np.where(np.isnan(first), second, first)

    def bare(self, mark: str | None) -> np.ndarray:
        """The values of the words that have neither a unit nor a sign of a limit."""
        dressed = np.array(self.units, object).astype(bool) | self.signs.astype(bool)
        return np.where(dressed, np.nan, self.values(mark or ".", strict=False))


def agreed_mark(votes: Counter[str]) -> Mark | None:
    """The decimal mark, if nearly all the cells that show one agree."""
    marks: tuple[Mark, ...] = (".", ",")
    return next((mark for mark in marks if votes[mark] > 0.9 * votes.total()), None)


def user_markers(missing: Sequence[str]) -> set[str]:
    """The `missing` setting, where "-200,-999" is two markers and "-9,9" is one."""
    return {
        marker.strip()
        for item in missing
        for marker in ([item] if parse(item).plain and "-" in item else item.split(","))
    }


def marker_values(notation: Notation) -> list[float]:
    """Those of the user's markers that are numbers. The marker <5 leaves a true 5 alone."""
    values = {number.either for number in map(parse, notation.markers) if not number.sign}
    return sorted(value for value in values if not math.isnan(value))


def out_of_reach(values: np.ndarray) -> np.ndarray:
    """Which values are infinite, or so large that a sum or a difference of them could be."""
    return np.isinf(values) if values.itemsize < 8 else (values > LARGEST) | (values < -LARGEST)
