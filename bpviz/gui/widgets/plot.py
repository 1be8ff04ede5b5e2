"""A themed plot with labelled axes, a legend and a hover read-out."""

import html
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QHideEvent, QMouseEvent, QPainter, QPolygonF
from PySide6.QtWidgets import QFrame, QGraphicsPolygonItem, QSizePolicy, QWidget

from bpviz.analysis.score_text import tick_text
from bpviz.gui import theme
from bpviz.gui.widgets.basics import column, neat_digits, number, one_line, row
from bpviz.gui.widgets.dots import Dots, on_screen
from bpviz.gui.widgets.end_labels import End, EndLabels
from bpviz.gui.widgets.legend import Key, Legend

Range = tuple[float, float]
_FEWEST_TICKS = 3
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
        """The sparsest round values that suit the room, and are enough to give a scale."""
        room = max(size / theme.look.px(70 if self.orientation == "bottom" else 30), 2.5)
        if self.logarithmic and high - low > 0.7:
            apart = theme.look.px(50 if self.orientation == "bottom" else 20)
            step = math.ceil((high - low) / max(size / apart, 3))
            decades = range(math.floor(high), math.floor(low) - 1, -step)
            options = [
                (step, [at for d in decades for at in d + np.log10(digits) if low <= at <= high])
                for digits in ((1,), (1, 3), (1, 2, 5))
                if step == 1 or len(digits) == 1
            ]
        else:
            least = theme.look.px(44 if self.orientation == "bottom" else 18)
            rough = abs(high - low) / room or 1
            steps = [10 ** math.floor(math.log10(rough)) * factor for factor in (10, 5, 2, 1)]
            finest = sum(each >= rough * 0.8 for each in steps) - 1
            options = [
                (by, [i * by for i in range(math.ceil(low / by), math.floor(high / by) + 1)])
                for by in steps[finest:]
                if by == steps[finest] or size * by > (high - low) * least
            ]
        edge = (high - low) * theme.look.px(9) / max(size, 1)  # a tick within it loses its label
        for option in options:
            if sum(low + edge <= at <= high - edge for at in option[1]) >= _FEWEST_TICKS:
                break
        return [option]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logarithmic:
            return [number(10.0 ** min(value, 300), 2) for value in values]
        return [neat_digits(tick_text(value)) for value in values]


