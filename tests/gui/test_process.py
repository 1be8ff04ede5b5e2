"""The window as a whole process: killed, closed in mid-run, and on unfriendly systems."""

import os
import subprocess
import sys
import time

import pytest

import bpviz
from bpviz.project.autosave import leftovers

# Runs the real entry point, with `script` called once the window is up.
HARNESS = """
import math, sys
from PySide6.QtCore import QTimer
from bpviz.gui import app
from bpviz.workbench import storage

storage._AUTOSAVE_SECONDS = 0.05
make_window = app.make_window

def rigged(*args):
    window = make_window(*args)
    window.timer = QTimer(window, interval=20, timeout=lambda: script(window, window.bench))
    window.timer.start()
    window.closed.connect(window.timer.stop)  # Windows may fire it once more
    return window

{script}

app.make_window = rigged
sys.exit(app.launch(None, app.make_settings(epochs=10**8, stop="never")))
"""


def launch(script, **environment):
    code = HARNESS.format(script=script)
    return subprocess.Popen(
        [sys.executable, "-c", code], env=os.environ | environment, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.PIPE,
    )  # fmt: skip


def complaints(text):
    return [line for line in text.splitlines() if "This plugin does not support" not in line]


def test_closing_in_mid_run_exits_cleanly_and_leaves_the_work(tmp_path):
    process = launch("""
def script(window, bench):
    if not bench.playback.training:
        bench.playback.set_speed(math.inf)
        bench.playback.train()
    elif bench.state.run.latest.epoch > 50:
        window.close()
""")
    _, errors = process.communicate(timeout=120)
    assert (process.returncode, complaints(errors)) == (0, [])
    (left,) = leftovers(tmp_path / "bpviz-home" / "autosave")
    assert left.load().current.latest.epoch > 50


@pytest.mark.parametrize("delay", [0.0, 0.013, 0.029])
def test_a_kill_while_training_and_saving_loses_neither_file(tmp_path, delay):
    path = tmp_path / "我的 work" / "run.bpviz"
    path.parent.mkdir()
    process = launch(f"""
from pathlib import Path
def script(window, bench):
    if not bench.playback.training:
        bench.playback.set_speed(math.inf)
        bench.playback.train()
    elif bench.state.run.latest.epoch > 1:
        bench.storage.save(Path({str(path)!r}))
        if bench.state.path and bench.state.run.latest.epoch > 20_000:
            print(flush=True)
""")
    process.stdout.readline()
    time.sleep(delay)
    process.kill()
    process.communicate()
    assert bpviz.load(path).epochs > 0
    (left,) = leftovers(tmp_path / "bpviz-home" / "autosave")
    assert left.load().current.latest.epoch > 0


def test_a_first_launch_with_no_usable_cache_draws_at_once_and_then_trains(tmp_path):
    (tmp_path / "a file").touch()
    process = launch(
        """
frames = []
def script(window, bench):
    if bench.warmup.compiling and not bench.is_ready():
        frames.append(window.status.text.words)
    if bench.state.run.latest.epoch > 1:
        print(len(frames), frames[-1])
        window.close()
    elif not bench.playback.training:
        bench.playback.train()
""",
        BPVIZ_CACHE=str(tmp_path / "a file" / "cache"),
    )
    output, errors = process.communicate(timeout=150)
    assert (process.returncode, complaints(errors)) == (0, [])
    frames, status = output.split(maxsplit=1)
    assert int(frames) > 10
    assert "Compiling" in status


def test_a_file_from_finder_opens_and_pythons_own_arguments_do_not(plants):
    process = launch(f"""
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
names = [sys.executable, {str(plants)!r}]
def script(window, bench):
    while names:
        QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(names.pop()))
    if bench.state.project.source.table.name == "plants.csv":
        window.end()
""")
    try:
        _, errors = process.communicate(timeout=60)
    finally:
        process.kill()
    assert (process.returncode, complaints(errors)) == (0, [])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":987", "WAYLAND_DISPLAY": "bpviz-gone"}])
def test_without_a_display_it_says_what_to_do(display):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    result = subprocess.run(
        [sys.executable, "-m", "bpviz"], env=environment | display, capture_output=True, text=True
    )
    assert result.returncode == 2
    assert "bpviz train FILE" in result.stderr or "system libraries" in result.stderr
    assert "Traceback" not in result.stderr
