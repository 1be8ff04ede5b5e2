"""Error bars, thresholds and first layers of steps."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from bpviz.analysis.activity import steep_weights
from bpviz.analysis.naming import Neuron
from bpviz.analysis.scores import confusion, predictions
from bpviz.analysis.spreads import spreads_of
from bpviz.gui.dialogs.reading import ReadingDialog
from bpviz.gui.widgets.heat import scale_of
from bpviz.settings import make_settings

LEFT = Qt.MouseButton.LeftButton


def written(path, **columns):
    np.savetxt(
        path,
        np.column_stack([*columns.values()]),
        "%.5g",
        ",",
        header=",".join(columns),
        comments="",
    )
    return str(path)


@pytest.fixture
def faults(tmp_path):
    heat, load, noise = np.random.default_rng(0).normal(size=(3, 1400))
    return written(tmp_path / "faults.csv", heat=heat, load=load, fault=heat + load + noise > 2.4)


def keys_of(plot):
    return [text for text, *_ in plot._legend.entries]


def test_error_bars_are_shown_with_a_key_and_only_at_rest(start, monkeypatch):
    app = start("example:sine", validation=0.2, test=0.2, epochs=30)
    fit = app.tab("fit")
    app.train()
    assert "90% error bar" in keys_of(fit.plot)
    results = app.tab("results")
    assert "error bars cover" in results.remark.words
    assert "90% error bar" in keys_of(results.plots[0])
    assert "90% error bar" in results.misses.rows.cells.headers
    trial = app.tab("trial")
    words = trial.error_bars[0].text().replace("−", "-").split()
    low, high = app.bench.view().model.interval(trial.form.table())
    assert [float(words[-3]), float(words[-1])] == pytest.approx([low[0, 0], high[0, 0]], rel=0.01)
    monkeypatch.setattr("bpviz.model.calibration.fit_width", pytest.fail)
    app.scrub(2)
    assert not trial.error_bars[0].isVisible()
    assert "90% error bar" not in keys_of(app.tab("results").plots[0]) + keys_of(
        app.tab("fit").plot
    )


def test_the_threshold_is_dragged_on_validation_rows_and_undone_at_once(start, faults):
    app = start(faults, epochs=20)
    app.train()
    results, run = app.tab("results"), app.run
    plot, field = results.plots[1], app.workspace.form.fields["threshold"].widget
    assert plot.accessibleName() == "Precision-recall" and results.split.value == "Test"
    assert field.placeholderText() == f"auto: {app.bench.view().model.threshold.level:g}"

    def at(recall, precision):
        point = plot.canvas.getPlotItem().vb.mapViewToScene(QPointF(recall, precision))
        return plot.canvas.mapFromScene(point)

    QTest.mousePress(canvas := plot.canvas.viewport(), LEFT, pos=at(0.2, 0.9))
    app.settle()
    assert results.split.value == "Validation" and run.asked.threshold is None
    for place in (0.3, 0.9), (1, 0.1):
        QTest.mouseMove(canvas, at(*place))
        app.settle()
    assert results.table.cells.text(1, 3) == "…"
    QTest.mouseRelease(canvas, LEFT, pos=at(1, 0.1))
    app.settle()
    counts = results.heat.maps[0].values
    assert counts[1, 0] == 0 and results.table.cells.text(1, 3) != "…"
    assert app.project.runs == [run] and float(field.text()) == run.asked.threshold
    assert np.array_equal(app.tab("results").heat.maps[0].values, counts)
    app.press("Ctrl+Z")
    assert run.asked.threshold is None


def test_the_threshold_moves_by_keyboard_and_every_answer_follows(start, faults):
    app = start(faults, epochs=20)
    app.train()
    results, run = app.tab("results"), app.run
    level = app.bench.view().model.threshold.level
    app.press("Esc")
    results.threshold.slider.setFocus()
    app.press("Right")
    assert run.asked.threshold > level and results.split.value == "Validation"
    app.settle()
    app.click(results.threshold.auto)
    assert run.asked.threshold is None
    app.click(results.by_class)
    assert results.table.cells.headers[:3] == ["Class", "Rows", "Recall"]
    app.set("threshold", "1e-20")
    assert app.tab("trial").answers[0][1].words == "1"
    fit = app.tab("fit")
    assert ": 1 " in fit.plot.describe(0, 0)
    app.choose(fit.mode, "Confusion")
    found = predictions(app.bench.view().model, run.dataset, "validation")
    assert fit.heat.maps[0].title == f"{len(run.dataset.rows['validation'])} validation rows"
    assert np.array_equal(fit.heat.maps[0].values, confusion(found, 2))
    assert app.tab("network").picture.scene.portrait.captions[0] == "0% found"


def test_test_rows_alone_cannot_set_a_threshold(start, faults):
    app = start(faults, epochs=5, validation=0)
    app.train()
    app.click(app.tab("results").plots[1].canvas.viewport())
    assert app.run.asked.threshold is None and app.window.status.button.text() == "Cross-validate"


@pytest.mark.parametrize(
    ("example", "shown"),
    [
        ("moons", {"threshold", "class_weight"}),
        ("iris", {"class_weight"}),
        ("sine", {"target_transform"}),
    ],
)
def test_the_form_shows_what_suits_the_target(start, example, shown):
    app = start(f"example:{example}")
    form = app.workspace.form
    app.click(form.more)
    names = "threshold", "class_weight", "target_transform"
    assert {name for name in names if form.fields[name].widget.isVisible()} == shown


def test_steps_are_told_in_words_and_swamp_nothing(start, tmp_path):
    age, *others = np.random.default_rng(0).uniform(0, 60, (6, 1000))
    columns = {f"x{at}": values for at, values in enumerate(others)}
    path = written(tmp_path / "t.csv", age=age, **columns, y=10 * (age > 21) + others[0] / 20)
    app = start(path, epochs=5)
    app.train()
    picture, run = app.tab("network").picture, app.run
    words, _, place = picture.describe(Neuron(1, 0)).split("\n")[1].rpartition(" ")
    assert words == "A step: on where age is above" and abs(float(place[:-1]) - 21) < 1
    assert not picture._activity.layers[1].saturated.any()
    assert np.abs(picture.scene.drawn[0]).max() < 2 * picture.scene.scale
    spreads = spreads_of(run.problem, run.first.weights)
    assert not (spreads.activations.fault or spreads.deltas.fault)
    first = app.tab("weights").heat.maps[0]
    assert scale_of(first.scaled) < 2 < np.abs(first.values[:, :-1][steep_weights(run)]).max()


def test_a_network_that_is_refused_at_launch_is_no_fault_of_the_file(start, plants):
    app = start()
    app.window.files.open(plants, make_settings(hidden="conv3x3"))
    assert not isinstance(app.dialog(), ReadingDialog) and app.bench.state.status.tone == "error"


def test_the_window_fits_a_dense_screen(start):
    app = start()
    app.workspace.squeeze()
    for tab in "stepper", "results", "landscape", "search", "sweep", "network":
        app.tab(tab)
        least = app.window.minimumSizeHint()
        assert least.width() <= 944 and least.height() <= 480
