"""How near bpviz comes to what all the cores of this processor can do at all.

Run: python benchmarks/limits.py [WORKLOAD ...]
Batches are bound by arithmetic: the limit is the multiply-adds that a row needs, at the rate of a
product that stays in the first-level cache. Single rows are bound by memory: the limit is reading
the weights of the inputs that are not zero, and then changing them, in a bare loop.
Where bpviz passes over zeros, it does less arithmetic than the limit counts.
Training and the limit are timed in turn, and the figures are medians.
"""

import sys

import numba
import numpy as np
from peers.with_bpviz import measure
from peers.workloads import FILTER_SIDE, FILTERS, SIDE, TIMING_SECONDS, WORKLOADS, job_for, timed
from tabulating import print_header, print_row

from bpviz.kernels.machine.product import compute
from bpviz.kernels.machine.simd import at, lanes, load, store
from bpviz.kernels.machine.tiles import Product
from bpviz.kernels.machine.vectors import add_scaled
from bpviz.kernels.plan import aligned, padded
from bpviz.training.threads import core_count, in_parallel

ROWS, DEPTH, WIDTH, REPEATS = 48, 96, 64, 2000
ROUNDS = 9


@numba.njit(nogil=True)
def products(out, a, b):
    for _ in range(REPEATS):
        left, right = at(b, 0), at(a, 0)
        compute(Product(at(out, 0), left, 0, 1.0, left, right, 1, DEPTH, DEPTH, WIDTH, WIDTH), ROWS)


@numba.njit(nogil=True)
def read_and_change(weights, line, rows):
    w, width = at(weights, 0), len(line)
    for _ in range(REPEATS):
        sums = load(w, 0)
        for row in rows:
            part = load(w, 0)
            for i in range(0, width, lanes(w)):
                part = part + load(w, row * width + i)
            sums = sums + part
        store(at(line, 0), 0, sums)
        for row in rows:
            add_scaled(at(w, row * width), at(line, 0), 0.5, width)


def calls_a_second(kernel, make_arrays):
    """On all the cores at once, and for as long as training is timed."""

    def repeat(arrays):
        kernel(*arrays)
        calls, seconds = 0, 0
        while seconds < TIMING_SECONDS:
            calls, seconds = calls + 1, seconds + timed(lambda: kernel(*arrays))
        return REPEATS * calls / seconds

    return sum(in_parallel(repeat, [make_arrays() for _ in range(core_count())]))


def arithmetic_limit(job):
    spec, sizes = job.spec, (ROWS * WIDTH, ROWS * DEPTH, DEPTH * WIDTH)
    calls = calls_a_second(products, lambda: [aligned(n, np.float32) for n in sizes])
    layers = np.multiply(spec.sizes[:-1], spec.sizes[1:])
    if spec.convolution:
        layers[0] = (SIDE - FILTER_SIDE + 1) ** 2 * FILTER_SIDE**2 * FILTERS
    return calls * ROWS * DEPTH * WIDTH / (3 * layers.sum() - layers[0])


def memory_limit(job):
    inputs, width = job.spec.sizes[0], padded(job.spec.sizes[1])
    typical = np.argsort(np.count_nonzero(job.x, axis=1))[len(job.x) // 2]
    filled, sizes = job.x[typical].nonzero()[0], (inputs * width, width)
    return calls_a_second(read_and_change, lambda: [*(aligned(n, "f") for n in sizes), filled])


def main():
    print_header("Workload", "Rows a second", "Limit", "Of the limit", "Bound by")
    for name in sys.argv[1:] or ["medium", "rashid", "wide", "ufldl", "odd", "large"]:
        job = job_for(spec := WORKLOADS[name], core_count())
        cause = "memory" if spec.batch == 1 else "arithmetic"
        limit = memory_limit if spec.batch == 1 else arithmetic_limit
        rates, limits = np.array([(measure(job).rate, limit(job)) for _ in range(ROUNDS)]).T
        medians = (f"{np.median(each):,.0f}" for each in (rates, limits))
        print_row([spec, *medians, f"{np.median(rates / limits):.0%}", cause])


if __name__ == "__main__":
    main()
