"""The `features` setting: reading its terms, and writing them. Nothing in it is ever run.

A name may hold any sign, so a term is tried in each way that it could be cut, and the way whose
parts are columns is the one meant.
"""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bpviz.data.names import folded
from bpviz.data.operations import Op
from bpviz.errors import InputError

ROOT = 0.5
POWERS = (ROOT, *(n for n in range(-9, 10) if n not in (0, 1)))

_FUNCTIONS: dict[str, tuple[Op, float]] = {
    "sin": ("sine", 0), "cos": ("cosine", 0), "log": ("log", 0), "ln": ("log", 0),
    "sqrt": ("power", ROOT),
}  # fmt: skip
_SIGNS: dict[str, Op] = {"*": "product", "×": "product", "/": "ratio"}
_CALL = re.compile(rf"(?is)({'|'.join(_FUNCTIONS)})\s*\((.*)\)")
_POWER = re.compile(r"(?s)(.*)(?:(?:\^|\*\*)\s*\(?(-?\d|0?\.5)\)?|([²³]))")
_AMOUNT = r"(?P<amount>\d{1,15}(?:\.\d{1,15})?(?:e[-+]?\d\d?)?)"
_SHIFTS = rf"(?s)(?P<name>.*)\+\s*{_AMOUNT}\s*", rf"(?s)\s*{_AMOUNT}\s*\+(?P<name>.*)"
_AROUND = '""', "''", "``", "()"
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SYMBOL = re.compile(r"[A-Za-z][0-9]*")
_FORMS = "a^2, a*b, a/b, sqrt(a), sin(a), cos(a), log(a) or log(a+1)"


class Term(NamedTuple):
    op: Op
    columns: tuple[str, ...]
    argument: float = 0

    @property
    def title(self) -> str:
        """For people: x₁², x₁x₂, sin x₁, water × cement."""
        short = all(map(_SYMBOL.fullmatch, self.columns))
        a, *rest = (name.translate(_LOWERED) if short else _grouped(name) for name in self.columns)
        if self.op == "power":
            return f"√{a}" if self.argument == ROOT else a + f"{self.argument:g}".translate(_RAISED)
        if rest:
            signs = ("", "/") if short else (" × ", " / ")
            return signs[self.op == "ratio"].join([a, *rest])
        if short and not self.argument:
            return f"{self.op[:3]} {a}"
        return self.spelt([a if short else self.columns[0]])

    def spelt(self, operands: Sequence[str]) -> str:
        a, b = operands[0], operands[-1]
        if self.op == "power":
            return f"sqrt({a})" if self.argument == ROOT else f"{a}^{self.argument:g}"
        if len(operands) == 2:
            return f"{a}{'*' if self.op == 'product' else '/'}{b}"
        return f"{self.op[:3]}({a}{f'+{self.argument:.15g}' if self.argument else ''})"


def _grouped(name: str) -> str:
    return f"({name})" if re.search(r"[*/×+^]| - ", re.sub(r"\(.*\)|\[.*\]", "", name)) else name


class Terms:
    """Those that can be made from the columns of these `names`."""

    def __init__(self, names: Sequence[str]) -> None:
        self._places = {name: at for at, name in enumerate(names)}
        spellings = Counter(map(folded, names))
        self._loose = {folded(name): name for name in names if spellings[folded(name)] == 1}
        if not any(re.fullmatch(r"x\d+", spelling) for spelling in spellings):
            self._loose |= {f"x{at}": name for at, name in enumerate(names, 1)}
        self._most_parts = 2 * max((name.count(",") for name in names), default=0) + 1

    def read(self, items: Iterable[str]) -> list[Term]:
        """An item is one term, or several between commas."""
        return list(dict.fromkeys(term for item in items for term in self._listed(item)))

    def text(self, term: Term) -> str:
        """What reads back as it, with quotes only where they are needed."""
        plain = term.spelt(term.columns)
        is_clear = self.meanings(plain) == [term]
        return plain if is_clear else term.spelt([f'"{name}"' for name in term.columns])

    def product(self, a: str, b: str) -> Term:
        if a == b:
            return Term("power", (a,), 2)
        return Term("product", tuple(sorted((a, b), key=self._places.__getitem__)))

    def meanings(self, text: str) -> list[Term]:
        return list(dict.fromkeys(self._meanings(text.strip())))

    def _listed(self, item: str) -> Iterator[Term]:
        parts, start = item.split(","), 0
        while start < len(parts):
            for end in range(min(start + self._most_parts, len(parts)), start, -1):
                if found := self.meanings(text := ",".join(parts[start:end])):
                    break
            if len(found) > 1:
                ways = " or ".join(map(self.text, found[:2]))
                raise InputError(f"The further input '{text.strip()}' is unclear; write {ways}.")
            if not found and folded(text) not in ("", "none"):
                raise self._unknown(text.strip())
            yield from found
            start = end

    def _meanings(self, text: str) -> Iterator[Term]:
        if call := _CALL.fullmatch(text):
            op, argument = _FUNCTIONS[folded(call[1])]
            if name := self._column(call[2]):
                yield Term(op, (name,), argument)
            elif op == "log":
                for shifted in filter(None, (re.fullmatch(form, call[2]) for form in _SHIFTS)):
                    if name := self._column(shifted["name"]):
                        yield Term(op, (name,), float(shifted["amount"]))
        if (power := _POWER.fullmatch(text)) and (name := self._column(power[1])):
            exponent = float(power[2]) if power[2] else "²³".index(power[3]) + 2
            if exponent in POWERS:
                yield Term("power", (name,), exponent)
        for at, sign in enumerate(text):
            a = self._column(text[:at]) if sign in _SIGNS else None
            if a and (b := self._column(text[at + 1 :])):
                yield self.product(a, b) if _SIGNS[sign] == "product" else Term("ratio", (a, b))

    def _column(self, text: str) -> str | None:
        text = text.strip()
        for name in [text, text[1:-1]] if text[:1] + text[-1:] in _AROUND else [text]:
            if name in self._places:
                return name
            if loose := self._loose.get(folded(name)):
                return loose
        return None

    def _unknown(self, text: str) -> InputError:
        if name := self._column(text):
            return InputError(f"'{name}' is a column already. A further input is such as {name}^2.")
        names = list(self._places)
        words = [word.strip() for word in re.split(r"[*/^()]", text)]
        near = [name for word in words for name in difflib.get_close_matches(word, names, 1)]
        return InputError(
            f"The further input '{text:.80}' cannot be read. Write {_FORMS}, where a and b are "
            f"columns such as {', '.join(dict.fromkeys([*near, *names[:3]]))}."
        )
