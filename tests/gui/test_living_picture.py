"""The Network tab on a table, worked with the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QMenu

from bpviz.analysis.importance import importance
from bpviz.analysis.naming import Neuron
from bpviz.gui.picture import patches
from bpviz.gui.widgets.dots import Dots


def hover(app, widget, point):
    none = Qt.MouseButton.NoButton
    move = QMouseEvent(
        QEvent.Type.MouseMove,
        point,
        widget.mapToGlobal(point),
        none,
        none,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(widget, move)
    app.settle()


def a_dot(plot):
    """The place of a row that stands alone, and that row's place among the dots."""
    dots = max(
        (i for i in plot.canvas.scene().items() if isinstance(i, Dots)), key=lambda i: len(i.points)
    )
    places = plot.pixels_of(dots.points)
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + 1e9 * np.eye(len(places))
    return QPointF(*places[np.nanargmax(np.nanmin(np.nan_to_num(gaps, nan=1e9), axis=1) % 1e9)])


@pytest.mark.parametrize("name", ["concrete.csv", "penguins.csv", "mushroom.data"])
def test_the_inputs_stand_in_the_order_of_their_measured_importance(start, shared, name):
    app = start(shared / "files" / name)
    app.train()
    scene = app.tab("network").picture.scene
    measured = importance(app.bench.view().model, app.run.dataset)
    labels = [label for label in scene.portrait.inputs if not label.minor]
    assert labels[0].bar == 1 and [label.bar for label in labels] == sorted(
        (label.bar for label in labels), reverse=True
    )
    drivers = [each.name for each in measured if each.loss > 0.5 * measured[0].loss]
    assert {label.name for label in labels[: len(drivers)]} == set(drivers)
    for index, stack in enumerate(scene.diagram.stacks):
        assert len(scene.portrait.faces[index]) == len(stack.shown)


def test_a_row_that_is_pointed_at_lights_its_answer_and_a_click_opens_it(start, plants):
    app = start(plants)
    app.train()
    picture, plot = app.tab("network").picture, app.tab("fit").plot
    at_rest = picture.grab().toImage()
    hover(app, plot.canvas.viewport(), point := a_dot(plot))
    row, portrait = app.bench.state.pointed, picture.scene.portrait
    answers = app.bench.view().model.predict(app.run.dataset.table.take([row]))
    assert portrait.captions == [f"{share:.0%} likely" for share in answers.values[0]]
    assert f"Row {row + 1} is" in portrait.key[0].words and portrait.signed_bars
    assert picture.grab().toImage() != at_rest
    app.click(plot.canvas.viewport(), point)
    (menu,) = [each for each in plot.findChildren(QMenu) if each.isVisible()]
    assert menu.actions()[0].text().startswith(f"Row {row + 1} (line {row + 2}), a ")
    next(action for action in menu.actions() if "Step by step" in action.text()).trigger()
    menu.close()
    app.settle()
    assert app.workspace.front().walk.title.startswith(f"Row {row + 1} of")
    assert not app.tab("network").picture.scene.portrait.signed_bars


def test_an_inset_is_lit_where_the_network_is_out_of_sight(start, plants):
    app = start(plants)
    app.train()
    app.tab("results")
    app.bench.point_at(7)  # it has a missing cell
    app.until(app.window.inset.isVisible)
    app.settle()
    names = [
        f"{label.name} {label.detail}"
        for label in app.window.inset.lit.picture.scene.portrait.inputs
    ]
    assert "width: missing" in names
    app.bench.point_at(None)
    app.until(app.window.inset.isHidden)


def test_hovering_says_what_a_neuron_does_and_rewinding_moves_none(start, plants):
    app = start(plants, hidden="20")
    app.train()
    picture = app.tab("network").picture
    app.until(lambda: picture._motion.settled)
    before, diagram = picture.grab().toImage(), picture.scene.diagram
    hover(app, picture, picture.places.placed[1].box(0).center())
    assert picture.grab().toImage() != before
    assert "Most active with" in picture.describe(Neuron(1, int(diagram.stacks[1].shown[0])))
    picture.leaveEvent(None)
    scale = picture.scene.scale
    app.scrub(0)
    assert picture.scene.diagram is diagram and picture.scene.scale == scale


def test_dead_neurons_look_it(start, plants):
    weights = [np.ones((3, 4)), [0, -99, 0], np.ones((3, 3)), np.zeros(3)]
    app = start(plants, hidden=3, activation="relu", initial_weights=weights)
    assert app.tab("network").picture.scene.portrait.states[1] == ["", "dead", ""]


def test_a_cell_of_a_feature_map_shows_the_sum_over_its_own_patch(start):
    app = start("example:digits", hidden="conv3x3,maxpool2,conv2x2")
    picture = app.tab("network").picture
    scene, row = picture.scene, picture.scene.portrait.picture
    image, (weights, biases) = row.x.reshape(8, 8), row.layers[0]
    box = picture.places.placed[1].box(2)
    point = box.topLeft() + QPointF(4.5, 1.5) * box.width() / 6
    cell = patches.cell_at(box, scene.diagram.stacks[1].layer, point)
    lines, _ = patches.working(row, scene, 1, 2, cell)
    total = image[1:4, 4:7].ravel() @ weights[2] + biases[2]
    assert lines[0] == "Filter 3, row 2, column 5"
    assert float(lines[2].split("= ")[1].replace("−", "-")) == pytest.approx(total, abs=1e-3)
    patch = (1, 0, 1)
    for stack in scene.diagram.stacks[3:0:-1]:
        patch = patches.patch_below(patch, stack.layer)
    assert patch == (2, 0, 6)
    before = picture.grab(picture.places.placed[0].box(0).toRect()).toImage()
    hover(app, picture, point)
    assert picture.grab(picture.places.placed[0].box(0).toRect()).toImage() != before


def test_the_rows_morph_through_the_layers_live_and_under_rewind(start):
    app = start("example:moons")
    app.train()
    panel = app.tab("network")
    app.click(panel.page.buttons["Layer by layer"])
    app.settle()
    layers, inputs = panel.layers, panel.layers.points
    app.click(layers, layers.small_frames()[1].center())
    app.until(lambda: 0 < layers.level < 1)
    app.until(lambda: layers.level == 1)
    trained = layers.points
    assert np.array_equal(trained, layers.untangling.planes[1].points)
    app.scrub(0)
    assert np.abs(layers.points - trained).max() > 0.2
    assert np.array_equal(layers.untangling.planes[0].points, inputs)
