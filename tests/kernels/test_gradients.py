import numpy as np
import pytest
from numpy.testing import assert_allclose

from bpviz.engine.engine import Engine
from bpviz.network.architecture import build_architecture
from bpviz.settings import choices
from tests.kernels import oracle

PAIRS = [
    (output, loss)
    for output in choices("output_activation")
    for loss in choices("loss")
    if loss != "cross_entropy" or output in ("sigmoid", "softmax")
]
IMAGE_STACKS = [
    "conv3x3",
    "conv20x4,meanpool2",
    "conv3x2,maxpool2,7",
    "conv16x2,conv5x3,maxpool2,4",
    "conv17x2,meanpool2,conv33x2,maxpool3",
    "maxpool2,conv2x1",
    "meanpool3",
    "meanpool2,maxpool2,conv2x2",
    "conv2x9,5",
]


def example(architecture, rows):
    random = np.random.default_rng(0)
    values = np.concatenate(
        [
            random.normal(0, layer.inputs**-0.5, (layer.inputs + architecture.bias) * layer.units)
            for layer in architecture.weighted
        ]
    )
    inputs = random.normal(size=(rows, architecture.inputs))
    return values, inputs, random.dirichlet(np.ones(architecture.outputs), rows)


def check(architecture, loss="squared", rows=5, zeros=0.0):
    values, inputs, targets = example(architecture, rows)
    random = np.random.default_rng(1)
    inputs[random.random(inputs.shape) < zeros] = 0

    def expected(values):
        return oracle.loss(architecture, loss, values, inputs, targets)

    # Each weight of a small network; for a large one, directions that involve every weight.
    count = len(values)
    directions = np.eye(count) if count < 60 else random.normal(size=(6, count)) / count**0.5
    slopes = oracle.slopes(expected, values, directions)
    for dtype, tolerance in ("float64", 1e-7), ("float32", 1e-4):
        engine = Engine(architecture, dtype, loss)
        flat, live = engine.layout.expand(values, dtype), engine.layout.live
        found = engine.measure(flat, inputs, targets, with_gradient=True)
        answers = oracle.outputs(architecture, values, inputs)
        assert_allclose(engine.outputs(flat, inputs), answers, atol=tolerance)
        assert_allclose(found.loss, expected(values), rtol=tolerance)
        assert_allclose(directions @ found.gradient[live], slopes, atol=tolerance * rows)
        assert not np.delete(found.gradient, live).any()


@pytest.mark.parametrize("hidden", choices("activation"))
@pytest.mark.parametrize(("output", "loss"), PAIRS)
def test_every_activation_and_loss(hidden, output, loss):
    check(build_architecture(2, 3, ["3", "2"], [hidden], output), loss)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(("output", "loss"), PAIRS)
def test_no_hidden_layer(output, loss, bias):
    check(build_architecture(4, 2, [], [], output, bias), loss)


@pytest.mark.parametrize("width", [1, 7, 8, 9, 15, 16, 17, 32, 33, 48, 64, 65, 97, 130])
@pytest.mark.parametrize("rows", [1, 3, 23])
def test_widths_across_register_boundaries(width, rows):
    hidden = [str(width), str(width + 1)]
    shape = build_architecture(width, width + 1, hidden, ["sigmoid", "relu"], "softmax")
    check(shape, "cross_entropy", rows)


def test_a_deep_network_without_biases():
    check(build_architecture(5, 2, ["9"] * 6, ["tanh"], "linear", bias=False))


@pytest.mark.parametrize("extra", [0, 1, 300])
def test_batches_larger_than_a_block(extra):
    shape = build_architecture(40, 3, ["70"], ["tanh"], "sigmoid")
    check(shape, rows=Engine(shape).layout.block + extra)


@pytest.mark.parametrize("rows", [1, 2])
def test_rows_that_are_mostly_zeros(rows):
    check(build_architecture(300, 50, ["80"], ["relu"], "sigmoid"), rows=rows, zeros=0.8)


