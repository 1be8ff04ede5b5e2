"""Work every feature of an installed copy, to show that nothing it needs was left out.

INSTALLED\\runtime\\python.exe trial.py FOLDER
"""

import contextlib
import io
import math
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

STARTED = time.perf_counter()
INSTALLED = Path(sys.executable).parents[1]
CASES = Path(__file__).resolve().parents[2] / "tests" / "cases"
_PATIENCE_SECONDS = 240

# With the file that each must leave, if any.
_COMMANDS = {
    "inspect cases/time_header.xlsx": "",
    "inspect cases/two_row_header.ods": "",
    "inspect cases/german_train.csv": "",
    "train lab.mat --epochs 5 -o lab.bpviz": "lab.bpviz",
    "train example:iris --hidden 4 --epochs 30 -o iris.bpviz": "iris.bpviz",
    "train example:digits --hidden conv4x3,meanpool2,8 --epochs 2 -o digits.bpviz": "digits.bpviz",
    "train example:hills --hidden 4 --optimizer lm --epochs 20 -o hills.bpviz": "hills.bpviz",
    "train example:chaos --horizon 6 --epochs 5 -o chaos.bpviz": "chaos.bpviz",
    "forecast chaos.bpviz -o ahead.csv": "ahead.csv",
    "predict iris.bpviz example:iris -o answers.csv": "answers.csv",
    "score iris.bpviz example:iris": "",
    "update lab.bpviz": "",
    "explain iris.bpviz --row 3": "",
    "practice example:mazur": "",
    "formula hills.bpviz --latex": "",
    "numpy iris.bpviz -o by_numpy.py": "by_numpy.py",
    "optimize hills.bpviz --aim max": "",
    "sweep example:moons --vary hidden=2,4 --seeds 2 --epochs 5": "",
    "fit example:iris --effort quick -o best.bpviz": "best.bpviz",
    "distil best.bpviz --hidden 4 -o small.bpviz": "small.bpviz",
    "report hills.bpviz hills.html": "hills.html",
    "report digits.bpviz digits.html": "digits.html",
    "worksheet --variants 2 -o exam": "exam",
}


def require(condition: object, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)


def work_the_window(window: Any) -> Iterator[Callable[[], object]]:
    """Each yield is something to wait for."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    from bpviz.gui import capture
    from bpviz.gui.dialogs.help_pages import ManualDialog, manual_pages
    from bpviz.gui.panels import PANELS
    from bpviz.teaching.lessons import built_in

    bench, workspace, commands = window.bench, window.workspace, window.commands.named

    def idle() -> bool:
        return not (bench.tasks.busy or bench.playback.training or bench.lessons.playing)

    window.activateWindow()
    yield window.isActiveWindow
    pressed, worked = time.perf_counter(), time.process_time()
    QTest.keyClick(workspace, Qt.Key.Key_Space)
    yield lambda: bench.warmup.compiling or bench.state.run.latest.seen
    require(not bench.warmup.compiling, "The installer left the kernels to be compiled.")
    waited, worked = time.perf_counter() - pressed, time.process_time() - worked
    print(f"The window opened in {pressed - STARTED:.1f} s.")
    print(f"Space, pressed at once, trained in {waited:.1f} s ({worked:.1f} s of processor time).")
    bench.playback.set_speed(math.inf)
    yield idle

    for panel_id in [kind.id for kind in PANELS]:
        panel = workspace.bring_forward(panel_id)
        yield idle
        for suffix in ".png", ".svg":
            capture.save_picture(panel, Path(panel_id + suffix))
            yield Path(panel_id + suffix).exists
    capture.write_gif([capture.rgb_frame(window, 400)] * 2, Path("window.gif"))
    commands["manual"].trigger()
    manual = window.findChild(ManualDialog)
    require(len(manual_pages()) > 10 and manual.text.toPlainText(), "The manual is missing.")
    manual.close()

    require(built_in(), "The lessons are missing.")
    window.files.teaching.open_lesson(next(iter(built_in().values())))
    yield idle
    while bench.lessons.index + 1 < len(bench.lessons.lesson.steps):
        commands["lesson_forward"].trigger()
        bench.playback.set_speed(math.inf)
        yield idle
    require(not bench.lessons.fault, f"The lesson failed: {bench.lessons.fault}")
    print(f"{len(PANELS)} panels drew as PNG and SVG; the manual and a lesson worked.")


def try_the_window() -> None:
    from PySide6.QtCore import QEventLoop, QTimer

    from bpviz.gui.app import make_window, tuned_process
    from bpviz.settings import make_settings

    window, loop = make_window(None, make_settings()), QEventLoop()
    faults: list[BaseException] = []
    with tuned_process(window):
        sys.excepthook = lambda kind, error, trace: faults.append(error)
        for met in work_the_window(window):
            deadline = time.perf_counter() + _PATIENCE_SECONDS
            for turn in range(sys.maxsize):
                QTimer.singleShot(20, loop.quit)
                loop.exec()
                if faults:
                    raise faults[0]
                require(window.bench.state.status.tone != "error", window.bench.state.status.text)
                require(time.perf_counter() < deadline, f"Waited too long for {met}.")
                if turn > 1 and met():
                    break
    window.close()


def try_the_commands() -> None:
    import numpy as np
    import scipy.io

    from bpviz.cli.program import program, run
    from bpviz.export import FORMATS
    from bpviz.training.optimizers import OPTIMIZERS

    inputs = np.random.default_rng(0).normal(size=(3, 60))
    scipy.io.savemat("lab.mat", {"P": inputs, "T": np.tanh(inputs.sum(0, keepdims=True))})
    lines = _COMMANDS | {f"export iris.bpviz net{end}": f"net{end}" for end in FORMATS}
    for name in OPTIMIZERS:
        data = "example:and" if name == "perceptron" else "example:sine"
        lines[f"train {data} --optimizer {name} --epochs 3 -o method.bpviz"] = "method.bpviz"
    untried = set(program.commands) - {"open"} - {line.split()[0] for line in lines}
    require(not untried, f"Add these commands to the trial: {untried}")
    sys.stdin = io.StringIO("?\nq\n")
    for line, made in lines.items():
        words = [word.replace("cases/", f"{CASES}/") for word in shlex.split(line)]
        with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
            status = run(words)
        require(status == 0 and Path(made).exists(), f"bpviz {line}\n{said.getvalue()}")
    print(f"{len(lines)} commands worked.")


def try_the_launcher() -> None:
    """Another Python's variables must not disturb it."""
    command = [str(INSTALLED / "bin" / "bpviz.exe"), "explain", "iris.bpviz"]
    foreign = os.environ | {"PYTHONHOME": str(Path.cwd())}
    done = subprocess.run(command, capture_output=True, input=b"", env=foreign)
    require("−" in done.stdout.decode() and not done.stderr, f"bpviz.exe said {done.stderr!r}")
    print("bpviz.exe worked.")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[1])
    os.environ["BPVIZ_HOME"] = str(Path("home").absolute())
    try_the_window()
    try_the_commands()
    try_the_launcher()
