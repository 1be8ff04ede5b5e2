import json

import numpy as np
import pytest

import bpviz
from bpviz.analysis.naming import Weight
from bpviz.teaching.walkthrough import Explanation
from bpviz.teaching.walkthrough.document import plain_page
from bpviz.teaching.walkthrough.walk import walk_row
from bpviz.training.optimizers import GRADIENT_METHODS
from bpviz.training.trainer import Trainer


@pytest.mark.parametrize("optimizer", GRADIENT_METHODS)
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
