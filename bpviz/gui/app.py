"""Starting the window. Qt is imported only once the system is known to be able to run it."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from bpviz.gui.system import display_arguments
from bpviz.jobs.interrupting import on_request_to_end
from bpviz.jobs.opening import new_project
from bpviz.project import Project
from bpviz.settings import Settings, make_settings

if TYPE_CHECKING:
    from bpviz.gui.window import Window

FIRST_EXAMPLE = "example:spirals"
# The trainer needs the GIL between slices; Python's usual 5 ms wait would cost it a third.
_SWITCH_SECONDS = 0.0002
_COLLECT_MS = 1000


def launch(subject: Project | str | None = None, settings: Settings | None = None) -> int:
    """Show a project, or open a file, and return when the window is closed."""
    window = make_window(subject, settings or make_settings())
    from PySide6.QtCore import QEventLoop

    loop = QEventLoop()
    window.closed.connect(loop.quit)
    with tuned_process(window):
        loop.exec()
    for saved in window.bench.rescued:
        with suppress(OSError):  # the terminal may be gone
            print(f"The autosave failed, so your work is saved as {saved.path}.", file=sys.stderr)
    window.deleteLater()
    return 0


def make_window(subject: Project | str | None, settings: Settings) -> "Window":
    arguments = [*sys.argv[:1], *display_arguments()]
    from PySide6.QtWidgets import QApplication

    from bpviz.gui.application import Application
    from bpviz.gui.window import Window

    app = QApplication.instance() or Application(arguments)
    app.setApplicationName("bpviz")
    to_open = isinstance(subject, str) or (subject is None and settings.preset)
    if isinstance(subject, Project):
        window = Window(subject)
    else:
        window = Window(new_project(FIRST_EXAMPLE, make_settings() if to_open else settings))
    app.aboutToQuit.connect(window.shut_down)
    if isinstance(app, Application):
        app.files_given.connect(window.open_files)
    window.show()
    if to_open and not isinstance(subject, Project):
        window.files.open(subject, settings)
    elif subject is None:
        window.files.offer_last_work()
    return window


@contextmanager
def tuned_process(window: "Window") -> Iterator[None]:
    """Process-wide settings that the window needs, put back afterwards for callers of `show`."""
    from PySide6.QtCore import QTimer

    from bpviz.gui.dialogs.failure import report_failure

    interval, hook, collecting = sys.getswitchinterval(), sys.excepthook, gc.isenabled()
    sys.setswitchinterval(_SWITCH_SECONDS)
    sys.excepthook = lambda kind, error, trace: report_failure(window, error)
    # Collecting on another thread could destroy Qt objects there.
    gc.disable()
    timer = QTimer(window, interval=_COLLECT_MS)
    timer.timeout.connect(lambda: _collect(idle=not window.bench.playback.training))
    timer.start()
    try:
        with on_request_to_end(lambda _: QTimer.singleShot(0, window.end)):
            try:
                yield
            finally:
                window.shut_down()
    finally:
        timer.stop()
        sys.setswitchinterval(interval)
        sys.excepthook = hook
        if collecting:
            gc.enable()


def _collect(idle: bool) -> None:
    """A full collection takes several frames, so it waits for a pause."""
    young, _, old = gc.get_count()
    if idle and old > 20:
        gc.collect()
    elif young > 500:
        gc.collect(1)
