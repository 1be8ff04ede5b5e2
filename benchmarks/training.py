"""Training speed against FANN, JAX, PyTorch and scikit-learn, in rows a second.

Run: python benchmarks/training.py [--workloads tiny,wide] [--contenders bpviz-1,jax-2].
Each contender runs in a process of its own, held to the number of cores in its name, and trains
from the same weights on the same rows in the same order, in float32. They take turns at training
for half a second, and each one's best turn counts. bpviz's turn is a whole run, with `threads` left
automatic. It is also set against the peers' fastest single epoch, which flatters them on an
unsteady machine.
Pictures are Fashion-MNIST's, or those in the folder that BPVIZ_PICTURES names, such as MNIST's.
"""

import argparse
import importlib
import os
import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from statistics import geometric_mean

from peers.workloads import WORKLOADS, Result, job_for
from tabulating import print_header, print_row

CONTENDERS = (
    "bpviz-1", "bpviz-2", "fann-1", "jax-1", "jax-2", "torch-1", "torch-2",
    "sklearn-1", "sklearn-2",
)  # fmt: skip
SMALL_JOBS = "overhead"
IN_THE_RUNNING = 0.5  # a peer with less of the fastest one's rate is timed only once

Results = dict[str, dict[str, Result]]  # by contender, then workload


def hold_to(cores: int) -> None:
    if hasattr(os, "sched_setaffinity"):  # JAX has no other way to limit its threads
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])


def contend(contender: str, workload: str) -> Result | None:
    library, threads, spec = contender[:-2], int(contender[-1]), WORKLOADS[workload]
    # A few rows give these two nothing to share out, and they are slow to measure.
    if threads > 1 and library in ("torch", "sklearn") and spec.batch <= 10:
        return None
    try:
        return importlib.import_module(f"peers.with_{library}").measure(job_for(spec, threads))
    except ImportError as error:
        print(f"Left out {contender}: {error}", file=sys.stderr)
        return None


def race(workers: dict[str, Executor], workload: str, rounds: int) -> dict[str, Result]:
    """Each contender's best. They take turns, so that all meet the machine in the same moods."""
    best: dict[str, Result] = {}
    for _ in range(rounds):
        for name, worker in workers.items():
            if result := worker.submit(contend, name, workload).result():
                old = best.get(name, result)
                burst = max(old.burst, result.burst)
                best[name] = max(old, result)._replace(start_up=old.start_up, burst=burst)
        peer = max((found.rate for name, found in best.items() if "bpviz" not in name), default=0)
        workers = {
            name: workers[name]
            for name, found in best.items()
            if "bpviz" in name or found.burst > IN_THE_RUNNING * peer
        }
    return best


def run_all(contenders: list[str], workloads: list[str], rounds: int) -> Results:
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":  # let BLAS pick its best kernels
        os.environ.pop(name, None)
    results: Results = {name: {} for name in contenders}
    with ExitStack() as stack:
        workers: dict[str, Executor] = {
            name: stack.enter_context(
                ProcessPoolExecutor(1, get_context("spawn"), hold_to, (int(name[-1]),))
            )
            for name in contenders
        }
        for workload in workloads:
            print(f"Timing {workload}", file=sys.stderr)
            for name, result in race(workers, workload, rounds).items():
                results[name][workload] = result
    return {name: found for name, found in results.items() if found}


def short(rate: float) -> str:
    return f"{rate / 1e6:.3g} M" if rate >= 999_500 else f"{rate / 1e3:.3g} k"


def print_rates(results: Results, workloads: list[str]) -> None:
    ours = [name for name in results if name.startswith("bpviz")]
    peers = [name for name in results if name not in ours]
    compared = ours if peers else []
    titles = [f"{name} / fastest peer" for name in compared]
    titles += [f"{name} / fastest epoch" for name in compared[-1:]]
    print_header("Rows a second", *results, *titles)
    ratios = []
    for workload in workloads:
        rates = {name: found[workload].rate for name, found in results.items() if workload in found}
        fastest = max((rates[name] for name in peers if name in rates), default=float("nan"))
        bursts = [found[workload].burst for found in results.values() if workload in found]
        ratios.append([rates[name] / fastest for name in compared])
        ratios[-1] += [rates[name] / max(bursts) for name in compared[-1:]]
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
    parser.add_argument("--rounds", type=int, default=10, help="default: %(default)s")
    arguments = parser.parse_args()
    chosen = {option: getattr(arguments, option).split(",") for option in known}
    if unknown := [name for key in known for name in chosen[key] if name not in known[key]]:
        parser.error(f"there is no {', '.join(unknown)}; see --help")
    if workloads := [name for name in chosen["workloads"] if name in WORKLOADS]:
        results = run_all(chosen["contenders"], workloads, arguments.rounds)
        for is_main in True, False:
            if group := [name for name in workloads if WORKLOADS[name].main == is_main]:
                print("\nThe main workloads:" if is_main else "\nFurther shapes:")
                print_rates(results, group)
        print_details(results, workloads)
        print("\nWith sigmoid outputs scikit-learn lowers the cross-entropy, so its error differs.")
    if SMALL_JOBS in chosen["workloads"]:
        print_small_jobs()


if __name__ == "__main__":
    main()
