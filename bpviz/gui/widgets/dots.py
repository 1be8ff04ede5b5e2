"""Points on a plot. They are stamped from one sheet on screen, and are true circles in an SVG."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPen, QPixmap, QTransform

from bpviz.gui import theme

Look = tuple[str, bool]  # a colour, and whether the dot is hollow


def _paint_dot(painter: QPainter, centre: QPointF, look: Look, size: float, paper: str) -> None:
    colour, hollow = look
    painter.setPen(QPen(QColor(colour if hollow else paper), 1.3 if hollow else 0.6))
    painter.setBrush(QColor(paper if hollow else colour))
    radius = size / 2 - (0.4 if hollow else 0)
    painter.drawEllipse(centre, radius, radius)


@functools.lru_cache(maxsize=32)
def _sheet(looks: tuple[Look, ...], size: float, paper: str, ratio: float) -> QPixmap:
    side = int((size + 3) * ratio)
    sheet = QPixmap(side * len(looks), side)
    sheet.fill(Qt.GlobalColor.transparent)
    with QPainter(sheet) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(ratio, ratio)
        for index, look in enumerate(looks):
            _paint_dot(painter, QPointF(index + 0.5, 0.5) * side / ratio, look, size, paper)
    return sheet


def paint_dots(
    painter: QPainter, places: np.ndarray, kinds: np.ndarray, looks: tuple[Look, ...], size: float
) -> None:
    """`places` are (dots, 2), and `kinds` index `looks`."""
    paper = theme.look.card
    if painter.paintEngine().type() != QPaintEngine.Type.Raster:
        for (x, y), kind in zip(places.tolist(), kinds.tolist(), strict=True):
            _paint_dot(painter, QPointF(x, y), looks[kind], size, paper)
        return
    ratio = painter.device().devicePixelRatioF()
    sheet = _sheet(looks, size, paper, ratio)
    stamps = PrimitiveArray(QPainter.PixmapFragment, 10)
    stamps.resize(len(places))
    fields, side = stamps.ndarray(), sheet.height()
    fields[:, :2], fields[:, 2] = places, kinds * side
    fields[:, 3:] = 0, side, side, 1 / ratio, 1 / ratio, 0, 1
    painter.drawPixmapFragments(*stamps.drawargs(), sheet)  # type: ignore[call-arg]


def on_screen(points: np.ndarray, transform: QTransform) -> np.ndarray:
    with np.errstate(all="ignore"):
        scaled = points * (transform.m11(), transform.m22())
    return scaled + np.array([transform.dx(), transform.dy()])


class Dots(pg.GraphicsObject):
    def __init__(self, looks: Sequence[Look], size: float, kinds: np.ndarray | None = None) -> None:
        super().__init__()
        self.looks, self.size, self.kinds = tuple(looks), size, kinds
        self.points = np.empty((0, 2))

    def move(self, x: Any, y: Any) -> None:
        """A point that is not finite is left out."""
        self.points = np.column_stack([x, y]).astype(float)
        self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        places = on_screen(self.points, painter.transform())
        shown = (np.abs(places) < 1e5).all(axis=1)
        kinds = np.zeros(len(places), int) if self.kinds is None else self.kinds
        if shown.any():
            painter.resetTransform()
            paint_dots(painter, places[shown], kinds[shown], self.looks, self.size)
