"""The window's actions in a seeded random order, in mid-run too. BPVIZ_ACTIONS sets how many."""

import contextlib
import gc
import os
import random

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from bpviz.analysis.naming import Weight
from bpviz.errors import BpvizError
from bpviz.export import FORMATS, export_model
from bpviz.gui.panels import PANELS
from bpviz.gui.widgets.basics import Choice
from bpviz.jobs.forecasting import final_model
from bpviz.project import load_project
from bpviz.teaching.lessons import built_in
from bpviz.training.optimizers import OPTIMIZERS
from bpviz.workbench.layers import edited_layers
from tests.gui.driver import LEFT

ACTIONS = int(os.environ.get("BPVIZ_ACTIONS", 400))
SETTINGS = {
    "learning_rate": [0.001, 0.1, 50, 1e20, -1, None],
    "optimizer": list(OPTIMIZERS),
    "batch_size": [1, 7, "all", None],
    "epochs": [0, 3, 40, 10**6],
    "hidden": ["none", "3", "40,40", "conv3x3,meanpool2", "x"],
    "activation": ["relu", "sigmoid", "softsign"],
    "output_activation": ["linear", "sigmoid", None],
    "validation": [0, 0.3],
    "freeze": ["biases", "1", None],
    "bias": [True, False],
    "stop": ["never", "patience", "rise"],
    "init": ["zeros", None],
    "dtype": ["float32", "float64"],
    "rule": ["rashid", "exact"],
    "target": ["1", "2", None],
    "threads": [1, 2],
    "threshold": [0.2, 0.9, 7, None],
    "class_weight": ["balanced", None],
    "target_transform": ["log", None],
    "task": ["forecast", None],
    "horizon": [1, 5, None],
    "season": [4, "none", None],
    "dropout": [0.5, None],
    "l1": [0.01, 5, None],
    "features": ["x1^2", "x1*x2", "log(x)", None],
    "noise": [0, 3, None],
    "points": [4, 50, None],
}
COMMANDS = [
    *["train"] * 6, "step", "step_epoch", "step_back", "replay", "seek_best", "reset",
    "reset_new_seed", "undo", "undo", "redo", "auto_speed", "full_speed", "accept_offer",
    "remove_layer", "best_fit", "best_fit", "distil", "cross_validate", "sweep",
    "save_out_of_fold", "export", "save_forecast", "playground", "playground", "copy_setup",
    "paste", "your_turn", "numpy", "inputs", "lesson_forward",
    "lesson_forward", "lesson_back", "close_lesson",
]  # fmt: skip


