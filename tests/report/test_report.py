import os
import re
import shlex

import numpy as np
import pytest

import bpviz
from bpviz.cli.program import run as command_line
from bpviz.report.command import repeat_command

pytestmark = pytest.mark.usefixtures("quick_figures")


@pytest.fixture
def data(tmp_path):
    path = tmp_path / ("it's b.csv" if os.name == "nt" else "it's <b>.csv")
    rows = (f"{n * 7 % 11},{n * n % 37 / 3},<i>{n * 7 % 11 > 5}" for n in range(60))
    path.write_text("\n".join(['<script>x</script>,"a, b",<img src=x>', *rows]))
    return str(path)


def test_user_text_is_escaped_and_nothing_is_fetched(data, tmp_path):
    bpviz.train(data, epochs=5).report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert not any(word in page for word in ("<script", "<img", "<i>", "<b>", "http"))
    assert page.count("<svg") == len(list((tmp_path / "r-files").glob("*.svg"))) == 6


def test_the_command_repeats_the_run(data, tmp_path):
    for run in (
        bpviz.train(data, ignore="a, b", hidden=(3, 2), shuffle=False, epochs=5, missing=-200),
        bpviz.train("example:iris", seed=3, optimizer="rprop", epochs=5),
    ):
        words = shlex.split(repeat_command(run.project)[0])[1:]
        assert command_line([*words, "-o", str(tmp_path / "again.bpviz")]) == 0
        assert np.array_equal(
            bpviz.load(tmp_path / "again.bpviz").model.network.weights, run.model.network.weights
        )


def test_it_says_when_no_command_repeats_the_run():
    changed = bpviz.train("example:iris", epochs=2).resume(epochs=2, learning_rate=0.5)
    edited = bpviz.train("example:iris", epochs=0)
    edited.project.current.edit(edited.model.network.weights * 2)
    for run, cause in (changed, "changed at epoch 2"), (edited, "edited"):
        command, remark = repeat_command(run.project)
        assert not command
        assert cause in remark


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("sine", {"optimizer": "sgd", "learning_rate": 50}),
        ("hagan", {}),
        ("positioning", {"epochs": 0}),
        ("digits", {"hidden": "conv3x3,maxpool2", "epochs": 1}),
    ],
)
def test_odd_runs_are_drawn_without_gaps(name, settings, tmp_path):
    bpviz.train(f"example:{name}", **settings).report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<svg" in page
    assert not re.search(r"\bnan\b", page)
