"""Accuracy with no settings, against scikit-learn's MLPClassifier on the same test rows.

Run: python benchmarks/accuracy.py [FOLDER] [--seeds 30] [--cache FOLDER]. The folder holds data
files and a MANIFEST.tsv that gives each one's rows, target and task. scikit-learn gets bpviz's
coded columns, standardised, and trains on the validation rows as well as the training rows.
"""

import argparse
import csv
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import joblib
import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tabulating import print_header, print_row
from threadpoolctl import threadpool_limits

import bpviz

FEWEST_ROWS = 101
MEAN_SHORTFALL, WORST_SHORTFALL = 0.5, 2.0  # in points of accuracy


def classification_files(folder: Path) -> Iterator[tuple[Path, str]]:
    with (folder / "MANIFEST.tsv").open(encoding="utf-8") as file:
        for entry in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if entry["task"] != "regression" and int(entry["rows"]) >= FEWEST_ROWS:
                yield folder / entry["file"], entry["target"]


def peer_predictions(x: np.ndarray, y: np.ndarray, unseen: np.ndarray, seed: int) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        model = make_pipeline(StandardScaler(), MLPClassifier(random_state=seed))
        return model.fit(x, y).predict(unseen)


def compare(path: Path, target: str, seed: int, peer: Callable) -> tuple[float, float]:
    run = bpviz.train(path, target=target, task="classify", seed=seed)
    data, known = run.project.current.dataset, ("train", "validation")
    x, y = (np.concatenate([get(split) for split in known]) for get in (data.inputs, data.actual))
    theirs = np.mean(peer(x, y, data.inputs("test"), seed) == data.actual("test"))
    return 100 * run.scores["test"]["accuracy"], 100 * theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).parents[2] / "shared" / "files"
    parser.add_argument("folder", nargs="?", type=Path, default=default)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--cache", help="a folder in which to keep scikit-learn's answers")
    options = parser.parse_args()
    peer = joblib.Memory(options.cache, verbose=0).cache(peer_predictions)
    print_header("File", "bpviz, %", "scikit-learn, %", "Difference")
    leads = []
    for path, target in classification_files(options.folder):
        try:
            pairs = [compare(path, target, seed, peer) for seed in range(options.seeds)]
        except bpviz.InputError as error:
            print(f"Left out: {error}", file=sys.stderr)
            continue
        ours, theirs = np.mean(pairs, axis=0)
        leads.append(ours - theirs)
        print_row([path.name, f"{ours:.2f}", f"{theirs:.2f}", f"{leads[-1]:+.2f}"])
    print_row(["Mean", "", "", f"{np.mean(leads):+.2f}"])
    return int(np.mean(leads) < -MEAN_SHORTFALL or min(leads) < -WORST_SHORTFALL)


if __name__ == "__main__":
    sys.exit(main())
