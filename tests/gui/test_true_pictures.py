"""Colours, axes and percentages say what the numbers say."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

from bpviz.analysis.landscape import gradient_sizes
from bpviz.gui import theme
from bpviz.gui.widgets.dots import Dots
from bpviz.gui.widgets.typesetting import typeset


@pytest.fixture
def deep(start):
    app = start("example:circles", hidden="6,6,6,6,6,6", activation="sigmoid", optimizer="sgd")
    app.train()
    assert "vanishes" in app.status
    return app


def strongest_colour(widget, points):
    """How far from the background the most coloured of these points is."""
    image, card = widget.grab().toImage(), np.array(theme.rgb(theme.look.card))
    return max(np.abs(image.pixelColor(p.toPoint()).getRgb()[:3] - card).max() for p in points)


def go_to(app, title):
    stepper = app.tab("stepper")
    while stepper.paper.page.title != title:
        assert stepper.next.isEnabled()
        app.click(stepper.next)
    return stepper


def test_vanished_deltas_are_faint(deep):
    picture = go_to(deep, "Layer 1: hidden deltas").picture
    first, last = (
        strongest_colour(picture, [QPointF(each.x, y - each.size * 0.36) for y in each.ys])
        for each in (picture.places.placed[1], picture.places.placed[-1])
    )
    assert first < 3
    assert last > 50


def test_vanished_gradients_are_thin_in_step_by_step(deep):
    scene = go_to(deep, "Layer 1: gradients").picture.scene
    assert np.abs(scene.edges[0]).max() < scene.scale / 100


def test_the_gradient_view_and_landscape_agree_with_a_pass_by_hand(deep):
    network = deep.tab("network")
    deep.choose(network.quantity, "Edges: gradients")
    deep.settle()
    shown = [np.sqrt(np.mean(gap**2)) for gap in network.picture.scene.edges]

    x, t = deep.run.problem.coded("train")
    layers, a = deep.bench.view().model.network.layers, [x.astype(float)]
    for layer in layers[:-1]:
        a.append(1 / (1 + np.exp(-(a[-1] @ layer.W.T + layer.b))))
    powers = np.exp(a[-1] @ layers[-1].W.T + layers[-1].b)
    delta, by_hand = powers / powers.sum(axis=1, keepdims=True) - t, []
    for layer, below in zip(layers[::-1], a[::-1], strict=True):
        by_hand.insert(0, np.sqrt(np.mean((delta[:, :, None] * below[:, None]) ** 2)))
        delta = delta @ layer.W * below * (1 - below)

    epochs, sizes = gradient_sizes(deep.run, lambda share: None)
    plotted = [np.interp(deep.run.cursor.epoch, epochs, line) for line in sizes]
    assert shown == pytest.approx(by_hand, rel=1e-3)
    assert plotted == pytest.approx(by_hand, rel=0.2)
    assert shown[0] < shown[-1] / 1000


def test_heat_maps_share_one_scale(deep):
    weights = deep.tab("weights")
    deep.choose(weights.quantity, "Gradient")
    weights.heat.repaint()

    def cells(index):
        box, (rows, columns) = weights.heat.boxes[index], weights.heat.maps[index].values.shape
        return [
            box.topLeft()
            + QPointF((c + 0.5) * box.width() / columns, (r + 0.2) * box.height() / rows)
            for r, c in np.ndindex(rows, columns)
        ]

    assert strongest_colour(weights.heat, cells(0)) < 3
    assert strongest_colour(weights.heat, cells(-1)) > 100


def test_a_prediction_far_from_its_target_is_plotted_where_it_is(start):
    app = start("example:mazur")
    canvas = app.tab("fit").plot.canvas
    box = canvas.getPlotItem().vb
    dots = [item for item in canvas.scene().items() if isinstance(item, Dots)]
    (height,) = np.concatenate([item.points[:, 1] for item in dots])
    low, high = box.viewRange()[1]
    assert height == pytest.approx(0.75136507)
    assert low < height < high - 0.02 * (high - low)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_the_saved_working_says_that_the_biases_are_frozen(start, tmp_path):
    app = start("example:mazur")
    app.pick(app.tab("stepper").save_as, app.tab("stepper").save)
    app.give_path(tmp_path / "worked.pdf")
    text = subprocess.check_output(
        ["pdftotext", "-l", "1", tmp_path / "worked.pdf", "-"], text=True
    )
    assert "The biases are frozen" in " ".join(text.split())


def test_the_picture_and_the_weights_say_what_is_frozen(start):
    app = start("example:mazur")
    picture = app.tab("network").picture
    bias = picture.places.thing_at(picture.places.placed[1].bias_point(0), True)
    assert picture.describe(bias).endswith("0.35, frozen")
    assert "biases frozen" in app.tab("weights").caption.words


@pytest.mark.parametrize("data", ["example:digits", "example:moons"])
def test_a_percentage_that_is_not_the_output_is_worked_out(start, data):
    app = start(data, output_activation="sigmoid", loss="squared", target_coding="soft", epochs=3)
    app.train()
    trial = app.tab("trial")
    assert trial.working.isVisible()
    output, low, total, percent = map(
        float, re.search(r"\((.+) − (.+)\) / (.+) = (.+)%", trial.working.text()).groups()
    )
    outputs = trial.picture.scene.values[len(trial.picture.places.placed) - 1][1]
    assert output == pytest.approx(outputs.max(), abs=1e-3)
    assert 100 * (output - low) / total == pytest.approx(percent, abs=0.2)
    assert percent in [round(100 * share, 1) for _, share in trial.bars.bars]


def test_probabilities_need_no_working(start):
    assert not start("example:iris").tab("trial").working.isVisible()


def test_a_root_has_a_bar_over_all_that_is_under_it(qapp):
    (box,) = typeset("√{0.123456}", 20, theme.LIGHT)
    image = QImage(200, 60, QImage.Format.Format_Grayscale8)
    image.fill("white")
    with QPainter(image) as painter:
        box.draw(painter, 0, 40)
    ink = np.frombuffer(image.constBits(), np.uint8).reshape(60, 200) < 200
    assert ink[:, 20 : int(box.width) - 4].all(axis=1).any()
