"""Small made-up problems, and ways to compare runs on them."""

import numpy as np

from bpviz.jobs.opening import new_project
from bpviz.settings import make_settings


def quantities(rows=60, inputs=3):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, inputs))
    return x, np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 2 + random.normal(0, 0.05, rows)


def classes(rows=90, inputs=3):
    x, y = quantities(rows, inputs)
    return x, np.array(["low", "middle", "high"])[np.digitize(y, [-0.4, 0.4])]


def project(data=None, **settings):
    return new_project(quantities() if data is None else data, make_settings(**settings))


def start(data=None, **settings):
    return project(data, **settings).current


def weights(run, snapshot=None):
    """W1 row by row, b1, W2, …"""
    return (snapshot or run.latest).weights[run.problem.layout.live]


def bits(snapshot):
    arrays = snapshot.weights, snapshot.optimizer_arrays
    return (
        *(np.nan_to_num(array).tobytes() for array in arrays),
        repr(snapshot.position),
        dict(snapshot.memory),
    )


def assert_same_run(one, other):
    assert bits(one.latest) == bits(other.latest)
    assert bits(one.cursor) == bits(other.cursor)
    assert one.history.curve.tobytes() == other.history.curve.tobytes()