class Monkey:
    def __init__(self, app, chance, folder, plants):
        self.app, self.bench, self.chance, self.folder, self.plants = (
            app,
            app.bench,
            chance,
            folder,
            plants,
        )
        self.bench.fitter.effort = "quick"
        self.moves = [
            *[self.command] * 6, *[self.setting] * 3, *[self.tab] * 3, *[self.control] * 4,
            *[self.poke] * 3, *[self.rewind] * 2, *[self.wait] * 3, self.open, self.resize_layer,
            self.edit, self.export, self.save, self.runs, self.committee, self.member,
            self.lesson, *[self.paint] * 2, self.record,
        ]  # fmt: skip

    def command(self):
        self.app.menu(self.chance.choice(COMMANDS))

    def setting(self):
        name = self.chance.choice(list(SETTINGS))
        self.bench.editor.change(**{name: self.chance.choice(SETTINGS[name])})

    def tab(self):
        self.app.workspace.bring_forward(self.chance.choice(PANELS).id)

    def control(self):
        panel = self.chance.choice(self.app.workspace.in_sight())
        found = panel.findChildren(QAbstractButton) + panel.findChildren(Choice)
        usable = [each for each in found if each.isVisible() and each.isEnabled()]
        usable = [each for each in usable if each.accessibleName() not in ("Normal", "Thorough")]
        if isinstance(chosen := usable and self.chance.choice(usable), Choice) and chosen.count():
            chosen.setCurrentIndex(index := self.chance.randrange(chosen.count()))
            chosen.activated.emit(index)
        elif isinstance(chosen, QAbstractButton):
            self.app.click(chosen)

    def poke(self):
        panel = self.chance.choice(self.app.workspace.in_sight())
        point = QPoint(
            self.chance.randrange(panel.width()), self.chance.randrange(30, max(panel.height(), 31))
        )
        if (widget := panel.childAt(point)) and not isinstance(widget, Choice):
            self.app.click(widget, widget.mapFrom(panel, point))

    def rewind(self):
        self.bench.playback.seek(self.chance.uniform(-0.1, 1.1) * self.app.run.latest.seen)

    def wait(self):
        self.app.qtbot.wait(self.chance.choice([1, 10, 40]))

    def open(self):
        examples = [
            f"example:{name}"
            for name in ("xor", "sine", "iris", "digits", "mazur", "positioning", "chaos", "hills")
        ]
        files = [
            self.plants,
            *(self.folder / name for name in ("saved.bpviz", "net.npz", "absent.csv")),
        ]
        self.app.window.files.open(self.chance.choice(examples + files))

    def resize_layer(self):
        architecture = self.app.run.problem.architecture
        action = (
            self.chance.choice(["grow", "shrink", "insert"]) if architecture.hidden else "insert"
        )
        self.bench.editor.change(**edited_layers(architecture, action, 0))

    def edit(self):
        self.bench.editor.set_weights({Weight(1, 0, 0): self.chance.choice([0, -2.5, 1e20])})

    def export(self):
        path, view = self.folder / f"net{self.chance.choice(list(FORMATS))}", self.bench.view()
        self.bench.storage.write(
            path, lambda: export_model(final_model(view.run, view.snapshot), path)
        )

    def save(self):
        self.bench.storage.save(self.folder / "saved.bpviz")

    def runs(self):
        editor = self.bench.editor
        self.chance.choice([editor.choose, editor.delete])(
            self.chance.choice(self.app.project.runs)
        )

    def committee(self):
        """Wait for one, since a search that is merely started is often given up."""
        fitter = self.bench.fitter
        fitter.start()
        self.app.until(lambda: not fitter.searching or (fitter.search and fitter.search.done > 2))
        fitter.stop()
        self.app.until(lambda: not fitter.searching)

    def lesson(self):
        self.app.menu(f"lesson_{self.chance.choice(list(built_in()))}")

    def paint(self):
        canvas = self.app.workspace.front("side").plot.canvas.viewport()
        if not canvas.isVisible():
            return
        ends = [QPoint(self.chance.randrange(300), self.chance.randrange(250)) for _ in range(4)]
        QTest.mousePress(canvas, LEFT, pos=ends[0])
        for point in ends:
            QTest.mouseMove(canvas, point)
            self.app.window.tick()
        QTest.mouseRelease(canvas, LEFT, pos=ends[-1])

    def record(self):
        author, recorder = self.bench.author, self.app.window.lesson.recorder
        if author.recording:
            recorder.caption.setText("A caption")
            buttons = recorder.add, recorder.add, recorder.replace, recorder.delete, recorder.done
            self.chance.choice(buttons).click()
        else:
            author.begin(self.folder / "lesson.toml")

    def member(self):
        self.bench.fitter.open_member()

    def act(self):
        with contextlib.suppress(BpvizError):
            self.chance.choice(self.moves)()
        self.app.window.tick()
        QApplication.processEvents()
        for dialog in self.app.dialogs():
            dialog.reject()

    def check(self):
        """Once things are still, nothing on screen is stale, and the work saves and opens whole."""
        app = self.app
        self.bench.playback.pause()
        self.bench.fitter.stop()
        for key in "sweep", "distil", "cross-validate":
            self.bench.tasks.cancel(key)
        self.bench.lessons.close()
        app.settle()
        assert all(panel.view == self.bench.view() for panel in app.workspace.in_sight())
        app.click(app.tab("network").page.buttons["Neurons"])
        scene = app.tab("network").picture.scene
        assert scene.diagram.architecture == app.run.problem.architecture
        if scene.quantity == "weight":
            np.testing.assert_array_equal(
                scene.edges[-1], scene.diagram.edges(app.run.cursor.weights)[-1]
            )
        assert str(app.run.problem.architecture) in app.workspace.form.size_note.words
        assert np.all(np.diff(app.run.history.curve["seen"]) > 0)
        assert all(run.crossed and run.latest.stopped for run in app.project.runs if run.committee)
        self.save()
        app.settle()
        # Undo may return to a project whose file another has replaced, and that saves beside it.
        reopened = load_project(self.bench.state.path)
        assert [run.name for run in reopened.runs] == [run.name for run in app.project.runs]
        np.testing.assert_array_equal(reopened.current.cursor.weights, app.run.cursor.weights)


@pytest.mark.timeout(180 + ACTIONS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_random_actions(start, tmp_path, plants):
    chance = random.Random(int(os.environ.get("BPVIZ_SEED", 0)))
    for _ in range(ACTIONS // 200):
        monkey = Monkey(start(), chance, tmp_path, plants)
        for count in range(1, 201):
            monkey.act()
            if count % 50 == 25:
                monkey.check()
        with contextlib.suppress(BpvizError):
            monkey.bench.playback.train()
        monkey.app.close()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
