"""What each of the kernels' shortcuts gains over the general path, and over any other that could
serve. One that gains under 1.5x on both should go.

Run: python benchmarks/shortcuts.py
"""

import sys
from unittest.mock import patch

import numpy as np
from peers.with_bpviz import measure
from peers.workloads import WORKLOADS, job_for
from tabulating import print_header, print_row

from bpviz.training import trainer
from bpviz.training.shortcuts import Way

WORTHWHILE = 1.5


def instead(way):
    return patch.object(trainer, "way_for", lambda *_: way)


def in_full():
    return patch.multiple(trainer, is_worth_listing=lambda *_: False, HOLLOW=0)


def thinned(job, filled):
    """With all but a share of each picture blank."""
    return job._replace(x=job.x * (np.arange(job.x.shape[1]) % 28 < 28 * filled))


# The shortcut, a workload that it is for, the share of its inputs kept, and how to do without.
CASES = (
    ("fused", "tiny", 1, lambda: instead(Way())),
    ("fused, over direct", "tiny", 1, lambda: instead(Way("direct"))),
    ("shared_layers", "rashid", 1, lambda: instead(Way())),
    ("shared_layers", "wide", 1, lambda: instead(Way())),
    ("shared_layers, over shared_rows", "wide", 1, lambda: instead(Way("shared_rows", 4, 4))),
    ("shared_rows", "ufldl", 1, lambda: instead(Way())),
    ("tiles that pass over zeros", "wide", 0.45, in_full),
    ("lists of filled cells", "wide", 0.15, in_full),
)


def main():
    print_header("Shortcut", "Workload", "Inputs filled", "Gain")
    gains = {}
    for title, name, kept, without in CASES:
        job = job_for(WORKLOADS[name], 0)
        job = thinned(job, kept) if kept < 1 else job
        own = measure(job).rate
        with without():
            gain = own / measure(job).rate
        shortcut = title.partition(",")[0]
        gains[shortcut] = max(gain, gains.get(shortcut, 0))
        print_row([title, job.spec, f"{np.mean(job.x != 0):.0%}", f"{gain:.2f}x"])
    job = job_for(WORKLOADS["rashid"], 0)
    with instead(Way("direct")):
        own = measure(job).rate
    with instead(Way()):
        gains["direct"] = own / measure(job).rate
    print_row(["direct", job.spec, f"{np.mean(job.x != 0):.0%}", f"{gains['direct']:.2f}x"])
    sys.exit(min(gains.values()) < WORTHWHILE)


if __name__ == "__main__":
    main()
