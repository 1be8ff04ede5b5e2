import subprocess
import sys
from pathlib import Path

import bpviz
from bpviz.kernels import plan
from bpviz.project import schema
from tests.training.samples import quantities

# The kernels' records as some later release might have them.
LATER = """
import sys
import numpy as np
from bpviz.kernels import plan

for name in "POSITION", "POINT":
    fields = [("added", "f8"), *reversed(getattr(plan, name).descr)]
    setattr(plan, name, np.dtype((np.record, fields), align=True))
plan.Stopped = plan._codes(["running", "added", *reversed(plan.Stopped._fields[1:])])

import bpviz
for path in sys.argv[1:]:
    run = bpviz.load(path)
    print(run.stopped, run.updates, run.history.iloc[-1].tolist())
"""


def test_projects_open_the_same_when_the_kernels_records_change(tmp_path):
    saved = bpviz.train(quantities(100), patience=3).save(tmp_path / "run.bpviz")
    paths = [saved, *Path(__file__).parent.glob("version1*.bpviz")]
    printed = subprocess.check_output([sys.executable, "-c", LATER, *paths], text=True)
    runs = map(bpviz.load, paths)
    assert printed.splitlines() == [
        f"{run.stopped} {run.updates} {run.history.iloc[-1].tolist()}" for run in runs
    ]


def test_all_that_the_kernels_need_to_go_on_is_stored():
    assert {*schema.POSITION_FIELDS, "stopped"} == set(plan.POSITION.names)
    assert set(schema.STOPS[1:]) == set(plan.Stopped._fields[1:])
