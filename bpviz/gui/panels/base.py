"""What every panel is."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal

from PySide6.QtWidgets import QWidget

from bpviz.data.table import Progress
from bpviz.gui import theme
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench
from bpviz.workbench.state import View

Area = Literal["main", "side", "detail", "timeline"]


class Panel(QWidget):
    """It hears of changes only while it is in sight, and of other panels never."""

    id: ClassVar[str]  # what code calls it
    title: ClassVar[str]  # what the user reads
    area: ClassVar[Area] = "main"
    wide: ClassVar[bool] = False  # it takes the room of the panels beside it
    tall: ClassVar[bool] = False  # it takes room from the panel above it
    on_request: ClassVar[bool] = False  # its tab appears once it is asked for

    view: View

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self.setAccessibleName(self.title)
        self._built_for: object = None
        self._keys: set[str] = set()

    @property
    def busy(self) -> bool:
        """Whether it has yet to catch up with its view."""
        return any(self.bench.tasks.has((self.id, key)) for key in self._keys)

    def rebuild(self) -> None:
        """The data, the network's shape or the theme is new. `refresh` follows."""

    def refresh(self) -> None:
        """`self.view` is new."""

    def animate(self) -> None:
        """Called every frame."""

    def step(self, direction: int) -> bool:
        """A panel with steps of its own takes the arrow keys and the clicker by returning True."""
        return False

    @property
    def is_asking(self) -> bool:
        """Whether it waits for a number that the toolbar's error might give away."""
        return False

    @property
    def stage_name(self) -> str:
        """Which of its own steps it is on, for a set-up to return to. Empty for the first."""
        return ""

    def go_to_stage(self, name: str) -> None:
        """One that it lacks is passed over."""

    def show_view(self, view: View) -> None:
        fresh = self._built_for != (view.run.problem, theme.look)
        if fresh or view != self.view:
            self.view = view
            if fresh:
                self._built_for = (view.run.problem, theme.look)
                self._cancel_tasks()
                self.rebuild()
            self.refresh()
        self.animate()

    def redo(self) -> None:
        """Rebuild and refresh, after one of the panel's own controls has changed."""
        self._built_for = None
        self.show_view(self.bench.view())

    def compute(
        self,
        work: Callable[[Progress], Any],
        done: Callable[[Any], None],
        key: str = "",
        failed: Callable[[Exception], None] | None = None,
        at_once: bool = False,
        needs_kernels: bool = True,
        rest: float = 0.0,
    ) -> None:
        """Work in the background, once the kernels are ready. A rebuild drops the result.
        During training it repeats no sooner than `rest` seconds."""
        if self.view.ready or not needs_kernels:
            self._keys.add(key)
            self.bench.tasks.submit((self.id, key), Task(work, done, failed, rest=rest), at_once)

    def _cancel_tasks(self) -> None:
        for key in self._keys:
            self.bench.tasks.cancel((self.id, key))
