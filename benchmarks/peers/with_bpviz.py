"""bpviz through `bpviz.train`, error curve and history included."""

import math
import time

import numpy as np

import bpviz
from peers.workloads import (
    FILTER_SIDE,
    FILTERS,
    MOMENTUM,
    POOL,
    SIDE,
    TIMING_SECONDS,
    Job,
    Result,
    timed,
)


def measure(job: Job) -> Result:
    spec, first = job.spec, np.concatenate([part.ravel() for pair in job.layers for part in pair])
    hidden = f"conv{FILTERS}x{FILTER_SIDE},meanpool{POOL}" if spec.convolution else spec.sizes[1:-1]
    settings = {
        "task": "classify", "validation": 0, "test": 0, "scaling": "none", "sentinels": "keep",
        "use": f"1-{spec.sizes[0]}", "image": f"{SIDE}x{SIDE}" if spec.pictures else "none",
        "target_coding": "one_hot", "hidden": hidden, "activation": spec.activation,
        "output_activation": "softmax" if spec.softmax else "sigmoid", "dtype": "float32",
        "loss": "cross_entropy" if spec.softmax else "squared", "optimizer": spec.optimizer,
        "learning_rate": spec.rate, "momentum": MOMENTUM, "batch_size": spec.batch,
        "weight_decay": 0, "schedule": "constant", "stop": "never", "shuffle": False,
    }  # fmt: skip
    start_up = timed(lambda: bpviz.train(preset="xor", epochs=0, dtype="float32"))
    data = job.x, job.labels
    same = bpviz.train(data, initial_weights=first.tolist(), epochs=spec.epochs, **settings)
    error = job.error(same.model.network.outputs(job.x))
    epochs = math.ceil(spec.epochs * max(TIMING_SECONDS / same.seconds, 1))
    started, rows = time.perf_counter(), spec.rows * epochs
    seconds = bpviz.train(data, epochs=epochs, **settings).seconds
    return Result(rows / seconds, start_up, error, rows / (time.perf_counter() - started))
