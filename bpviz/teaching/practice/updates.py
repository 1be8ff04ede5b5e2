"""The questions of one weight's update, and the table of all questions."""

from collections.abc import Callable

from bpviz.analysis.naming import Weight
from bpviz.kernels.plan import ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON
from bpviz.teaching.practice import passes
from bpviz.teaching.practice.ledger import Ledger, Place
from bpviz.teaching.practice.passes import Asker, gradient_symbol
from bpviz.teaching.practice.question import Question, Style, literal
from bpviz.teaching.walkthrough.document import Digits
from bpviz.teaching.walkthrough.pulling import pull_on
from bpviz.teaching.walkthrough.rules import adam_steps
from bpviz.teaching.walkthrough.walk import Walk
from bpviz.training.optimizers import optimizer_name, optimizer_of

# For each method that can be followed by hand: what it works out before the new weight.
REMEMBERED = {"sgd": (), "momentum": ("velocity",), "adam": ("m", "v"), "adamw": ("m", "v")}
_RATE = "forgotten rate", "The learning rate η is missing."


def question_at(ledger: Ledger, place: Place) -> Question:
    ask = _UpdateAsker(ledger, place) if place.stage.kind == "update" else Asker(ledger, place)
    _BUILDERS[place.kind](ask)
    return ask.q


def value_at(ledger: Ledger, place: Place) -> float:
    return ledger.own[place] if place in ledger.own else question_at(ledger, place).value


def update_places(walk: Walk, weight: Weight) -> list[Place]:
    """None for a weight that stays, or under a method that steps on all rows at once."""
    name = optimizer_name(walk.settings)
    if weight in walk.frozen or name not in REMEMBERED:
        return []
    kinds = ["g"] if _has_shares(walk, weight) else []
    kinds += REMEMBERED[name]
    if walk.l1_on(weight):
        kinds.append("u")
    # Whether L1 lets go of a weight at zero depends on many earlier batches.
    if not walk.l1_on(weight) or walk.weights[weight.position(walk.architecture)]:
        kinds.append("w")
    return [Place(kind, weight) for kind in kinds]


def _decay_in_gradient(walk: Walk, weight: Weight) -> float:
    return 0 if walk.settings.optimizer == "adamw" else walk.decay_on(weight)


def _has_shares(walk: Walk, weight: Weight) -> bool:
    return walk.step.rows > 1 or bool(_decay_in_gradient(walk, weight))


class _UpdateAsker(Asker):
    def __init__(self, ledger: Ledger, place: Place) -> None:
        super().__init__(ledger, place)
        assert isinstance(place.subject, Weight)
        self.weight, self.step = place.subject, self.walk.step
        self.position = self.weight.position(self.walk.architecture)
        self.rules = optimizer_of(self.walk.settings).formula.split(",  ")

    def earlier(self, symbol: str, kind: str, style: Style = Digits.__call__) -> str:
        place = Place(kind, self.weight)
        return self.q.give(symbol, value_at(self.ledger, place), place, style)

    def g(self) -> str:
        return self.earlier("g", "g" if _has_shares(self.walk, self.weight) else "gradient")

    def old_weight(self) -> str:
        return self.q.give(self.focus.weight_symbol(), self.walk.weights[self.position])

    def remembered(self, symbol: str, slot: int, style: Style = Digits.__call__) -> str:
        assert self.step.start
        value = self.step.start.optimizer_arrays[slot, self.position]
        return self.q.give(f"old {symbol}", value, style=style)


def _whole_gradient(ask: _UpdateAsker) -> None:
    q, walk, rows, name = ask.q, ask.walk, ask.step.rows, gradient_symbol(ask.focus)
    own = ask.earlier(name, "gradient")
    terms = {name: own}  # in symbols, and in numbers
    if rows > 1 and ask.step.gradient is not None:
        others = float(ask.step.gradient[ask.position]) - walk.gradient[ask.position] / rows
        terms = {f"⟦1|n⟧·{name}": f"⟦{own}|{q.setting('n', rows)}⟧", "r": q.give("r", others)}
        q.note = "g is a mean over the batch's n rows. r is the other rows' share."
    if decay := _decay_in_gradient(walk, ask.weight):
        batch = " + ".join(terms.values())
        q.slip("forgotten decay", "The weight decay λ·w is missing.", batch)
        terms["λ·w"] = f"{q.setting('λ', decay)}·{ask.old_weight()}"
        q.slip(
            "wrong sign", "The decay is added to g, not taken away.", f"{batch} − {terms['λ·w']}"
        )
    first, *rest = terms.values()
    q.symbol, q.rule, q.markup = "g", f"g = {' + '.join(terms)}", " + ".join(terms.values())
    q.slip("wrong sign", "The sign is wrong.", f"−({q.markup})")
    if rows > 1:
        words = "This row's gradient is not divided by the number of rows."
        q.slip("sum for mean", words, " + ".join([own, *rest]))
        q.slip(
            "terms left out", "The other rows' share is missing.", " + ".join([first, *rest[1:]])
        )


def _velocity(ask: _UpdateAsker) -> None:
    q = ask.q
    assert ask.step.end
    momentum, old = q.setting("m", ask.step.end.position["momentum"]), ask.remembered("v", 0)
    rate, g = q.setting("η", ask.step.rate), ask.g()
    q.symbol, q.rule, q.markup = "v", ask.rules[0], f"{momentum}·{old} + {rate}·{g}"
    q.slip("wrong sign", "η·g is added to v, not taken away.", f"{momentum}·{old} − {rate}·{g}")
    q.slip(*_RATE, f"{momentum}·{old} + {g}")
    q.slip("forgotten momentum", "What is kept of the old v is missing.", f"{rate}·{g}")
    q.slip("forgotten momentum", "The old v is not multiplied by m.", f"{old} + {rate}·{g}")


