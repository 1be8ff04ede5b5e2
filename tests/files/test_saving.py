"""Saves that meet other saves, signals and kills, in real processes."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import bpviz
from bpviz.cli import train
from bpviz.cli.program import run
from bpviz.files import write_bytes
from bpviz.jobs.sweeping import Sweep

posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals")
ROOT = str(Path(bpviz.__file__).parents[1])


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ROOT)
    bpviz.train("example:iris", epochs=1, stop="never").save("r.bpviz")


def python(code, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-W", "ignore", "-c", code, *arguments], **pipes)


def epochs():
    return {path.name: bpviz.load(path).epochs for path in Path().glob("*.bpviz")}


def test_the_second_of_two_saves_goes_beside_the_first():
    one, other = bpviz.load("r.bpviz"), bpviz.load("r.bpviz")
    assert one.resume(epochs=1).save("r.bpviz") == Path("r.bpviz")
    with pytest.warns(UserWarning, match=r"r\.bpviz.*r-2\.bpviz"):
        assert other.resume(epochs=5).save("r.bpviz") == Path("r-2.bpviz")
    os.utime("r.bpviz", (0, 0))
    one.resume(epochs=1).save("r.bpviz")
    assert epochs() == {"r.bpviz": 3, "r-2.bpviz": 6}
    other.save("r.bpviz", force=True)
    assert epochs()["r.bpviz"] == 6


@pytest.mark.parametrize(("data", "name"), [("r.bpviz", "r"), ("example:iris", "new")])
def test_a_command_keeps_what_was_saved_while_it_trained(data, name, monkeypatch, capsys):
    theirs, usual = bpviz.train("example:iris", epochs=9, stop="never"), train._train
    monkeypatch.setattr(train, "_train", lambda *a: (usual(*a), theirs.save(f"{name}.bpviz")))
    assert run(["train", data, "--epochs", "2", "-o", f"{name}.bpviz", "--json"]) == 0
    said = capsys.readouterr()
    assert f"{name}.bpviz" in said.err and f"{name}-2.bpviz" in said.err
    assert epochs()[f"{name}.bpviz"] == 9 > epochs()[json.loads(said.out)["output"]]


def test_processes_that_save_at_one_moment_lose_nothing():
    code = """
import os, sys, time, bpviz
run, replace = bpviz.train("r.bpviz", epochs=int(sys.argv[1])), os.replace
os.replace = lambda *names: (time.sleep(0.2), replace(*names))  # so that they are sure to meet
print(flush=True), input(), run.save("r.bpviz")
"""
    savers = [python(code, str(more)) for more in (1, 2, 3)]
    for saver in savers:
        saver.stdout.readline()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda saver: saver.communicate("\n"), savers))
    assert sorted(epochs().values()) == [2, 3, 4]


def test_a_run_whose_folder_vanishes_is_saved_elsewhere(monkeypatch, capsys):
    Path("drive").mkdir()
    usual = train._train
    monkeypatch.setattr(train, "_train", lambda *a: (usual(*a), Path("drive").rmdir()))
    assert run(["train", "r.bpviz", "--epochs", "2", "-o", "drive/r.bpviz"]) == 1
    assert "saved as iris.bpviz" in capsys.readouterr().err
    assert epochs()["iris.bpviz"] == 3


@pytest.mark.parametrize("system", ["", "os.O_TMPFILE = 0"], ids=["here", "no O_TMPFILE"])
def test_a_killed_save_leaves_nothing_behind(system):
    before = Path("r.bpviz").read_bytes()
    code = f"""
import os
from bpviz.files import atomic_write
{system}
with atomic_write("r.bpviz") as file:
    file.write(b"half"), file.flush(), print(flush=True), input()
"""
    with python(code) as saver:
        assert saver.stdout.readline() == "\n"
        saver.kill()
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_the_next_save_clears_away_what_a_kill_at_the_last_moment_left(monkeypatch):
    monkeypatch.setattr(os, "O_TMPFILE", 0, raising=False)  # as on other systems
    Path(".bpviz-0123456789ab.part").write_text("half")
    Path("download.part").write_text("not ours")
    write_bytes("out.txt", b"whole")
    assert {path.name for path in Path().iterdir()} == {"r.bpviz", "download.part", "out.txt"}
    assert Path("out.txt").read_bytes() == b"whole"
    assert Path("out.txt").stat().st_mode == Path("download.part").stat().st_mode


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_saves_the_run_even_when_the_terminal_is_gone(name):
    ours, theirs = os.openpty()
    line = "-m bpviz train r.bpviz --epochs 100000000"
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([sys.executable, *line.split()], env=environment, **streams) as process:
        os.close(theirs)
        shown = b""
        while b"epoch " not in shown:
            shown += os.read(ours, 4096)
        os.close(ours)
        for _ in range(2):
            process.send_signal(getattr(signal, name))
            time.sleep(0.01)
    assert epochs()["r.bpviz"] > 1


def test_a_sweep_that_is_ended_saves_the_runs_that_have_finished(monkeypatch):
    usual = Sweep.run

    def ended(sweep, executor, progress, interrupted):
        def end(share):
            if share:
                signal.raise_signal(signal.SIGTERM)

        monkeypatch.setattr(Sweep, "run", usual)
        return usual(sweep, executor, end, interrupted)

    monkeypatch.setattr(Sweep, "run", ended)
    line = "sweep example:sine --vary hidden=2,3 --seeds 5000 --epochs 3"
    assert run(line.split()) == 128 + signal.SIGTERM
    (sweep,) = bpviz.load("sine.bpviz").sweeps
    assert sweep.best and not sweep.complete


def test_a_sweep_is_saved_with_its_best_run(capsys):
    line = "sweep example:sine --vary hidden=2,3-3 --vary learning_rate=auto,0.02 --seeds 2"
    assert run([*line.split(), "--epochs", "3", "-o", "s.bpviz", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    bpviz.train("s.bpviz", epochs=1).save("s.bpviz")
    (sweep,) = bpviz.load("s.bpviz").sweeps
    assert json.loads(json.dumps([row.to_json() for row in sweep.sweep.rows()])) == rows
    assert sweep.run(3).scores["validation"]["rmse"] in sweep.sweep.rows()[3].scores
