"""The response surface, with the data, the search's paths and its answers drawn on it."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from bpviz.analysis.probing import sample_of
from bpviz.drawing.palette import as_hex, class_colour, ramp_colours, rgb
from bpviz.gui import theme
from bpviz.gui.widgets.basics import column, number
from bpviz.gui.widgets.legend import Key, Legend
from bpviz.gui.widgets.plot import Plot, span_of
from bpviz.jobs.optimizing import InputSearch
from bpviz.jobs.optimizing.section import Section, section_of

_BANDS, _PIXELS, _HATCH_PITCH, _MOST_ROWS = 6, 480, 10, 600
_CLIMB_SECONDS, _STAGGER_SECONDS = 1.6, 0.07
_ALLOWED, _BARRED, _HATCHED = 0.55, 0.1, 0.5  # how much of its colour the surface has


@dataclass(frozen=True, eq=False)
class Scene:
    """All that takes time, made away from the window's thread."""

    search: InputSearch
    section: Section
    edges: np.ndarray  # of the bands of colour
    colours: list[str]
    pixels: np.ndarray | None  # None for a curve
    rows: np.ndarray
    places: list[np.ndarray]  # of those rows, across and up
    kinds: np.ndarray


def scene_of(search: InputSearch, inputs: tuple[int, ...], point: np.ndarray | None) -> Scene:
    section, goal, encoder = section_of(search, inputs, point), search.goal, search.model.encoder
    rows, actual, places = np.empty(0, int), np.empty(0), [np.empty(0)] * len(inputs)
    if search.dataset:
        sample = sample_of(search.dataset, _MOST_ROWS)
        rows, places = sample.rows.rows, [sample.rows.raw(encoder, at) for at in inputs]
        actual = sample.actual if goal.of_class else sample.actual[:, goal.at]
    if goal.of_class:
        edges, kinds, actual = np.linspace(0, 1, 6), actual.astype(np.intp), actual == goal.at
        paper, ink = np.array([rgb(theme.look.card), rgb(class_colour(goal.at))])
        colours = [as_hex(*paper + share * (ink - paper)) for share in np.linspace(0.15, 1, 5)]
    else:
        edges = _round_edges(*span_of(actual if len(actual) else section.values, margin=0))
        colours, kinds = ramp_colours(len(edges) - 1), np.searchsorted(edges[1:-1], actual)
    pixels = _pixels(section, edges, colours) if len(inputs) == 2 else None
    return Scene(search, section, edges, colours, pixels, rows, [*places, actual][:2], kinds)


def _round_edges(low: float, high: float) -> np.ndarray:
    rough = (high - low) / _BANDS
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 1.5, 2, 2.5, 4, 5, 10) if power * each >= rough)
    return step * np.arange(math.floor(low / step), math.ceil(high / step) + 1)


def _pixels(section: Section, edges: np.ndarray, colours: list[str]) -> np.ndarray:
    from scipy.ndimage import zoom

    def fine(grid: np.ndarray) -> np.ndarray:
        return zoom(grid.astype(float), _PIXELS / len(grid), order=1, mode="nearest")

    values = fine(np.nan_to_num(section.values).clip(-1e30, 1e30))
    stripes = np.add(*np.indices(values.shape)) % _HATCH_PITCH < 2
    strengths = np.where(fine(section.allowed) > 0.5, _ALLOWED, _BARRED)
    strengths *= np.where(stripes & (fine(section.near_data) < 0.5), _HATCHED, 1)
    paper, inks = np.array(rgb(theme.look.card)), np.array([rgb(colour) for colour in colours])
    tints = (inks - paper)[np.searchsorted(edges[1:-1], values)] * strengths[..., None]
    return (paper + tints).astype(np.uint8)


class ResponsePlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot, self.scale = Plot("Response surface"), Legend()
        self.scale.setAccessibleName("Colour scale of the answer")
        self.setLayout(column((self.plot, 1), self.scale, spacing=0))
        self.scene: Scene | None = None
        self._trails: tuple[np.ndarray, ...] = ()
        self._began: list[float] = []
        self._answers, self._chosen = np.empty((0, 0)), 0
        self.moving = False

    def show_scene(self, scene: Scene | None) -> None:
        self.scene, self.moving = scene, True
        plot, look = self.plot, theme.look
        if scene is None:
            plot.reset("", "", grid=False)
            self._show_scale([])
            return
        section, goal, encoder = scene.section, scene.search.goal, scene.search.model.encoder
        names = [*(encoder.inputs[at].name for at in section.inputs), goal.title]
        plot.reset(names[0], names[1], grid=scene.pixels is None)
        spans = [span_of(axis, margin=0) for axis in section.axes]
        plot.show_range(*[*spans, span_of(section.values, scene.places[1])][:2])
        classes = [class_colour(at) for at in range(len(encoder.classes))]
        plot.row_dots(scene.rows, classes or scene.colours, scene.kinds).move(*scene.places)
        keys: list[Key] = [("data", look.muted, "●")] * bool(len(scene.rows))
        if classes and len(scene.rows):
            keys = [(name, ink, "●") for name, ink in zip(encoder.classes, classes, strict=True)]
        if scene.pixels is None:
            plot.line(look.pale, 2.2, section.axes[0], section.values, z=1)
            self._line(2.2, 1.1).setData(
                section.axes[0], np.where(section.allowed, section.values, np.nan), connect="finite"
            )
            self._show_scale([])
        else:
            fine = (np.linspace(*span, len(scene.pixels)) for span in spans)
            plot.picture().cover(scene.pixels, *fine)
            plot.describe = self._describe
            steps = zip(scene.edges, scene.colours, strict=False)
            self._show_scale([(number(edge + 0.0), ink, "■") for edge, ink in steps], goal.title)
        self.paths, self._heads = self._line(1, 2.5), plot.dots(look.text, size=6)
        self.paths.setOpacity(0.5)
        self._heads.setZValue(2.6)
        self._marks = [plot.dots(look.text, hollow, 19) for hollow in (True, False)]
        self._numbers: list = []
        for mark in self._marks:
            mark.setZValue(3)
        plot.legend([("search", look.text, "―"), ("answer", look.text, "○"), *keys])

    def show_search(
        self, trails: tuple[np.ndarray, ...], answers: list[np.ndarray], chosen: int
    ) -> None:
        """A search may be over in a moment, so each new path is played out at a pace to watch."""
        if not (self._trails and trails and trails[0] is self._trails[0]):
            self._began = []
        while len(self._began) < len(trails):
            self._began.append(
                max(time.perf_counter(), max(self._began, default=0) + _STAGGER_SECONDS)
            )
        self._trails, self._answers, self._chosen = trails, np.array(answers), chosen
        self.moving = True

    def animate(self) -> None:
        if not (self.moving and self.scene):
            return
        shares = ((time.perf_counter() - np.array(self._began)) / _CLIMB_SECONDS).clip(0, 1)
        pairs = zip(self._trails, shares, strict=True)
        paths = [_part_of(self._placed(trail), share) for trail, share in pairs if share]
        gap = np.full((1, 2), np.nan)
        joined = np.vstack([gap, *(part for path in paths for part in (path, gap))])
        self.paths.setData(*joined.T, connect="finite")
        self._heads.move(*np.vstack([gap, *(path[-1] for path in paths)]).T)
        self.moving = bool((shares < 1).any())
        self.paths.setOpacity(0.7 if self.moving else 0.3)
        self._heads.setVisible(self.moving)
        self._mark_answers()

    def _mark_answers(self) -> None:
        shown = len(self._answers) and not self.moving
        places = self._placed(self._answers) if shown else np.empty((0, 2))
        self._marks[0].move(*places.T)
        self._marks[1].move(*places[self._chosen :][:1].T)
        while len(self._numbers) < len(places):
            self._numbers.append(note := self.plot.note(str(len(self._numbers) + 1)))
            note.fill.setStyle(note.fill.style().NoBrush)
        gaps = self.plot.gaps(places, *places[self._chosen]) if shown else np.empty(0)
        for at, note in enumerate(self._numbers):
            # A number would show through the chosen answer, if that covers it.
            note.setVisible(at < len(places) and (at == self._chosen or bool(gaps[at] > 0.03)))
            if at < len(places):
                note.setColor(theme.look.card if at == self._chosen else theme.look.text)
                note.setPos(*places[at])

    def _line(self, width: float, z: float) -> Any:
        return self.plot.line(theme.look.text, width, z=z)

    def _placed(self, points: np.ndarray) -> np.ndarray:
        """On a curve, a point lies as high as the curve does."""
        assert self.scene
        section = self.scene.section
        if len(section.inputs) == 2:
            return points[:, section.inputs]
        across = points[:, section.inputs[0]]
        return np.column_stack([across, np.interp(across, section.axes[0], section.values)])

    def _show_scale(self, keys: list[Key], title: str = "") -> None:
        self.scale.entries = [(f"{title:.20} from", "", ""), *keys] if keys else []
        self.scale.update()

    def _describe(self, x: float, y: float) -> str:
        assert self.scene
        section = self.scene.section
        at = np.abs(section.axes[1] - y).argmin(), np.abs(section.axes[0] - x).argmin()
        remark = "" if section.near_data[at] else ", far from the data"
        remark = remark if section.allowed[at] else ", outside the limits"
        value = f"{self.scene.search.goal.title} {number(section.values[at])}"
        return f"{number(x)}, {number(y)}: {value}{remark}"


def _part_of(path: np.ndarray, share: float) -> np.ndarray:
    """The first steps of a climb are its longest, and get the most time."""
    steps = np.arange(len(path))
    reached = share**2 * steps[-1]
    end = [np.interp(reached, steps, values) for values in path.T]
    return np.vstack([path[steps < reached], end])
