"""Remakes the pictures in assets/ from the real window. It needs a display of 1280x720 or more."""

import math
import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from sklearn.datasets import load_wine

from bpviz.gui.app import make_window
from bpviz.gui.capture import write_gif
from bpviz.gui.frames import clean_frame
from bpviz.jobs.opening import new_project
from bpviz.settings import make_settings

ASSETS = Path(__file__).parents[1] / "assets"


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(seconds * 1000), loop.quit)
    loop.exec()


def settle(bench):
    wait(0.3)
    while bench.tasks.busy or bench.playback.training or not bench.is_ready():
        wait(0.1)
    wait(1)


def main():
    wines = load_wine(as_frame=True).frame
    wines["cultivar"] = wines.pop("target").map(dict(enumerate("ABC")))
    wines.rename(columns={"od280/od315_of_diluted_wines": "absorbance ratio"}).rename(
        columns=lambda name: name.replace("_", " ")
    ).to_csv(path := Path(os.environ["BPVIZ_HOME"]) / "wines.csv", index=False)
    window = make_window(new_project(path, make_settings(target="cultivar")), make_settings())
    bench, workspace = window.bench, window.workspace
    window.appearance.choose_theme("light")
    window.resize(1280, 720)
    workspace.reset_layout()
    settle(bench)
    frames = []
    bench.playback.train()
    while bench.playback.training:
        frames.append(clean_frame(workspace, 1000))
        wait(0.2)
    settle(bench)
    write_gif([*frames, clean_frame(workspace, 1000)], ASSETS / "demo.gif")

    window.files.open_preset("mazur")
    settle(bench)
    stepper = workspace.bring_forward("stepper")
    settle(bench)
    stepper.go_to(8)
    settle(bench)
    window.grab().save(str(ASSETS / "step-by-step.png"))

    window.appearance.choose_theme("dark")
    window.files.open_preset("positioning")
    settle(bench)
    bench.playback.set_speed(math.inf)
    bench.playback.train()
    workspace.bring_forward("results")
    settle(bench)
    window.grab().save(str(ASSETS / "results.png"))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["BPVIZ_HOME"] = home
        main()
