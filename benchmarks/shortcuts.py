"""What each of the kernels' shortcuts gains over the general path, and over any other that could
serve. One that gains under 1.5x on both should go.

Run: python benchmarks/shortcuts.py
"""

import sys
from unittest.mock import patch

from peers.with_bpviz import measure
from peers.workloads import WORKLOADS, job_for
from tabulating import print_header, print_row

WORTHWHILE = 1.5
GENERAL = ("none", 1)
# The shortcut and its threads, a workload that it is for, and any other shortcut that could serve.
CASES = (
    (("fused", 1), "tiny", ("direct", 1)),
    (("direct", 1), "rashid", None),
    (("shared_rows", 2), "ufldl", None),
    (("shared_inputs", 2), "wide", ("shared_rows", 2)),
)


def rate(job, way):
    with patch("bpviz.training.recipe.shortcut_for", lambda *_: way):
        return max(measure(job).rate for _ in range(2))


def main():
    print_header("Shortcut", "Workload", "Gain", "Over the next best shortcut")
    gains = []
    for way, name, other in CASES:
        job = job_for(WORKLOADS[name], way[1])
        own = rate(job, way)
        gain, lead = own / rate(job, GENERAL), own / rate(job, other) if other else 0
        gains.append(max(gain, lead))
        print_row(
            [way[0], job.spec, f"{gain:.2f}x", f"{lead:.2f}x over {other[0]}" if other else ""]
        )
    job, direct = job_for(WORKLOADS["rashid"], 1), ("direct", 1)
    gains.append(rate(job, direct) / rate(job._replace(x=job.x + 1e-6), direct))
    print_row(["passing over zeros", job.spec, f"{gains[-1]:.2f}x", ""])
    sys.exit(min(gains) < WORTHWHILE)


if __name__ == "__main__":
    main()
