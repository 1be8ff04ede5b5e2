"""Dropout, L1 and the perceptron, in the window."""

import numpy as np
import pytest

from bpviz.analysis.naming import Weight
from bpviz.gui.widgets.dividing_line import line_pieces
from bpviz.training.trainer import Trainer


def test_the_picture_and_the_stepper_drop_what_training_drops(start):
    ui = start(hidden=8, optimizer="sgd", batch_size=1, epochs=3)
    ui.click(ui.workspace.form.more)
    ui.set("dropout", "50%")
    picture = ui.tab("network").picture
    out = picture.scene.diagram.stacks[1].shown[picture.scene.dropped[1]]
    trainer = Trainer(ui.run.problem, ui.run.cursor)
    trainer.advance(1)
    moved = ui.run.problem.layout.views(trainer.weights - ui.run.cursor.weights)[0].b
    assert sorted(out) == np.flatnonzero(moved == 0).tolist() != []
    assert np.array_equal(picture.scene.in_sight[0].any(axis=1), ~picture.scene.dropped[1])

    stepper = ui.tab("stepper")
    assert np.flatnonzero(~stepper.walk.kept[0]).tolist() == sorted(out)
    ui.click(stepper.apply)
    assert np.array_equal(ui.run.cursor.weights, trainer.weights)
    ui.train()
    assert not ui.tab("network").picture.scene.dropped


def test_a_mask_stays_on_the_picture_while_training_runs(start, monkeypatch):
    monkeypatch.setattr("bpviz.gui.picture.living._MASK_SECONDS", 1000)
    ui = start(hidden=8, dropout=0.5, epochs=10**7, stop="never")
    picture, shown = ui.tab("network").picture, {}
    ui.press("Space")

    def watch():
        if picture.scene.moving:
            out = picture.scene.diagram.stacks[1].shown[picture.scene.dropped[1]]
            shown[picture.view.snapshot.updates] = frozenset(out)
        return len(shown) > 4

    ui.until(watch)
    assert len(set(shown.values())) == 1


def test_weights_at_zero_leave_the_picture_and_are_counted(start):
    ui = start(l1=0.01, epochs=60)
    ui.train()
    scene = ui.tab("network").picture.scene
    zeros = sum(np.count_nonzero(gap == 0) for gap in scene.edges)
    assert zeros == sum(np.count_nonzero(gap == 0) for gap in scene.presence) > 10
    assert f"{zeros} of 44 weights at zero" in ui.tab("summary").method.words


def test_xor_defeats_a_perceptron_until_it_gets_a_hidden_layer(start):
    ui = start("example:xor")
    ui.choose(ui.workspace.form.fields["optimizer"].widget, "Perceptron")
    assert str(ui.run.problem.architecture) == "2-1"
    ui.train()
    assert "No straight line can separate" in ui.status
    assert ui.window.status.button.text() == "Add a hidden layer"
    ui.click(ui.window.status.button)
    ui.settle()
    assert ui.run.history.curve["train_accuracy"][-1] == 1


def test_a_perceptrons_line_follows_each_update(start):
    ui = start("example:and", scaling="standard")
    lines = set()
    for _ in range(3):
        ui.click(ui.tab("stepper").apply)
        ui.tab("network")
        drawn = np.column_stack(ui.tab("fit")._line._curve.getData())
        assert np.array_equal(drawn, line_pieces(ui.bench.view(), (0, 1)))
        (layer,) = ui.run.problem.layout.views(ui.run.cursor.weights)
        encoded = [
            (drawn[:, i] - f.offset) * f.scale
            for i, f in enumerate(ui.run.dataset.encoder.features)
        ]
        assert (layer.W @ encoded + layer.b)[0] == pytest.approx(0, abs=1e-9)
        lines.add(drawn.tobytes())
    assert len(lines) > 1
    stepper = ui.tab("stepper")
    stepper.picture.picked(Weight(1, 0, 1))
    assert stepper.walk.stages[stepper.stage].kind == "update"


def test_a_perceptrons_roc_offers_no_threshold(start):
    ui = start("example:and")
    ui.train()
    results = ui.tab("results")
    assert results._results.curves and results._results.level is None
