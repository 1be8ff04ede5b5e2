"""Every formula, in numbers and in symbols, comes to the result that is printed beside it."""

import itertools
import re

import numpy as np
import pytest

import bpviz
from bpviz.analysis.naming import Neuron, Weight
from bpviz.teaching.walkthrough import Explanation
from bpviz.teaching.walkthrough.document import Digits, Equation, Formula, plain_page
from bpviz.teaching.walkthrough.explanation import page_of
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.walk import Stage
from bpviz.training.optimizers import GRADIENT_METHODS
from tests.analysis.markup import evaluated

DIGITS = {"data": "example:digits", "activation": "tanh"}
NETWORKS = [
    {"activation": "sigmoid", "optimizer": "sgd", "batch_size": 1},
    {"activation": "tanh", "optimizer": "momentum", "loss": "squared"},
    {"activation": "relu", "optimizer": "adam", "hidden": "20,9", "weight_decay": 0.1},
    {"activation": "leaky_relu", "output_activation": "sigmoid", "bias": False},
    {"activation": "gelu", "hidden": "4,3"},
    {"activation": "softsign", "output_activation": "linear", "loss": "sum_squared"},
    {"activation": "sigmoid", "optimizer": "sgd", "rule": "rashid"},
    {**DIGITS, "hidden": "conv3x3,meanpool2,5"},
    {**DIGITS, "hidden": "conv2x3,conv3x3,maxpool2", "loss": "squared"},
    {**DIGITS, "output_activation": "sigmoid", "loss": "cross_entropy", "target_coding": "soft"},
    *({"optimizer": name, "weight_decay": 0.01} for name in GRADIENT_METHODS),
]


def walk_of(**settings):
    defaults = {"data": "example:iris", "epochs": 2, "dtype": "float64"}
    return bpviz.train(**defaults | settings).explain(60).walk


def pages_of(walk):
    """Each stage as it first shows, and again for a bias."""
    for stage in walk.stages:
        biases = [Weight(walk.number(stage.index), 1, None)] if walk.architecture.bias else []
        for selection in None, *biases:
            focus = Focus(walk, stage, selection, Digits(12))
            yield focus, page_of(focus)


def formulas(page, general):
    return [b.markup for b in page.blocks if isinstance(b, Formula) and b.general == general]


def result_of(page):
    return evaluated(re.search("«(.*)»", formulas(page, False)[0])[1])


REGULARISED = [
    {"optimizer": name, "hidden": "5,4", "dropout": 0.4, "l1": 0.03, "epochs": 25, "validation": 0}
    for name in ("sgd", "momentum", "adam", "adamw")
]


@pytest.mark.parametrize("settings", NETWORKS + REGULARISED, ids=str)
def test_each_line_of_working_comes_to_its_printed_result(settings):
    for focus, page in pages_of(walk_of(**settings)):
        lines = [line for line in formulas(page, False) if not line.startswith("⟦L(w + h)")]
        assert "«" in lines[-1], f"{page.title} does not end with its result"
        for line in lines:
            if line.endswith("← «0»"):  # L1 holds it there
                continue
            *_, worked, result = re.split(" = | ← ", line)
            assert evaluated(worked) == pytest.approx(evaluated(result.strip("«»")), 1e-5, 1e-9)
        if focus.stage.kind == "gradients" and not focus.walk.exact:
            nudged = re.search("= (.*),", formulas(page, False)[-1])[1]
            assert evaluated(nudged) == pytest.approx(result_of(page), 1e-4, 1e-8)


def symbols(focus):
    """What the letters of a page stand for. A filter's values are indexed by unit and position."""
    walk, layer = focus.walk, focus.layer
    names = {"x": walk.x, "t": walk.t}
    for number, numbers in enumerate(Explanation(walk)["layers"], 1):
        names |= {f"w{number}": np.array(numbers["W"]), f"b{number}": numbers["b"]}
        for letter, key in {"z": "z", "a": "a", "δ": "delta", "e": "error", "da": "error"}.items():
            values = np.array(numbers[key])
            by_unit = values.reshape(-1, values.shape[-1]).T if values.ndim > 1 else values
            names[f"{letter}{number}"] = by_unit
    names |= {letter: names[f"{letter}{focus.number}"] for letter in ("z", "a", "da")}
    names |= {"j": focus.unit, "every_j": range(layer.units), "every_i": range(layer.inputs)}
    names["every_k"] = range(len(names.get(f"b{focus.number + 1}", walk.t)))
    if layer.kind == "conv":
        cells = list(np.ndindex(layer.shape[:2]))
        patches = [focus.below[y : y + layer.size, x : x + layer.size].ravel() for y, x in cells]
        names |= {"u": np.array(patches).T, "every_p": range(len(cells))}
        if focus.stage.kind != "gradients":
            names["p"] = cells.index(focus.cell[:2])
    elif focus.number > 1 and focus.stage.kind in ("sums", "gradients"):
        names[f"a{focus.number - 1}"] = focus.below  # a picture enters as one long row
    return names | {"i": focus.weight.source}


