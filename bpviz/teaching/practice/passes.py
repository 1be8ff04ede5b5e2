"""The questions of the forward pass, the loss and the backward pass."""

import math
from typing import NamedTuple

import numpy as np

from bpviz.analysis.naming import Neuron, Weight
from bpviz.network.activations import ACTIVATIONS
from bpviz.teaching.practice.ledger import (
    SLOPE_AT_0,
    Ledger,
    Place,
    activation_markup,
    slope_markup,
)
from bpviz.teaching.practice.question import Question, literal
from bpviz.teaching.walkthrough.document import MOST_TERMS, Digits
from bpviz.teaching.walkthrough.focus import Focus

_SIGN = "The sign is wrong."
_DROPOUT = "forgotten dropout", "Dropout's factor m / (1 − p) is missing."


class Asker:
    """Builds one question. Units are counted from 0, and `up` counts layers from the subject's."""

    def __init__(self, ledger: Ledger, place: Place) -> None:
        self.ledger, self.walk, self.q = ledger, ledger.walk, Question(place)
        self.focus = Focus(ledger.walk, place.stage, place.subject, Digits(4))
        self.layer, self.unit = place.subject.layer, place.subject[1]
        self.function = ledger.function(self.layer)
        self.entering = "ã" if self.layer - 2 in self.walk.kept else "a"

    def values(self, letter: str, up: int = 0) -> np.ndarray:
        ledger, layer = self.ledger, self.layer + up
        if letter == "ã":
            return ledger.passed_on(layer)
        if letter in "za":
            return ledger.z(layer) if letter == "z" else ledger.a(layer)
        signals = ledger.signals[layer - 1]
        return signals.delta if letter == "δ" else signals.error

    def signal(self, letter: str, unit: int, up: int = 0) -> str:
        place = Place(letter, Neuron(self.layer + up, unit))
        return self.q.give(
            self.focus.symbol(letter, unit + 1, up), self.values(letter, up)[unit], place
        )

    def target(self, unit: int) -> str:
        return self.q.give(f"t_{{{unit + 1}}}", self.walk.t[unit])

    def leading(self, terms: np.ndarray, keep: int | None = None) -> tuple[list[int], list[str]]:
        """Which terms of a sum the student works out, and what stands for the rest of them."""
        if len(terms) <= MOST_TERMS + 1:
            return list(range(len(terms))), []
        sizes = np.where(np.arange(len(terms)) == keep, np.inf, np.abs(terms))
        shown = sorted(np.argsort(-sizes, kind="stable")[: MOST_TERMS // 2].tolist())
        self.q.note = f"The other {len(terms) - len(shown):,} terms of Σ add up to r."
        return shown, [self.q.give("r", np.delete(terms, shown).sum())]


class _Products(NamedTuple):
    """Σ w·value, of which the terms `shown` are written out."""

    w: np.ndarray
    values: np.ndarray
    shown: list[int]
    pairs: list[tuple[str, str]]
    rest: list[str]

    @property
    def markup(self) -> str:
        return " + ".join([*map("·".join, self.pairs), *self.rest])

    def with_weights(self, others: np.ndarray) -> str:
        terms = [
            f"{literal(others[i])}·{value}"
            for i, (_, value) in zip(self.shown, self.pairs, strict=True)
        ]
        return " + ".join([*terms, literal(np.delete(others * self.values, self.shown).sum())])


def _products(ask: Asker, w: np.ndarray, letter: str, up: int) -> _Products:
    """Over the layer below the subject, or over the one above."""
    values, pairs = ask.values(letter, up), []
    shown, rest = ask.leading(w * values)
    for other in shown:
        to, source = (other, ask.unit) if up > 0 else (ask.unit, other)
        weight = ask.focus.symbol("w", f"{to + 1},{source + 1}", max(up, 0))
        pairs.append((ask.q.give(weight, w[other]), ask.signal(letter, other, up)))
    return _Products(w, values, shown, pairs, rest)


def weighted_sum(ask: Asker) -> None:
    q, (W, b) = ask.q, ask.ledger.weights(ask.layer)
    products, bias = _products(ask, W[ask.unit], ask.entering, -1), ""
    if ask.walk.architecture.bias:
        given = q.give(ask.focus.symbol("b"), b[ask.unit])
        bias = f" + {given}"
        q.slip("forgotten bias", "The bias is missing from the sum.", products.markup)
        q.slip("wrong sign", "The bias is added, not taken away.", f"{products.markup} − {given}")
    q.symbol, q.markup = ask.focus.symbol("z"), products.markup + bias
    q.slip("wrong sign", _SIGN, f"−({q.markup})")
    if ask.layer > 1:
        words = "That weighs the sums z below. A layer takes in their activations a."
        q.slip("forgotten activation", words, literal(W[ask.unit] @ ask.values("z", -1)) + bias)
    if ask.entering == "ã":
        q.note += " ã is what dropout passes on: a·m / (1 − p)."
        q.slip(*_DROPOUT, literal(W[ask.unit] @ ask.values("a", -1)) + bias)
    if W.shape[0] == W.shape[1]:
        words = "Those are another neuron's weights. The first index is the neuron that is fed."
        q.slip("transposed weights", words, products.with_weights(W[:, ask.unit]) + bias)
    if not ask.function.joint:
        words = "That is already the activation. The sum z comes first."
        q.slip("a step too far", words, activation_markup(ask.function, f"({q.markup})"))


def activation(ask: Asker) -> None:
    q, function = ask.q, ask.function
    if function.joint:
        sums = ask.values("z")
        with np.errstate(over="ignore"):
            shown, rest = ask.leading(np.exp(sums), ask.unit)
        given = {unit: ask.signal("z", unit) for unit in shown}
        z, total = given[ask.unit], " + ".join([*(f"e^{{{z}}}" for z in given.values()), *rest])
        q.markup = f"⟦e^{{{z}}}|{total}⟧"
        q.slip("not normalised", "The power is not yet divided by the total.", f"e^{{{z}}}")
        words = "That shares out the sums. Softmax shares out their powers of e."
        q.slip("forgotten activation", words, f"{z}/{literal(sums.sum())}")
    else:
        z = ask.signal("z", ask.unit)
        q.markup = activation_markup(function, z)
    q.symbol = ask.focus.symbol("a")
    words = f"That is still the sum. It has to pass through the {function.title} function."
    q.slip("forgotten activation", words, z)
    if not function.joint:
        q.slip(
            "wrong sign", "That is the activation of −z.", activation_markup(function, f"(−{z})")
        )
        unbiased = f"({z} − {literal(ask.ledger.weights(ask.layer).b[ask.unit])})"
        words = "That is the activation of the sum without its bias."
        q.slip("forgotten bias", words, activation_markup(function, unbiased))
    for other in ACTIVATIONS["sigmoid"], ACTIVATIONS["tanh"]:
        words = f"That is the {other.title} function. This layer has {function.title}."
        q.slip("wrong function", words, activation_markup(other, z))


def loss(ask: Asker) -> None:
    q, walk = ask.q, ask.walk
    q.symbol = "L"
    if walk.loss_kind.of_probabilities:
        _cross_entropy(ask)
    else:
        _squared_error(ask)
    q.slip("wrong sign", "The sign is wrong: a loss is never below 0.", f"−({q.markup})")
    words = "That is the mean over the outputs. The loss adds them up."
    q.slip("mean for sum", words, f"({q.markup})/{len(walk.t)}")
    _weigh_by_class(ask)


def _squared_error(ask: Asker) -> None:
    q, misses = ask.q, ask.walk.t - ask.values("a")
    shown, rest = ask.leading(misses**2)
    terms = [f"({ask.target(unit)} − {ask.signal('a', unit)})" for unit in shown]
    squares = " + ".join([*(f"{term}^{{2}}" for term in terms), *rest])
    half = "⟦1|2⟧·" if ask.walk.loss_kind.steepness == 1 else ""
    q.markup = f"{half}[{squares}]"
    if half:
        q.slip("missing ½", "The ½ is missing.", squares)
    else:
        q.slip("extra ½", "This loss has no ½.", f"({squares})/2")
    for unsquared in terms, [f"∣{term}∣" for term in terms]:
        q.slip("not squared", "The misses are not squared.", f"{half}({' + '.join(unsquared)})")
    for term in terms:
        words = "That is one output's part. The loss adds up all of them."
        q.slip("terms left out", words, f"{half}{term}^{{2}}")


def _cross_entropy(ask: Asker) -> None:
    q, t, a = ask.q, ask.walk.t.astype(float), ask.values("a")
    against = np.zeros_like(t) if ask.function.joint else 1 - t
    with np.errstate(all="ignore"):
        parts = np.where(t, t * np.log(a), 0) + np.where(against, against * np.log(1 - a), 0)
    shown, rest = ask.leading(parts)
    yes, no = [], []
    for unit in shown:
        target, output = ask.target(unit), ask.signal("a", unit)
        yes += [f"{target}·ln({output})"] if t[unit] else []
        no += [f"(1 − {target})·ln(1 − {output})"] if against[unit] else []
    q.markup = f"−[{' + '.join([*yes, *no, *rest])}]"
    for base in 10, 2:
        words = f"That is the logarithm to base {base}. The loss takes the natural one, ln."
        q.slip("wrong logarithm", words, f"{q.markup}/{math.log(base)}")
    if yes and no:
        words = "The terms with ln(1 − a) are missing."
        q.slip("terms left out", words, f"−({' + '.join(yes)})")
    words = "That is half the squared error. This network's loss is cross-entropy."
    q.slip("wrong function", words, literal(((t - a) ** 2).sum() / 2))


def _weigh_by_class(ask: Asker) -> None:
    if ask.walk.class_weights:
        q, c = ask.q, ask.q.give("c", ask.walk.row_weight)
        q.slips = [slip._replace(markup=f"{c}·({slip.markup})") for slip in q.slips]
        q.slip("forgotten class weight", "The class's weight c is missing.", q.markup)
        q.markup, q.also = f"{c}·({q.markup})", q.also and f"{c}·({q.also})"


def delta(ask: Asker) -> None:
    ask.q.symbol = ask.focus.symbol("δ")
    if ask.focus.is_output:
        _output_delta(ask)
        _weigh_by_class(ask)
    else:
        _hidden_delta(ask)


def _output_delta(ask: Asker) -> None:
    q, steepness = ask.q, ask.walk.loss_kind.steepness
    a = ask.signal("a", ask.unit)
    miss, two = f"{a} − {ask.target(ask.unit)}", "2·" if steepness == 2 else ""
    if ask.focus.slope_cancels:
        q.markup = miss
        words = "With cross-entropy the slope cancels, and only a − t is left."
        q.slip("extra slope", words, f"({miss})·{a}·(1 − {a})")
    elif ask.function.joint:
        outputs, parts = ask.values("a"), {ask.unit: f"{a}·({miss})"}
        shown, rest = ask.leading(outputs * (outputs - ask.walk.t), ask.unit)
        for unit in sorted(set(shown) - {ask.unit}):
            other = ask.signal("a", unit)
            parts[unit] = f"{other}·({other} − {ask.target(unit)})"
        factors = f"{'c·' if ask.walk.class_weights else ''}{two}"
        q.rule = "δ_{j} = " + factors + "a_{j}·(a_{j} − t_{j} − Σ_{k} a_{k}·(a_{k} − t_{k}))"
        q.markup = f"{two}{a}·({miss} − ({' + '.join([*map(parts.__getitem__, shown), *rest])}))"
        q.slip("forgotten slope", "That is the error alone, without the slope.", f"{two}({miss})")
        words = "That is a sigmoid's slope. In a softmax, each sum moves every output."
        q.slip("wrong function", words, f"{two}({miss})·{a}·(1 − {a})")
    else:
        _times_slope(ask, f"{two}({miss})", a)
    q.slip("wrong sign", "The sign is wrong: the error is a − t, not t − a.", f"−({q.markup})")
    if steepness == 1:
        words = "That is twice too large: the loss's ½ cancels the 2 from its square."
        q.slip("missing ½", words, f"2·{q.markup}")
    elif steepness == 2:
        q.slip("extra ½", "This loss has no ½, so its square leaves a 2.", f"{q.markup}/2")


def _hidden_delta(ask: Asker) -> None:
    q, ledger, walk, above = ask.q, ask.ledger, ask.walk, ask.layer + 1
    W = ledger.weights(above).W
    products = _products(ask, W[:, ask.unit], "e" if walk.exact else "δ", 1)
    error, mask = f"({products.markup})", ""
    if (kept := ask.focus.kept) is not None:
        m = q.setting(ask.focus.symbol("m"), kept[ask.unit])
        mask = f" · ⟦{m}|1 − {q.setting('p', walk.dropout)}⟧"
    slope = _times_slope(ask, error + mask, ask.signal("a", ask.unit))
    q.slip(*_DROPOUT, f"{error}·{slope}")
    slope += mask
    q.slip("wrong sign", _SIGN, f"−{q.markup}")
    gradient = ask.values("δ", 1) * ask.values("ã")[ask.unit]
    # As the optimizer updates them, and as a plain step on the student's own numbers does.
    updated = ledger.weights(above, walk.step.weights).W[:, ask.unit]
    for w in updated, products.w - walk.step.rate * gradient:
        words = "That uses weights already updated. All deltas come from the old weights."
        q.slip("updated weight", words, f"({products.with_weights(w)})·{slope}")
    if W.shape[0] == W.shape[1]:
        words = "Those weights enter a neuron above. Take those that leave this one."
        q.slip("transposed weights", words, f"({products.with_weights(W[ask.unit])})·{slope}")
    for weight, passed in products.pairs:
        words = "That is one path back. Add up those from every neuron above."
        q.slip("terms left out", words, f"{weight}·{passed}·{slope}")
    unweighted = products.with_weights(np.ones(len(W)))
    q.slip(
        "forgotten weight", "The weights on the way back are missing.", f"({unweighted})·{slope}"
    )


def _times_slope(ask: Asker, error: str, a: str) -> str:
    """Makes the formula error · slope, and returns the slope."""
    q, function = ask.q, ask.function
    z = literal(value := ask.values("z")[ask.unit])
    if "{Z}" in function.slope:
        z = ask.signal("z", ask.unit)
        q.also = f"{error}·{slope_markup(function, z, f'({activation_markup(function, z)})')}"
    slope = slope_markup(function, z, a)
    if "{Z}" in function.slope and not value:
        slope = q.give("slope", SLOPE_AT_0)
    q.markup = f"{error} · {slope}"
    words = f"That is the error alone. It has to be multiplied by the {function.title}'s slope."
    q.slip("forgotten slope", words, error)
    words = "The slope was worked out from the sum z. Its formula takes the activation a."
    q.slip("slope of the sum", words, f"{error}·{slope_markup(function, z, z)}")
    q.slip("wrong slope", "That multiplies by a, and not by the slope.", f"{error}·{a}")
    for other in ACTIVATIONS["sigmoid"], ACTIVATIONS["tanh"]:
        words = f"That is the slope of {other.title}. This layer has {function.title}."
        q.slip("wrong slope", words, f"{error}·{slope_markup(other, z, a)}")
    return slope


def gradient_symbol(focus: Focus) -> str:
    name = focus.weight_symbol()
    return f"g{name[1:]}" if focus.walk.exact else f"⟦∂L|∂{name}⟧"


def gradient(ask: Asker) -> None:
    q, weight = ask.q, ask.q.place.subject
    assert isinstance(weight, Weight)
    own, times = ask.signal("δ", ask.unit), ""
    if weight.source is not None:
        times = f"·{ask.signal(ask.entering, weight.source, -1)}"
    q.symbol, q.markup = gradient_symbol(ask.focus), own + times
    q.slip("wrong sign", _SIGN, f"−{q.markup}")
    if weight.source is not None:
        q.slip("forgotten input", "That is δ alone, without what the weight multiplies.", own)
        words = "That takes the activation at the weight's end. Take the value at its start."
        q.slip("wrong end", words, f"{own}·{literal(ask.values('a')[ask.unit])}")
        words = "That takes the sum z below. The weight multiplies the activation a."
        q.slip(
            "forgotten activation", words, f"{own}·{literal(ask.values('z', -1)[weight.source])}"
        )
    words = "That takes the neuron's error, without its slope, in place of δ."
    q.slip("forgotten slope", words, literal(ask.values("e")[ask.unit]) + times)
    words = "That has the learning rate in it, which comes only in the update."
    q.slip("a step too far", words, f"{q.markup}·{literal(ask.walk.step.rate)}")
    value = ask.walk.weights[weight.position(ask.walk.architecture)]
    words = "That multiplies δ by the weight itself, which is no part of its own gradient."
    q.slip("wrong end", words, f"{own}·{literal(value)}")
