import math
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest

import bpviz
from bpviz.jobs.opening import new_project
from bpviz.project.autosave import Autosave, leftovers
from bpviz.project.packing import pack
from bpviz.settings import make_settings
from bpviz.workbench.background import Background, Task
from bpviz.workbench.pace import WATCHING_SECONDS, pace_for
from bpviz.workbench.typed import parse_matrix


def test_only_the_newest_waiting_job_runs():
    jobs, gate, results = Background(), threading.Event(), []
    jobs.submit("key", Task(lambda _: gate.wait() and 0, results.append))
    for number in 1, 2, 3:
        jobs.submit("key", Task(lambda _, number=number: number, results.append))
    gate.set()
    while jobs.busy:
        jobs.deliver()
    jobs.close()
    assert results == [0, 3]


def test_the_pace_for_watching_is_slowest_where_the_error_falls(monkeypatch):
    monkeypatch.setattr("bpviz.workbench.pace._SCOUTING_SECONDS", 100)
    run = new_project("example:iris", make_settings(epochs=300, stop="never")).current
    pace = pace_for(run, None, lambda: False)
    assert run.latest.seen == 0
    assert pace(WATCHING_SECONDS / 2) < 0.15 * pace(WATCHING_SECONDS * 0.999)
    assert pace(WATCHING_SECONDS * 1.01) == math.inf


def test_the_autosave_writes_the_data_once(tmp_path):
    trained, autosave, written = bpviz.train("example:iris", epochs=5), Autosave(tmp_path), []
    for _ in range(2):
        members = pack(trained.resume(epochs=5).project)
        autosave.write(
            {n: lambda n=n, make=make: written.append(n) or make() for n, make in members.items()},
            "Iris",
        )
    assert not leftovers(tmp_path)
    autosave.close(keep=True)
    data = [name for name in written if name.startswith("table")]
    assert len(data) == len(set(data)) > 0
    (left,) = leftovers(tmp_path)
    assert np.array_equal(left.load().current.cursor.weights, trained.model.network.weights)
    with closing(sqlite3.connect(left.path)) as database, database:
        database.execute("DELETE FROM members WHERE name LIKE 'snapshot%'")
    with pytest.raises(bpviz.InputError, match="damaged"):
        left.load()


@pytest.mark.parametrize(
    "text",
    [
        "0.5\t-1\n2\t3.25",
        "0,5\t−1\r\n2\t3,25\r\n",
        "[[0.5, -1],\n [2, 3.25]]",
        "[.5 -1; 2 3.25]",
        "0.5,-1\n2,3.25",
    ],
)
def test_a_matrix_is_pasted_in_any_usual_form(text):
    assert parse_matrix(text) == [[0.5, -1], [2, 3.25]]


@pytest.mark.parametrize("text", ["", "1 2\n3", "1 x", "nan"])
def test_other_text_is_not_a_matrix(text):
    with pytest.raises(bpviz.InputError):
        parse_matrix(text)
