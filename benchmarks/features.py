"""Each job of a user, through Python, the command line and the window, on small and large files.

Run: xvfb-run -s "-screen 0 1440x900x24" python benchmarks/features.py [NAME ...]
A NAME is one of `TABLES` or of `INTERFACES`. The jobs follow one another as they would for a user,
from a messy CSV file and with default settings. A command is a whole process, which opens the
project anew. For the window, the longest time for which it stood still follows in brackets.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from peers.workloads import hourly, timed
from tabulating import print_header, print_row

import bpviz

EXPORTS = ".onnx", ".c", ".xlsx"


def survey(rows, numbers, seed):
    """With an identifier, dates, categories, units and gaps."""
    random = np.random.default_rng(seed)
    x, site = random.normal(size=(rows, numbers)).round(3), random.integers(0, 12, rows)
    frame = pd.DataFrame(np.where(random.random(x.shape) < 0.01, np.nan, x)).add_prefix("sensor ")
    days = pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 1500, rows), "D")
    load = random.uniform(1, 90, rows).round(1)
    y = 3 * np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + site / 4 + load / 30 + random.normal(0, 0.3, rows)
    more = {
        "sample": [f"S{seed}-{row}" for row in range(rows)],
        "taken": days.strftime("%d/%m/%Y"),
        "site": np.array(list("ABCDEFGHJKLM"))[site],
        "load": [f"{kilos} kg" for kilos in load],
        "yield": y.round(3),
    }
    return pd.concat([frame, pd.DataFrame(more)], axis=1)


def series(hours):
    return hourly(hours).round(2).rename_axis("time").reset_index()


TABLES = {
    "small": lambda seed: survey(500, 6, seed),
    "long": lambda seed: survey(200_000, 12, seed),
    "wide": lambda seed: survey(3000, 1000, seed),
    "fortnight": lambda _: series(336),
    "years": lambda _: series(50_000),
}


def through_python(data, fresh, is_series):
    yield "Open", timed(lambda: bpviz.train(data, epochs=0))
    runs = []
    yield "Train", timed(lambda: runs.append(bpviz.train(data)))
    run, project = runs[0], data.with_name("python.bpviz")
    yield "Results", timed(lambda: (run.scores, run.verdict, run.findings))
    yield "Save", timed(lambda: run.save(project))
    yield "Reopen", timed(lambda: bpviz.load(project))
    if is_series:
        yield "Forecast", timed(run.forecast)
    else:
        yield "Predict a file", timed(lambda: run.interval(fresh))
        yield "Score a file", timed(lambda: run.score(fresh))
        yield "Best inputs", timed(lambda: run.optimize("max"))
    for suffix in EXPORTS:
        yield f"Export {suffix}", timed(lambda s=suffix: run.export(project.with_suffix(s)))
    yield "Report", timed(lambda: run.report(project.with_suffix(".html")))
    yield "Step by step", timed(lambda: str(run.explain(1)))
    if not is_series:
        yield "Cross-validate", timed(run.cross_validate)
    yield "Best fit, quick", timed(lambda: bpviz.fit(data, effort="quick"))


def through_commands(data, fresh, is_series):
    project = data.with_name("command.bpviz")

    def command(*words):
        line = [sys.executable, "-m", "bpviz", *map(str, words)]
        return timed(
            lambda: subprocess.run(
                line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
            )
        )

    yield "Open", command("inspect", data)
    yield "Train", command("train", data, "-o", project)
    if is_series:
        yield "Forecast", command("forecast", project)
    else:
        yield "Predict a file", command("predict", project, fresh, "-o", data.with_name("out.csv"))
        yield "Score a file", command("score", project, fresh)
        yield "Best inputs", command("optimize", project, "--aim", "max")
    for suffix in EXPORTS:
        yield f"Export {suffix}", command("export", project, project.with_suffix(suffix))
    yield "Report", command("report", project, project.with_suffix(".html"))
    yield "Step by step", command("explain", project, "--row", 1)
    if not is_series:
        yield "Cross-validate", command("train", data, "--folds", 5)
    yield "Best fit, quick", command("fit", data, "--effort", "quick")


class User:
    """Works a window by its commands and dialogs, and watches it for stalls."""

    def __init__(self, window):
        from PySide6.QtCore import Qt, QTimer

        self.window, self.bench, self.beats = window, window.bench, []
        heart = QTimer(window, interval=4, timerType=Qt.TimerType.PreciseTimer)
        heart.timeout.connect(lambda: self.beats.append(time.perf_counter()))
        heart.start()

    def settle(self):
        from window import wait

        bench, still = self.bench, 0
        while still < 2:
            wait(0.01)
            self.window.tick()
            busy = bench.tasks.busy or bench.playback.training or not bench.is_ready()
            still = 0 if busy else still + 1

    def dialogs(self):
        from PySide6.QtWidgets import QDialog

        return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

    def does(self, *steps):
        """A step is a command's id, a path for the dialog in front, or a function."""
        from PySide6.QtWidgets import QLineEdit

        self.beats[:] = [time.perf_counter()]
        for step in steps:
            if isinstance(step, Path):
                self.dialogs()[-1].findChild(QLineEdit, "fileNameEdit").setText(str(step))
                self.dialogs()[-1].accept()
            else:
                self.window.commands.named[step].trigger() if isinstance(step, str) else step()
            self.settle()
            assert not isinstance(step, Path) or step.exists()
        assert self.bench.state.status.tone != "error", self.bench.state.status.text
        seconds, stall = time.perf_counter() - self.beats[0], np.diff(self.beats).max()
        for dialog in self.dialogs():
            dialog.reject()
        return seconds, stall


