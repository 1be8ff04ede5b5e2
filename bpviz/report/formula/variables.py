"""What goes into a formula: each of the network's inputs before it is scaled."""

import keyword
import re
from dataclasses import dataclass
from typing import NamedTuple

from bpviz.data.features import Feature
from bpviz.data.terms import ROOT
from bpviz.export.inputs import Input

_LONGEST_NAME = 28
_SPREADS = 5  # how far from its offset a scaled input may be
# The formula's own functions and symbols.
_TAKEN = re.compile(r"[hsz]\d+(_\d+)?|total|Bias|Neuron|exp|tanh|max|min|abs|sin|cos|log|sqrt|pi")


class Symbol(NamedTuple):
    text: str
    latex: str

    @classmethod
    def numbered(cls, letter: str, *numbers: int) -> "Symbol":
        parts = list(map(str, numbers))
        below = f"_{{{','.join(parts)}}}" if parts else ""
        return cls(letter + "_".join(parts), letter + below)


class Names:
    """Gives the text the user's own names, where they can stand in an equation."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def symbol(self, name: str, plain: Symbol) -> Symbol:
        word = "_".join(re.findall(r"[^\W_]+", name))
        fits = word.isascii() and word.isidentifier() and len(word) <= _LONGEST_NAME
        if not fits or keyword.iskeyword(word) or _TAKEN.fullmatch(word) or word in self._given:
            word = plain.text
        while word in self._given:
            word += "_"
        self._given.add(word)
        return plain._replace(text=word)


@dataclass(frozen=True)
class Variable:
    """The user gives it, unless it is worked out from those that it is `of`: by an `op`, or as
    whether one has a `label`."""

    symbol: Symbol
    meaning: str
    largest: float = 1.0
    of: tuple[Symbol, ...] = ()
    op: str = ""
    argument: float = 0.0
    label: str | None = None
    is_category: bool = False


def variables_of(
    inputs: list[Input], features: tuple[Feature, ...], names: Names
) -> tuple[list[Variable], list[Variable]]:
    """One for each raw column in use, and one for each feature. A plain number's are the same."""
    fills = {f.source: f.fill for f in features if f.op == "value"}
    columns = [
        _column(each, names.symbol(each.source.name, Symbol.numbered("x", at + 1)), fills.get(at))
        for at, each in enumerate(inputs)
    ]
    result, made = [], [0] * len(inputs)
    for feature in features:
        column = columns[feature.source]
        if feature.op == "value":
            result.append(column)
            continue
        made[feature.source] += 1
        plain = Symbol.numbered("x", feature.source + 1, made[feature.source])
        if feature.is_further:
            result.append(_further(feature, [columns[at] for at in feature.sources], names, plain))
            continue
        symbol = names.symbol(feature.name, plain)
        result.append(_derived(feature, inputs[feature.source], symbol, column.symbol))
    used = {at for feature in features for at in feature.sources}
    return [column for at, column in enumerate(columns) if at in used], result


def _column(given: Input, symbol: Symbol, fill: float | None) -> Variable:
    source = given.source
    if source.kind == "category":
        return Variable(symbol, f"{source.name}, as text", is_category=True)
    remarks = [f"trained on {source.low:.9g} to {source.high:.9g}"]
    if fill is not None:
        figures = 6 + len(f"{abs(fill) / (source.high - source.low or 1):.0f}") - 1
        remarks.append(f"if empty, take {fill:.{min(figures, 17)}g}")
    if codes := " or ".join(f"{code:g}" for code in source.sentinels):
        instead = "empty" if source.replacement is None else f"{source.replacement:g}"
        remarks.append(f"{codes} counts as {instead}")
    largest = max(abs(source.low), abs(source.high))
    return Variable(symbol, f"{given.title}: {'; '.join(remarks)}", largest)


def _further(feature: Feature, columns: list[Variable], names: Names, plain: Symbol) -> Variable:
    of, power = tuple(column.symbol for column in columns), feature.argument
    words = [symbol.text for symbol in of]
    op = "sqrt" if feature.op == "power" and power == ROOT else feature.op
    name = {
        "power": f"{words[0]} {'squared' if power == 2 else f'power {abs(power):g}'}",
        "product": " times ".join(words),
        "ratio": " over ".join(words),
    }.get(op, f"{op} {words[0]}")
    meaning = f"{feature.name}; if it has no value, take {feature.fill:.9g}"
    largest = abs(feature.offset) + _SPREADS / (abs(feature.scale) or 1)
    return Variable(names.symbol(name, plain), meaning, largest, of, op, feature.argument)


def _derived(feature: Feature, given: Input, symbol: Symbol, column: Symbol) -> Variable:
    name = given.source.name
    if feature.op in ("sin", "cos"):
        meaning = f"{feature.name}; 0 if {name} is empty"
        return Variable(symbol, meaning, of=(column,), op=feature.op, argument=feature.argument)
    if given.source.kind == "category":
        label = given.source.labels[int(feature.argument)]
        return Variable(
            symbol, f"1 if {name} is {label}, and otherwise 0", of=(column,), label=label
        )
    cell = "empty" if feature.op == "missing" else given.notation.limits.get(feature.argument)
    return Variable(symbol, f"1 if {name} is {cell or feature.argument}, and otherwise 0")
