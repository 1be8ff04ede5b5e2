"""Everything besides the training loop: starting, scaling, memory, and each operation.

Run on a display: xvfb-run python benchmarks/operations.py [PART ...]
The parts are start, scale, operations, jobs and memory.
`memory` trains in the window for ten minutes, so it runs only when it is named.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from peers.workloads import WORKLOADS, hourly, job_for, timed
from tabulating import print_header, print_row

import bpviz

# Runs the real program, and reports its first painted frame and its first update.
WATCHED = """
import sys, time
from bpviz.gui import app
make_window = app.make_window
def watched(*args):
    window = make_window(*args)
    def look():
        if window.workspace.front().picture.buttons and not window.bench.playback.training:
            print(time.time(), flush=True)
            window.bench.playback.train()
        if window.bench.state.run.latest.seen:
            print(time.time(), flush=True)
            window.close()
    window.clock.timeout.connect(look)
    return window
app.make_window = watched
sys.argv[1:] = []
from bpviz.__main__ import main
main()
"""


def best_of(count, action):
    return min(timed(action) for _ in range(count))


def launch(**environment):
    started = time.time()
    command = [sys.executable, "-c", WATCHED]
    output = subprocess.check_output(command, env=os.environ | environment, text=True)
    return [float(moment) - started for moment in output.split()[:2]]


def start(folder):
    def python(*words):
        return lambda: subprocess.run([sys.executable, *words], capture_output=True, check=True)

    cold, warm = launch(BPVIZ_CACHE=str(folder / "cache")), min(launch() for _ in range(4))
    yardstick = best_of(3, python("-c", "import numpy, numba, pyqtgraph"))
    print_header("Start", "Seconds", "Of importing NumPy, Numba and pyqtgraph")
    for title, seconds in {
        "A drawn window": warm[0],
        "The first update": warm[1],
        "A drawn window, first launch ever": cold[0],
        "The first update, first launch ever": cold[1],
        "`bpviz train example:iris`": best_of(4, python("-m", "bpviz", "train", "example:iris")),
    }.items():
        print_row([title, f"{seconds:.2f}", f"{seconds / yardstick:.1f}x"])


def table(rows):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 12))
    return x, np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + random.normal(0, 0.1, rows)


def as_file(rows, path):
    np.savetxt(path, np.column_stack(rows), "%.5f", ",")
    return path


def scale(folder):
    fixed = {"hidden": "32,32", "batch_size": 64, "stop": "never"}
    few, many = table(100_000), table(1_000_000)
    files = [as_file(rows, folder / f"{len(rows[0])}.csv") for rows in (few, many)]
    print_header("Ten times the", "Seconds", "Then", "Ratio")
    for title, jobs in {
        "Rows of a CSV file, 100,000 to a million, 30 epochs": [(file, 30) for file in files],
        "Rows of arrays, 10,000 to 100,000, 30 epochs": [(table(10_000), 30), (few, 30)],
        "Rows of arrays, 100,000 to a million, 30 epochs": [(few, 30), (many, 30)],
        "The same, with 3 epochs": [(few, 3), (many, 3)],
        "Rows of arrays, a million to ten million, 3 epochs": [(many, 3), (table(10_000_000), 3)],
        "Epochs, 3 to 30 of 100,000 rows": [(few, 3), (few, 30)],
        "Epochs, 100,000 to a million of XOR": [("example:xor", 10**5), ("example:xor", 10**6)],
    }.items():
        small, large = (
            best_of(
                3,
                lambda d=data, e=epochs: bpviz.train(
                    d, epochs=e, **({} if isinstance(d, str) else fixed)
                ),
            )
            for data, epochs in jobs
        )
        print_row([title, f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}x"])


def operations_on(data, settings, folder):
    from bpviz.analysis import importance, landscape, surface, verdict

    def ignore(_):
        pass

    trained = bpviz.train(data, **settings)
    run, model, path = trained.project.current, trained.model, folder / "run.bpviz"
    rows = data if isinstance(data, str) else data[0]
    exports = {
        f"Export {suffix}": lambda suffix=suffix: trained.export(folder / f"out{suffix}")
        for suffix in (".npz", ".json", ".csv", ".onnx", ".c", ".py", ".m", ".xlsx")
    }
    pair = landscape.most_travelled(run)
    actions = {
        "Prepare the data": lambda: bpviz.train(data, **settings | {"epochs": 0}),
        "Predict every row": lambda: trained.predict(rows),
        "Save": lambda: trained.save(path),
        "Open": lambda: bpviz.load(path),
        **exports,
        "Scores": lambda: trained.scores,
        "Verdict": lambda: verdict.verdict(model, run.dataset),
        "Diagnosis": lambda: trained.findings,
        "Importance": lambda: importance.importance(model, run.dataset),
        "Explain a row": lambda: str(trained.explain(1)),
        "Gradient sizes": lambda: landscape.gradient_sizes(run, ignore),
        "Error surface": lambda: surface.error_surface(
            run.problem, run.cursor, pair, ((-2, 2), (-2, 2)), ignore
        ),
        "Report": lambda: trained.report(folder / "report.html"),
    }
    epoch = {"One epoch": trained.seconds / trained.epochs}
    return epoch | {title: best_of(2, action) for title, action in actions.items()}


def operations(folder):
    fashion = job_for(replace(WORKLOADS["wide"], rows=60_000), 1)
    cases = {
        "Iris, 4-6-3": ("example:iris", {}),
        "A million rows of 12, 12-64-64-1": (table(1_000_000), {"epochs": 3}),
        "60,000 pictures, 784-200-10": (
            (np.rint(fashion.x * 255), fashion.labels),
            {"hidden": 200, "epochs": 3},
        ),
    }
    found = [operations_on(data, settings, folder) for data, settings in cases.values()]
    print_header("Milliseconds", *cases)
    for title in found[0]:
        print_row(
            [title, *(f"{1000 * each[title]:,.{int(each[title] < 0.01) * 2}f}" for each in found)]
        )


def jobs(folder):
    """Each as a user first meets it, with nothing remembered."""
    from scipy.io import savemat

    def on_a_table(rows):
        (x, y), more = table(rows), table(rows * 11 // 10)
        savemat(mat := folder / "data.mat", {"P": x.T, "T": y[None]})
        trained = bpviz.train(as_file((x, y), path := folder / "data.csv"), hidden=8, epochs=20)
        as_file((np.vstack([x, more[0][rows:]]), np.append(y, more[1][rows:])), path)
        return {
            "Open a `.mat` file": timed(lambda: bpviz.train(mat, epochs=0)),
            "The report and its folder": timed(lambda: trained.report(folder / "paper.html")),
            "The formula": timed(trained.formula),
            "The best inputs": timed(lambda: trained.optimize("max")),
            "Score a file": timed(lambda: trained.score(path)),
            "Find and score a tenth more rows": timed(trained.changes),
            "Train on an hourly series, and forecast": timed(
                lambda: bpviz.train(hourly(rows)).forecast()
            ),
        }

    found = [on_a_table(rows) for rows in (200, 1000, 10_000, 500_000)][1:]  # the first warms up
    print_header("Seconds, for 12 inputs", "1,000 rows", "10,000", "500,000")
    for title in found[0]:
        print_row([title, *(f"{each[title]:.2g}" for each in found)])


def memory(_):
    import psutil
    from window import ENDLESS, rows_of, wait

    from bpviz.gui.app import make_window, tuned_process
    from bpviz.jobs.opening import new_project
    from bpviz.settings import make_settings

    asked = make_settings(hidden=128, batch_size=64, **ENDLESS)
    window = make_window(new_project(rows_of("wide", 20_000), asked), make_settings())
    print_header("Minute", "Epoch", "History, MB", "Process, MB", "Of the first minute")
    with tuned_process(window):
        window.bench.playback.set_speed(math.inf)
        window.bench.playback.train()
        run, sizes = window.bench.state.run, []
        for minute in range(1, 11):
            wait(60)
            sizes.append(psutil.Process().memory_info().rss / 1e6)
            figures = run.latest.epoch, run.history.nbytes / 1e6, sizes[-1]
            print_row(
                [minute, *(f"{each:,.0f}" for each in figures), f"{sizes[-1] / sizes[0]:.2f}x"]
            )
        window.close()


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BPVIZ_HOME"] = folder
        parts = {part.__name__: part for part in (start, scale, operations, jobs, memory)}
        for name in sys.argv[1:] or list(parts)[:4]:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
