"""A themed plot with labelled axes, a legend and a hover read-out."""

import html
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.basics import column, number, one_line, row
from bpviz.gui.widgets.dots import Dots

Range = tuple[float, float]
_REACH = 9  # pixels from the pointer to a row
_CURSORS = (Qt.CursorShape.ArrowCursor, Qt.CursorShape.PointingHandCursor)


def thinned(x: np.ndarray, y: np.ndarray, buckets: int) -> tuple[np.ndarray, np.ndarray]:
    """The finite points; where they are many, the highest and lowest of each stretch of x."""
    finite = np.isfinite(y)
    x, y = x[finite], y[finite]
    if len(x) <= 2 * buckets:
        return x, y
    starts = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], buckets + 1)))
    ends = np.append(starts[1:], len(x)) - 1
    peaks = np.column_stack([np.maximum.reduceat(y, starts), np.minimum.reduceat(y, starts)])
    peaks = np.where((y[starts] < y[ends])[:, None], peaks[:, ::-1], peaks)
    return np.column_stack([x[starts], x[ends]]).ravel(), peaks.ravel()


def span_of(*arrays: np.ndarray, margin: float = 0.06) -> Range:
    values = np.concatenate([np.ravel(array) for array in arrays]).astype(float)
    values = values[np.abs(values) < 1e30]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    pad = margin * (high - low) if high > low else max(abs(high) * 0.1, 0.5)
    return float(low - pad), float(high + pad)


def widened(span: Range, values: np.ndarray) -> Range:
    """The span, grown to hold the values too. It grows in steps, so that the axis stays steady."""
    (low, high), values = span, values[np.abs(values) < 1e30].astype(float)
    step = (high - low) / 4
    below, above = low - values.min(initial=low), values.max(initial=high) - high

    def room(excess: float) -> float:
        return step * math.ceil(excess * 1.06 / step + 0.1) if excess else 0

    return low - room(below), high + room(above)


def log10(values: np.ndarray) -> np.ndarray:
    """NaN where a value has no place on a log axis."""
    with np.errstate(all="ignore"):
        return np.where((values > 0) & (values < np.inf), np.log10(values), np.nan)


class _Axis(pg.AxisItem):
    """Sparse ticks, whole numbers in full, and powers of ten if it is `logarithmic`."""

    logarithmic = False
    compact = False  # the name goes in the corner, and takes no line of its own
    title = ""

    def resizeEvent(self, event: Any = None) -> None:
        """Cut the name to the length of the axis, and place it."""
        length = self.width() if self.orientation == "bottom" else self.height()
        self.labelText = html.escape(
            QFontMetrics(self.label.font()).elidedText(
                self.title, Qt.TextElideMode.ElideRight, int(length) + 20
            )
        )
        self.label.setHtml(self.labelString())
        super().resizeEvent(event)
        if self.compact:
            self.label.setPos(-theme.look.px(52), -2)

    def tickValues(self, low: float, high: float, size: float) -> list:
        room = max(size / theme.look.px(70 if self.orientation == "bottom" else 30), 2.5)
        if self.logarithmic and high - low > 0.7:
            step = math.ceil((high - low) / max(size / theme.look.px(20), 3))
            within = [0, math.log10(3)] if (high - low) * 2 < room else [0]
            decades = range(math.floor(high), math.floor(low) - 1, -step)
            return [
                (step, [d + part for d in decades for part in within if low <= d + part <= high])
            ]
        rough = abs(high - low) / room or 1
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * 0.8)
        return [
            (step, [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)])
        ]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logarithmic:
            return [number(10.0 ** min(value, 300), 2) for value in values]
        return [
            f"{v:,.0f}".replace("-", "−") if 1e3 <= abs(v) < 1e10 and spacing >= 1 else number(v, 9)
            for v in values
        ]


