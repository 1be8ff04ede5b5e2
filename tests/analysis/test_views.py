"""The pure functions behind the network picture, the fit and the landscape."""

import numpy as np
import pytest

import bpviz
from bpviz.analysis.landscape import gradient_sizes, most_travelled, weight_paths
from bpviz.analysis.naming import Neuron, Weight
from bpviz.analysis.pictures import backward_query, framed, framing_of, raw_pixels, read_picture
from bpviz.analysis.probing import grid_over, sample_of
from bpviz.analysis.surface import error_surface
from bpviz.drawing.diagram import make_diagram


def ignore(_):
    pass


def test_a_folded_layer_keeps_the_selection_and_true_values():
    trained = bpviz.train("example:iris", hidden=50, epochs=1)
    model = trained.model
    weakest = int(np.abs(trained.weights[0]).sum(axis=1).argmin())
    diagram = make_diagram(
        model.network.architecture, model.encoder, model.network.weights, 8, [Neuron(1, weakest)]
    )
    hidden = diagram.stacks[1]
    assert (weakest in hidden.shown, hidden.folded) == (True, 43)
    assert np.array_equal(
        diagram.edges(model.network.weights)[1], trained.weights[1][:, hidden.shown]
    )


def test_the_decision_map_agrees_with_predict_and_hides_test_rows():
    trained = bpviz.train("example:moons")
    dataset = trained.project.current.dataset
    grid = grid_over(dataset, (1, 0), 9)
    rows = [(x1, x2) for x1 in grid.axes[1] for x2 in grid.axes[0]]
    np.testing.assert_allclose(
        trained.model.predict(grid.rows).values, trained.probabilities(rows), atol=1e-6
    )
    assert not set(sample_of(dataset).rows.rows) & set(trained.rows["test"])


def test_paths_run_from_the_first_weights_to_the_last():
    run = bpviz.train("example:xor", epochs=2000).project.current
    weight = Weight(2, 0, 1)
    epochs, (path,) = weight_paths(run, [weight], ignore)
    position = weight.position(run.problem.architecture)
    assert (epochs[0], epochs[-1]) == (0, 2000)
    assert path[[0, -1]].tolist() == [run.at(0).weights[position], run.latest.weights[position]]


def test_deep_sigmoids_show_vanishing_gradients():
    run = bpviz.train(
        "example:moons", hidden="6,6,6,6,6", activation="sigmoid", epochs=2
    ).project.current
    _, sizes = gradient_sizes(run, ignore)
    assert sizes[0, 0] < sizes[-1, 0] / 20


def test_the_surface_of_a_linear_net_is_the_textbook_bowl():
    x = np.linspace(-1, 1, 9)
    plain = {"hidden": "none", "scaling": "none", "target_coding": "none", "task": "regress"}
    run = bpviz.train((x[:, None], 2 * x + 0.5 * x**2), use=1, epochs=50, **plain).project.current
    pair = most_travelled(run)
    surface = error_surface(run.problem, run.cursor, pair, ((-1, 3), (-2, 2)), ignore)
    w, b = np.meshgrid(surface.x, surface.y)
    expected = 0.5 * ((w[..., None] * x + b[..., None] - 2 * x - 0.5 * x**2) ** 2).mean(axis=-1)
    assert pair == [Weight(1, 0, 0), Weight(1, 0, None)]
    np.testing.assert_allclose(surface.errors, expected, rtol=1e-4)


def test_a_moved_enlarged_and_inverted_picture_is_framed_like_the_original():
    trained = bpviz.train("example:digits")
    dataset = trained.project.current.dataset
    originals = raw_pixels(dataset, np.arange(40))
    pages = [255 - 12 * np.pad(np.kron(p, np.ones((9, 9))), ((5, 80), (120, 9))) for p in originals]
    again = np.array([framed(page, framing_of(dataset)).ravel() for page in pages])
    assert np.mean(trained.predict(again) == trained.predict(originals.reshape(40, -1))) > 0.85


def test_the_backward_query_resembles_its_own_class_most():
    trained = bpviz.train("example:digits", activation="sigmoid")
    dataset = trained.project.current.dataset
    pixels, labels = dataset.inputs("train"), dataset.actual("train")
    means = np.array([pixels[labels == digit].mean(axis=0) for digit in range(10)]) - pixels.mean(
        axis=0
    )
    nearest = [
        (means @ backward_query(trained.model, digit).ravel()).argmax() for digit in range(10)
    ]
    assert nearest == list(range(10))


def test_a_file_that_is_no_picture_is_refused(tmp_path):
    (tmp_path / "a.png").write_text("not a picture")
    with pytest.raises(bpviz.InputError, match="as a picture"):
        read_picture(tmp_path / "a.png")
