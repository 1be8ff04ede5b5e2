"""The problem in full: every number, function and rule that the working starts from."""

import numpy as np

from bpviz.analysis.naming import Weight
from bpviz.data.wording import listed
from bpviz.kernels.plan import ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON
from bpviz.network.activations import Activation
from bpviz.teaching.walkthrough import pulling
from bpviz.teaching.walkthrough.document import Digits, Formula, Text
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.walk import Stage, Walk
from bpviz.teaching.worksheets.answers import free_weights, symbol_in, weights_of
from bpviz.teaching.worksheets.blocks import Grid, Piece, Prose
from bpviz.training.optimizers import optimizer_of


def in_full(walk: Walk, n: Digits) -> list[Piece]:
    """Of a dense network."""
    if walk.is_perceptron:
        return [*_perceptron(walk, n), *method(walk, n)]
    return [*_network(walk, n), *_row(walk, n), *method(walk, n)]


def _perceptron(walk: Walk, n: Digits) -> list[Piece]:
    words = (
        f"The neuron has the sum $z = Σ_{{i}} w_{{i}} x_{{i}}{' + b' * walk.architecture.bias}$. "
        "It answers $y = 1$ if that is above 0, and otherwise $y = 0$. The row has "
        f"{_named('x', walk.x, 'input', n)}, and the target $t = {n(walk.t[0])}$. The weights are:"
    )
    return [Prose(words), _values(walk, weights_of(walk, 1), walk.weights, n)]


def _network(walk: Walk, n: Digits) -> list[Piece]:
    bias = walk.architecture.bias
    sum_ = "Σ_{i} w_{j,i}^{(l)} a_{i}^{(l−1)}" + " + b_{j}^{(l)}" * bias
    words = (
        f"Neuron $j$ of layer $l$ has the sum $z_{{j}}^{{(l)}} = {sum_}$ and the activation "
        "$a_{j}^{(l)}$, where $w_{j,i}^{(l)}$ is its weight from neuron $i$ of the layer before, "
        "and $a_{i}^{(0)}$ is the input $x_{i}$. "
        + " ".join(_functions(walk))
        + (" The weights and biases are:" if bias else " There are no biases. The weights are:")
    )
    groups = [own for index in range(len(walk.signals)) for own in weights_of(walk, index + 1)]
    return [Prose(words), _values(walk, groups, walk.weights, n), *_dropout(walk, n)]


def _dropout(walk: Walk, n: Digits) -> list[Piece]:
    if not walk.kept:
        return []
    words = (
        f"With dropout at $p = {n.given(walk.dropout)}$, a hidden neuron passes on "
        "$ã = a·m/(1 − p)$ in place of $a$. This row's mask $m$ is:"
    )
    masks = [
        [f"m_{{{unit}}}^{{({walk.number(index)})}} = {int(m)}" for unit, m in enumerate(mask, 1)]
        for index, mask in walk.kept.items()
    ]
    return [Prose(words), Grid(masks)]


def _values(
    walk: Walk, groups: list[list[Weight]], flat: np.ndarray, n: Digits, letter: str = ""
) -> Grid:
    def cell(weight: Weight) -> str:
        return f"{symbol_in(walk, weight, letter)} = {n(flat[weight.position(walk.architecture)])}"

    return Grid([list(map(cell, group)) for group in groups])


def _functions(walk: Walk) -> list[str]:
    layers, users = walk.architecture.weighted, dict[Activation, list[str]]()
    for number, layer in enumerate(layers, 1):
        users.setdefault(layer.function, []).append(str(number))
    sentences = []
    for function, numbers in users.items():
        who = (
            f"Layers {listed(numbers, len(numbers))} use"
            if numbers[1:]
            else f"Layer {numbers[0]} uses"
        )
        who = "Every neuron uses" if len(users) == 1 else who
        a, formula = "a_{j}" if function.joint else "a", function.formula.format(z="z", Z="z")
        words = f"{who} the {function.title} function ${a} = {formula}$"
        if function.bends and not function.joint:
            slope = function.slope.format(a="a", Z="z")
            words += f", whose slope is ${_unbracketed(slope)}$"
            words += " (a condition in brackets is 1 if it holds, else 0)" * ("[" in slope)
        sentences.append(f"{words}.")
    return sentences


def _unbracketed(factor: str) -> str:
    return factor[1:-1] if factor[0] + factor[-1] == "()" else factor


def _named(letter: str, values: np.ndarray, noun: str, n: Digits) -> str:
    each = [f"${letter}_{{{at}}} = {n(value)}$" for at, value in enumerate(values, 1)]
    return f"the {noun}{'s' * (len(each) > 1)} {listed(each, len(each))}"


