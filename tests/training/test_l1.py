import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso

from tests.kernels import oracle
from tests.training.samples import assert_same_run, classes, quantities, start, weights

PLAIN = {"dtype": "float64", "validation": 0, "test": 0, "stop": "never"}


def test_away_from_zero_a_step_follows_the_gradient_of_the_penalised_error():
    settings = {"optimizer": "sgd", "hidden": 3, "batch_size": "all", "learning_rate": 1e-3}
    run = start(quantities(20), l1=0.2, epochs=1, init="normal", **settings, **PLAIN).train()
    before, data = weights(run, run.at(0)), run.problem.coded("train")
    is_weight = np.repeat([1, 0, 1, 0], [9, 3, 3, 1])

    def error(w):
        loss = oracle.loss(run.problem.architecture, "squared", w, *data) / 20
        return loss + 0.2 * np.sum(is_weight * abs(w))

    expected = oracle.slopes(error, before, np.eye(len(before)))
    assert_allclose((before - weights(run)) / 1e-3, expected, atol=1e-7)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam", "adamw"])
@pytest.mark.parametrize("init", ["normal", "zeros"])
def test_noisy_batches_reach_the_lasso_and_its_zeros_hold_still(optimizer, init):
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 12))
    y = x[:, :4] @ [1, -0.7, 0.5, -0.3] + random.normal(0, 0.5, 200)
    settings = {"hidden": "none", "batch_size": 8, "epochs": 300, "learning_rate": 0.001}
    run = start((x, y), optimizer=optimizer, init=init, l1=0.1, **settings, **PLAIN).train()
    inputs, targets = run.problem.coded("train")
    lasso = Lasso(alpha=0.1).fit(inputs, targets[:, 0]).coef_
    assert_allclose(weights(run)[:-1], lasso, atol=0.02)
    assert np.count_nonzero(lasso) == 4
    for back in range(0, 400, 56):
        assert np.array_equal(weights(run, run.at(run.latest.seen - back))[:-1] == 0, lasso == 0)


def test_it_may_come_and_go_in_mid_run():
    run = start(classes(), optimizer="adam", learning_rate=0.02, epochs=90, **PLAIN)
    zeros = []
    for l1 in 0, 0.02, 0:
        remembered = run.latest.optimizer_arrays[:2]
        run.change(l1=l1)
        assert np.array_equal(run.latest.optimizer_arrays[:2], remembered)
        run.advance(run.latest.seen + 30 * run.problem.rows)
        zeros.append(np.count_nonzero(weights(run) == 0))
    assert zeros[1] > max(zeros[0], zeros[2])
    turn = 60 * run.problem.rows
    assert_same_run(run.branch(run.at(turn + 1), "again").train(), run)
