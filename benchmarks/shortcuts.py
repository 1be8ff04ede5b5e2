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
from bpviz.training.shortcuts import way_for

WORTHWHILE, ROUNDS = 1.5, 5
PLAIN = {"shortcut": "none", "parts": 1, "threads": 1, "cut": 0}
DIRECT = PLAIN | {"shortcut": "direct"}
BY_ROWS = PLAIN | {"shortcut": "shared_rows", "parts": 2, "threads": 2}
UNCUT = {"parts": 1, "threads": 8, "cut": 0}
IN_FULL = {"listed": False, "hollow": False}


def rate(job, changes):
    with patch.object(trainer, "way_for", lambda *given: way_for(*given)._replace(**changes)):
        return measure(job).rate


def thinned(job, filled):
    """With all but a share of each picture blank."""
    return job._replace(x=job.x * (np.arange(job.x.shape[1]) % 28 < 28 * filled))


# The shortcut, a workload that it is for, the share of its inputs kept, and the Way's changes with
# it and without it.
CASES = (
    ("fused", "tiny", 1, {}, PLAIN),
    ("fused, over direct", "tiny", 1, {}, DIRECT),
    ("direct", "rashid", 1, DIRECT, PLAIN),
    ("shared_layers", "large", 1, {}, PLAIN),
    ("cut layer, the first", "wide", 1, {}, PLAIN),
    ("cut layer, the first, over shared_rows", "wide", 1, {}, BY_ROWS),
    ("cut layer, the second", "odd", 1, {}, DIRECT),
    ("cut layer, the second, over none cut", "odd", 1, {}, UNCUT),
    ("shared_rows", "ufldl", 1, {}, PLAIN),
    ("tiles that pass over zeros", "wide", 0.45, {}, IN_FULL),
    ("lists of filled cells", "wide", 0.15, {}, IN_FULL),
)


def main():
    print_header("Shortcut", "Workload", "Inputs filled", "Gain")
    gains = {}
    for title, name, kept, own, other in CASES:
        job = job_for(WORKLOADS[name], 0)
        job = thinned(job, kept) if kept < 1 else job
        gain = np.median([rate(job, own) / rate(job, other) for _ in range(ROUNDS)])
        shortcut = title.partition(",")[0]
        gains[shortcut] = max(gain, gains.get(shortcut, 0))
        print_row([title, job.spec, f"{np.mean(job.x != 0):.0%}", f"{gain:.2f}x"])
    sys.exit(min(gains.values()) < WORTHWHILE)


if __name__ == "__main__":
    main()
