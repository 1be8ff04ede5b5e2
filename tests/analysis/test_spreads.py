"""The histograms of each layer, and what they say of a start."""

import numpy as np
import pytest

from bpviz.analysis.spreads import spreads_of
from bpviz.jobs.opening import new_project
from bpviz.model import Model
from bpviz.settings import make_settings

DEEP = {"hidden": "8,8,8,8,8,8", "activation": "sigmoid"}


def untrained(data, **settings):
    run = new_project(data, make_settings(**settings)).current
    return run, spreads_of(run.problem, run.cursor.weights)


def test_the_histograms_agree_with_a_pass_by_hand():
    run, found = untrained("example:moons", hidden="5", activation="relu", dtype="float64")
    (x, t), (hidden, output) = run.problem.coded("train"), Model.of(run).network.layers
    a = np.maximum(x @ hidden.W.T + hidden.b, 0)
    powers = np.exp(a @ output.W.T + output.b)
    delta = (powers / powers.sum(axis=1, keepdims=True) - t) @ output.W * (a > 0)
    sizes = np.log10(np.abs(delta[delta != 0]))
    for spread, values in (found.activations, a), (found.deltas, sizes):
        below = [(values < edge).sum() / a.size for edge in spread.edges[1:-1]]
        np.testing.assert_allclose(spread.shares[0].cumsum()[:-1], below)
    assert found.deltas.zeros[0] == np.mean(a == 0)


@pytest.mark.parametrize(
    ("data", "settings", "faults"),
    [
        ("spirals", DEEP, ["Fading", "Vanishing"]),
        ("spirals", DEEP | {"init": "normal", "init_scale": 30}, ["Saturated", "Blocked"]),
        ("spirals", DEEP | {"init": "zeros"}, ["Every", "Blocked"]),
        ("spirals", DEEP | {"activation": "tanh"}, ["", ""]),
        ("digits", {"hidden": "conv8x3,maxpool2"}, ["", ""]),
    ],
)
def test_a_bad_start_is_named_and_a_good_one_is_not(data, settings, faults):
    _, found = untrained(f"example:{data}", **settings)
    said = [each.fault.split(" ")[0].strip(":") for each in (found.activations, found.deltas)]
    assert said == faults
