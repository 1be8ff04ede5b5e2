"""The lines of a formula, the same in either dialect."""

from collections.abc import Iterator

from bpviz.data.answer_steps import FLOOR, Ceiling, Logarithm, NonNegative, SecondOfTwo
from bpviz.report.formula.dialects import Dialect
from bpviz.report.formula.folding import Folded, Sums
from bpviz.report.formula.variables import Symbol, Variable

Equation = tuple[str, str]  # its two sides
_TOTAL = Symbol("total", "S")


def equations(folded: Folded, dialect: Dialect) -> Iterator[Equation]:
    for each in folded.features:
        if each.op:
            yield dialect.name(each.symbol), _worked_out(each, dialect)
    for number, layer in enumerate(folded.layers, 1):
        for unit, neuron in enumerate(layer.neurons):
            terms = zip(layer.W[unit].tolist(), map(dialect.name, layer.sources), strict=True)
            value = dialect.sum([*terms, (float(layer.b[unit]), "")], layer.figures)
            if dialect.forms[layer.activation].count("@") > 1:
                name = dialect.name(Symbol.numbered("z", number, unit + 1))
                yield name, value
                value = name
            value = dialect.apply(layer.activation, value)
            if layer is folded.layers[-1]:
                value = _ended(value, unit, folded, dialect)
            yield dialect.name(neuron), value
    if folded.steps.classifies:
        yield from _probabilities(folded, folded.layers[-1], dialect)


def _worked_out(variable: Variable, dialect: Dialect) -> str:
    first, *other = map(dialect.name, variable.of)
    if variable.op == "log":
        first = dialect.sum([(1.0, first), (variable.argument, "")], 15)
    return dialect.apply(variable.op, first, *other or [dialect.number(variable.argument)])


def _ended(value: str, unit: int, folded: Folded, dialect: Dialect) -> str:
    if line := folded.rescale:
        terms = [(line.scale[unit], value), (line.offset[unit], "")]
        value = dialect.sum(terms, folded.layers[-1].figures)
    for step in folded.ending:
        match step:
            case Logarithm(shift):
                terms = [(1.0, dialect.apply("exp", value)), (-shift[unit], "")]
                value = dialect.sum(terms, 15)
            case NonNegative(columns) if columns[unit]:
                value = dialect.apply("max", value, "0")
            case Ceiling(most):
                value = dialect.apply("min", value, dialect.number(most))
    return value


def _probabilities(folded: Folded, last: Sums, dialect: Dialect) -> Iterator[Equation]:
    scores = list(map(dialect.name, last.neurons))
    names = [dialect.name(answer.symbol) for answer in folded.answers]
    if SecondOfTwo() in folded.ending:
        yield names[1], dialect.apply("min", dialect.apply("max", scores[0], "0"), "1")
        yield names[0], f"1 - {names[1]}"
        return
    form = "exp" if last.activation == "softmax" else "max"
    parts = [dialect.apply(form, score, dialect.number(FLOOR)) for score in scores]
    yield dialect.name(_TOTAL), dialect.sum([(1.0, part) for part in parts], 12)
    for name, part in zip(names, parts, strict=True):
        yield name, dialect.apply("over", part, dialect.name(_TOTAL))
