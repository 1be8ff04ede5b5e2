"""The window's state as a line of text, and back."""

from collections.abc import Callable

from bpviz.data.table import Progress
from bpviz.data.wording import counted
from bpviz.jobs.changing import is_file
from bpviz.jobs.setups.capturing import setup_of
from bpviz.jobs.setups.line import as_line
from bpviz.jobs.setups.rebuilding import Course, Rebuilder
from bpviz.jobs.setups.setup import Setup, Sight
from bpviz.workbench.background import Task
from bpviz.workbench.bench import Workbench
from bpviz.workbench.keys import with_keys


def copy_setup(bench: Workbench, sight: Sight, take: Callable[[str], object]) -> None:
    bench.playback.pause()
    run, source, moment = bench.state.run, bench.state.project.source, bench.state.run.cursor

    def done(setup: Setup) -> None:
        take(as_line(setup.model_copy(update=dict(sight))))
        words = with_keys(
            "The set-up is copied as a line of text. Ctrl+V opens it in any bpviz window."
        )
        if is_file(source):
            words += f" It holds none of the data, so {setup.data} must be there too."
        elif not source.location:
            words += f" It holds the data too: {counted(len(source.table), 'row')}."
        if moment.seen and not setup.at:
            words += " Since weights were changed by hand, it starts from these, at epoch 0."
        bench.state.say(words, "good")

    bench.tasks.submit("copy", Task(lambda _: setup_of(run, source, moment), done))


def open_setup(
    bench: Workbench, setup: Setup, rebuilder: Rebuilder, failed: Callable[[Exception], None]
) -> None:
    def work(report: Progress) -> Course:
        course = rebuilder.course(setup, report)
        if not (setup.at or setup.changes):
            return course
        bench.warmup.wait_for({course.run.problem.dtype}, report)
        return course.hurry(report)

    def done(course: Course) -> None:
        bench.storage.replace(course.project(), None, unsaved=not course.source.location)
        bench.state.look_at(setup)
        if not course.run.latest.seen:
            bench.state.say("The set-up is open. Space trains.")

    bench.tasks.submit("data", Task(work, done, failed, "Opening the set-up"), at_once=True)