def through_window(data, fresh, is_series):
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    from bpviz.export import FORMATS
    from bpviz.gui.app import make_window, tuned_process
    from bpviz.settings import make_settings

    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    user, project = User(window := make_window(None, make_settings())), data.with_name("w.bpviz")

    def panel(name):
        return lambda: window.workspace.bring_forward(name)

    def search():
        panel("best inputs")().form.start.click()

    def choose(suffix):
        user.dialogs()[-1].formats.setCurrentRow(list(FORMATS).index(suffix))
        user.dialogs()[-1].go.click()

    with tuned_process(window):
        user.settle()
        yield "Open", user.does("open", data)
        assert data.name in window.windowTitle()
        yield "Train", user.does("full_speed", "train")
        answers = "Forecast" if is_series else "Try it"
        for title, name in {
            "Results": "results", "Step by step": "stepper", "Data": "data", "Weights": "weights",
            "Inputs": "inputs", "Landscape": "landscape", answers: "try_it",
        }.items():  # fmt: skip
            yield title, user.does(panel(name))
        yield "Save", user.does(panel("network"), "save_as", project)
        yield "Reopen", user.does("open", project)
        if not is_series:
            yield "Predict a file", user.does("predict", fresh)
            yield "Best inputs", user.does("best_inputs", search)
        for suffix in EXPORTS:
            steps = "export", lambda s=suffix: choose(s), project.with_suffix(suffix)
            yield f"Export {suffix}", user.does(*steps)
        yield "Report", user.does("save_report", project.with_suffix(".html"))
        if not is_series:
            yield "Cross-validate", user.does("cross_validate")
        window.bench.fitter.effort = "quick"
        yield "Best fit, quick", user.does("best_fit")
        window.close()


INTERFACES = {"python": through_python, "command": through_commands, "window": through_window}


def cell(found):
    if isinstance(found, tuple):
        return f"{found[0]:.2f} ({1000 * found[1]:.0f} ms)"
    return "" if found is None else f"{found:.2f}"


def main():
    tables, interfaces = (
        [name for name in known if name in sys.argv[1:]] or list(known)
        for known in (TABLES, INTERFACES)
    )
    for place, name in enumerate(["small", *tables]):  # the first only brings in the libraries
        with tempfile.TemporaryDirectory() as folder:
            os.environ["BPVIZ_HOME"] = folder
            paths = Path(folder, "data.csv"), Path(folder, "fresh.csv")
            for seed, path in enumerate(paths):
                (frame := TABLES[name](seed)).to_csv(path, index=False)
            chosen = interfaces if place else ["python"]
            found = [dict(INTERFACES[each](*paths, "time" in frame)) for each in chosen]
        if place:
            print_header(f"Seconds, {len(frame):,} x {frame.shape[1]:,}", *interfaces)
            for title in {title: None for each in found for title in each}:
                print_row([title, *(cell(each.get(title)) for each in found)])


if __name__ == "__main__":
    main()