@pytest.mark.parametrize("settings", NETWORKS[: -len(GRADIENT_METHODS)], ids=str)
def test_each_formula_in_symbols_comes_to_the_result_below_it(settings):
    for focus, page in pages_of(walk_of(**settings)):
        if focus.stage.kind in ("sums", "activations", "loss", "deltas", "gradients"):
            (general,) = formulas(page, True)
            value = evaluated(general.split(" = ")[1], **symbols(focus))
            assert value == pytest.approx(result_of(page), 1e-5, 1e-9), general


def test_dropouts_formulas_hold_for_kept_and_dropped_neurons():
    walk = walk_of(hidden="6", activation="sigmoid", dropout=0.5)
    kept, passed = walk.kept[0], Explanation(walk)["layers"][0]["passed_on"]
    assert 0 < kept.sum() < 6
    for unit, kind in itertools.product(range(6), ("activations", "deltas")):
        focus = Focus(walk, Stage(kind, 0), Neuron(1, unit), Digits(12))
        page, names = page_of(focus), symbols(focus) | {"m1": kept, "p": 0.5}
        _, worked, result = formulas(page, False)[-1].split(" = ")
        general, result = formulas(page, True)[-1].split(" = ")[1], evaluated(result.strip("«»"))
        assert [evaluated(worked), evaluated(general, **names)] == pytest.approx([result] * 2)
        assert (result != 0) == kept[unit]
    focus = Focus(walk, Stage("sums", 1), None, Digits(12))
    general = formulas(page := page_of(focus), True)[0].split(" = ")[1]
    assert evaluated(general, **symbols(focus), ã1=passed) == pytest.approx(result_of(page))


@pytest.mark.parametrize("settings", REGULARISED, ids=str)
def test_l1s_working_holds_for_weights_at_zero_and_away_from_it(settings):
    walk, ends = walk_of(**settings), set()
    for to, source in np.ndindex(5, 4):
        page = page_of(Focus(walk, Stage("update", 0), Weight(1, to, source), Digits(12)))
        for line in formulas(page, False):
            *_, worked, result = re.split(" = | ← ", line)
            if line.endswith("← «0»"):
                assert (
                    abs(float(formulas(page, False)[-2].split(" = ")[1].replace("−", "-"))) <= 0.03
                )
            else:
                assert evaluated(worked) == pytest.approx(evaluated(result.strip("«»")), 1e-5, 1e-9)
        ends.add(result == "«0»")
    assert ends == {True, False}
    zeros = sum(np.sum(np.array(layer["W_after"]) == 0) for layer in Explanation(walk)["layers"])
    assert f"{zeros} of 52 weights at zero" in plain_page(page)


@pytest.mark.parametrize("pooling", ["maxpool2", "meanpool2", "maxpool4"])
def test_pooling_hands_each_windows_error_back(pooling):
    # ReLU leaves windows of equal zeros, and a side of 4 leaves an edge uncovered.
    walk = walk_of(data="example:digits", hidden=f"conv3x3,{pooling}", activation="relu")
    focus, page = next(each for each in pages_of(walk) if each[0].stage.kind == "unpool")
    size, maps, owed = int(pooling[-1]), walk.signals[0].a, walk.signals[1].error
    expected = np.zeros_like(maps)
    for y, x, unit in np.ndindex(owed.shape):
        cells = [(y * size + i, x * size + j, unit) for i, j in np.ndindex(size, size)]
        takers = [max(cells, key=lambda cell: maps[cell])] if "max" in pooling else cells
        for cell in takers:
            expected[cell] = owed[y, x, unit] / len(takers)
        if (y, x, unit) == focus.cell:
            in_window, shares = [expected[c] for c in cells], [c in takers for c in cells]

    assert result_of(page) != 0
    general = formulas(page, True)[0].split(" = ")[1]
    for line in formulas(page, False):
        q, result = int(re.search(r"u_\{(\d+)", line)[1]) - 1, re.search("«(.*)»", line)[1]
        in_symbols = evaluated(general, s=shares, q=q, dpooled=owed[focus.cell])
        assert [evaluated(result), in_symbols] == pytest.approx([in_window[q]] * 2, 1e-5)
    (equation,) = [b for b in page_of(focus, True).blocks if isinstance(b, Equation)]
    left, shared, spread = (matrix.values for matrix in equation.parts[::2])
    np.testing.assert_allclose(left, expected.reshape(-1, 3).T)
    np.testing.assert_allclose(shared * spread, left)


