"""One update of each textbook example, with the figures that its source prints."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import bpviz

EXAMPLES = {
    # Matt Mazur, A Step by Step Backpropagation Example.
    "mazur": {
        "network": {"sizes": [2, 2, 2], "learning_rate": 0.5, "freeze": "biases"},
        "row": ([0.05, 0.1], [0.01, 0.99]),
        "before": (
            [[0.15, 0.2], [0.25, 0.3]],
            [[0.4, 0.45], [0.5, 0.55]],
            [0.35, 0.35],
            [0.6, 0.6],
        ),
        "outputs": [0.75136507, 0.772928465],
        "after": (
            [[0.149780716, 0.19956143], [0.24975114, 0.29950229]],
            [[0.35891648, 0.408666186], [0.51130127, 0.561370121]],
            [0.35, 0.35],
            [0.6, 0.6],
        ),
        "tolerance": 1e-8,
    },
    # Hagan, Demuth, Beale and De Jesús, Neural Network Design, chapter 11.
    "hagan": {
        "network": {"sizes": [1, 2, 1], "output_activation": "linear", "loss": "sum_squared"},
        "row": ([1], [1 + np.sin(np.pi / 4)]),
        "before": ([[-0.27], [-0.41]], [[0.09, -0.17]], [-0.48, -0.13], [0.48]),
        "outputs": [0.446],
        "after": ([[-0.265], [-0.42]], [[0.171, -0.0772]], [-0.475, -0.14], [0.732]),
        "tolerance": 5e-4,
    },
    # Commonly credited to Han and Kamber, Data Mining: Concepts and Techniques.
    "han_kamber": {
        "network": {"sizes": [3, 2, 1], "learning_rate": 0.9},
        "row": ([1, 0, 1], [1]),
        "before": ([[0.2, 0.4, -0.5], [-0.3, 0.1, 0.2]], [[-0.3, -0.2]], [-0.4, 0.2], [0.1]),
        "outputs": [0.474],
        "after": (
            [[0.192, 0.4, -0.508], [-0.306, 0.1, 0.194]],
            [[-0.261, -0.138]],
            [-0.408, 0.194],
            [0.218],
        ),
        "tolerance": 5e-4,
    },
}


def assert_weights(found, expected, tolerance):
    for ours, theirs in zip([*found.weights, *found.biases], expected, strict=True):
        assert_allclose(ours, theirs, rtol=0, atol=tolerance)


def network_of(example):
    net = bpviz.Network(**example["network"])
    for view, values in zip([*net.weights, *net.biases], example["before"], strict=True):
        view[:] = values
    return net


@pytest.mark.parametrize("name", EXAMPLES)
def test_through_the_preset(name):
    example = EXAMPLES[name]
    run = bpviz.train(preset=name, epochs=0)
    assert_weights(run, example["before"], 0)
    found = np.ravel(run.predict([example["row"][0]]))
    assert_allclose(found, example["outputs"], rtol=0, atol=example["tolerance"])
    assert_weights(run.resume(epochs=1), example["after"], example["tolerance"])


@pytest.mark.parametrize("name", EXAMPLES)
def test_through_a_bare_network(name):
    example = EXAMPLES[name]
    net, row, tolerance = network_of(example), example["row"], example["tolerance"]
    assert_allclose(net.query(row[0]), example["outputs"], rtol=0, atol=tolerance)
    net.train(*row)
    assert_weights(net, example["after"], tolerance)


def test_mazur_error_before_the_update():
    printed = pytest.approx(0.298371109, abs=1e-9)
    assert network_of(EXAMPLES["mazur"]).train(*EXAMPLES["mazur"]["row"]) == printed
    assert bpviz.train(preset="mazur", epochs=1).history["train_error"][0] == printed


def test_rashid_forward_pass():
    # Tariq Rashid, Make Your Own Neural Network.
    net = bpviz.Network([3, 3, 3], bias=False)
    net.weights[0][:] = [[0.9, 0.3, 0.4], [0.2, 0.8, 0.2], [0.1, 0.5, 0.6]]
    net.weights[1][:] = [[0.3, 0.7, 0.5], [0.6, 0.5, 0.2], [0.8, 0.1, 0.9]]
    assert_allclose(net.query([0.9, 0.1, 0.8]), [0.726, 0.708, 0.778], rtol=0, atol=1e-3)


def test_the_curve_of_a_board_example_shows_the_loss_after_each_update():
    errors = bpviz.train(preset="mazur", epochs=1).history["train_error"]
    assert errors.tolist() == pytest.approx([0.298371109, 0.291027774], abs=1e-9)
