import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bpviz.analysis.naming import named
from bpviz.gui.sight import sight_of
from bpviz.teaching.lessons import built_in, read_lesson


def click_on(app, key="PgDown"):
    app.press(key)
    app.settle()


def test_a_clicker_leads_through_every_lesson(start):
    app = start()
    app.press("F11")
    for name, path in built_in().items():
        app.menu(f"lesson_{name}")
        app.settle()
        for step in read_lesson(path).steps:
            if step.stage:
                app.until(lambda step=step: app.workspace.front().stage_name == step.stage)
            sight, run = sight_of(app.workspace), app.run
            assert app.window.lesson.caption.text() == step.caption
            assert (set(sight.show), sight.choose) == (set(step.show), step.choose)
            assert (sight.stage, sight.select) == (step.stage, step.select)
            assert run.rests_on(run.cursor) if step.at == "end" else run.cursor.epoch == step.at
            assert [r.name for r in app.project.runs] == [s.name for s in (*step.beside, step)]
            click_on(app)


def test_training_is_watched_paused_and_finished_by_the_clicker(start):
    app = start()
    app.bench.playback.set_speed(None)
    app.menu("lesson_overfitting")
    app.until(lambda: app.bench.lessons.playing and app.run.latest.seen)
    app.press("F5")
    assert app.window.appearance.presenting and app.bench.lessons.playing
    click_on(app, "F5")
    assert 0 < app.run.cursor.epoch < 30
    app.press("F5")
    click_on(app, "Right")
    assert (app.bench.lessons.index, app.run.cursor.epoch) == (0, 30)
    assert app.project.runs == [app.run]  # the half-played run is not kept as the student's


def test_a_student_leaves_to_experiment_and_comes_back(start):
    app = start()
    app.train()
    own = app.run
    app.menu("lesson_hidden-layer")
    app.settle()
    click_on(app)
    app.click(app.window.lesson.experiment)
    assert len(app.workspace.in_sight()) == 4
    app.set("hidden", "5")
    click_on(app, "Right")
    theirs = app.run
    assert (theirs.latest.updates, app.bench.lessons.index) == (1, 1)
    click_on(app, "PgUp")
    assert (app.run.asked.hidden, app.bench.lessons.index) == ((), 1)
    assert theirs in app.project.runs and not theirs.visible
    app.click(app.window.lesson.leave)
    assert not app.window.lesson.isVisible() and len(app.workspace.in_sight()) == 4
    while app.bench.editor.history.undo_text:
        app.press("Ctrl+Z")
    assert app.run is own


def test_a_lecturer_records_a_lesson_on_a_file_and_a_student_plays_it(start, plants, tmp_path):
    app = start(str(plants), epochs=6, stop="never")
    app.menu("record_lesson")
    (folder := tmp_path / "course").mkdir()
    app.give_path(folder / "week 1.toml")
    recorder, weights = app.window.lesson.recorder, []

    def record(caption):
        app.type_in(recorder.caption, caption)
        app.settle()
        weights.append(app.run.cursor.weights)

    record("Before <b>training</b>")
    click_on(app, "Shift+Right")
    app.set("learning_rate", "0.2")
    click_on(app, "Shift+Right")
    app.click(app.tab("weights").form.buttons["Numbers"])
    record("A higher rate")
    app.set("hidden", "3")
    app.train()
    record("A mistake")
    app.click(recorder.delete)
    record("A smaller network")
    steps = read_lesson(folder / "week 1.toml").steps
    assert [step.play_from for step in steps] == [None, 0, 0] and len(steps[2].beside) == 1
    assert str(tmp_path) not in (folder / "week 1.toml").read_text()

    student = start()
    student.open(folder / "week 1.toml")
    bar = student.window.lesson
    assert "plants.csv" in bar.caption.text()
    student.click(bar.find_file)
    student.give_path(plants)
    for step, expected in zip(steps, [*weights[:2], weights[3]], strict=True):
        assert bar.caption.text() == step.caption
        assert np.array_equal(student.run.cursor.weights, expected)
        click_on(student)
    assert student.workspace.front().form.value == "Numbers"
    assert bar.caption.textFormat() == Qt.TextFormat.PlainText


def test_undo_leads_from_several_lessons_to_ones_own_work_with_every_panel(start):
    app = start(epochs=2)
    app.train()
    own = app.run
    for name in "by-hand", "learning-rate":
        app.menu(f"lesson_{name}")
        app.settle()
    app.click(app.window.lesson.leave)
    app.menu("lesson_learning-rate")
    app.settle()
    click_on(app, "Ctrl+Z")
    assert app.run is own and app.workspace.front("timeline").isVisible()


def test_untrained_work_outlasts_the_step(start):
    app = start()
    app.menu("lesson_learning-rate")
    app.settle()
    app.bench.editor.set_weights({named("W1[1,1]"): 0.75})
    theirs = app.run
    click_on(app)
    assert theirs in app.project.runs and app.run is not theirs


def test_a_recorder_goes_back_and_drops_no_caption(start, tmp_path):
    app, path = start(epochs=2), tmp_path / "mine.toml"
    app.menu("record_lesson")
    app.give_path(path)
    bar, box = app.window.lesson, app.window.lesson.recorder.caption

    def captions_after(widget):
        app.click(widget)
        app.settle()
        return [step.caption for step in read_lesson(path).steps]

    for caption in "One", "Two":
        QTest.keyClicks(box, caption)
        captions_after(bar.recorder.add)
    assert captions_after(bar.recorder.replace) == ["One", "Two"]
    captions_after(bar.back)
    assert (app.bench.lessons.index, box.text()) == (0, "One")
    QTest.keyClicks(box, " more")
    assert captions_after(bar.next) == ["One more", "Two"] and box.text() == "Two"
    captions_after(bar.recorder.add)
    QTest.keyClicks(box, "Unsaved")
    captions_after(bar.back)
    captions_after(bar.recorder.done)
    assert app.bench.author.recording and box.text() == "Unsaved" and "Add step" in app.status


def test_names_that_fit_nothing_are_told_of(start, tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        'title = "T"\n[[steps]]\ncaption = "C"\ndata = "example:xor"\n'
        'show = ["network", "curve"]\nchoose = ["Layer by layr"]\nselect = "W7[1,1]"\nrow = 9'
    )
    app = start()
    app.open(path)
    for words in "try 'curves'", "try 'Layer by layer'", "W7[1,1]", "row 9":
        assert words in app.status


def test_presenting_a_lesson_leaves_the_layout_as_it_was(start):
    app = start()
    splitters = app.workspace.splitters.values()
    before = [each.saveState() for each in splitters]
    narrowest = app.window.minimumSizeHint().width()
    app.press("F11")
    app.menu("lesson_by-hand")
    app.settle()
    click_on(app)
    click_on(app)
    app.tab("network")
    click_on(app, "F11")
    app.click(app.window.lesson.leave)
    app.settle()
    assert [each.saveState() for each in splitters] == before
    assert app.window.minimumSizeHint().width() <= narrowest + 20


def test_the_examples_fit_a_projectors_screen(start):
    assert start().window.commands.examples.sizeHint().height() < 600
