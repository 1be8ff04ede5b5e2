"""Panels as pictures, and a run as an animation."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QObject, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QApplication, QComboBox, QWidget

from bpviz.errors import InputError
from bpviz.files import atomic_write, write_bytes
from bpviz.gui import theme
from bpviz.gui.dialogs.base import ask_path, suggested_name
from bpviz.gui.panels import Panel
from bpviz.gui.workspace import Workspace

_SHARPNESS = 2
_FRAMES, _FRAME_MS, _LAST_FRAME_MS, _GIF_WIDTH = 60, 90, 1800, 960


def _paint(widget: QWidget, painter: QPainter) -> None:
    """Without the buttons, which mean nothing on a slide."""
    kinds = (QAbstractButton, QComboBox, QAbstractSpinBox)
    controls = [each for kind in kinds for each in widget.findChildren(kind) if each.isVisible()]
    painter.fillRect(widget.rect(), QColor(theme.look.card))
    widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    for control in controls:
        painter.fillRect(
            QRect(control.mapTo(widget, QPoint()), control.size()), QColor(theme.look.card)
        )


def as_picture(widget: QWidget) -> QImage:
    image = QImage(widget.size() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    with QPainter(image) as painter:
        _paint(widget, painter)
    return image


def picture_bytes(widget: QWidget, svg: bool) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if svg:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        generator.setOutputDevice(buffer)
        generator.setSize(widget.size())
        generator.setViewBox(widget.rect())
        generator.setResolution(widget.logicalDpiX())
        generator.setTitle(widget.accessibleName())
        with QPainter(generator) as painter:
            _paint(widget, painter)
    else:
        as_picture(widget).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def copy_picture(panel: Panel) -> None:
    QApplication.clipboard().setImage(as_picture(panel))
    panel.bench.state.say(f"A picture of {panel.title} is on the clipboard.", "good")


def save_picture(panel: Panel, path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"A picture's name ends in .png or .svg, unlike {path.name}.")
    data = picture_bytes(panel, path.suffix.lower() == ".svg")
    panel.bench.keeper.write(path, lambda: write_bytes(path, data))


def ask_save_picture(panel: Panel) -> None:
    name = suggested_name(panel.title.lower(), ".png")
    ask_path(
        panel,
        f"Save a picture of {panel.title}",
        "PNG (*.png);;SVG (*.svg)",
        lambda path: panel.bench.attempt(save_picture, panel, path),
        name,
    )


def ask_save_animation(workspace: Workspace) -> None:
    if not workspace.bench.state.run.latest.seen:
        raise InputError("Train the network first: the animation shows it learning.")
    name = suggested_name(workspace.bench.state.project.source.table.name, ".gif")
    ask_path(
        workspace,
        "Save the run as an animation",
        "GIF (*.gif)",
        lambda path: Recording(workspace, path),
        name,
    )


def rgb_frame(widget: QWidget, width: int) -> np.ndarray:
    image = widget.grab().toImage()
    image = image.scaledToWidth(
        min(width, image.width()), Qt.TransformationMode.SmoothTransformation
    )
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].copy()


def write_gif(frames: list[np.ndarray], path: Path) -> None:
    """One palette for all frames, so that still parts neither flicker nor take room."""
    from PIL import Image

    palette = Image.fromarray(
        np.concatenate(frames[:: max(len(frames) // 3, 1)] + frames[-1:])
    ).quantize(255, Image.Quantize.MAXCOVERAGE, 2)
    first, *rest = (
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in frames
    )
    with atomic_write(path) as file:
        first.save(
            file,
            "GIF",
            save_all=True,
            append_images=rest,
            loop=0,
            duration=[_FRAME_MS] * len(rest) + [_LAST_FRAME_MS],
        )


class Recording(QObject):
    """Moves the cursor through the run, and takes a frame each time the panels have caught up."""

    def __init__(self, workspace: Workspace, path: Path) -> None:
        super().__init__(workspace)
        self.workspace, self.bench, self.path = workspace, workspace.bench, path
        self.bench.transport.pause()
        self.run, self.frames = self.bench.state.run, list[np.ndarray]()
        self._before = (self.run.chosen, self.bench.state.rewound)
        self._status, self._size = self.bench.state.status, workspace.splitters["right"].size()
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._advance)
        self._timer.start()
        self._seek()

    def _seek(self) -> None:
        self.bench.transport.seek((len(self.frames) / (_FRAMES - 1)) ** 2 * self.run.latest.seen)
        self.bench.state.say(
            f"Recording frame {len(self.frames) + 1} of {_FRAMES}…", action=("Cancel", self._end)
        )
        self._status = self.bench.state.status
        self.workspace.show_view(self.bench.view())

    def _advance(self) -> None:
        state, stage = self.bench.state, self.workspace.splitters["right"]
        if state.run is not self.run or self.bench.transport.training or stage.size() != self._size:
            self._end()
        elif not any(panel.busy for panel in self.workspace.in_sight()):
            self.frames.append(rgb_frame(stage, _GIF_WIDTH))
            if len(self.frames) < _FRAMES:
                self._seek()
                return
            frames, path = self.frames, self.path
            self._end()
            self.bench.keeper.write(path, lambda: write_gif(frames, path))

    def _end(self) -> None:
        self._timer.stop()
        state = self.bench.state
        if state.run is self.run and not self.bench.transport.training:
            self.run.chosen, state.rewound = self._before
        if state.status is self._status:
            state.say("The recording was stopped." * (len(self.frames) < _FRAMES))
        self.deleteLater()
