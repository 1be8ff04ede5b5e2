"""Each method, step for step, against its definition on an independent gradient."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neural_network import MLPRegressor

import bpviz
from bpviz import InputError
from bpviz.training.trainer import Trainer
from tests.kernels import oracle
from tests.training.samples import assert_same_run, classes, quantities, start, weights

PLAIN = {
    "hidden": 3, "activation": "tanh", "dtype": "float64", "validation": 0, "test": 0,
    "shuffle": False, "schedule": "constant", "weight_decay": 0, "stop": "never",
}  # fmt: skip


def trained(**settings):
    """A finished run on 20 rows, its first weights, and the mean loss and its gradient."""
    run = start(quantities(20), **{**PLAIN, **settings}).train()
    x, t = run.problem.coded("train")

    def error(w, rows=slice(None)):
        return oracle.loss(run.problem.architecture, "squared", w, x[rows], t[rows]) / len(x[rows])

    def gradient(w, rows=slice(None)):
        return oracle.slopes(lambda v: error(v, rows), w, np.eye(len(w)))

    return run, weights(run, run.at(0)), error, gradient


def batches(epochs):
    return [slice(first, first + 8) for first in (0, 8, 16)] * epochs


IS_WEIGHT = np.repeat([1, 0, 1, 0], [9, 3, 3, 1])


def test_adam():
    run, w, _, gradient = trained(learning_rate=0.01, batch_size=8, epochs=4, weight_decay=0.1)
    m = v = 0
    for count, rows in enumerate(batches(4), 1):
        g = gradient(w, rows) + 0.1 * IS_WEIGHT * w
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        w = w - 0.01 * m / (1 - 0.9**count) / (np.sqrt(v / (1 - 0.999**count)) + 1e-8)
        assert_allclose(weights(run, run.at((count - 1) // 3 * 20 + rows.start + 1)), w, atol=1e-8)


def test_momentum_with_its_switch_and_a_falling_rate():
    run, w, _, gradient = trained(
        optimizer="momentum", learning_rate=0.1, momentum=0.8, momentum_start=0.3,
        momentum_switch=5, schedule="step", schedule_every=1, batch_size=8, epochs=4,
    )  # fmt: skip
    v = 0
    for count, rows in enumerate(batches(4), 1):
        epoch = (count - 1) // 3
        v = (0.3 if count < 5 else 0.8) * v + 0.1 * 0.5**epoch * gradient(w, rows)
        w = w - v
        assert_allclose(weights(run, run.at(epoch * 20 + rows.start + 1)), w, atol=1e-8)


@pytest.mark.parametrize(
    ("optimizer", "theirs"),
    [
        ("sgd", {"solver": "sgd", "momentum": 0}),
        ("momentum", {"solver": "sgd", "nesterovs_momentum": False}),
        ("adam", {"epsilon": 1e-10}),
    ],
)
def test_scikit_learn_takes_the_same_steps(optimizer, theirs):
    run, *_ = trained(optimizer=optimizer, learning_rate=0.02, batch_size=8, epochs=10)
    x, t = run.problem.coded("train")
    peer = MLPRegressor(
        hidden_layer_sizes=3, activation="tanh", alpha=0, batch_size=8, shuffle=False,
        learning_rate_init=0.02, **theirs,
    ).partial_fit(x, t[:, 0])  # fmt: skip
    del peer._optimizer
    first, last = (run.problem.layout.views(s.weights) for s in (run.at(0), run.latest))
    peer.coefs_, peer.intercepts_ = [v.W.T.copy() for v in first], [v.b.copy() for v in first]
    for _ in range(10):
        peer.partial_fit(x, t[:, 0])
    for ours, w, b in zip(last, peer.coefs_, peer.intercepts_, strict=True):
        assert_allclose(np.vstack([ours.W.T, ours.b]), np.vstack([w, b]), atol=1e-5)


def test_rprop():
    run, w, _, gradient = trained(optimizer="rprop", learning_rate=0.1, epochs=25)
    sizes, last = np.full(len(w), 0.1), np.zeros(len(w))
    for epoch in range(1, 26):
        for i, g in enumerate(gradient(w)):
            if g * last[i] < 0:
                sizes[i], last[i] = sizes[i] * 0.5, 0
                continue
            sizes[i] = min(sizes[i] * 1.2, 50) if last[i] else sizes[i]
            w[i], last[i] = w[i] - np.sign(g) * sizes[i], g
        assert_allclose(weights(run, run.at(epoch * 20)), w, atol=1e-12)


def test_adaptive():
    run, w, error, gradient = trained(optimizer="adaptive", learning_rate=2, epochs=30)
    rate, v, rejected = 2, 0, 0
    for _ in range(30):
        v = 0.9 * v + rate * gradient(w)
        if error(w - v) > 1.04 * error(w):
            rate, v, rejected = rate * 0.7, 0, rejected + 1
        else:
            rate, w = rate * (1.05 if error(w - v) < error(w) else 1), w - v
    assert 0 < rejected < 30
    assert_allclose(weights(run), w, atol=1e-6)
    assert run.latest.memory["rate"] == pytest.approx(rate)


def test_levenberg_marquardt():
    run, w, error, _ = trained(optimizer="lm", epochs=6)
    x, t = run.problem.coded("train")

    def residuals(w):
        return (oracle.outputs(run.problem.architecture, w, x) - t).ravel()

    mu, eye = 1e-3, np.eye(len(w))
    for _ in range(6):
        j = oracle.slopes(residuals, w, eye).T
        while error(new := w - np.linalg.solve(j.T @ j + mu * eye, j.T @ residuals(w))) >= error(w):
            mu *= 10
        w, mu = new, mu / 10
    assert_allclose(weights(run), w, atol=1e-5)
    assert run.latest.memory["mu"] == pytest.approx(mu)


@pytest.mark.parametrize("loss", ["squared", "sum_squared"])
@pytest.mark.parametrize("optimizer", ["cg", "lm"])
def test_a_linear_network_reaches_the_ridge_solution(optimizer, loss):
    run, *_ = trained(optimizer=optimizer, hidden="none", weight_decay=0.3, loss=loss, epochs=200)
    x, t = run.problem.coded("train")
    x, penalty = np.c_[x, np.ones(20)], 20 * 0.3 / (2 if loss == "sum_squared" else 1)
    best = np.linalg.solve(x.T @ x + penalty * np.diag([1, 1, 1, 0]), x.T @ t[:, 0])
    assert_allclose(weights(run), best, atol=1e-6)
    assert run.latest.stopped == "converged"


def test_bayes_finds_the_evidence_fixed_point_of_a_linear_network():
    run, *_ = trained(optimizer="bayes", hidden="none", epochs=100)
    x, t = run.problem.coded("train")
    x, t, ratio = np.c_[x, np.ones(20)], t[:, 0], 1.0
    for _ in range(200):
        w = np.linalg.solve(x.T @ x + ratio * np.eye(4), x.T @ t)
        effective = sum(e / (e + ratio) for e in np.linalg.eigvalsh(x.T @ x))
        ratio = effective / (w @ w) * np.sum((x @ w - t) ** 2) / (20 - effective)
    assert_allclose(weights(run), w, atol=1e-5)
    assert run.latest.memory["effective"] == pytest.approx(effective, rel=1e-4)


@pytest.mark.parametrize("optimizer", ["lm", "bayes"])
def test_least_squares_methods_refuse_a_large_network(optimizer):
    with pytest.raises(InputError, match=r"has 1,006,001, which would need .* GB. Use adam"):
        bpviz.train(quantities(), optimizer=optimizer, hidden="1000,1000")


@pytest.mark.parametrize(
    "more",
    [
        {"optimizer": "sgd"},
        {"optimizer": "adam"},
        {"optimizer": "adam", "freeze": "2"},
        {"optimizer": "momentum", "image": "8x8", "hidden": "conv30x4,maxpool2,20"},
    ],
)
def test_any_number_of_threads_gives_the_same_run(more):
    # The last batch has one row, which leaves a thread with none.
    settings = {**PLAIN, "hidden": "90,90", "batch_size": 128, "epochs": 2, "shuffle": True, **more}
    one, two, free = (start(classes(257, 64), threads=n, **settings) for n in (1, 2, "auto"))
    assert Trainer(two.problem, two.latest).way.threads > 1
    free.advance(130)
    assert_same_run(one.train(), two.train())
    assert_same_run(one, free.train())


def test_threads_do_not_change_a_full_batch_step():
    settings = {**PLAIN, "optimizer": "lm", "hidden": 20, "epochs": 2}
    one, two = (start(quantities(12_000), threads=n, **settings).train() for n in (1, 2))
    assert_same_run(one, two)