class _Legend(QWidget):
    """A line of coloured keys. While the pointer is over the plot, it gives the read-out."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[tuple[str, str, str]] = ()  # text, colour, and one of ● ○ ― ■
        self.readout = ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(40, theme.look.px(18))

    def paintEvent(self, event: QPaintEvent) -> None:
        look, middle = theme.look, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font(11.5))
            metrics, x, key = painter.fontMetrics(), 4.0, look.px(12)
            entries = [(self.readout, "", "")] if self.readout else self.entries
            for index, (text, colour, mark) in enumerate(entries):
                room = self.width() - x - (key + 4 if mark else 0)
                needed = min(metrics.horizontalAdvance(text), look.px(60))
                if index < len(entries) - 1:
                    needed += look.px(24)  # for the count of those left out
                if index and room < needed:
                    text, mark = f"+{len(entries) - index}", ""
                if mark:
                    painter.setPen(QPen(QColor(colour), 2 if mark == "―" else 1.2))
                    painter.setBrush(QColor(look.card if mark == "○" else colour))
                    if mark == "―":
                        painter.drawLine(QPointF(x, middle), QPointF(x + key, middle))
                    else:
                        painter.drawEllipse(QPointF(x + key * 0.7, middle), key * 0.28, key * 0.28)
                    x += key + 4
                text = metrics.elidedText(
                    one_line(text), Qt.TextElideMode.ElideRight, int(self.width() - x)
                )
                painter.setPen(QColor(look.text if self.readout else look.muted))
                painter.drawText(
                    QRectF(x, 0, 2000, self.height()), Qt.AlignmentFlag.AlignVCenter, text
                )
                x += metrics.horizontalAdvance(text) + look.px(8)
                if not mark and index:
                    break


class Plot(QWidget):
    """Ranges are set by the owner and never by the mouse, which is left to `pressed`."""

    pressed = Signal(float, float)  # also while dragging
    clicked = Signal(float, float)
    row_pointed = Signal(object)  # of the table, or None
    row_clicked = Signal(int)

    def __init__(self, name: str, low: bool = False) -> None:
        """A `low` plot spends no height on the name of its bottom axis."""
        super().__init__()
        self.setAccessibleName(name)
        self._axes = {side: _Axis(side) for side in ("left", "bottom")}
        self._axes["bottom"].compact = low
        self.canvas = pg.PlotWidget(axisItems=self._axes, enableMenu=False)
        self.canvas.setFrameShape(QFrame.Shape.NoFrame)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setMinimumSize(60, 50)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.canvas.viewport().installEventFilter(self)
        self._item = self.canvas.getPlotItem()
        self._item.hideButtons()
        self._item.layout.setContentsMargins(2, 6, 12, 4)
        self._item.vb.disableAutoRange()
        self._item.vb.setMouseEnabled(False, False)
        self._legend, self._names, self._ranges = _Legend(), ("", ""), ((0.0, 0.0), (0.0, 0.0))
        self._added: list[Any] = []
        self._pointed: int | None = None
        self.describe: Callable[[float, float], str] | None = None
        self.header = row((self._legend, 1), spacing=4)  # owners may add controls
        self.setLayout(column(self.header, (self.canvas, 1), spacing=0))
        self.reset("", "")

    def reset(
        self, x: str, y: str, log: bool = False, grid: bool = True, equal: bool = False
    ) -> None:
        """Empty the plot, and give it the present theme and these axes."""
        look = theme.look
        for item in self._added:
            self._item.vb.removeItem(item)
        self._added, self._names, self.describe = [], (one_line(x), one_line(y)), None
        self._rows: tuple[np.ndarray, Dots] | None = None
        self._ranges = ((0.0, 0.0), (0.0, 0.0))
        self.canvas.setBackground(look.card)
        self._item.vb.setAspectLocked(equal)
        self._axes["left"].logarithmic = log
        for axis, name in zip(self._axes.values(), self._names[::-1], strict=True):
            axis.enableAutoSIPrefix(False)
            axis.label.setFont(look.font(11.5))
            axis.setLabel(html.escape(name), color=look.muted)
            axis.title = name
            axis.resizeEvent()
            axis.setStyle(
                tickFont=look.font(11),
                tickLength=0,
                tickTextOffset=4,
                maxTickLevel=0,
                tickAlpha=255,
            )
            axis.setPen(look.line)
            axis.setTextPen(look.muted)
            axis.setTickPen(look.field if look.dark else look.window)
            axis.setGrid(255 if grid else False)
            axis.setZValue(-1000)
            axis.setTicks(None)
        self._axes["left"].setWidth(look.px(54))
        self._axes["bottom"].setHeight(look.px(17 if self._axes["bottom"].compact else 35))
        self.legend(())

    def legend(self, entries: Sequence[tuple[str, str, str]]) -> None:
        if entries != self._legend.entries:
            self._legend.entries = entries
            self._legend.updateGeometry()
            self._legend.update()

    def show_range(self, x: Range, y: Range) -> None:
        if (x, y) != self._ranges:
            self._ranges = (x, y)
            if not self._axes["left"].logarithmic:
                digits = max(len(f"{end:,.0f}") for end in y) if max(map(abs, y)) < 1e10 else 6
                self._axes["left"].setWidth(theme.look.px(26 + 7 * max(digits, 4)))
            self._item.vb.setRange(xRange=x, yRange=y, padding=0)

    def name_ticks(self, names: Sequence[str]) -> None:
        """Label the positions 0, 1, … across."""
        if names:
            self._axes["bottom"].setTicks(
                [[(at, one_line(name)[:16]) for at, name in enumerate(names)]]
            )

    def add(self, item: Any, z: float = 0) -> Any:
        item.setZValue(z)
        self._item.vb.addItem(item, ignoreBounds=True)
        self._added.append(item)
        return item

    def line(self, colour: str, width: float = 2, x: Any = (), y: Any = (), z: float = 1) -> Any:
        pen = pg.mkPen(colour, width=width * theme.look.zoom)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap if width < 1.1 else Qt.PenCapStyle.SquareCap)
        curve = _Curve(np.asarray(x, float), np.asarray(y, float), pen=pen, antialias=True)
        curve.thickness = pen.widthF()
        curve.setSegmentedLineMode("on")  # a thick path with joins is many times slower
        return self.add(curve, z)

    def dots(
        self, colour: str, hollow: bool = False, size: float = 6, x: Any = (), y: Any = ()
    ) -> Any:
        dots = Dots([(colour, hollow)], size * theme.look.zoom)
        dots.move(x, y)
        return self.add(dots, 2)

    def row_dots(
        self, rows: np.ndarray, colours: Sequence[str], kinds: Any = 0, hollow: Any = False
    ) -> Dots:
        """A dot for each of the table's `rows`, to be pointed at. `kinds` index `colours`."""
        size = 11 if len(rows) < 10 else 6.5 if len(rows) < 400 else 5.5
        looks = [(colour, is_hollow) for colour in colours for is_hollow in (False, True)]
        codes = np.broadcast_to(2 * np.asarray(kinds) + hollow, len(rows))
        self._rows = rows, self.add(Dots(looks, size * theme.look.zoom, codes), 2)
        self._ring = self.add(Dots([(theme.look.text, True)], (size + 6) * theme.look.zoom), 1.9)
        return self._rows[1]

    def marker(self, colour: str, angle: int = 90, dashed: bool = False, at: Any = 0) -> Any:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        return self.add(pg.InfiniteLine(at, angle, pg.mkPen(colour, width=1, style=style)), 0.5)

    def bars(self, colour: str, **geometry: Any) -> Any:
        return self.add(pg.BarGraphItem(brush=colour, pen=pg.mkPen(theme.look.card), **geometry))

    def note(self, text: str) -> Any:
        item = pg.TextItem(text, theme.look.muted, anchor=(0.5, 0.5), fill=theme.look.card)
        item.setFont(theme.look.font(12))
        return self.add(item, 4)

    def picture(self) -> Any:
        return self.add(_SmoothImage(axisOrder="row-major"), -1)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Leave:
            self._read_out("")
            self._point_at(None)
        elif isinstance(event, QMouseEvent):
            point = self._item.vb.mapSceneToView(self.canvas.mapToScene(event.position().toPoint()))
            x, y = point.x(), point.y()
            if event.buttons() & Qt.MouseButton.LeftButton:
                self.pressed.emit(x, y)
            row = self._point_at(event.position())
            if kind == QEvent.Type.MouseButtonRelease and row is not None:
                self.row_clicked.emit(row)
            elif kind == QEvent.Type.MouseButtonRelease:
                self.clicked.emit(x, y)
            value = 10 ** min(y, 300) if self._axes["left"].logarithmic else y
            plain = f"{self._names[0]} {number(x)},  {self._names[1]} {number(value)}"
            words = self.describe(x, y) if self.describe else plain
            self._read_out(words if row is None else f"Row {row + 1}:  {words}")
            return True
        return False

    def _point_at(self, position: QPointF | None) -> int | None:
        """Ring the row nearest to the pointer, if one is within reach, and tell of it."""
        row = None
        if self._rows:
            rows, dots = self._rows
            self._ring.move((), ())
            if position is not None and len(dots.points):
                places = dots.on_screen(dots.sceneTransform() * self.canvas.viewportTransform())
                gaps = np.nan_to_num(np.hypot(*(places - position.toTuple()).T), nan=np.inf)
                if gaps[nearest := gaps.argmin()] < theme.look.px(_REACH):
                    row = int(rows[nearest])
                    self._ring.move(*dots.points[nearest, :, None])
        if row != self._pointed:
            self._pointed = row
            self.canvas.viewport().setCursor(_CURSORS[row is not None])
            self.row_pointed.emit(row)
        return row

    def _read_out(self, text: str) -> None:
        self._legend.readout = text
        self._legend.update()


class _Curve(pg.PlotCurveItem):
    thickness = 1.0

    def paint(self, painter: QPainter, *rest: Any) -> None:
        """Its pen counts device pixels, which would leave a hairline on a dense screen or slide."""
        self.opts["pen"].setWidthF(self.thickness * painter.device().devicePixelRatioF())
        super().paint(painter, *rest)


class _SmoothImage(pg.ImageItem):
    def paint(self, painter: QPainter, *rest: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *rest)

    def cover(self, pixels: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
        """Show RGB bytes whose pixels are centred on these coordinates."""
        self.setImage(pixels, autoLevels=False, levels=None)
        dx, dy = x[1] - x[0], y[1] - y[0]
        self.setRect(QRectF(x[0] - dx / 2, y[0] - dy / 2, dx * len(x), dy * len(y)))
