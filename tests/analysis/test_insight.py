"""What the picture says of a network, against networks whose truth is known."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bpviz
from bpviz.analysis.activity import activity_of
from bpviz.analysis.describing import neuron_words
from bpviz.analysis.importance import importance_shares
from bpviz.analysis.pushes import pushes_on
from bpviz.analysis.untangling import untangle
from bpviz.drawing.arranging import arranged, flows
from bpviz.drawing.diagram import make_diagram
from bpviz.drawing.strokes import half_width_weight, weight_shares
from bpviz.model import Model
from tests.training.samples import start


def mixes(rows=400, spare=2):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, spare)), columns=[f"n{i}" for i in range(spare)])
    frame["cement"], frame["water"] = random.uniform(100, 500, rows), random.uniform(120, 240, rows)
    frame["kiln"] = random.choice(["east", "west", "north"], rows)
    frame["strength"] = frame.cement / 10 - frame.water / 8 + 6 * (frame.kiln == "west") + 30
    return frame


@pytest.fixture(scope="module")
def trained():
    return bpviz.train(mixes(), hidden="24,24", target="strength").project.current


def test_sensitivities_are_the_slopes_of_the_output():
    run = start(mixes(), hidden="5,3", dtype="float64", target="strength")
    model = Model.of(run)
    activity = activity_of(model, run.dataset)
    x, step = activity.layers[0].values, 1e-6
    slopes = [
        (model.network.outputs(x + step * unit) - model.network.outputs(x - step * unit)) / 2 / step
        for unit in np.eye(x.shape[1])
    ]
    assert_allclose(activity.layers[0].sensitivity, np.sqrt(np.mean(np.square(slopes), (1, 2))))


def test_neurons_are_described_by_what_they_were_built_to_do():
    weights = np.zeros((4, 7))  # n0, n1, cement, water, then kiln east, north and west
    weights[0, 2:4], weights[1, 6], weights[2, 2] = (1, -0.8), 1, 1
    first = [weights, [0.5, 0, -50, 1], np.ones(4), [0]]
    run = start(mixes(), hidden=4, activation="relu", initial_weights=first, target="strength")
    activity = activity_of(Model.of(run), run.dataset)
    words = [
        " ".join(neuron_words(activity, activity.layers[1], unit, run.dataset.encoder))
        for unit in range(4)
    ]
    assert words[0] == "Most active with high cement, low water. Fires for high strength."
    assert words[1].startswith("Most active with kiln = west.")
    assert words[2].startswith("Dead") and "same on all" in words[3]


def test_only_neurons_pinned_at_their_limits_are_saturated():
    weights = np.zeros((2, 7))
    weights[:, 2] = 1, 100
    run = start(mixes(), hidden=2, initial_weights=[weights, [0, 0, 1, 1, 0]], target="strength")
    assert activity_of(Model.of(run), run.dataset).layers[1].saturated.tolist() == [False, True]


def test_pushes_add_up_and_recover_an_additive_truth(trained):
    frame, model = mixes(), Model.of(trained)
    row = int((frame.cement - frame.water + 99 * (frame.kiln == "west")).idxmax())
    found = pushes_on(model, trained.dataset, row, 0)
    answer = model.predict(trained.dataset.table.take([row])).values[0, 0]
    assert found.typical + found.by_input.sum() == pytest.approx(answer, 1e-5)
    away = frame.iloc[row][["cement", "water"]] - frame[["cement", "water"]].mean()
    assert_allclose(found.by_input, [0, 0, away.cement / 10, -away.water / 8, 4], atol=1.2)


def test_importance_is_silent_until_something_is_learnt(trained):
    guessing = start(mixes(), init_scale=0.01, target="strength")
    assert not importance_shares(Model.of(guessing), guessing.dataset).any()
    shares = importance_shares(Model.of(trained), trained.dataset)
    assert np.argsort(-shares)[:3].tolist() == [2, 3, 4] and shares[:2].sum() < 0.03


def arrangements(run, moments):
    columns = np.array([feature.source for feature in run.dataset.encoder.features])
    diagram = make_diagram(run.problem.architecture, run.dataset.encoder, run.first.weights, 10)
    for moment in moments:
        model = Model.of(run, moment)
        activity, shares = activity_of(model, run.dataset), importance_shares(model, run.dataset)
        yield (diagram := arranged(diagram, moment.weights, activity, columns, shares)), activity


def test_arranging_shortens_the_strong_edges_and_then_holds_still(trained):
    def length(diagram, activity):
        gap = flows(diagram, diagram.edges(trained.cursor.weights), activity)[1] ** 3
        return np.sum(gap * np.subtract.outer(*map(np.arange, gap.shape)) ** 2) / gap.sum()

    ((diagram, activity),) = arrangements(trained, [trained.cursor])
    numbered = replace(diagram, stacks=[replace(s, shown=np.sort(s.shown)) for s in diagram.stacks])
    assert length(diagram, activity) < 0.7 * length(numbered, activity)
    assert diagram.stacks[0].labels[diagram.stacks[0].shown[0]] == "cement"
    late = [trained.at(share * trained.latest.seen) for share in np.linspace(0.3, 1, 15)]
    assert len({diagram for diagram, _ in arrangements(trained, late)}) <= 3


def test_an_edge_widens_whenever_its_weight_grows():
    half = half_width_weight(start("example:xor").problem.architecture)
    widths = weight_shares(np.array([0.02, 1, 5, 10, 30]), half)
    assert widths[0] < 0.02 and (np.diff(widths) > 0.1).all() and widths[-1] < 1


def misplaced(plane, found):
    """The share of held-out rows whose nearest training row in the picture is of another class."""
    points, held = plane.points[: len(found.groups)], found.sample.held_out
    nearest = np.linalg.norm(points[held, None] - points[~held], axis=2).argmin(axis=1)
    return np.mean(found.groups[~held][nearest] != found.groups[held])


def wide_table():
    """No straight cut parts the classes: they are the quadrants of two hidden factors."""
    random = np.random.default_rng(0)
    factors = random.normal(size=(3000, 4))
    x = factors @ random.normal(size=(4, 100)) + random.normal(0, 0.5, (3000, 100))
    return x, factors[:, 0] * factors[:, 1] > 0


@pytest.mark.parametrize("data", [wide_table(), "example:digits"], ids=["100 columns", "digits"])
def test_the_layers_are_seen_to_untangle_the_classes(data):
    run = bpviz.train(data, hidden="32,16", activation="relu").project.current
    found = untangle(Model.of(run), run.dataset)
    errors = [misplaced(plane, found) for plane in found.planes]
    assert errors[-2] < 0.8 * errors[0] and errors[-1] < 0.08


def test_the_view_of_a_layer_never_flips_and_the_grid_follows_the_rows():
    run = bpviz.train("example:spirals", epochs=40).project.current
    frames = [untangle(Model.of(run, run.at(16 * n)), run.dataset) for n in range(100, 180, 2)]
    for before, after in itertools.pairwise(frames):
        for old, new in zip(before.planes[1:-1], after.planes[1:-1], strict=True):
            assert all(
                np.corrcoef(old.points[:, at], new.points[:, at])[0, 1] > 0.9 for at in (0, 1)
            )
    found, rows = frames[-1], len(frames[-1].groups)
    plain, warped = found.planes[0].points, found.planes[1].points
    gaps = np.linalg.norm(plain[:rows, None] - plain[rows:], axis=2)
    row, point = np.unravel_index(gaps.argmin(), gaps.shape)
    assert np.abs(warped[row] - warped[rows + point]).max() < 0.05
    assert np.abs(warped - plain).max() > 0.3
