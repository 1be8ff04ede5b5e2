import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from bpviz import InputError
from bpviz.engine.engine import Engine
from bpviz.engine.initialisers import initial_weights
from bpviz.engine.layout import layout_of
from bpviz.network.architecture import build_architecture
from bpviz.settings import choices, make_settings
from tests.kernels import oracle

SMALL = st.integers(0, 5)
LAYERS = st.one_of(
    st.builds("conv{}x{}".format, SMALL, SMALL),
    st.builds("{}pool{}".format, st.sampled_from(["mean", "max"]), SMALL),
    st.builds(str, SMALL),
)
JUNK = st.text("convxpolmea0123 -.²٣\n", max_size=8) | st.builds(str, st.integers(10**8, 10**30))


def build(hidden, image=(28, 28), activation=("tanh",)):
    return build_architecture(784, 10, hidden.split(","), activation, "softmax", True, image)


def test_shapes_and_counts_of_the_stanford_network():
    shape = build("conv20x9,meanpool2")
    assert [layer.shape for layer in shape.layers[:2]] == [(20, 20), (10, 10)]
    assert shape.weight_count == 20 * 82 + 10 * 2001
    assert str(shape) == "784-conv20x9-meanpool2-10"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["conv4x29"], "does not fit the 28x28"),
        (["conv4x27,maxpool3"], "does not fit the 2x2"),
        (["8,conv4x3"], "cannot follow a dense layer"),
        (["conv4x3", None], "set image"),
        (["conv4x3", (3, 3)], "does not match"),
        (["0"], "not a layer"),
        (["pool2"], "not a layer"),
        (["100000,100000"], "limit"),
        ([",".join("2" * 65)], "limit"),
        (["4,4,4", None, ("relu", "tanh")], "2 activations for 3"),
        (["4", None, ("softmax",)], "softmax for the output"),
    ],
)
def test_impossible_networks_are_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        build(*arguments)


@settings(max_examples=300)
@given(st.lists(LAYERS, max_size=4) | st.lists(LAYERS | JUNK, max_size=3), st.booleans())
def test_any_description_is_refused_or_computes_rightly(words, bias):
    try:
        shape = build_architecture(56, 2, words, ["tanh"], "linear", bias, (7, 8))
    except InputError:
        return
    assert build_architecture(**shape.to_json()) == shape
    random, engine = np.random.default_rng(0), Engine(shape)
    values, inputs = random.normal(size=shape.weight_count), random.normal(size=(2, 56))
    found = engine.outputs(engine.layout.expand(values, float), inputs)
    assert_allclose(found, oracle.outputs(shape, values, inputs), atol=1e-9)


def test_rows_of_the_wrong_width_never_reach_the_kernels():
    engine = Engine(build("4"))
    with pytest.raises(InputError, match="do not fit"):
        engine.outputs(np.zeros(engine.layout.size), np.zeros((2, 783)))


def draw(bias=True, **given):
    layout = layout_of(build_architecture(200, 50, ["100"], ["tanh"], "linear", bias))
    return layout, initial_weights(
        layout, make_settings(**{"dtype": "float64", "scaling": "symmetric", **given})
    )


@pytest.mark.parametrize(
    ("init", "mean", "sd"),
    [
        ("glorot", 0, (2 / 300) ** 0.5),
        ("he", 0, (2 / 200) ** 0.5),
        ("lecun", 0, (1 / 200) ** 0.5),
        ("uniform", 0, 0.3 / 3**0.5),
        ("positive", 0.15, 0.15 / 3**0.5),
        ("normal", 0, 0.3),
        ("nguyen_widrow", 0, 0.7 * 100 ** (1 / 200) / 200**0.5),
        ("zeros", 0, 0),
    ],
)
def test_initialisers_have_their_published_spread(init, mean, sd):
    layout, flat = draw(init=init, init_scale=0.3)
    first = layout.views(flat)[0].W
    assert first.mean() == pytest.approx(mean, abs=0.03 * sd)
    assert first.std() == pytest.approx(sd, rel=0.03)


@pytest.mark.parametrize("init", choices("init"))
def test_first_weights_follow_the_seed_and_fill_only_live_places(init):
    layout, flat = draw(bias=False, init=init)
    assert not np.delete(flat, layout.live).any()
    assert np.array_equal(flat.astype("float32"), draw(False, init=init, dtype="float32")[1])
    assert np.array_equal(flat, draw(False, init=init, seed=1)[1]) == (init == "zeros")
