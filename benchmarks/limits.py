"""How near bpviz comes to what all the cores of this processor can do at all.

Run: python benchmarks/limits.py [WORKLOAD ...]
Batches are bound by arithmetic: the limit is the multiply-adds that a row needs, at the rate of a
product that stays in the first-level cache. Single rows are bound by memory: the limit is reading
the weights of the inputs that are not zero, and then changing them, in a bare loop.
Where bpviz passes over zeros, it does less arithmetic than the limit counts.
"""

import sys

import numba
import numpy as np
from peers.with_bpviz import measure
from peers.workloads import FILTER_SIDE, FILTERS, SIDE, WORKLOADS, job_for, timed
from tabulating import print_header, print_row

from bpviz.kernels.machine.product import compute
from bpviz.kernels.machine.simd import at, lanes, load, store
from bpviz.kernels.machine.tiles import Product
from bpviz.kernels.machine.vectors import add_scaled
from bpviz.kernels.plan import aligned
from bpviz.training.threads import core_count

ROWS, DEPTH, WIDTH, REPEATS = 48, 96, 64, 2000


@numba.njit
def products(out, a, b):
    for _ in range(REPEATS):
        left, right = at(b, 0), at(a, 0)
        compute(Product(at(out, 0), left, 0, 1.0, left, right, 1, DEPTH, DEPTH, WIDTH, WIDTH), ROWS)


@numba.njit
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


def arithmetic_limit(spec):
    arrays = [aligned(n, np.float32) for n in (ROWS * WIDTH, ROWS * DEPTH, DEPTH * WIDTH)]
    peak = REPEATS * ROWS * DEPTH * WIDTH / min(timed(lambda: products(*arrays)) for _ in range(20))
    layers = np.multiply(spec.sizes[:-1], spec.sizes[1:])
    if spec.convolution:
        layers[0] = (SIDE - FILTER_SIDE + 1) ** 2 * FILTER_SIDE**2 * FILTERS
    return peak / (3 * layers.sum() - layers[0]), f"arithmetic, {2 * peak / 1e9:.0f} GFLOP/s a core"


def memory_limit(job):
    inputs, width = job.spec.sizes[0], -(-job.spec.sizes[1] // 16) * 16
    typical = np.argsort(np.count_nonzero(job.x, axis=1))[len(job.x) // 2]
    arrays = (
        aligned(inputs * width, np.float32),
        aligned(width, np.float32),
        job.x[typical].nonzero()[0],
    )
    return REPEATS / min(timed(lambda: read_and_change(*arrays)) for _ in range(20)), "memory"


def main():
    print_header("Workload", "Rows a second", "Limit", "Of the limit", "Bound by")
    for name in sys.argv[1:] or ["rashid", "wide", "ufldl", "odd", "large"]:
        job = job_for(spec := WORKLOADS[name], core_count())
        limit, cause = memory_limit(job) if spec.batch == 1 else arithmetic_limit(spec)
        rate, limit = measure(job).rate, limit * job.threads
        print_row([spec, f"{rate:,.0f}", f"{limit:,.0f}", f"{rate / limit:.0%}", cause])


if __name__ == "__main__":
    main()
