"""Training speed against FANN, JAX, PyTorch and scikit-learn, in rows a second.

Run: python benchmarks/training.py [--workloads tiny,wide] [--contenders bpviz-1,jax-2].
Each contender runs in a process of its own, held to the number of cores in its name, and trains
from the same weights on the same rows in the same order, in float32. A peer's rate is that of its
fastest epoch; bpviz's is that of its fastest whole run of three, with `threads` left automatic.
Pictures are Fashion-MNIST's, or those in the folder that BPVIZ_PICTURES names, such as MNIST's.
"""

import argparse
import importlib
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import geometric_mean

from peers.workloads import WORKLOADS, Result, job_for
from tabulating import print_header, print_row

CONTENDERS = (
    "bpviz-1", "bpviz-2", "fann-1", "jax-1", "jax-2", "torch-1", "torch-2",
    "sklearn-1", "sklearn-2",
)  # fmt: skip
SMALL_JOBS = "overhead"

Results = dict[str, dict[str, Result]]  # by contender, then workload


def contend(contender: str, workloads: list[str]) -> dict[str, Result]:
    library, threads = contender[:-2], int(contender[-1])
    if hasattr(os, "sched_setaffinity"):  # JAX has no other way to limit its threads
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    measure = importlib.import_module(f"peers.with_{library}").measure
    # A few rows give these two nothing to share out, and they are slow to measure.
    idle = threads > 1 and library in ("torch", "sklearn")
    specs = {name: WORKLOADS[name] for name in workloads if not idle or WORKLOADS[name].batch > 10}
    found = {name: measure(job_for(spec, threads)) for name, spec in specs.items()}
    return {name: result for name, result in found.items() if result}


def run_all(contenders: list[str], workloads: list[str]) -> Results:
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":  # let BLAS pick its best kernels
        os.environ.pop(name, None)
    results = {}
    for contender in contenders:
        print(f"Timing {contender}", file=sys.stderr)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            try:
                results[contender] = pool.submit(contend, contender, workloads).result()
            except ImportError as error:
                print(f"Left out {contender}: {error}", file=sys.stderr)
    return results


def short(rate: float) -> str:
    return f"{rate / 1e6:.3g} M" if rate >= 999_500 else f"{rate / 1e3:.3g} k"


def print_rates(results: Results, workloads: list[str]) -> None:
    ours = [name for name in results if name.startswith("bpviz")]
    peers = [name for name in results if name not in ours]
    compared = ours if peers else []
    print_header("Rows a second", *results, *(f"{name} / fastest peer" for name in compared))
    ratios = []
    for workload in workloads:
        rates = {name: found[workload].rate for name, found in results.items() if workload in found}
        fastest = max((rates[name] for name in peers if name in rates), default=float("nan"))
        ratios.append([rates[name] / fastest for name in compared])
        cells = [short(rates[name]) if name in rates else "" for name in results]
        print_row([WORKLOADS[workload], *cells, *(f"{ratio:.2f}x" for ratio in ratios[-1])])
    if compared:
        means = (f"{geometric_mean(column):.2f}x" for column in zip(*ratios, strict=True))
        print_row(["Geometric mean", *[""] * len(results), *means])


def print_details(results: Results, workloads: list[str]) -> None:
    ours = {name: found for name, found in results.items() if name.startswith("bpviz")}
    for title, chosen, cell in (
        ("Error after the same epochs", results, lambda r: f"{r.error:.4f}"),
        ("Seconds to compile or load, not counted", results, lambda r: f"{r.start_up:.2f}"),
        ("Rows a second, whole call", ours, lambda r: short(r.call_rate)),
    ):
        if chosen:
            print_header(title, *chosen)
            for name in workloads:
                cells = (cell(found[name]) if name in found else "" for found in chosen.values())
                print_row([WORKLOADS[name], *cells])


def print_small_jobs() -> None:
    from peers.small_jobs import comparisons

    print_header("Small job; yardstick", "Rows a second", "Yardstick", "Ratio")
    for title, ours, yardstick in comparisons():
        print_row([title, short(ours), short(yardstick), f"{ours / yardstick:.2f}x"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = {"workloads": [*WORKLOADS, SMALL_JOBS], "contenders": list(CONTENDERS)}
    for option, names in known.items():
        parser.add_argument(f"--{option}", default=",".join(names), help="default: %(default)s")
    chosen = {option: text.split(",") for option, text in vars(parser.parse_args()).items()}
    if unknown := [name for key in known for name in chosen[key] if name not in known[key]]:
        parser.error(f"there is no {', '.join(unknown)}; see --help")
    if workloads := [name for name in chosen["workloads"] if name in WORKLOADS]:
        results = run_all(chosen["contenders"], workloads)
        for tuned in True, False:
            if group := [name for name in workloads if WORKLOADS[name].tuned == tuned]:
                print("\nThe main workloads:" if tuned else "\nShapes that bpviz is not tuned to:")
                print_rates(results, group)
        print_details(results, workloads)
        print("\nWith sigmoid outputs scikit-learn lowers the cross-entropy, so its error differs.")
    if SMALL_JOBS in chosen["workloads"]:
        print_small_jobs()


if __name__ == "__main__":
    main()
