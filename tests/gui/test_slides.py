"""Pictures and pages that are saved for slides."""

import re

import numpy as np
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from bpviz.drawing.palette import rgb
from bpviz.gui import capture, frames, theme
from bpviz.gui.widgets.plot import Plot


def grey(image):
    image = image.convertToFormat(QImage.Format.Format_Grayscale8)
    rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
    return rows[:, : image.width()].copy()


def test_an_svg_of_a_plot_keeps_its_axes_and_a_known_font(start, tmp_path):
    app = start(epochs=30)
    app.train()
    panel, path = app.workspace.front("timeline"), tmp_path / "error.svg"
    capture.save_picture(panel, path)
    app.settle()
    image = QImage(panel.size(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(path)).render(painter)
    assert (grey(image)[-24:, 60:] < 170).sum() > 30  # the numbers along the bottom
    svg = path.read_text()
    # Qt's own renderer ignores clipping, which browsers obey: the last axis must be within reach.
    outlines = re.findall(r'<clipPath[^>]*>\s*<path[^>]* d="([^"]*)"', svg)
    lowest = [max(map(float, re.findall(r",(-?[\d.]+)", each))) for each in outlines]
    assert sum(y > panel.height() - 12 for y in lowest) > 1
    assert all("sans-serif" in each for each in re.findall(r'<text[^>]*family="([^"]*)', svg))


def test_points_in_an_svg_are_circles(start, tmp_path):
    app = start()
    capture.save_picture(app.workspace.front("side"), tmp_path / "fit.svg")
    app.settle()
    svg = (tmp_path / "fit.svg").read_text()
    assert len(re.findall("<circle|<ellipse", svg)) >= len(app.run.dataset.rows["train"])
    assert svg.count("<image") == 1  # the decision map


def test_a_frame_has_a_caption_and_no_controls(start):
    app = start(epochs=30)
    app.train()
    app.scrub(10)
    name, epoch, error, _ = frames.caption(app.bench.view())
    assert (name, epoch) == (app.run.dataset.table.name, "Epoch 10")
    assert error == f"Training error {app.run.history.curve['train_error'][10]:.3g}"
    frame = frames.clean_frame(app.workspace, 960)
    assert frame.shape[1] == 960
    assert (frame[:36].max(axis=2) < 90).sum() > 200
    assert (frame[-140:, -60:-16] == rgb(theme.look.card)).mean() > 0.9  # Error, Log and Replay
    assert not (frame[-140:] == rgb(theme.look.tint)).all(axis=2).any()


def test_a_slide_of_the_network_has_no_buttons(start, tmp_path):
    app = start()
    panel = app.workspace.front()
    capture.save_picture(panel, tmp_path / "network.svg")
    app.settle()
    svg = (tmp_path / "network.svg").read_text()
    assert "neurons" in svg
    assert "+ layer" not in svg
    panel.picture.repaint()
    assert panel.picture.buttons


def test_a_line_is_as_thick_on_a_slide_as_on_the_screen(qtbot):
    plot = Plot("A line")
    qtbot.addWidget(plot)
    plot.resize(300, 200)
    plot.reset("", "", grid=False)
    plot.show_range((0, 1), (0, 1))
    plot.line("#000000", 4, [0, 1], [0.5, 0.5])
    plot.show()
    assert 7 <= (grey(capture.as_picture(plot))[:, 340] < 60).sum() <= 9
