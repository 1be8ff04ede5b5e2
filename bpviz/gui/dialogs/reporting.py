"""Saving a report from the window."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from bpviz.data.table import Progress
from bpviz.project import Project
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench


def save_report(bench: Workbench, path: Path) -> None:
    bench.storage.check(path)
    bench.playback.pause()
    project = _held_still(bench.state.project)

    def work(report: Progress) -> Path:
        from bpviz.report.writing import write_report  # Matplotlib takes many frames to import

        def progress(share: float) -> None:
            if not bench.closed:  # quitting waits for the report
                report(share)

        bench.warmup.wait_for({project.current.problem.dtype}, progress)
        return write_report(project, path, progress=progress)

    def show() -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))

    def done(folder: Path) -> None:
        words = f"Wrote {path.name}, and its tables and figures in {folder.name}."
        bench.state.say(words, "good", ("Open it", show))

    bench.tasks.submit(path, Task(work, done, title=f"Writing {path.name}"))


def _held_still(project: Project) -> Project:
    """The user may train on or rewind while the report is made."""
    run = project.current
    copy = run.branch(run.latest, run.name)
    copy.place_cursor(run.cursor, run.rewound)
    copy.take_over_from(run)
    copy.crossed, copy.committee, copy.remark = run.crossed, run.committee, run.remark
    copy.sequel = run.sequel
    sources = {copy if each is run else each: source for each, source in project.sources.items()}
    return replace(project, current=copy, sources=sources)
