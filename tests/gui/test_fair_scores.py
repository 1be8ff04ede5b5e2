"""The window says how rows were held out, and compares only what compares."""

from pathlib import Path

import numpy as np
import pytest

from bpviz.gui.panels.runs import DIFFERENCE, SCORE
from bpviz.gui.widgets.split_line import GROUP, RANDOM, TIME

CASES = Path(__file__).parents[1] / "cases"


def column(panel, index):
    return [
        panel.list.topLevelItem(row).text(index) for row in range(panel.list.topLevelItemCount())
    ]


@pytest.mark.parametrize(
    ("name", "way", "words", "tab"),
    [
        ("random_walk_dated.csv", TIME, "The latest rows by 'date'", "results"),
        ("patients_random_labels.csv", GROUP, "the same 'patient_id'", "data"),
    ],
)
def test_the_split_is_told_and_one_click_changes_it(start, name, way, words, tab):
    app = start()
    app.open(CASES / name)
    assert words in app.status
    line, chosen = app.tab(tab).split_line, app.run.dataset.rows["test"]
    assert line.ways.value == way and words in line.reason.words
    app.click(line.ways.buttons[RANDOM])
    app.settle()
    assert line.ways.value == RANDOM and not np.array_equal(app.run.dataset.rows["test"], chosen)
    app.train()
    assert "may flatter" in app.tab("summary").remark.text()
    app.click(app.tab(tab).split_line.ways.buttons[way])
    app.settle()
    assert np.array_equal(app.run.dataset.rows["test"], chosen)


def test_a_new_seed_keeps_the_split_and_other_rows_are_not_compared(start):
    app = start(epochs=5)
    app.train()
    first = app.run
    app.press("Ctrl+Shift+R")
    app.train()
    assert np.array_equal(app.run.dataset.rows["test"], first.dataset.rows["test"])
    assert not np.array_equal(app.run.first.weights, first.first.weights)
    runs = app.tab("runs")
    assert all(score.endswith("%") for score in column(runs, SCORE))
    assert column(runs, DIFFERENCE) == ["seed 0", "seed 1"]
    app.bench.editor.change(split_seed=7)
    app.settle()
    app.train()
    assert column(runs, SCORE)[:2] == ["other rows"] * 2 and column(runs, SCORE)[2].endswith("%")


def test_another_method_says_what_became_of_the_rate_and_runs_lists_it(start, plants):
    app = start(str(plants), epochs=5)
    app.train()
    app.press("Ctrl+R")
    app.choose(app.workspace.form.fields["optimizer"].widget, "Gradient descent")
    assert "learning rate from 0.003 to 0.1" in app.status
    first, second = column(app.tab("runs"), DIFFERENCE)
    assert "optimizer adam\nlearning rate 0.003" in first and "weight decay 0.01" in first
    assert "optimizer sgd\nlearning rate 0.1" in second
    app.click(app.window.status.button)
    assert app.run.settings.learning_rate == 0.003
    app.choose(app.workspace.form.fields["optimizer"].widget, "Momentum")
    assert app.run.settings.learning_rate == 0.003 and "0.003 stays" in app.status


def test_a_network_goes_to_other_data_with_its_split_its_method_and_the_earlier_runs(start):
    app = start(str(CASES / "coin_flips.csv"), optimizer="momentum", test=0.25, epochs=40)
    app.train()
    first = app.run
    app.menu("use_on_other_data")
    app.give_path(CASES / "coin_flips_plus20.csv")
    rows = app.run.dataset.rows
    assert app.project.runs == [first, app.run] and len(app.run.dataset.table) == 300
    assert app.run.settings.optimizer == "momentum" and len(rows["test"]) == 75
    assert np.array_equal(app.run.first.weights, first.cursor.weights)
    assert all(np.array_equal(rows[s][rows[s] < 280], first.dataset.rows[s]) for s in rows)

    app.click(app.tab("data").split_line.ways.buttons["Last in file"])
    app.settle()
    assert np.array_equal(app.run.first.weights, first.cursor.weights)
    assert not np.isin(app.run.dataset.rows["test"], first.dataset.rows["train"]).any()


def test_the_summary_counts_the_rare_class(start):
    app = start(str(CASES / "rare_with_repeats.csv"))
    app.train()
    assert " of 7 'fault' rows" in app.tab("summary").remark.text()
