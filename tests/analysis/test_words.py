"""Scores, flags and the verdict mean what they say."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import bpviz
from bpviz.analysis.evidence import compare
from bpviz.analysis.score_text import score_table
from tests.data.made_up import noise, table

CASES = Path(__file__).parents[1] / "cases"
A, B = noise(0), noise(1)


def test_two_classes_lead_with_the_rare_one():
    run = bpviz.train(CASES / "rare_with_repeats.csv")
    rows = run.rows["test"]
    answers = run.predict(CASES / "rare_with_repeats.csv")[rows] == "fault"
    faults = (
        np.loadtxt(CASES / "rare_with_repeats.csv", str, delimiter=",")[1:, -1][rows] == "fault"
    )
    found = (answers & faults).sum()
    cells = {line[0]: line[-1] for line in score_table(run.scores)[2:]}
    assert list(cells.items())[:3] == [
        ("'fault' found", f"{found} of {faults.sum()}"),
        ("Recall of 'fault'", f"{found / faults.sum():.1%}"),
        ("Precision of 'fault'", f"{found / answers.sum():.1%}"),
    ]
    assert f"finds {found} of {faults.sum()} 'fault' rows" in run.verdict


def test_every_average_is_named():
    names = [line[0] for line in score_table(bpviz.train("example:iris", epochs=1).scores)]
    assert names[2] == "Accuracy" and all(name.startswith("Mean ") for name in names[3:])
    run = bpviz.train(table(a=A, **{f"y{n}": n * A + noise(n) * (n > 0) for n in range(14)}))
    cells = {line[0]: line[-1] for line in score_table(run.scores)}
    assert cells["Pooled R²"] != cells["Mean R² of targets"] and "R²" not in cells
    assert re.search(r"a mean R² of (\S+),", run.verdict)[1] == cells["Mean R² of targets"]


def test_a_far_smaller_error_on_few_rows_is_a_clear_win():
    assert re.search("beats (both|guessing)", bpviz.train(CASES / "survey_codes.csv").verdict)
    random, wins = np.random.default_rng(0), 0
    for _ in range(50):
        own, other = (random.standard_t(5, 31) ** 2 for _ in range(2))
        own *= other.sum() / own.sum() / 4**2
        wins += compare(own, other, np.arange(31), False) == "better"
    assert wins == 50


@pytest.mark.parametrize(("wins", "losses"), [(5, 0), (6, 0), (9, 2), (12, 2), (30, 20), (40, 20)])
def test_classes_are_compared_as_the_exact_sign_test_does(wins, losses):
    other = np.repeat([1.0, 0.0, 0.0], [wins, losses, 100])
    own = np.repeat([0.0, 1.0, 0.0], [wins, losses, 100])
    significant = stats.binomtest(wins, wins + losses).pvalue < 0.05
    assert (compare(own, other, np.arange(len(own)), True) == "better") == significant


def test_many_rows_of_a_few_patients_are_little_evidence():
    own, other = np.zeros(300), np.repeat([1.0, 1.0, 0.0], 100)
    assert compare(own, other, np.arange(300) // 100, True) == "unknown"


def test_noise_is_seldom_called_skill():
    verdicts = [
        bpviz.train((noise(seed, 200, 5), noise(seed + 100)), epochs=30).verdict
        for seed in range(40)
    ]
    assert sum(bool(re.search("it (clearly )?beats (both|guessing,)", v)) for v in verdicts) <= 2


def test_a_verdict_on_validation_rows_says_that_they_chose_the_epoch():
    assert "also chose the best epoch" in bpviz.train("example:moons", test=0).verdict


def test_any_input_outside_the_training_range_is_flagged():
    run = bpviz.train(table(x=np.linspace(0, 10, 21), y=np.arange(21) % 5 / 3), epochs=1)
    assert run.flags([0, 10]) == []
    (flag,) = run.flags([5, 10.1, -0.05])
    assert "0 to 10 in rows 2 and 3 (as far as 10.1)" in flag


def test_a_count_is_never_predicted_negative(tmp_path):
    data = table(a=A, visits=np.random.default_rng(0).poisson(np.exp(2 * A)))
    settings, rows = {"hidden": "none", "task": "regress"}, np.linspace(-2, 2, 50)
    run, free = bpviz.train(data, **settings), bpviz.train(data, non_negative=False, **settings)
    assert free.predict(rows).min() < 0
    assert np.array_equal(run.predict(rows), free.predict(rows).clip(0))
    run.export(tmp_path / "m.npz")
    assert bpviz.load(tmp_path / "m.npz").predict(rows).min() == 0


def test_a_quantity_that_can_be_negative_is_left_alone():
    assert bpviz.train(table(a=A, y=A + 1)).predict([-2])[0] < -0.5
