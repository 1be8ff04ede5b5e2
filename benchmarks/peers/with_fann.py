"""FANN's float build, through ctypes. It does only per-sample descent on the squared error."""

import ctypes
import ctypes.util
import re
import tempfile
from ctypes import c_float, c_uint, c_void_p
from pathlib import Path

import numpy as np

from peers.workloads import Job, Result, by_epochs

INCREMENTAL, SIGMOID, LINEAR_ERROR = 0, 3, 0


def network(fann: ctypes.CDLL, job: Job) -> c_void_p:
    """Its setters take time in the square of the weights, so those go in through a saved file."""
    fann.fann_create_standard_array.restype = fann.fann_create_from_file.restype = c_void_p
    sizes = (c_uint * len(job.spec.sizes))(*job.spec.sizes)
    blank = c_void_p(fann.fann_create_standard_array(len(sizes), sizes))
    weights = iter(np.concatenate([np.c_[w, b].ravel() for w, b in job.layers]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "first.net")
        fann.fann_save(blank, bytes(path))
        path.write_text(
            re.sub(r"\((\d+), [^,)]+\)", lambda m: f"({m[1]}, {next(weights)})", path.read_text())
        )
        net = c_void_p(fann.fann_create_from_file(bytes(path)))
    fann.fann_set_training_algorithm(net, INCREMENTAL)
    fann.fann_set_train_error_function(net, LINEAR_ERROR)
    fann.fann_set_learning_rate(net, c_float(job.spec.rate))
    # Its default is a piecewise-linear stand-in; the default steepness gives the usual sigmoid.
    fann.fann_set_activation_function_hidden(net, SIGMOID)
    fann.fann_set_activation_function_output(net, SIGMOID)
    return net


def training_data(fann: ctypes.CDLL, x: np.ndarray, targets: np.ndarray) -> c_void_p:
    @ctypes.CFUNCTYPE(None, c_uint, c_uint, c_uint, c_void_p, c_void_p)
    def fill(row: int, _: int, __: int, inputs: int, outputs: int) -> None:
        for address, values in (inputs, x[row]), (outputs, targets[row]):
            ctypes.memmove(address, values.tobytes(), values.nbytes)

    fann.fann_create_train_from_callback.restype = c_void_p
    return c_void_p(fann.fann_create_train_from_callback(*x.shape, targets.shape[1], fill))


def measure(job: Job) -> Result | None:
    spec = job.spec
    if (spec.batch, spec.optimizer, spec.activation, spec.softmax) != (1, "sgd", "sigmoid", False):
        return None
    if not (library := ctypes.util.find_library("floatfann")):
        raise ImportError("libfloatfann is missing; on Debian, install libfann-dev")
    fann = ctypes.CDLL(library)
    fann.fann_run.restype = ctypes.POINTER(c_float)
    net, data = network(fann, job), training_data(fann, job.x, job.targets)
    return by_epochs(
        job,
        lambda: fann.fann_train_epoch(net, data),
        lambda: np.array([fann.fann_run(net, row.ctypes)[: spec.sizes[-1]] for row in job.x]),
    )
