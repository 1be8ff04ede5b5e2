"""The decision map or the fitted curve, with every row on it, for the hand to change."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent

from bpviz.analysis.grouping import grouping_of
from bpviz.analysis.probing import Span, span_shown
from bpviz.data.painting import Points, tidy
from bpviz.data.splitting.past import TESTED, VALIDATED
from bpviz.drawing.answer_colours import group_colours
from bpviz.drawing.palette import class_colour
from bpviz.gui import theme
from bpviz.gui.panels.fit import CURVE, MAP, FitPanel
from bpviz.gui.widgets.dots import Dots
from bpviz.gui.widgets.plot import span_of
from bpviz.model import Answers
from bpviz.workbench.bench import Workbench

_SPACING, _REACH = 9, 12  # pixels: between the points of a stroke, and of the hand
_CURSORS = {
    "Paint": Qt.CursorShape.CrossCursor,
    "Move": Qt.CursorShape.OpenHandCursor,
    "Erase": Qt.CursorShape.PointingHandCursor,
}


class CanvasPanel(FitPanel):
    """Test rows are in sight here, or erasing would leave some behind."""

    id = "canvas"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.playground = bench.playground
        self.plot.canvas.viewport().installEventFilter(self)  # the last one installed is first
        self._frame: tuple[Span, Span] = ((0, 1), (0, 1))
        self._framed: object = None
        self._drawn: object = None
        self._last: tuple[object, Answers] | None = None
        self._before: Points | None = None  # the stroke in progress
        self._hand, self._held = np.zeros(2), -1

    def hideEvent(self, event: QEvent) -> None:
        if not self.bench.tasks.has("data"):
            self.playground.discard_sketch()

    def rebuild(self) -> None:
        points, dataset = self._points, self.view.run.dataset
        # The frame holds still under the hand, however far the points shrink from its edges.
        source = self.bench.state.project.source
        framed = (self.bench.state.project.lineage, points.across, points.up)
        is_stale = source.location or self._framed != framed or self._has_strays(points)
        if is_stale and np.isfinite(points.places).any(axis=0).all():  # unless all are erased
            across, up = (values[np.isfinite(values)] for values in points.places.T)
            heights = span_of(up, margin=0.3) if points.up == points.target else None
            spans = [span_shown(dataset, *span_of(axis, margin=0)) for axis in (across, up)]
            self._frame, self._framed = (spans[0], heights or spans[1]), framed
        self._columns = None
        super().rebuild()
        self.mode.hide()
        # The last picture stays until the next is ready, so that nothing flashes.
        draw, key = self._draw, (self._frame, dataset.encoder.answer_names, self._rows.count)
        assert draw

        def draw_and_remember(answers: Answers) -> None:
            self._last = key, answers
            draw(answers)
            self.plot.show_range(*self._frame)

        self._draw, self._draw_band = draw_and_remember, None
        self.plot.show_range(*self._frame)
        if self._last and self._last[0] == key:
            self._draw(self._last[1])

    def _has_strays(self, points: Points) -> bool:
        """Points out of sight, as Undo or another run may bring."""
        low, high = np.transpose(self._frame)
        return bool(((points.places < low) | (points.places > high)).any())

    @property
    def sharp(self) -> bool:
        return self.playground.sharp

    def animate(self) -> None:
        points = self._points
        self.plot.canvas.viewport().setCursor(_CURSORS[self.playground.tool])
        if self._drawn is not points:
            self._drawn = points
            self._draw_points(points)

    @property
    def _points(self) -> Points:
        assert self.playground.points
        return self.playground.points

    def _offer(self, sources: list[int]) -> None:
        super()._offer(sources)
        self.mode.offer([("", CURVE if self._points.up == self._points.target else MAP)])

    def _spans(self, sources: tuple[int, ...]) -> tuple[Span, ...]:
        return self._frame[: len(sources)]

    def _dots(self, *keys: tuple[str, str, str]) -> Dots:
        self._keys_beside, self._drawn, self._entries = keys, None, list(keys)
        self._marks = self.plot.add(Dots([], 1), 2)
        return Dots([], 1)  # in place of the sample's, which are not shown

    def _draw_points(self, points: Points) -> None:
        look, answers, marks = theme.look, points.answers, self._marks
        if answers.labels:
            colours, kinds = list(map(class_colour, range(len(answers.labels)))), answers.values
        else:
            grouping = grouping_of(self.view.run.dataset)
            colours, kinds = group_colours(grouping), grouping.of(answers.values[:, None])
        held = np.isin(points.splits, (VALIDATED, TESTED))
        marks.looks = tuple((colour, hollow) for colour in colours for hollow in (False, True))
        marks.size = (9 if len(held) < 60 else 6.5 if len(held) < 400 else 5.5) * look.zoom
        marks.kinds = 2 * kinds.clip(0) + held
        marks.move(*np.where(answers.missing[:, None], np.nan, points.places).T)
        hollow = [("held out", look.muted, "○")] if held.any() else []
        self.plot.legend([*self._keys_beside, *self._colour_keys(answers.labels, colours), *hollow])
        if points.lack():
            self.plot.describe = None
        for item in self.plot.answer_items():  # they speak of points that are gone
            item.setVisible(not points.lack())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QMouseEvent) and self.playground.points):
            return False
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.bench.attempt(self._stroke, event.position())
        elif self._before:
            before, self._before = self._before, None
            if before is not self._points:
                self.playground.commit()
        else:
            return False
        return True

    def _stroke(self, position: QPointF) -> None:
        points, hand, tool = self._points, np.array(position.toTuple()), self.playground.tool
        starts, place = self._before is None, self.plot.place_of(position)
        if starts:
            self._before, self._hand = points, hand
            self.plot.let_go()  # what it read out was of the network before this stroke
        x, y = (tidy(value, *span) for value, span in zip(place, self._frame, strict=True))
        inside = all(low <= v <= high for v, (low, high) in zip(place, self._frame, strict=True))
        gaps = np.nan_to_num(np.hypot(*(self.plot.pixels_of(points.places) - hand).T), nan=np.inf)
        near = gaps < theme.look.px(_REACH)
        if tool == "Move":
            self._held = (int(gaps.argmin()) if near.any() else -1) if starts else self._held
            if self._held >= 0 and not starts:
                self.playground.sketch(points.moved(self._held, x, y))
        elif tool == "Erase":
            if near.any():
                self.playground.sketch(points.without(near))
        elif inside and (starts or np.hypot(*(hand - self._hand)) >= theme.look.px(_SPACING)):
            self._hand = hand
            self.playground.sketch(points.added(x, y, self.playground.answer))
