"""The small pictures inside neurons. They may be made on any thread."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from bpviz.drawing.palette import rgb
from bpviz.gui import theme
from bpviz.gui.widgets.basics import as_image

_SIDE = 96  # pixels, which is enough for the enlarged face


@dataclass(frozen=True, eq=False, kw_only=True)
class Face:
    """The words are shown once it is enlarged."""

    across: str = ""
    ends: tuple[str, str] = ("", "")
    up: str = ""

    def paint(self, painter: QPainter, box: QRectF) -> None:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class BarFace(Face):
    heights: Sequence[float]  # from 0 to 1
    colours: Sequence[QColor]

    def paint(self, painter: QPainter, box: QRectF) -> None:
        room = box.adjusted(1.5, 2, -1.5, -1)
        width = room.width() / len(self.heights)
        gap = min(width * 0.16, 3) if width > 4 else 0
        left, bottom = room.left() + gap / 2, room.bottom()
        for index, (share, colour) in enumerate(zip(self.heights, self.colours, strict=True)):
            height = max(share * room.height(), 1)
            painter.fillRect(
                QRectF(left + index * width, bottom - height, width - gap, height), colour
            )


@dataclass(frozen=True, eq=False)
class ImageFace(Face):
    image: QImage
    smooth: bool = True  # the pixels of a picture or a filter are data, and stay square

    def paint(self, painter: QPainter, box: QRectF) -> None:
        shrunk = self.image.width() > box.width()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.smooth or shrunk)
        painter.drawImage(box, self.image)


def tinted(shares: np.ndarray, colour: str) -> QImage:
    """From the paper at 0 to the colour at 1."""
    paper = np.array(rgb(theme.look.card), np.float32)
    inks = np.nan_to_num(shares).astype(np.float32)[..., None] * (rgb(colour) - paper)
    return as_image((paper + inks).astype(np.uint8))


def signed_faces(values: np.ndarray) -> list[Face]:
    """From (pictures, height, width), each on its own scale, since it shows a shape."""
    values = np.nan_to_num(values.astype(np.float32))
    scale = np.maximum(np.abs(values).max(axis=(1, 2), keepdims=True), 1e-12)
    return [ImageFace(as_image(pixels), False) for pixels in theme.look.signed(values / scale)]


def stacked_image(counts: np.ndarray, colours: Sequence[str]) -> QImage:
    """Bars from (bins, groups). Their heights are square roots, so that a rare bin shows."""
    totals = np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    tops = counts.cumsum(axis=1) / totals * np.sqrt(totals / totals.max()) * 0.92
    levels = (np.arange(_SIDE)[::-1] + 0.5) / _SIDE
    groups = (levels[:, None, None] > tops).sum(axis=2)
    places = np.arange(_SIDE) * len(counts) / _SIDE
    groups = groups[:, places.astype(int)]
    if len(counts) <= 4:
        groups[:, np.abs(places % 1 - 0.5) > 0.4] = len(colours)
    return as_image(np.array([*map(rgb, colours), rgb(theme.look.card)], np.uint8)[groups])


def scatter_image(x: np.ndarray, y: np.ndarray, colours: np.ndarray) -> QImage:
    """Places run from 0 to 1, and `colours` are RGB. The diagonal is drawn beneath."""
    pixels = np.empty((_SIDE, _SIDE, 3), np.uint8)
    pixels[:] = rgb(theme.look.card)
    pixels[np.arange(_SIDE)[::-1], np.arange(_SIDE)] = rgb(theme.look.muted)
    dot = 3 if len(x) > 40 else 7
    across, down = ((np.nan_to_num(v).clip(0, 1) * (_SIDE - dot)).astype(int) for v in (x, 1 - y))
    for row, column in np.ndindex(dot, dot):
        pixels[down + row, across + column] = colours
    return as_image(pixels)


def curve_image(shares: np.ndarray, colour: str) -> QImage:
    """The area under a curve whose heights run from 0 to 1."""
    side = len(shares)
    return tinted(((0.04 + 0.9 * shares) * side - np.arange(side)[::-1, None]).clip(0, 1), colour)
