"""Recording a lesson from the states of the window. Its file is written after every change."""

from collections.abc import Callable
from pathlib import Path

from bpviz.errors import InputError
from bpviz.jobs.changing import is_file
from bpviz.jobs.setups.capturing import setup_of
from bpviz.jobs.setups.setup import END, Setup, Sight, validated
from bpviz.teaching.lessons import Lesson, Step, write_lesson
from bpviz.workbench.background import Task
from bpviz.workbench.lessons import LessonPlayer


def _leads_to(earlier: Setup, later: Setup) -> bool:
    """Whether the later is the same run, further on."""
    same = (earlier.data, earlier.settings) == (later.data, later.settings)
    same = same and earlier.changes == later.changes[: len(earlier.changes)]
    return same and earlier.at != END and (later.at == END or earlier.at < later.at)


class Author:
    def __init__(self, player: LessonPlayer) -> None:
        self.player, self.state, self.storage = player, player.state, player.storage

    @property
    def recording(self) -> bool:
        return self.player.editing

    def begin(self, path: Path) -> None:
        """A new lesson, whose first step will be what is in the window."""
        self.storage.check(path)
        self.player.begin(Lesson(title=path.stem), path)
        self.player.editing = True

    def edit(self, path: Path) -> None:
        """The lesson in hand, from now on kept in this file."""
        self.storage.check(path)
        self.player.path, self.player.editing = path, True

    def finish(self) -> None:
        """And see it from the start."""
        self.player.editing = False
        if self.player.step:
            self.player.go_to(0)
        else:
            self.player.close()

    def rename(self, title: str) -> None:
        if (lesson := self.player.lesson) and title.strip() not in ("", lesson.title):
            self._keep(lesson.model_copy(update={"title": title.strip()}))

    def reword(self, step: Step, caption: str) -> None:
        """Its caption alone."""
        lesson, caption = self.player.lesson, caption.strip()
        if lesson and caption not in ("", step.caption):
            new = step.model_copy(update={"caption": caption})
            steps = tuple(new if each is step else each for each in lesson.steps)
            self._revise(lesson.model_copy(update={"steps": steps}), "The new caption is saved.")

    def record(
        self,
        caption: str,
        sight: Sight,
        live: bool,
        replacing: bool = False,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """After the present step, or in its place. A `live` one is watched as it trains: from
        where the step before left this run, or from the start."""
        self.player.playback.pause()
        lesson, project, run = self.player.lesson, self.state.project, self.state.run
        assert lesson
        if replacing and self.player.step:
            caption = caption.strip() or self.player.step.caption
        if not caption.strip():
            raise InputError("Write the step's caption first.")
        place = self.player.index + (not replacing) if lesson.steps else 0
        before, after = lesson.steps[:place], lesson.steps[place + replacing :]
        rivals = [r for r in project.runs if r.visible and r is not run and r.latest.seen]
        moments = [(each, project.sources[each], each.cursor) for each in (*rivals, run)]
        files = sorted({source.table.name for _, source, _ in moments if is_file(source)})

        def work(_: object) -> Step:
            *beside, setup = (setup_of(*each) for each in moments)
            start = before[-1].at if before and _leads_to(before[-1], setup) else 0
            fields = {"caption": caption.strip(), "play_from": start if live and setup.at else None}
            return validated(Step, dict(setup) | dict(sight) | fields | {"beside": beside}, "It")

        def done(step: Step) -> None:
            if self.player.lesson is lesson:
                fields = {"title": lesson.title, "steps": (*before, step, *after)}
                beside = f" It needs {' and '.join(files)}, so pass that on too." if files else ""
                words = f"Step {place + 1} is saved in {self.player.path.name}.{beside}"
                keep = self._revise if replacing else self._keep
                keep(validated(Lesson, fields, "The lesson"), words)
                self.player.index = place
                then()

        self.storage.tasks.submit("step", Task(work, done))

    def delete(self) -> None:
        player = self.player
        if (lesson := player.lesson) and lesson.steps:
            index = player.index
            steps = lesson.steps[:index] + lesson.steps[index + 1 :]
            self._revise(
                lesson.model_copy(update={"steps": steps}), f"Step {index + 1} is deleted."
            )
            player.index = max(index - 1, 0)

    def _revise(self, lesson: Lesson, words: str) -> None:
        """A change that takes something away can be taken back."""
        player, before, index = self.player, self.player.lesson, self.player.index

        def put_back() -> None:
            if before and player.lesson is lesson:
                self._keep(before)
                player.index = index

        self._keep(lesson, words, ("Put the old one back", put_back))

    def _keep(self, lesson: Lesson, words: str = "", offer: tuple | None = None) -> None:
        self.player.lesson, path = lesson, self.player.path
        words = words or f"Saved {path.name}."
        self.storage.write(
            path, lambda: write_lesson(lesson, path), lambda _: self.state.say(words, "good", offer)
        )