@pytest.mark.parametrize("stack", IMAGE_STACKS)
@pytest.mark.parametrize(("activation", "bias"), [("sigmoid", True), ("relu", False)])
def test_convolution_and_pooling(stack, activation, bias):
    shape = build_architecture(99, 3, stack.split(","), [activation], "softmax", bias, (9, 11))
    check(shape, "cross_entropy", rows=3)


def test_pictures_in_several_blocks():
    shape = build_architecture(
        144, 2, ["conv20x3", "meanpool2"], ["tanh"], "linear", True, (12, 12)
    )
    check(shape, rows=2 * Engine(shape).layout.block + 1)


@pytest.mark.parametrize("stack", ["5,4", "maxpool2,conv3x2,4", "conv2x2,meanpool2"])
def test_signals_show_the_numbers_behind_the_gradient(stack):
    shape = build_architecture(42, 2, stack.split(","), ["tanh"], "sigmoid", True, (6, 7))
    engine = Engine(shape)
    values, inputs, targets = example(shape, engine.layout.block + 2)
    flat = engine.layout.expand(values, float)
    signals = engine.signals(flat, inputs, targets)
    assert_allclose(signals[-1].a, oracle.outputs(shape, values, inputs))
    gradient = engine.layout.views(engine.measure(flat, inputs, targets, None, True).gradient)
    weighted = [s for s, layer in zip(signals, shape.layers, strict=True) if layer.inputs]
    for found, view in zip(weighted, gradient, strict=True):
        assert_allclose(found.delta.reshape(-1, len(view.b)).sum(axis=0), view.b)


def test_a_tie_in_a_max_pool_is_counted_once():
    shape = build_architecture(4, 1, ["conv1x1", "maxpool2"], ["linear"], "linear", False, (2, 2))
    engine = Engine(shape)
    flat = engine.layout.expand([2.0, 3.0], float)
    found = engine.measure(flat, np.ones((1, 4)), np.zeros((1, 1)), with_gradient=True)
    assert found.gradient[engine.layout.live].tolist() == [6 * 3, 6 * 2]


@pytest.mark.parametrize("output", ["linear", "sigmoid", "softmax"])
@pytest.mark.parametrize("hidden", ["", "17,2", "conv2x2,maxpool2"])
def test_jacobian(hidden, output):
    words = hidden.split(",") if hidden else []
    shape = build_architecture(9, 3, words, ["tanh"], output, True, (3, 3))
    values, inputs, _ = example(shape, 4)
    engine, picks = Engine(shape), np.array([3, 0, 2])
    flat = engine.layout.expand(values, float)
    expected = oracle.slopes(
        lambda v: oracle.outputs(shape, v, inputs[picks]).ravel(), values, np.eye(len(values))
    )
    assert_allclose(engine.jacobian(flat, inputs, picks, engine.layout.live), expected.T, atol=1e-8)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", choices("activation"))
def test_activations_hold_over_the_whole_range(name, dtype):
    z = np.geomspace(1e-6, 1e30, 400).astype(dtype)
    z = np.concatenate([-z, [0], z])[:, None]
    engine = Engine(build_architecture(1, 1, [], [], name, bias=False), dtype)
    found, ulps = engine.outputs(engine.layout.expand([1], dtype), z), 4 * np.finfo(dtype).eps
    assert_allclose(found, oracle.FUNCTIONS[name](z), rtol=ulps, atol=ulps)


@pytest.mark.parametrize("output", ["softmax", "sigmoid"])
def test_a_confident_mistake_has_a_finite_loss(output):
    engine = Engine(build_architecture(1, 2, [], [], output, False), "float32", "cross_entropy")
    flat = engine.layout.expand([1000, -1000], "float32")
    assert engine.measure(flat, np.ones((1, 1)), np.array([[0.0, 1.0]])).loss == 2000
