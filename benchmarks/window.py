"""The window while it trains at full speed, with each panel in front in turn.

Run on a display: xvfb-run -s "-screen 0 1440x900x24" python benchmarks/window.py [NAME ...]
A NAME is one of `CASES` or the id of a panel.
A frame is one turn of the window's clock, with all the painting that it causes. Training speed
is set against the same run with the window idle, measured just before.
"""

import math
import os
import sys
import tempfile
import time
from dataclasses import replace

import numpy as np
from peers.workloads import WORKLOADS, hourly, job_for
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QAbstractButton
from tabulating import print_header, print_row

from bpviz.gui.app import make_window, tuned_process
from bpviz.gui.panels import PANELS
from bpviz.gui.widgets.basics import Segments
from bpviz.jobs.opening import new_project
from bpviz.settings import make_settings

SECONDS = 3.0
ENDLESS = {"epochs": 10**9, "stop": "never", "schedule": "constant"}


def rows_of(name, rows):
    job = job_for(replace(WORKLOADS[name], rows=rows), 1)
    return job.x, job.labels


CASES = {
    "spirals": lambda: ("example:spirals", {}),
    "12-64-64-3": lambda: (rows_of("medium", 16_000), {"hidden": "64,64", "batch_size": 32}),
    "784-200-10": lambda: (rows_of("rashid", 20_000), {"preset": "rashid"}),
    "convolution": lambda: (rows_of("ufldl", 20_000), {"preset": "ufldl", "learning_rate": 0.01}),
    "series": lambda: (hourly(10_000), {}),
    "million": lambda: (rows_of("medium", 1_000_000), {}),
}


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(seconds * 1000), loop.quit)
    loop.exec()


def settle(bench):
    wait(0.1)
    while bench.tasks.busy or not bench.is_ready():
        wait(0.05)


def headless_rate(run):
    copy = run.branch(run.latest, "")
    copy.advance(copy.rows_in(0.1))
    seen, started = copy.latest.seen, time.perf_counter()
    copy.train(lambda: time.perf_counter() > started + SECONDS / 2)
    return (copy.latest.seen - seen) / (time.perf_counter() - started)


def pages_of(window, kind):
    """Brings each page of a panel to the front in turn, and yields its name."""
    pages = getattr(window.workspace.bring_forward(kind.id), "page", None)
    if not isinstance(pages, Segments):
        yield kind.title
        return
    buttons = pages.findChildren(QAbstractButton)
    for button in buttons:
        button.click()
        yield f"{kind.title}: {button.text()}"
    buttons[0].click()


def while_training(window):
    """Frames a second, the 99th-percentile frame in ms, and rows a second."""
    run, ticks = window.bench.state.run, []
    wait(0.7)
    connection = window.clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    seen = run.latest.seen
    wait(SECONDS)
    window.clock.disconnect(connection)
    span = ticks[-1] - ticks[0]
    slow = 1000 * np.percentile(np.diff(ticks), 99)
    return (len(ticks) - 1) / span, slow, (run.latest.seen - seen) / span


def slowest_redraw(window, panel_id, moves):
    """The longest time in ms from a move to the repainted front panel."""
    panel, times = window.workspace.bring_forward(panel_id), []
    settle(window.bench)
    for move in moves(panel):
        started = time.perf_counter()
        move()
        window.tick()
        while panel.busy:
            time.sleep(0.0005)
            window.tick()
        window.repaint()
        times.append(time.perf_counter() - started)
        settle(window.bench)
    return f"{1000 * max(times):.0f}"


def measure(name, kinds):
    data, settings = CASES[name]()
    window = make_window(new_project(data, make_settings(**settings | ENDLESS)), make_settings())
    bench, seek = window.bench, window.bench.playback.seek
    with tuned_process(window):
        settle(bench)
        alone = headless_rate(bench.state.run)
        bench.playback.set_speed(math.inf)
        bench.playback.train()
        for kind in kinds:
            for page in pages_of(window, kind):
                frames, slow, rate = while_training(window)
                print_row([name, page, f"{frames:.0f}", f"{slow:.0f}", f"{rate / alone:.0%}"])
        bench.playback.pause()
        moments = np.linspace(0.05, 0.95, 12) * bench.state.run.latest.seen
        step = slowest_redraw(window, "stepper", lambda p: [lambda: p.step(1)] * 12)
        scrub = slowest_redraw(window, "network", lambda _: [lambda m=m: seek(m) for m in moments])
        wait(6)  # past the autosave
        before = time.process_time()
        wait(SECONDS)
        idle = (time.process_time() - before) / SECONDS
        window.close()
    return [name, step, scrub, f"{idle:.1%}"]


def sweep():
    """72 combinations and 3 seeds on two spirals, started from the panel."""
    window, ticks = make_window(None, make_settings()), []
    with tuned_process(window):
        panel = window.workspace.bring_forward("sweep")
        settle(window.bench)
        panel.vary.setText(
            "hidden=4,8,16,8-8,16-16,32-32 activation=tanh,relu,sigmoid "
            "learning_rate=0.003,0.01,0.03,1e6"
        )
        window.clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
        panel.start.click()
        settle(window.bench)
        window.close()
    span = ticks[-1] - ticks[0]
    print_header("Sweep runs", "Seconds", "Frames/s")
    print_row([panel.sweep.done, f"{span:.1f}", f"{len(ticks) / span:.0f}"])


def main():
    names = [word for word in sys.argv[1:] if word in CASES] or list(CASES)
    kinds = [kind for kind in PANELS if kind.area == "main" or kind.id == "runs"]
    kinds = [kind for kind in kinds if kind.id in sys.argv[1:]] or kinds
    with tempfile.TemporaryDirectory() as home:
        os.environ["BPVIZ_HOME"] = home
        print_header("Network", "Panel", "Frames/s", "99th percentile, ms", "Of headless speed")
        paused = [measure(name, kinds) for name in names]
        sweep()
    print_header("Network", "Slowest step, ms", "Slowest scrub, ms", "Paused, of a core")
    for row in paused:
        print_row(row)


if __name__ == "__main__":
    main()
