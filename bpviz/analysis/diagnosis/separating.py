"""Why a perceptron has found no line: there is none, or it has not got there yet."""

import math
import time

import numpy as np

from bpviz.analysis.diagnosis.case import Case
from bpviz.analysis.diagnosis.finding import Finding
from bpviz.data.limits import TINY
from bpviz.data.matrices import dense
from bpviz.engine.inputs import is_sparse
from bpviz.remembering import while_it_lives
from bpviz.training.problem import Problem
from bpviz.training.threads import serial_blas

_ROWS_AT_ONCE, _MOST_SECONDS = 200, 2
_IMPOSSIBLE = 2  # as linprog says it
_LONGER = 10
_MOST_SPARSE_VALUES = 5_000_000


def no_line(case: Case) -> Finding | None:
    if case.now.stopped in (None, "converged"):
        return None
    problem, settings = case.run.problem, case.settings
    rows = problem.coded("train")
    wrong = problem.rows - problem.engine().measure(case.kept.weights, *rows).hits
    if not wrong:
        return None
    evidence = f"The weights in use get {wrong:,} of {problem.rows:,} training rows wrong."
    separable = is_separable(problem)
    if separable and settings.freeze:
        sentence = "A line can separate them, but some weights are frozen."
        return Finding("frozen", sentence, evidence, {"freeze": ()}, "Unfreeze them", 0)
    if separable:
        sentence = "A line can separate them, given more time."
        longer = {"epochs": _LONGER * max(int(case.now.epoch), 1), "stop": "never"}
        return Finding("unfinished", sentence, evidence, longer, "Train for longer", case.now.seen)
    if not settings.bias:
        sentence = "Without a bias, its line has to pass through the origin."
        return Finding("no_biases", sentence, evidence, {"bias": True}, "Turn the bias on")
    sentence = "There may be no such line."
    if separable is not None:
        sentence = "No straight line can separate them."
    hidden = ("8" if problem.rows < TINY else "32",)
    remedy = {"optimizer": "adam", "hidden": hidden, "learning_rate": None, "epochs": None}
    return Finding("not_separable", sentence, evidence, remedy, "Add a hidden layer")


@while_it_lives
def is_separable(problem: Problem) -> bool | None:
    """Whether some weights put every training row on its own side; None if that takes too long.
    A linear program places a line for some rows, and those that it gets most wrong are added."""
    from scipy.optimize import linprog

    (x, t), bias = problem.coded("train"), problem.architecture.bias
    if math.prod(x.shape) > _MOST_SPARSE_VALUES and is_sparse(x):
        return None
    x = dense(x)
    if bias:
        x = np.column_stack([x - x.mean(axis=0), np.ones(len(x))])
    sizes = np.abs(x).max(axis=0)
    sided = (2 * t - 1) * x / np.where(sizes > 0, sizes, 1)
    # A sum of 0 answers 0, which only matters where no bias can shift it.
    margins = np.ones(len(x)) if bias else t[:, 0].astype(float)
    picks, deadline = problem.sample("train", _ROWS_AT_ONCE), time.perf_counter() + _MOST_SECONDS
    while (seconds := deadline - time.perf_counter()) > 0:
        line = linprog(
            np.zeros(x.shape[1]), -sided[picks], -margins[picks], bounds=(None, None),
            options={"time_limit": seconds},
        )  # fmt: skip
        if not line.success:
            return False if line.status == _IMPOSSIBLE else None
        with serial_blas():
            short = margins - sided @ line.x
        worst = np.argsort(-short)[: min(np.count_nonzero(short > 1e-3), _ROWS_AT_ONCE)]
        if not len(worst):
            return True
        picks = np.append(picks, worst)
    return None
