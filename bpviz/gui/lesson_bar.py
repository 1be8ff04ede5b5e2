"""Above the panels: a lesson's caption and the way through it, or the controls that record one."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QSizePolicy

from bpviz.errors import InputError
from bpviz.gui import theme
from bpviz.gui.sight import sight_of
from bpviz.gui.teaching_commands import TeachingCommands
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import (
    STRETCH,
    Elided,
    button,
    column,
    label,
    row,
    set_tone,
    tip,
)
from bpviz.jobs.setups.rebuilding import FileWanted
from bpviz.teaching.lessons import LONGEST_CAPTION, Lesson, Step
from bpviz.workbench.state import View

_CAPTION_SIZE = 15


class LessonBar(QFrame):
    def __init__(self, commands: TeachingCommands) -> None:
        super().__init__()
        self.commands, self.bench = commands, commands.bench
        self.setObjectName("questions")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        player, attempt = self.bench.lessons, self.bench.attempt
        self.title = Elided(tone="heading")
        self.caption = label(wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.find_file = button("Find it…", commands.find_lessons_file, kind="primary")
        self.again = button("Again", lambda: player.go_to(player.index), "Play this step", "flat")
        self.experiment = button("Experiment", self._experiment, "Bring back every panel", "flat")
        self.experiment.setCheckable(True)
        self.edit = button("Edit", lambda: attempt(commands.edit_lesson), "Change it", "flat")
        self.leave = button("Close", player.close, "Leave the lesson, and keep its runs", "flat")
        self.back = button("Back", player.back, "The step before (PgUp)")
        self.next = button("Next", player.forward, "The next step (PgDown)", "primary")
        self._aside = self.again, self.experiment, self.edit, self.leave
        top = row((self.title, 1), self.find_file, *self._aside, self.back, self.next, spacing=4)
        self.recorder = Recorder(commands)
        self.setLayout(column(top, self.caption, self.recorder, spacing=0))
        self.layout().setContentsMargins(GAP + 2, GAP // 2, GAP // 2, GAP // 2)  # type: ignore[union-attr]
        self._shown: object = None
        self.hide()

    def show_view(self, view: View) -> None:
        player, recording = self.bench.lessons, self.bench.author.recording
        state = player.index, player.fault, player.experimenting, player.playing, recording
        if self._shown == (shown := (id(player.lesson), state, theme.look, self.width())):
            return
        self._shown, lesson, step = shown, player.lesson, player.step
        self.setVisible(lesson is not None)
        if lesson is None:
            return
        count = len(lesson.steps)
        place = f"{player.index + 1} OF {count}" if count else "NO STEPS YET"
        self.title.say(f"{'RECORDING ' * recording}{lesson.title.upper()}  ·  {place}")
        self.caption.setText(str(player.fault or (step.caption if step else "")))
        set_tone(self.caption, "error" if player.fault else "")
        self.caption.setVisible(not recording or bool(player.fault))
        self._make_room(lesson)
        self.find_file.setVisible(isinstance(player.fault, FileWanted))
        for each in self._aside:
            each.setVisible(not recording)
        self.edit.setVisible(not (recording or theme.look.presenting))
        self.experiment.setChecked(player.experimenting)
        self.back.setEnabled(player.step_back >= 0)
        self.next.setEnabled(player.playing or player.index + 1 < count)
        self.recorder.show_step(recording)

    def _make_room(self, lesson: Lesson) -> None:
        """For the longest caption, so that the panels below hold still."""
        font = theme.look.font(_CAPTION_SIZE)
        self.caption.setStyleSheet(f"font-size: {font.pixelSize()}px;")
        width, flags = max(self.width() - 2 * GAP, 200), Qt.TextFlag.TextWordWrap
        texts = [self.caption.text(), *(step.caption for step in lesson.steps)]
        boxes = [QFontMetrics(font).boundingRect(0, 0, width, 0, flags, text) for text in texts]
        self.caption.setFixedHeight(min(max(box.height() for box in boxes), 6 * font.pixelSize()))

    def _experiment(self) -> None:
        player = self.bench.lessons
        if self.experiment.isChecked():
            player.experimenting = True
            self.bench.state.say("Change anything. PgUp returns to this step, and keeps your runs.")
        else:
            player.back()


class Recorder(QFrame):
    def __init__(self, commands: TeachingCommands) -> None:
        super().__init__()
        self.workspace, self.bench = commands.workspace, commands.bench
        author = self.bench.author
        self.caption = QLineEdit(maxLength=LONGEST_CAPTION)
        self.caption.setPlaceholderText("Set up what the step shows, and write its caption here")
        self.caption.setAccessibleName("Caption")
        self.caption.returnPressed.connect(self._record)
        self.name = QLineEdit(maxLength=80)
        self.name.setAccessibleName("Title of the lesson")
        self.name.editingFinished.connect(
            lambda: self.bench.attempt(author.rename, self.name.text())
        )
        self.live = QCheckBox("Show it training")
        self.live.setChecked(True)
        self.live.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.live.setToolTip(tip("From where the step before left this run, or from its start"))
        self.add = button("Add step", self._record, "After the present one (Enter)", "primary")
        self.replace = button("Replace", lambda: self._record(True), "Put this in its place")
        self.delete = button("Delete", lambda: self.bench.attempt(author.delete), "This step")
        self.done = button(
            "Done", lambda: self.bench.attempt(self._finish), "Stop recording, and see the lesson"
        )
        controls = row(
            self.add, self.replace, self.delete, self.live, STRETCH,
            label("Title", "muted"), self.name, self.done,
        )  # fmt: skip
        self.setLayout(column(self.caption, controls, margin=2, spacing=4))
        self._step: Step | None = None
        self._worded: Step | None = None  # the step whose caption is in the box; else a new one's
        self._recorded = False  # the next step to come is the one just recorded

    def show_step(self, recording: bool) -> None:
        player = self.bench.lessons
        self.setVisible(recording)
        for each in self.replace, self.delete:
            each.setEnabled(bool(player.step))
        if player.lesson and not self.name.hasFocus():
            self.name.setText(player.lesson.title)
        if self._step is not (step := player.step if recording else None):
            self._step = step
            self._turn_to(step)

    def _turn_to(self, step: Step | None) -> None:
        """Nothing typed is dropped: a reworded caption is saved, and a new one stays in the box."""
        if self._recorded:
            self._recorded, self._worded = False, None
            self.caption.clear()
        elif self._worded or not self.caption.text():
            self.bench.attempt(self._save_wording)
            self._worded = step
            self.caption.setText(step.caption if step else "")
            self.live.setChecked(not step or not step.at or step.play_from is not None)

    def _save_wording(self) -> None:
        lesson = self.bench.lessons.lesson
        if lesson and any(step is self._worded for step in lesson.steps):
            assert self._worded
            self.bench.author.reword(self._worded, self.caption.text())

    def _finish(self) -> None:
        if self.caption.text().strip() and not self._worded:
            raise InputError("This caption is in no step yet. Press Add step, or clear it.")
        self._save_wording()
        self.bench.author.finish()

    def _record(self, replacing: bool = False) -> None:
        step = self.caption.text(), sight_of(self.workspace), self.live.isChecked(), replacing
        if self.bench.attempt(self.bench.author.record, *step, self._note_recorded):
            self.workspace.setFocus()  # so that Space trains

    def _note_recorded(self) -> None:
        self._recorded = True
