"""Whether Best fit's score holds on small tables, and how it fares beside a linear model.

Run: python benchmarks/small_tables.py [FOLDER] [--draws 20] [--rows 60] [--effort normal]
Each draw fits on so many rows of a table, and is scored on all the others.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from peers.tables import folder_tables
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tabulating import print_header, print_row

import bpviz

FEWEST_ROWS, MOST_HOPEFUL = 700, 0.1


def noise():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 11))).add_prefix("x")


def draw(table, seed, options):
    """The claimed and the true RMSE, ridge's, and whether the two kinds of interval held."""
    known = table.sample(options.rows, random_state=seed)
    rest, y = table.drop(known.index), table.columns[-1]
    run = bpviz.fit(known, effort=options.effort, target=y, task="regress")
    score, (low, high) = run.scores["cross_validation"], run.interval(rest)
    x = pd.get_dummies(table.drop(columns=y), dtype=float)
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 13)))
    answers = run.predict(rest), ridge.fit(x.loc[known.index], known[y]).predict(x.loc[rest.index])
    true, linear = (np.sqrt(np.mean((each - rest[y]) ** 2)) for each in answers)
    held = score["interval"][0] <= true <= score["interval"][1]
    return score["rmse"], true, linear, held, rest[y].between(low, high).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default=Path(__file__).parents[2] / "shared/tables")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--rows", type=int, default=60)
    parser.add_argument("--effort", default="normal")
    options = parser.parse_args()
    tables = [(name, t) for name, t, classes in folder_tables(options.folder) if not classes]
    print_header("Table", "Claimed", "True", "Of ridge's", "Score's interval held", "Rows covered")
    worst = 0
    for name, table in [*tables, ("noise", noise())]:
        if len(table) >= FEWEST_ROWS:
            draws = [draw(table, seed, options) for seed in range(options.draws)]
            claimed, true, linear, held, covered = np.mean(draws, axis=0)
            figures = f"{claimed:.3g}", f"{true:.3g}", f"{true / linear:.2f}"
            print_row([name, *figures, f"{held:.0%}", f"{covered:.1%}"])
            worst = max(worst, 1 - claimed / true)
    return int(worst > MOST_HOPEFUL)


if __name__ == "__main__":
    sys.exit(main())
