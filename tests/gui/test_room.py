"""What the window does with the room that it has, and with the focus."""

import numpy as np
import pytest
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QLineEdit

from bpviz import settings
from bpviz.analysis.score_text import tick_text
from bpviz.gui.appearance import fitted
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.end_labels import moved_apart


def test_the_error_curve_is_tall_and_has_a_scale(start):
    app = start(epochs=5)
    plot = app.workspace.front("timeline").plot
    item, image = plot.canvas.getPlotItem(), QImage(9, 9, QImage.Format.Format_RGB32)
    assert item.vb.height() >= 125
    for heights in (-2, 0), (-1.5, -0.25), (-1.25, -0.25), (-7, 0.25):
        plot.show_range((0, 1), heights)
        with QPainter(image) as painter:
            *_, labels = item.getAxis("left").generateDrawSpecs(painter)
        assert len(labels) >= 3


def test_results_show_more_plots_in_a_taller_window(start):
    app = start()
    results = app.tab("results")

    def shown():
        return [plot.accessibleName() for plot in results.plots if plot.isVisible()]

    assert shown() == ["ROC curves"]
    app.click(results.page.buttons["How sure"])
    assert shown() == ["How sure"]
    app.window.resize(1920, 1080)
    app.settle()
    assert shown() == ["ROC curves", "How sure"]


@pytest.mark.parametrize("wanted", [QRect(80, 0, 1440, 900), QRect(2000, 700, 3000, 1800)])
def test_a_window_leaves_room_for_its_frame(wanted):
    screen = QRect(0, 24, 1600, 876)
    assert screen.contains(fitted(wanted, screen).adjusted(-4, -37, 4, 4))
    assert fitted(small := QRect(100, 100, 1100, 600), screen) == small


def test_the_learning_rate_can_be_changed_while_presenting(start):
    app = start()
    field = app.window.status.rate.field.widget
    assert not field.isVisible()
    app.press("F11")
    assert field.isVisible()
    app.type_in(field, "0.07")
    app.press("Esc")
    app.settle()
    assert app.run.asked.learning_rate == 0.07
    assert not field.isVisible()


def test_the_form_has_plain_words_and_cuts_none(start):
    app = start()
    form = app.workspace.form
    app.click(form.more)
    app.choose(method := form.fields["optimizer"].widget, "Levenberg-Marquardt")
    assert app.run.asked.optimizer == "lm"
    assert method.width() > method.fontMetrics().horizontalAdvance(method.currentText()) + 30
    assert form.fields["dtype"].widget.accessibleName() == "Precision"
    for field in form.fields.values():
        assert not field.widget.isVisible() or field.widget.width() >= field.width_needed()
    for name in settings.NAMES:
        assert set(settings.plain(name).choices) <= set(settings.choices(name))


def test_space_trains_after_the_field_in_focus_has_gone(start, plants):
    app = start(epochs=2)
    app.press("Left")  # makes the window active
    app.tab("trial").findChild(QLineEdit).setFocus()
    app.open(plants)
    app.train()
    assert not app.dialogs()
    assert app.run.latest.seen
    for name, lose in ("hidden", QLineEdit.setHidden), ("epochs", QLineEdit.setDisabled):
        (field := app.workspace.form.fields[name].widget).setFocus()
        lose(field, True)
        assert QApplication.focusWidget() is app.workspace


def test_a_year_has_no_comma():
    values = 1954, -9999.4, 9999.6, 12.5
    assert [number(value) for value in values] == ["1954", "−9999", "10,000", "12.5"]
    assert [tick_text(value) for value in (1954, 1954.5, 20000)] == ["1954", "1954.5", "20,000"]


def test_names_of_lines_that_end_together_are_moved_apart():
    assert moved_apart(np.array([-5.0, 40, 99, 100]), 12, 6, 94).tolist() == [6, 40, 82, 94]
