"""bpviz's accuracy and time beside CatBoost's and RealMLP's, each at its defaults.

Run: python benchmarks/best_fit.py [tuning | unseen | FOLDER] [--only train,quick,...] [--cache DIR]
A FOLDER holds tables whose last column is the target, and a MANIFEST.tsv with `file` and `task`.
The error is RMSE, or the root of the Brier score, pooled over folds that no contender has seen.
"""

import argparse
import sys
import time
from pathlib import Path

import joblib
import numpy as np
from peers.tables import SETS, folder_tables
from sklearn.model_selection import KFold, StratifiedKFold
from tabulating import print_header, print_row

import bpviz

MOST_ERROR = {"train": 1.06, "train-all": 1.06, "quick": 1.0, "normal": 0.95}
WORST_TABLE, QUICK_TIME, COVERAGE = 1.10, 0.5, (0.87, 0.94)


def with_words(x):
    words = list(x.columns.difference(x.select_dtypes("number").columns))
    return x.assign(**{n: x[n].astype(object).fillna("?").astype(str) for n in words}), words


def catboost(known, unseen, classify):
    from catboost import CatBoostClassifier, CatBoostRegressor

    (x, words), y = with_words(known.iloc[:, :-1]), known.iloc[:, -1]
    kind = CatBoostClassifier if classify else CatBoostRegressor
    model = kind(verbose=0, cat_features=words, allow_writing_files=False)
    return timed_peer(model, x, y, with_words(unseen)[0], classify)


def realmlp(known, unseen, classify):
    from pytabkit import RealMLP_TD_Classifier, RealMLP_TD_Regressor

    means = known.iloc[:, :-1].mean(numeric_only=True)
    x, unseen = (with_words(part.fillna(means))[0] for part in (known.iloc[:, :-1], unseen))
    words = dict.fromkeys(with_words(x)[1], "category")
    kind = RealMLP_TD_Classifier if classify else RealMLP_TD_Regressor
    model = kind(random_state=0, n_threads=1)  # its small batches gain nothing from more
    y = known.iloc[:, -1].to_numpy(str if classify else float)
    return timed_peer(model, x.astype(words), y, unseen.astype(words), classify)


def timed_peer(model, x, y, unseen, classify):
    started = time.perf_counter()
    model.fit(x, y)
    seconds = time.perf_counter() - started
    if classify:
        return model.predict_proba(unseen), list(model.classes_), None, seconds
    return model.predict(unseen), None, None, seconds


def ours(name):
    def answer(known, unseen, classify):
        given = {"target": known.columns[-1], "task": "classify" if classify else "regress"}
        started = time.perf_counter()
        if name == "train-all":  # the unseen rows are the test, so it needs none of its own
            run = bpviz.train(known, test=0, **given)
        elif name == "train":
            run = bpviz.train(known, **given)
        else:
            run = bpviz.fit(known, effort=name, **given)
        seconds = time.perf_counter() - started
        if classify:
            return run.probabilities(unseen), run.classes, None, seconds
        return run.predict(unseen), None, run.interval(unseen), seconds

    return answer


def measure(answer, table, classify):
    """The error, the mean seconds, and the share of rows within their 90% intervals."""
    y = table.iloc[:, -1].to_numpy(str if classify else float)
    folds = (StratifiedKFold if classify else KFold)(5, shuffle=True, random_state=0).split(y, y)
    squares, seconds, inside = [], [], []
    for known, unseen in list(folds)[: 5 if len(y) < 5000 else 2]:
        values, classes, ends, taken = answer(table.iloc[known], table.iloc[unseen, :-1], classify)
        wanted = y[unseen, None] == np.array(classes, str) if classify else y[unseen]
        squares += list(((values - wanted) ** 2).reshape(len(unseen), -1).sum(axis=1))
        seconds.append(taken)
        inside += list((ends[0] <= wanted) & (wanted <= ends[1])) if ends else []
    return np.mean(squares) ** 0.5, np.mean(seconds), np.mean(inside) if inside else np.nan


def measure_peer(name, table, classify):
    return measure({"catboost": catboost, "realmlp": realmlp}[name], table, classify)


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables", nargs="?", default=str(Path(__file__).parents[2] / "shared/tables")
    )
    parser.add_argument("--only", default="realmlp,train,train-all,quick,normal")
    parser.add_argument("--cache", help="a folder in which to keep the peers' results")
    options = parser.parse_args()
    peer, names = (
        joblib.Memory(options.cache, verbose=0).cache(measure_peer),
        options.only.split(","),
    )
    bpviz.fit("example:sine", effort="quick")  # loads the kernels
    tables = SETS[options.tables]() if options.tables in SETS else folder_tables(options.tables)
    print_header("Table", "Rows", "CatBoost, s", *(f"{name}: error; s; covered" for name in names))
    found = {name: [] for name in names}
    for title, table, classify in tables:
        base, base_seconds, _ = peer("catboost", table, classify)
        cells = []
        for name in names:
            error, seconds, covered = (
                peer(name, table, classify)
                if name == "realmlp"
                else measure(ours(name), table, classify)
            )
            found[name].append((error / base, seconds / base_seconds, seconds, covered))
            share = "" if np.isnan(covered) else f"; {covered:.1%}"
            cells.append(f"{error / base:.2f}; {seconds:.2f}{share}")
        print_row([title, len(table), f"{base_seconds:.2f}", *cells])
    return summarise({name: np.array(rows).T for name, rows in found.items()})


def summarise(found):
    print_header("Model", "Error", "Worst table", "Time", "Seconds", "Covered", "Least to most")
    missed = False
    for name, (errors, times, seconds, covered) in found.items():
        error, share, covered = geometric_mean(errors), geometric_mean(times), covered[covered >= 0]
        cells = [f"{x:.3f}" for x in (error, errors.max(), share, geometric_mean(seconds))]
        if len(covered):
            cells += [f"{covered.mean():.1%}", f"{covered.min():.1%} to {covered.max():.1%}"]
            missed |= not COVERAGE[0] <= covered.mean() <= COVERAGE[1]
        print_row([name, *cells])
        missed |= error > MOST_ERROR.get(name, np.inf)
        missed |= name == "normal" and errors.max() > WORST_TABLE
        missed |= name == "quick" and share > QUICK_TIME
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
