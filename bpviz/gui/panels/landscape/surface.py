"""The error over two weights, with each run's path. A click starts a run, or a race."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from bpviz.analysis.landscape import most_travelled
from bpviz.analysis.naming import Weight, weight_name
from bpviz.analysis.surface import (
    Frame,
    Path,
    Surface,
    error_surface,
    frame_around,
    off_the_surface,
    path_of,
    place_of,
)
from bpviz.data.table import Progress
from bpviz.gui import theme
from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.landscape.error_scale import ErrorScale, band_pixels
from bpviz.gui.panels.landscape.run_key import RunKey
from bpviz.gui.panels.landscape.ticked import colour_of, ticked_runs
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import Choice, Elided, button, column, holder, label, number, row
from bpviz.gui.widgets.plot import Plot
from bpviz.training.run import Run
from bpviz.workbench.bench import Workbench

Pair = tuple[Weight, ...]

_MOST_MARKED = 30
_MOST_LISTED = 200
_STARTS = (("A run by this run's method", False), ("A race: descent, momentum, Adam", True))
_EXACT = "The network has only these two weights, so this is its whole error surface."
_SLICE = (
    "A slice: the other weights are held as they are at the cursor. Runs move them all, "
    "so a path need not run downhill here."
)


@dataclass(frozen=True, eq=False)
class Drawn:
    pair: Pair
    frame: Frame
    surface: Surface
    pixels: np.ndarray


class SurfacePage(Panel):
    id = "landscape surface"
    title = "Error surface"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.plot, self.scale, self.key = Plot("Error surface"), ErrorScale(), RunKey()
        self.plot.clicked.connect(self._start_at)
        self.axes = [Choice(name, self._choose, 10) for name in ("Weight across", "Weight up")]
        self.starts = Choice("What a click starts", chars=10)
        self.starts.offer(_STARTS)
        self.reframe = button("Show whole paths", self._reframe, kind="flat")
        self.plot.header.addWidget(self.reframe)
        # Its room is kept, so that the plot does not jump under the pointer at a click.
        policy = self.reframe.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.reframe.setSizePolicy(policy)
        self.caption = Elided(tone="muted", lines=7)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._side = holder(
            column(
                label("A click on the surface starts", "heading"), self.starts,
                label("Weights across and up", "heading"), *self.axes,
                label("Training error", "heading"), self.scale,
                self.key, (self.caption, 1),
                spacing=4,
            )
        )  # fmt: skip
        self.setLayout(row((self.plot, 1), self._side, spacing=GAP))
        self.drawn: Drawn | None = None
        self.lines: dict[Run, Any] = {}
        self._run: Run | None = None
        self._pair: Pair = ()  # empty until the user chooses, or clicks
        self._frame: Frame | None = None  # held from a click on, so that the view stays put
        self._selection: object = None

    def rebuild(self) -> None:
        if self._run is None or off_the_surface(self._run, self.view.run):
            self._pair, self._frame, self._selection, self.drawn = (), None, None, None
            self._paths: dict[Run, Path] = {}
            self._traced: dict[Run, object] = {}  # the latest moment of each when it was traced
            for axis in self.axes:
                axis.offer(())
        self._run = self.view.run
        self._for_runs: object = None
        self._for_surface: object = None
        self._side.setFixedWidth(theme.look.px(270))

    def refresh(self) -> None:
        view = self.view
        if isinstance(view.selection, Weight) and view.selection != self._selection:
            others = self._pair or most_travelled(view.run)
            self._use((view.selection, next(w for w in others if w != view.selection)))
        self._selection = view.selection
        if self._for_runs != (key := (view.run, view.revision)):
            self._for_runs = key
            self._list_runs()
            self._lay_out()
        self.reframe.setVisible(self._frame is not None)
        wanted = view.snapshot, view.training, view.ready, self._runs, self._pair, self._frame
        if self._for_surface != wanted and view.run.problem.architecture.weight_count > 1:
            self._for_surface = wanted
            self._measure()
        self._draw_paths()

    def _list_runs(self) -> None:
        current = self.view.run
        self._runs, left_out = ticked_runs(
            self.bench.state.project, lambda run: off_the_surface(run, current)
        )
        words = {1: "A surface needs two weights, and this network has one.", 2: _EXACT}
        about = words.get(current.problem.architecture.weight_count, _SLICE)
        self.caption.say(f"{about} {left_out}".strip())

    def _measure(self) -> None:
        view, runs, chosen, held = self.view, self._runs, self._pair, self._frame
        before, paths, traced = self.drawn, dict(self._paths), dict(self._traced)
        latest = {run: run.latest for run in runs}
        if view.training:  # its path grows frame by frame, and is traced in full once it rests
            latest[view.run] = traced[view.run] = view.run.first

        def work(report: Progress) -> tuple[Drawn, dict[Run, Path]]:
            pair = chosen or tuple(most_travelled(view.run))
            same = before is not None and before.pair == pair
            fresh = {
                run: path_of(run, pair, report)
                for run in runs
                if not (same and run in paths and traced.get(run) is latest[run])
            }
            # A run that flew off would shrink all the others to a dot.
            framed = [r for r in runs if r is view.run or r.latest.stopped != "diverged"]
            frame = held or frame_around((paths | fresh)[run] for run in framed)
            surface = error_surface(view.run.problem, view.snapshot, pair, frame, report)
            return Drawn(pair, frame, surface, band_pixels(surface.bands)), fresh

        def done(found: tuple[Drawn, dict[Run, Path]]) -> None:
            if runs != self._runs or (chosen, held) != (self._pair, self._frame):
                return
            old, (self.drawn, fresh) = self.drawn, found
            turned = old is None or old.pair != self.drawn.pair
            kept = {} if turned else {run: p for run, p in self._paths.items() if run in runs}
            self._paths, self._traced = kept | fresh, dict(latest)
            if turned:
                self._lay_out()
            self._draw_surface()
            self._draw_paths()

        self.compute(work, done, rest=0.5)

    def _use(self, pair: Pair) -> None:
        self._pair, self._frame = pair, None

    def _choose(self) -> None:
        across, up = (axis.value for axis in self.axes)
        if self.drawn:  # choosing the other axis's weight swaps the two
            self._use((across, up) if across != up else self.drawn.pair[::-1])
            self.refresh()

    def _reframe(self) -> None:
        self._frame = None
        self.refresh()

    def _start_at(self, *point: float) -> None:
        drawn = self.drawn
        if drawn and all(a <= at <= b for at, (a, b) in zip(point, drawn.frame, strict=True)):
            self._pair, self._frame = drawn.pair, drawn.frame
            values = dict(zip(drawn.pair, point, strict=True))
            self.bench.attempt(self.bench.editor.start_from, values, self.starts.value)

    def _name(self, weight: Weight) -> str:
        run = self.view.run
        return f"{weight}  {weight_name(weight, run.problem.architecture, run.dataset.encoder)}"

    def _offer(self, pair: Pair) -> None:
        """Every weight of a small network. In a large one, select others on the picture."""
        architecture, listed = self.view.run.problem.architecture, list(pair)
        if architecture.weight_count <= _MOST_LISTED:
            listed = [
                Weight(number, to, source)
                for number, layer in enumerate(architecture.weighted, 1)
                for to in range(layer.units)
                for source in [*range(layer.inputs), *[None] * architecture.bias]
            ]
        options = [(self._name(weight), weight) for weight in listed]
        for axis, chosen in zip(self.axes, pair, strict=True):
            if not axis.view().isVisible():
                axis.offer(options, chosen)

    def _lay_out(self) -> None:
        plot, project = self.plot, self.bench.state.project
        self.lines = {}
        if not self.drawn:
            plot.reset("", "", grid=False)
            self.key.show_runs([])
            return
        self._offer(self.drawn.pair)
        across, up = map(self._name, self.drawn.pair)
        plot.reset(across, up, grid=False)
        self._image, self._ends, self._updates = plot.picture(), {}, {}
        for run in sorted(self._runs, key=lambda run: run is project.current):
            colour = colour_of(project, run)
            self.lines[run] = plot.line(colour, 2)
            self._ends[run] = plot.dots(colour, True, 9), plot.dots(colour, False, 11)
            self._updates[run] = plot.dots(colour, False, 6)
            self._updates[run].setZValue(1.5)
        self.key.show_runs([(run.name, colour_of(project, run)) for run in self._runs])
        plot.legend([("start", theme.look.muted, "○"), ("now", theme.look.muted, "●")])
        self._draw_surface()

    def _draw_surface(self) -> None:
        assert self.drawn
        surface, pixels = self.drawn.surface, self.drawn.pixels
        self._image.cover(pixels, *(np.linspace(*span, len(pixels)) for span in self.drawn.frame))
        self.plot.show_range(*self.drawn.frame)
        self.scale.show_levels(surface.levels)
        self.plot.describe = lambda x, y: (
            f"{number(x, 3)}, {number(y, 3)}: error {number(surface.error_at(x, y))} "
            f"on {surface.rows:,} training rows. Click to start here."
        )

    def _draw_paths(self) -> None:
        view = self.view
        # Until the current run is over, all keep its time, so that a race can be watched.
        under_way = view.latest.seen > 0 and not view.latest.stopped
        in_step = view.training or view.run.rewound or under_way
        for run, line in self.lines.items():
            if not self.drawn or (path := self._paths.get(run)) is None:
                continue
            if run is view.run:
                here = place_of(run.problem, view.snapshot, self.drawn.pair)
                path = path.reaching(view.snapshot.epoch, here)
                if view.training:
                    self._paths[run] = path
            else:
                path = path.until(view.snapshot.epoch if in_step else run.cursor.epoch)
            line.setData(*path.points.T)
            few = run.latest.updates <= _MOST_MARKED  # then the path has a point for each
            self._updates[run].move(*path.points[: None if few else 0].T)
            self._ends[run][0].move(*path.points[:1].T)
            self._ends[run][1].move(*path.points[-1:].T)