class Plot(QWidget):
    """Ranges are set by the owner and never by the mouse, which is left to `pressed`."""

    pressed = Signal(float, float)  # also while dragging
    clicked = Signal(float, float)
    row_pointed = Signal(object)  # of the table, or None
    row_clicked = Signal(int)

    def __init__(self, name: str, low: bool = False) -> None:
        """A `low` plot spends no height on its legend, or on the name of its bottom axis."""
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
        self._item.layout.setContentsMargins(*((2, 4, 4, 0) if low else (2, 6, 12, 4)))
        self._item.vb.disableAutoRange()
        self._item.vb.setMouseEnabled(False, False)
        self._legend, self._names, self._ranges = Legend(), ("", ""), ((0.0, 0.0), (0.0, 0.0))
        self._added: list[Any] = []
        self._pointed: int | None = None
        self.describe: Callable[[float, float], str] | None = None
        self._low, self._legend_below = low, False
        self.header = row(spacing=4)  # owners may add controls
        if low:
            self._legend.setParent(self.canvas)
            self._item.vb.sigResized.connect(self._place_legend)
        else:
            self.header.addWidget(self._legend, 1)
        self.setLayout(column(self.header, (self.canvas, 1), spacing=0))
        self.reset("", "")

    def reset(
        self,
        x: str,
        y: str,
        log: bool = False,
        grid: bool = True,
        equal: bool = False,
        log_across: bool = False,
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
        self._axes["left"].logarithmic, self._axes["bottom"].logarithmic = log, log_across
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

    def legend(self, entries: Sequence[Key], below: bool = False) -> None:
        """A low plot has it in its top right corner, or `below` if the curves are up there."""
        self._legend.entries, self._legend_below = entries, below
        self._legend.updateGeometry()
        self._place_legend()

    def _place_legend(self) -> None:
        if self._low:
            room = self._item.vb.geometry().toRect()
            box = QRect(room.topLeft(), self._legend.sizeHint().boundedTo(room.size()))
            box.moveRight(room.right())
            if self._legend_below:
                box.moveBottom(room.bottom() - 2)
            self._legend.setGeometry(box)
        self._legend.update()

    def show_range(self, x: Range, y: Range) -> None:
        if (x, y) != self._ranges:
            self._ranges = (x, y)
            if not self._axes["left"].logarithmic:
                digits = max(len(f"{end:,.0f}") for end in y) if max(map(abs, y)) < 1e10 else 6
                self._axes["left"].setWidth(theme.look.px(26 + 7 * max(digits, 4)))
            self._item.vb.setRange(xRange=x, yRange=y, padding=0)

    def name_ticks(self, names: Sequence[str], places: Iterable[float] | None = None) -> None:
        """Label these positions across, or 0, 1, …"""
        if names:
            pairs = zip(range(len(names)) if places is None else places, names, strict=True)
            self._axes["bottom"].setTicks([[(at, one_line(name)[:16]) for at, name in pairs]])

    def gaps(self, points: np.ndarray, x: float, y: float) -> np.ndarray:
        """How far each of (points, 2) lies from a place, as the eye judges it."""
        spans = [(high - low) or 1 for low, high in self._ranges]
        return np.hypot(*((points - (x, y)) / spans).T)

    def place_of(self, pixel: QPointF) -> tuple[float, float]:
        point = self._item.vb.mapSceneToView(self.canvas.mapToScene(pixel.toPoint()))
        return point.x(), point.y()

    def pixels_of(self, places: np.ndarray) -> np.ndarray:
        """From and to (points, 2)."""
        box = self._item.vb
        view = box.childTransform() * box.sceneTransform() * self.canvas.viewportTransform()
        return on_screen(places, view)

    def answer_items(self) -> list[Any]:
        """All that is drawn but the dots."""
        return [item for item in self._added if not isinstance(item, Dots)]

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

    def whiskers(self, colour: str, x: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
        """An upright line at each x."""
        ends = np.nan_to_num(np.column_stack([low, high])).clip(-1e29, 1e29).ravel()
        self.line(colour, 1, z=0.6).setData(x.repeat(2), ends, connect="pairs")

    def band(self, colour: str) -> "_Band":
        return self.add(_Band(colour), 0.2)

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

    def name_ends(self, ends: Sequence[End]) -> None:
        self.add(EndLabels(ends), 3)

    def picture(self) -> Any:
        return self.add(_SmoothImage(axisOrder="row-major"), -1)

    def hideEvent(self, event: QHideEvent) -> None:
        self.let_go()

    def let_go(self) -> None:
        self._read_out("")
        self._point_at(None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Leave:
            self.let_go()
        elif isinstance(event, QMouseEvent):
            x, y = self.place_of(event.position())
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
                places = self.pixels_of(dots.points)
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
        self._place_legend()


class _Curve(pg.PlotCurveItem):
    thickness = 1.0

    def paint(self, painter: QPainter, *rest: Any) -> None:
        """Its pen counts device pixels, which would leave a hairline on a dense screen or slide."""
        self.opts["pen"].setWidthF(self.thickness * painter.device().devicePixelRatioF())
        super().paint(painter, *rest)


class _Band(QGraphicsPolygonItem):
    def __init__(self, colour: str) -> None:
        super().__init__()
        self.setBrush(QColor(colour))
        self.setPen(Qt.PenStyle.NoPen)

    def between(self, x: Any = (), low: Any = (), high: Any = ()) -> None:
        outline = zip([*x, *x[::-1]], [*low, *high[::-1]], strict=True)
        self.setPolygon(QPolygonF([QPointF(*point) for point in outline]))

    def paint(self, painter: QPainter, *rest: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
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