def test_pooling_is_crossed_among_the_deltas_unless_it_lies_on_the_input():
    walk = walk_of(**DIGITS, hidden="meanpool2,conv2x3,maxpool2,4")
    titles = re.findall(r"Layer \d: (?:\w+ deltas|back through pooling)", str(Explanation(walk)))
    assert titles == [
        "Layer 3: output deltas",
        "Layer 2: hidden deltas",
        "Layer 1: back through pooling",
        "Layer 1: hidden deltas",
    ]


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
def test_an_optimizers_formula_gives_its_step(optimizer):
    walk = walk_of(optimizer=optimizer, learning_rate=0.05, weight_decay=0, schedule="constant")
    focus, page = next(each for each in pages_of(walk) if each[0].stage.kind == "update")
    at, start = focus.weight.position(walk.architecture), walk.step.start
    names = {"η": 0.05, "g": walk.step.gradient[at], "t": start.updates + 1}
    if optimizer == "momentum":
        names |= {"m": walk.settings.momentum, "v": start.optimizer_arrays[0, at]}
    elif optimizer == "adam":  # Kingma and Ba's constants
        names |= {"β1": 0.9, "β2": 0.999, "ε": 1e-8}
        names["m"], names["v"] = start.optimizer_arrays[:, at]
    for equation in formulas(page, True)[0].split(",  "):
        name, value = re.split(" = | ← ", equation)
        names[name] = evaluated(value, **names)
    assert names["Δw"] == pytest.approx(walk.step.weights[at] - walk.weights[at], 1e-9)


def test_adam_is_worked_in_order_and_keeps_its_constants_at_two_decimals():
    walk = walk_of(optimizer="adam", learning_rate=0.125, schedule="constant")
    page = next(page for page in Explanation(walk).pages(decimals=2) if "update" in page.title)
    lines = formulas(page, False)
    assert [line.split()[0].split("_")[0] for line in lines] == ["m", "v", "m̂", "v̂", "w"]
    assert "0.999·" in lines[1]
    assert "0.001·" in lines[1]
    assert "− 0.125·" in lines[-1]


def test_adams_working_adds_up_at_the_usual_decimals():
    pages = bpviz.train("example:iris", optimizer="adam", epochs=2).explain(3).pages()
    for line in formulas(next(page for page in pages if "update" in page.title), False):
        *_, worked, result = re.split(" = | ← ", line)
        assert evaluated(worked) == pytest.approx(evaluated(result.strip("«»")), 0.005)


@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_inputs_of_any_size_add_up_at_the_usual_decimals(scaling):
    random = np.random.default_rng(0)
    x = random.normal([4000, 0.002, 1e6], [800, 1e-5, 3e5], (40, 3))
    first = [([[1.26e-3, 0.5, 1.23456e-6]], [0])]
    settings = {"hidden": "none", "scaling": scaling, "initial_weights": first, "epochs": 0}
    walk = bpviz.train((x, random.random(40)), **settings).explain(1).walk
    for stage, unit in itertools.product(walk.stages[:2], range(3)):
        for line in formulas(page_of(Focus(walk, stage, Neuron(0, unit), Digits(4))), False):
            _, worked, result = line.split(" = ")
            assert evaluated(worked) == pytest.approx(evaluated(result.strip("«»")), abs=5e-4)


def test_a_diverged_number_does_not_look_like_one_to_be_answered():
    walk = bpviz.train("example:sine", optimizer="sgd", epochs=0).explain(1).walk
    broken = walk.with_numbers(walk.step, loss=np.nan)
    stage = next(stage for stage in walk.stages if stage.kind == "loss")
    assert "= NaN" in plain_page(page_of(Focus(broken, stage, None, Digits(4))))
    assert [Digits(4)(value) for value in (np.inf, -np.inf)] == ["∞", "−∞"]


def test_adam_counts_its_own_steps_when_it_takes_over():
    run = bpviz.train("example:iris", optimizer="sgd", epochs=3, stop="never")
    run.project.current.change(optimizer="adam")
    assert "step t = 1." in str(run.explain(60))


@pytest.mark.parametrize("as_matrices", [False, True])
def test_decimals_are_decimals(as_matrices):
    walk = bpviz.train("example:mazur", epochs=1).explain(1).walk
    for stage in walk.stages:
        text = plain_page(page_of(Focus(walk, stage, None, Digits(2)), as_matrices))
        assert re.findall(r"\.\d{3,}", text) == []


@pytest.mark.parametrize(
    ("decimals", "value", "text"),
    [
        (2, 0.751365, "0.75"), (2, 0.0088, "0.01"), (2, 0.000439, "4.4e−4"), (3, 100, "100"),
        (4, -0.049451, "−0.0495"), (4, 3.2e-7, "3.2e−7"), (4, 2.5e12, "2.5e+12"),
    ],
)  # fmt: skip
def test_a_number_too_small_for_its_decimals_is_not_written_as_zero(decimals, value, text):
    assert Digits(decimals)(value) == text


@pytest.mark.parametrize("as_matrices", [False, True])
@pytest.mark.parametrize(
    ("freeze", "layers"), [("biases", "12"), ("1", "1"), ("2", "2"), (None, "")]
)
def test_what_is_frozen_is_said_wherever_it_would_have_changed(freeze, layers, as_matrices):
    walk = walk_of(freeze=freeze)
    for stage in walk.stages:
        if stage.kind in ("gradients", "update"):
            text = plain_page(page_of(Focus(walk, stage, None, Digits(4)), as_matrices))
            assert ("frozen" in text) == (str(walk.number(stage.index)) in layers)
    assert ("frozen" in str(Explanation(walk)).splitlines()[0]) == bool(freeze)