def _row(walk: Walk, n: Digits) -> list[Piece]:
    loss = walk.loss_kind.formula_on(walk.architecture.layers[-1].function)
    weighted = f"c·({loss})" if walk.class_weights else loss
    words = (
        f"The row has {_named('x', walk.x, 'input', n)}, and {_named('t', walk.t, 'target', n)}. "
        f"The loss is ${'L = ' + weighted}$, where $a_{{j}}$ is output $j$ of the last layer"
    )
    if walk.class_weights:
        words += f" and $c = {n(walk.row_weight)}$ is the weight of the row's class"
    return [Prose(f"{words}.")]


def method(walk: Walk, n: Digits) -> list[Piece]:
    optimizer, step, name = optimizer_of(walk.settings), walk.step, walk.settings.optimizer
    if walk.is_perceptron:
        rules = f"${optimizer.formula}$" + " and $b ← b + η·(t − y)$" * walk.architecture.bias
        return [Prose(f"The rule is {rules}, with $η = {n.given(step.rate)}$.")]
    constants = [f"the learning rate $η = {n.given(step.rate)}$"] * ("η" in optimizer.formula)
    if name == "momentum" and step.end:
        constants.append(f"the momentum $m = {n.given(step.end.position['momentum'])}$")
    if name in ("adam", "adamw"):
        constants += [f"$β_{{1}} = {ADAM_BETA1}$", f"$β_{{2}} = {ADAM_BETA2}$"]
        constants.append(f"$ε = {n.given(ADAM_EPSILON)}$")
    is_short = ",  " not in optimizer.formula
    words = f"The method is {optimizer.title}".replace("Gradient d", "gradient d")
    words = words.replace("Momentum", "momentum") + f", ${optimizer.formula}$" * is_short
    words += f", with {listed(constants)}." if constants else "."
    words += f" Each weight $w$ becomes $w + Δw${_gradient(walk)}"
    pieces: list[Piece] = [Prose(words)]
    pieces += [] if is_short else [Formula(optimizer.formula, general=True)]
    return pieces + _penalties(walk, n) + _memory(walk, n)


def _gradient(walk: Walk) -> str:
    if walk.exact:
        words = (
            ". By Rashid's rule, $g$ is not the gradient. An output's error is $e = ∂L/∂a$, and a "
            "hidden neuron's is $e_{j}^{(l)} = Σ_{k} w_{k,j}^{(l+1)} e_{k}^{(l+1)}$. Then $δ$ is "
            "$e$ times the slope, and $g$ is $δ$ times what the weight multiplies."
        )
    else:
        words = ", and $g$ is its gradient $∂L/∂w$."
    if walk.step.rows > 1:
        words += (
            f" The update takes the mean of $g$ over a batch of {walk.step.rows:,} rows. Only "
            "this row is worked; the share of the others is given where it is needed."
        )
    elif walk.architecture.bias and not walk.frozen.biases:
        words += " Biases change in the same way."
    return words


def _penalties(walk: Walk, n: Digits) -> list[Piece]:
    last = Weight(len(walk.architecture.weighted), 0, 0)
    spared = "biases" + f" and layer {walk.undecayed}" * bool(walk.undecayed)
    pieces: list[Piece] = []
    if decay := walk.decay_on(last):
        how = "is" if walk.settings.optimizer == "adamw" else "adds $λ·w$ to $g$, with"
        pieces.append(Prose(f"Weight decay {how} $λ = {n.given(decay)}$. It spares {spared}."))
    if walk.l1:
        pull = f"After that step, an L1 penalty of $λ_{{1}} = {n.given(walk.l1)}$ pulls"
        pieces += [Prose(f"{pull} each weight towards zero. It spares {spared}.")]
        pieces += pulling.rule(Focus(walk, Stage("update", walk.index(last.layer)), last, n))
    return pieces


def _memory(walk: Walk, n: Digits) -> list[Piece]:
    start, name = walk.step.start, walk.settings.optimizer
    if not (start and optimizer_of(walk.settings).vectors):
        return []
    is_first = not start.optimizer_arrays[: optimizer_of(walk.settings).vectors].any()
    if is_first and name in ("adam", "adamw"):
        return [Prose("This is the first step: its number $t$ is 1, and $m$ and $v$ start at 0.")]
    if is_first and name == "momentum":
        return [Prose("This is the first step, so each $v$ starts at 0.")]
    if name == "momentum" and not walk.cells:
        words = "The step before left these velocities, where $v_{j}$ with one index is a bias's:"
        if not walk.architecture.bias or walk.frozen.biases:
            words = "The step before left these velocities:"
        free = free_weights(walk, range(1, len(walk.signals) + 1))
        return [Prose(words), _values(walk, free, start.optimizer_arrays[0], n, "v")]
    return [Text("What the method remembers of earlier steps is given where it is needed.")]
