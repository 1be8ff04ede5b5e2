import numpy as np
from PySide6.QtCore import Qt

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
    click_on(app, "F5")
    assert 0 < app.run.cursor.epoch < 30
    app.press("F5")
    click_on(app, "Right")
    assert (app.bench.lessons.index, app.run.cursor.epoch) == (0, 30)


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
