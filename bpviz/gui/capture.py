"""Panels as pictures for slides: PNG, SVG and GIF."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontInfo, QImage, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QGraphicsView,
    QWidget,
)

from bpviz.errors import InputError
from bpviz.files import atomic_write, write_bytes
from bpviz.gui import theme
from bpviz.gui.dialogs.base import ask_path, suggested_name
from bpviz.gui.panels import Panel
from bpviz.gui.picture.view import NetworkView
from bpviz.gui.widgets.legend import Legend

_SHARPNESS = 2
_FRAME_MS, _LAST_FRAME_MS = 90, 1800
_CONTROLS = (QAbstractButton, QComboBox, QAbstractSpinBox)


@contextmanager
def _without_layer_buttons(widget: QWidget) -> Iterator[None]:
    edits = {picture: picture.edit for picture in widget.findChildren(NetworkView)}
    for picture in edits:
        picture.edit = None
    try:
        yield
    finally:
        for picture, edit in edits.items():
            picture.edit = edit
            picture.update()


def _paint(widget: QWidget, painter: QPainter) -> None:
    """Without the controls, which mean nothing on a slide. Plots are drawn from their scenes,
    because as widgets they lose their axes in an SVG."""
    places = {
        child: QRect(child.mapTo(widget, QPoint()), child.size())
        for child in widget.findChildren(QWidget)
        if isinstance(child, (*_CONTROLS, QGraphicsView)) and child.isVisible()
    }
    rest = QRegion(widget.rect())
    for place in places.values():
        rest = rest.subtracted(QRegion(place))
    painter.fillRect(widget.rect(), QColor(theme.look.card))
    with _without_layer_buttons(widget):
        widget.render(painter, QPoint(), rest, QWidget.RenderFlag.DrawChildren)
    for child, place in places.items():
        if isinstance(child, QGraphicsView):
            shown = child.mapToScene(child.viewport().rect()).boundingRect()
            child.scene().render(painter, QRectF(place), shown)
            for legend in child.findChildren(Legend):
                corner = legend.mapTo(widget, QPoint())
                legend.render(painter, corner, QRegion(), QWidget.RenderFlag.DrawChildren)


def as_picture(widget: QWidget) -> QImage:
    image = QImage(widget.size() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    with QPainter(image) as painter:
        _paint(widget, painter)
    return image


def _png(widget: QWidget) -> bytes:
    buffer = QBuffer()
    as_picture(widget).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _svg(widget: QWidget) -> bytes:
    buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(buffer)
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    generator.setResolution(widget.logicalDpiX())
    generator.setTitle(widget.accessibleName())
    with QPainter(generator) as painter:
        _paint(widget, painter)
    # Qt's name for the system font means nothing to other programs, which would use a serif.
    alias, real = widget.font().family(), QFontInfo(widget.font()).family()
    return bytes(buffer.data().data()).replace(
        f'font-family="{alias}"'.encode(), f"font-family=\"'{real}', sans-serif\"".encode()
    )


def copy_picture(panel: Panel) -> None:
    QApplication.clipboard().setImage(as_picture(panel))
    panel.bench.state.say(f"A picture of {panel.title} is on the clipboard.", "good")


def save_picture(panel: Panel, path: Path) -> None:
    if not (draw := {".png": _png, ".svg": _svg}.get(path.suffix.lower())):
        raise InputError(f"A picture's name ends in .png or .svg, unlike {path.name}.")
    data = draw(panel)
    panel.bench.storage.write(path, lambda: write_bytes(path, data))


def ask_save_picture(panel: Panel) -> None:
    name = suggested_name(panel.title.lower(), ".png")
    ask_path(
        panel,
        f"Save a picture of {panel.title}",
        "PNG (*.png);;SVG (*.svg)",
        lambda path: panel.bench.attempt(save_picture, panel, path),
        name,
    )


def rgb_frame(widget: QWidget, width: int) -> np.ndarray:
    return rgb_pixels(widget.grab().toImage(), width)


def rgb_pixels(image: QImage, width: int) -> np.ndarray:
    """As (height, width, 3), and no wider than `width`."""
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