def _average(ask: _UpdateAsker) -> None:
    """Adam's m, or its v."""
    q, letter = ask.q, ask.q.place.kind
    slot, style = (0, Digits.__call__) if letter == "m" else (1, Digits.square)
    beta = q.setting(f"β_{{{slot + 1}}}", (ADAM_BETA1, ADAM_BETA2)[slot])
    kept, g = f"{beta}·{ask.remembered(letter, slot, style)}", ask.g()
    new = f"{g}^{{2}}" if slot else g
    q.symbol, q.rule, q.markup = letter, ask.rules[slot], f"{kept} + (1 − {beta})·{new}"
    q.slip("wrong sign", "The new part is added, not taken away.", f"{kept} − (1 − {beta})·{new}")
    q.slip("forgotten share", "The new part is not multiplied by 1 − β.", f"{kept} + {new}")
    q.slip("forgotten momentum", f"The old {letter} is missing.", f"(1 − {beta})·{new}")
    q.slip("not squared", "The gradient is not squared.", f"{kept} + (1 − {beta})·{g}")


def _new_weight(ask: _UpdateAsker) -> None:
    q = ask.q
    q.symbol, q.anchor = f"new {ask.focus.weight_symbol()}", float(ask.walk.weights[ask.position])
    if q.place.kind == "u":
        q.symbol, q.note = "u", "u = w + Δw is the weight after the step, before L1 pulls on it."
    if q.place.kind == "w" and ask.walk.l1_on(ask.weight):
        _pulled(ask)
    else:
        _stepped(ask)


def _pulled(ask: _UpdateAsker) -> None:
    q, u = ask.q, ask.earlier("u", "u")
    pull = q.give("s", pull_on(ask.focus, ask.position)[1])
    q.anchor, sign = q.givens[0].value, "−" if q.givens[0].value < 0 else ""
    q.rule, q.markup = "w ← sign(u)·max(∣u∣ − s, 0)", f"{sign}max(∣{u}∣ − {pull}, 0)"
    q.note = "L1 pulls the weight towards zero by s."
    q.slip("wrong sign", "That pulls away from zero.", f"{sign}(∣{u}∣ + {pull})")
    q.slip("past zero", "The pull stops at zero.", f"{sign}(∣{u}∣ − {pull})")


def _stepped(ask: _UpdateAsker) -> None:
    q, name, w = ask.q, optimizer_name(ask.walk.settings), ask.old_weight()
    shrink = ""
    if name == "momentum":
        step, q.rule = ask.earlier("v", "velocity"), ask.rules[1]
        words = "The learning rate is in v already."
        q.slip("rate twice", words, f"{w} − {literal(ask.step.rate)}·{step}")
    else:
        rate = q.setting("η", ask.step.rate)
        if name == "adamw" and (decay := ask.walk.decay_on(ask.weight)):
            shrink = f" − {rate}·{q.setting('λ', decay)}·{w}"
        direction = ask.g() if name == "sgd" else _adam_direction(ask, f"{w}{shrink} − {rate}")
        step = f"{rate}·{direction}"
        q.slip(*_RATE, f"{w} − {direction}{shrink}")
        q.slip("forgotten decay", "The weight decay η·λ·w is missing.", f"{w} − {step}")
    q.markup = f"{w} − {step}{shrink}"
    words = "The sign is wrong: a weight moves against its gradient."
    q.slip("wrong sign", words, f"{w} + {step}{shrink}")
    for alone in step, f"−{step}":
        q.slip("step alone", "That is the step. The new weight is the old one plus Δw.", alone)


def _adam_direction(ask: _UpdateAsker, before: str) -> str:
    """What the rate multiplies. `before` is the new weight's formula up to that."""
    q = ask.q
    assert ask.step.end
    m, v = ask.earlier("m", "m"), ask.earlier("v", "v", Digits.square)
    first, second = q.setting("β_{1}", ADAM_BETA1), q.setting("β_{2}", ADAM_BETA2)
    t, small = q.setting("t", adam_steps(ask.step.end)), q.setting("ε", ADAM_EPSILON)
    m_hat, v_hat = f"{m}/(1 − {first}^{{{t}}})", f"{v}/(1 − {second}^{{{t}}})"
    q.rule = ",  ".join(ask.rules[2:])
    if not ask.walk.decay_on(ask.weight):
        q.rule = q.rule.removesuffix(" − η·λ·w")
    words = "That takes m and v as they are, and not the corrected m̂ and v̂."
    q.slip("forgotten correction", words, f"{before}·{m}/(√{{{v}}} + {small})")
    q.slip("forgotten root", "The square root is missing.", f"{before}·{m_hat}/({v_hat} + {small})")
    return f"⟦{m_hat}|√{{{v_hat}}} + {small}⟧"


_BUILDERS: dict[str, Callable] = {
    "z": passes.weighted_sum,
    "a": passes.activation,
    "L": passes.loss,
    "δ": passes.delta,
    "gradient": passes.gradient,
    "g": _whole_gradient,
    "velocity": _velocity,
    "m": _average,
    "v": _average,
    "u": _new_weight,
    "w": _new_weight,
}
