import json
import re

import numpy as np
import pytest

import bpviz
from bpviz.analysis.diagram import Weight
from bpviz.analysis.walkthrough import Explanation
from bpviz.analysis.walkthrough.document import Digits, Formula, plain_page
from bpviz.analysis.walkthrough.walk import walk_row
from bpviz.training.optimizers import OPTIMIZERS
from bpviz.training.trainer import Trainer


def evaluated(markup):
    """A worked formula as Python, so that what is printed can be checked by doing the sum."""
    text = markup.replace("−", "-").replace("·", "*").replace("×", "*")
    text = re.sub(r"e\^\{([^}]*)\}", r"np.exp(\1)", text)
    text = re.sub(r"\^\{2\}", "**2", text)
    text = re.sub(r"∣([^∣]*)∣", r"abs(\1)", text)
    text = re.sub(r"√([\d.e-]+) \+ ε", r"np.sqrt(\1) + 1e-8", text)
    text = re.sub(r"ln ([\d.e-]+)", r"np.log(\1)", text)
    text = re.sub(r"⟦([^|]*)\|([^⟧]*)⟧", r"((\1)/(\2))", text).replace(")[", ")*[")
    return eval(text.replace("[", "(").replace("]", ")"), {"np": np, "tanh": np.tanh})


@pytest.mark.parametrize(
    "settings",
    [
        {"activation": "sigmoid", "optimizer": "sgd", "batch_size": 1},
        {"activation": "tanh", "optimizer": "momentum", "loss": "squared"},
        {"activation": "relu", "optimizer": "adam", "hidden": "20,9", "weight_decay": 0.1},
        {"activation": "leaky_relu", "output_activation": "sigmoid", "bias": False},
        {"activation": "softsign", "output_activation": "linear", "loss": "sum_squared"},
        {"activation": "sigmoid", "optimizer": "sgd", "rule": "rashid"},
        {"data": "example:digits", "hidden": "conv3x3,meanpool2,5", "activation": "tanh"},
    ],
)
def test_each_printed_sum_comes_to_its_printed_result(settings):
    run = bpviz.train(**{"data": "example:iris", "epochs": 2, "dtype": "float64", **settings})
    pages, checked = run.explain(60).pages(decimals=12), 0
    for page in pages:
        for block in page.blocks:
            if isinstance(block, Formula) and "«" in block.markup and "pool" not in page.title:
                *_, worked, result = re.split(" = | ← ", block.markup)
                assert evaluated(worked) == pytest.approx(evaluated(result.strip("«»")), 1e-5, 1e-9)
                checked += 1
    assert checked >= len(pages) - 1


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_step_shown_is_the_step_that_training_takes(optimizer):
    run = bpviz.train("example:iris", optimizer=optimizer, epochs=6, stop="never").project.current
    start = run.at(3 * run.problem.rows)
    row = run.dataset.rows["train"][Trainer(run.problem, start).upcoming()[-1]]
    walk = walk_row(run.problem, start, int(row))
    assert np.array_equal(walk.step.weights, run.at(start.seen + 1).weights)
    assert "g, in all" in str(Explanation(walk))


def test_rashids_rule_stands_beside_the_exact_gradient():
    net = bpviz.Network([2, 3, 2], rule="rashid", learning_rate=0.3)
    before = net.weights[0].copy()
    explanation = net.explain([0.2, 0.9], [0.01, 0.99])
    first, walk = json.loads(json.dumps(explanation.to_json()))["layers"][0], explanation.walk
    up, down = walk.finite_difference(Weight(1, 2, 1))
    assert np.array_equal(net.weights[0], before)
    assert first["exact_gradient_W"][2][1] == pytest.approx((up - down) / 2e-6, 1e-6)
    assert first["gradient_W"][2][1] != pytest.approx(first["exact_gradient_W"][2][1], 0.1)
    assert "exact gradient" in plain_page(explanation.pages()[9])
    net.train([0.2, 0.9], [0.01, 0.99])
    np.testing.assert_allclose(net.weights[0], first["W_after"], rtol=1e-14)


def test_rows_that_cannot_be_explained_are_refused():
    run = bpviz.train(([[0.0], [1.0], [2.0], [3.0]], [0.1, 0.7, 0.2, np.nan]), epochs=1)
    for row, words in (0, "no row 0"), (5, "no row 5"), (4, "no known target"):
        with pytest.raises(bpviz.InputError, match=words):
            run.explain(row)


@pytest.mark.parametrize(
    ("value", "text"), [(100, "100"), (-0.049451, "−0.0495"), (3.2e-7, "3.20e−7"), (0.5, "0.5")]
)
def test_numbers_keep_three_figures(value, text):
    assert Digits(3)(value) == text
