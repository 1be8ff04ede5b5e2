import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from bpviz import InputError, Network


def test_rashid_rule_follows_its_definition():
    net, random = Network([60, 40, 3], 0.3, bias=False, rule="rashid"), np.random.default_rng(0)
    first, second = (w.copy() for w in net.weights)
    for x, t in zip(random.random((20, 60)), random.random((20, 3)), strict=True):
        hidden = expit(first @ x)
        output = expit(second @ hidden)
        first += 0.3 * np.outer(second.T @ (t - output) * hidden * (1 - hidden), x)
        second += 0.3 * np.outer((t - output) * output * (1 - output), hidden)
        net.train(x, t)
    assert_allclose(net.weights[0], first, atol=1e-12)
    assert_allclose(net.weights[1], second, atol=1e-12)


def test_learns_xor_and_answers_several_rows_at_once():
    net, rows = Network(np.array([2, 4, 1]), learning_rate=2), [[0, 0], [0, 1], [1, 0], [1, 1]]
    for x in rows * 2000:
        net.train(x, [x[0] ^ x[1]])
    assert net.query(rows).round().tolist() == [[0], [1], [1], [0]]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_copy_trains_on_its_own(clone):
    net = Network([2, 3, 1])
    net.weights[0][0, 0], net.learning_rate = 5, 0.7
    twin = clone(net)
    twin.train([1, 1], [0])
    assert net.weights[0][0, 0] == 5 != twin.weights[0][0, 0]
    net.train([1, 1], [0])
    assert np.array_equal(net.weights[0], twin.weights[0])


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Network([2]),
        lambda: Network(3),
        lambda: Network([2.5, 1]),
        lambda: Network([2, 0, 1]),
        lambda: Network([2, 1], activation="sine"),
        lambda: Network([2, 1], rule="rashid", loss="cross_entropy"),
        lambda: Network([2, 1]).train([1], [1]),
        lambda: Network([2, 1]).train([1, "a"], [1]),
        lambda: Network([2, 1]).query([1, 2, 3]),
        lambda: Network([2, 1]).query(["a", "b"]),
    ],
)
def test_mistakes_are_explained(mistake):
    with pytest.raises(InputError):
        mistake()
