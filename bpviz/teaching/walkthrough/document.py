"""The blocks that a page of working is made of, and their plain-text form.

A formula is a line of markup that never holds users' text: `_{…}` and `^{…}` are scripts,
`⟦top|bottom⟧` is a fraction, `√{…}` a root and `«…»` the result. A comma and two spaces part
one equation from the next.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import SupportsFloat

import numpy as np

from bpviz.analysis.naming import Neuron, Weight

MOST_TERMS = 6
MOST_ROWS = 12
_MOST_DECIMALS = 14


@dataclass(frozen=True)
class Text:
    words: str
    heading: bool = False
    is_rule: bool = False  # it holds for others too, though only some pages need it


def sentences(*parts: str) -> Text:
    return Text(" ".join(filter(None, parts)))


@dataclass(frozen=True)
class Formula:
    markup: str
    general: bool = False  # in symbols alone


@dataclass(frozen=True)
class NumberTable:
    """A table with markup for its header, and plain text cells. A row may select a thing."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    subjects: Sequence[Neuron | Weight | None] = ()
    marked: Neuron | Weight | None = None


@dataclass(frozen=True, eq=False)
class Matrix:
    name: str  # markup
    values: np.ndarray  # two-dimensional
    as_picture: bool = False
    peers: Sequence[np.ndarray] = ()  # the same quantity in every layer, for one scale of colour


@dataclass(frozen=True)
class Equation:
    """Matrices side by side, with operators between them."""

    parts: Sequence[Matrix | str]
    digits: "Digits"


Block = Text | Formula | NumberTable | Equation


@dataclass(frozen=True)
class Page:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Digits:
    """Writes numbers to so many decimals. One too small for that gets a power of ten."""

    decimals: int
    most_terms: int = MOST_TERMS  # of a sum that is written out
    unknown: str = "NaN"  # Your turn hides a number as NaN, and writes it as a question mark

    def __call__(self, value: SupportsFloat) -> str:
        value, figures = float(value), self.decimals // 2 + 1
        if math.isnan(value):
            return self.unknown
        if value == 0 or math.isinf(value):
            return "0" if value == 0 else "∞" if value > 0 else "−∞"
        least = 10.0**-figures / (2 if figures >= self.decimals else 1)
        if least <= abs(value) < 1e10:
            return _tidied(f"{value:.{self.decimals}f}")
        return _tidied(f"{value:.{figures - 1}e}")

    def square(self, value: float) -> str:
        """A square is so small that decimals would leave too few figures to take its root."""
        return _tidied(f"{value:.{self.decimals - 1}e}") if 0 < value < 0.1 else self(value)

    def given(self, value: float) -> str:
        """A setting or a constant, which rounding would turn into another: 0.999 is not 1."""
        return _tidied(f"{value:.{max(self.decimals, 6)}g}")

    def factor(self, value: float) -> str:
        return f"({self(value)})" if value < 0 else self(value)

    def for_factor_of(self, other: float) -> "Digits":
        """A large factor magnifies the rounding of its partner, which so needs more decimals."""
        if not 3 < abs(other) < math.inf:
            return self
        more = round(math.log10(abs(other)))
        return replace(self, decimals=min(self.decimals + more, max(self.decimals, _MOST_DECIMALS)))

    def product(self, left: float, right: float) -> str:
        return f"{self.for_factor_of(right).factor(left)}·{self.for_factor_of(left).factor(right)}"

    def products(self, left: np.ndarray, right: np.ndarray) -> tuple[str, str]:
        """Σ left·right written out, or its largest terms and a note on the rest."""
        terms, order = left.astype(float) * right, np.arange(len(left))
        if len(terms) > self.most_terms + 1:
            order = np.argsort(-np.abs(terms), kind="stable")[: self.most_terms]
        written = " + ".join(self.product(left[i], right[i]) for i in order)
        if not (others := len(terms) - len(order)):
            return written, ""
        rest = terms.sum() - terms[order].sum()
        note = (
            f"The {len(order)} largest terms are shown; "
            f"the other {others:,} add up to {self(rest)}."
        )
        return f"{written} + {self.factor(rest)}", note


def _tidied(text: str) -> str:
    """Without idle zeros, and with a true minus sign."""
    digits, _, power = text.partition("e")
    if "." in digits:
        digits = digits.rstrip("0").rstrip(".")
    return (f"{digits}e{int(power):+}" if power else digits).replace("-", "−")


def largest(values: np.ndarray, keep: int | None = None) -> np.ndarray:
    """The positions that a table has room for, in order."""
    size = np.nan_to_num(np.abs(values.astype(float)))
    if keep is not None:
        size[keep] = np.inf
    count = min(MOST_ROWS, len(size))
    return np.sort(np.argpartition(-size, count - 1)[:count])


def plain_formula(markup: str) -> str:
    text = re.sub(r"√\{([^}]*)\}", r"√(\1)", markup)
    text = re.sub(r"_\{([^}]*)\}\^\{(\(l[^}]*)\}", r"\2[\1]", text)  # of any layer: z(l)[j]
    text = re.sub(r"_\{([^}]*)\}\^\{\(([^}]*)\)\}", r"\2[\1]", text)
    text = re.sub(r"\^\{\(([^}]*)\)\}", r"\1", text)
    text = re.sub(r"_\{([^}]*)\}", r"[\1]", text)
    text = re.sub(r"\^\{([^}]*)\}", lambda power: f"^{_grouped(power[1])}", text)
    text = re.sub(r"⟦([^|]*)\|([^⟧]*)⟧", lambda m: f"{_grouped(m[1])}/{_grouped(m[2])}", text)
    return text.replace("«", "").replace("»", "")


def _grouped(text: str) -> str:
    return f"({text})" if " " in text or text.startswith("−") else text


def plain_page(page: Page) -> str:
    lines = [line for block in page.blocks for line in plain_block(block)]
    return "\n".join([page.title, "-" * len(page.title), *lines])


def plain_block(block: Block) -> list[str]:
    if isinstance(block, Text):
        return [block.words]
    if isinstance(block, Formula):
        return ["    " + plain_formula(block.markup)]
    lines = []
    if isinstance(block, NumberTable):
        rows = [[plain_formula(name) for name in block.header], *block.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for name, *cells in rows:
            lines.append("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
    else:
        for matrix in (part for part in block.parts if isinstance(part, Matrix)):
            values = np.array2string(
                matrix.values, threshold=100, formatter={"float_kind": block.digits}
            )
            lines += [f"{plain_formula(matrix.name)} =", *values.splitlines()]
    return [f"    {line}" for line in lines]
