"""Whether the test score foretells the score on new data.

Run: python benchmarks/honesty.py [--seeds 200]. Each seed draws a table from a known process and
trains on it with no settings. The test error that bpviz claims is set against the error on 10,000
fresh rows of that process: RMSE for a quantity, and the share wrong for a class.
"""

import argparse
import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from tabulating import print_header, print_row

import bpviz

FRESH_ROWS = 10_000
MOST_HOPEFUL, MOST_FALSE_CLAIMS = 0.10, 0.05

Random = np.random.Generator
# A table whose last column is the target, and fresh rows.
Draw = tuple[pd.DataFrame, pd.DataFrame]


def truth(x: np.ndarray) -> np.ndarray:
    return np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] / 2 + x[:, 3]


def frame(x: np.ndarray, target: np.ndarray, **first: np.ndarray) -> pd.DataFrame:
    inputs = {f"m{number}": values for number, values in enumerate(x.T)}
    return pd.DataFrame({**first, **inputs, "target": target})


def twice(rows: int, make: Callable[[Random, int], pd.DataFrame]) -> Callable[[Random], Draw]:
    return lambda random: (make(random, rows), make(random, FRESH_ROWS))


def independent(random: Random, rows: int) -> pd.DataFrame:
    x = random.normal(size=(rows, 5))
    return frame(x, truth(x) + random.normal(0, 0.4, rows))


def patients(random: Random, rows: int, signal: float = 1) -> pd.DataFrame:
    """Ten similar measurements of each patient, who has one diagnosis."""
    traits = random.normal(size=(rows // 10, 5))
    sick = signal * truth(traits) + random.normal(0, 0.7, len(traits)) > 0
    patient = np.arange(rows) // 10
    x = traits[patient] + random.normal(0, 0.15, (rows, 5))
    return frame(x, np.where(sick, "sick", "well")[patient], patient_id=patient + 100)


def faults(random: Random, rows: int) -> pd.DataFrame:
    """About 5% are faults. A tenth of the rows come from an idle machine and are all alike."""
    x = random.normal(size=(rows, 5))
    x[random.random(rows) < 0.1] = 0
    return frame(x, np.where(truth(x) + random.normal(0, 0.6, rows) > 2.3, "fault", "ok"))


def noise(random: Random, rows: int) -> pd.DataFrame:
    return frame(random.normal(size=(rows, 8)), random.normal(size=rows))


def coin_flips(random: Random, rows: int) -> pd.DataFrame:
    return frame(random.normal(size=(rows, 8)), random.choice(["heads", "tails"], rows))


def dated(memory: float, step: float, signal: float = 1, back: int = 0) -> Callable[[Random], Draw]:
    """500 days on which the inputs and a hidden level wander, each keeping `memory` of the day
    before. The fresh rows are many possible futures, each as long as the test period. They
    start `back` days before the table's end."""
    days, ahead = 500, 75

    def wander(random: Random, start: np.ndarray, length: int) -> np.ndarray:
        states = [start]
        for _ in range(length):
            states.append(memory * states[-1] + random.normal(0, step, 6))
        return np.array(states[1:])

    def observed(random: Random, states: np.ndarray, first_day: int) -> pd.DataFrame:
        count = len(states)
        x = states[:, :5] + random.normal(0, signal * 0.7, (count, 5))
        y = signal * (truth(x) + random.normal(0, 0.4, count)) + states[:, 5]
        return frame(x, y, date=np.datetime64("2020-01-01") + first_day + np.arange(count))

    def draw(random: Random) -> Draw:
        past = wander(random, np.zeros(6), days)
        futures = (wander(random, past[-1 - back], ahead) for _ in range(-(-FRESH_ROWS // ahead)))
        fresh = pd.concat([observed(random, states, days - back) for states in futures])
        return observed(random, past, 0), fresh[:FRESH_ROWS]

    return draw


# Each with whether its inputs say anything about its target.
PROCESSES: dict[str, tuple[Callable[[Random], Draw], bool]] = {
    "Independent": (twice(600, independent), True),
    "Grouped": (twice(600, patients), True),
    "Drifting, about a level": (dated(0.97, 0.18), True),
    "Drifting, without bound": (dated(1, 0.05), True),
    "The same, in the test period": (dated(1, 0.05, back=75), True),
    "Rare class": (twice(1000, faults), True),
    "60 rows": (twice(60, independent), True),
    "Noise, a quantity": (twice(300, noise), False),
    "Noise, classes": (twice(300, coin_flips), False),
    "Noise, grouped": (twice(600, lambda random, rows: patients(random, rows, 0)), False),
    "Noise, random walks": (dated(1, 1, signal=0), False),
}


def claims_skill(verdict: str) -> bool:
    ending = verdict.rpartition(": ")[2]
    return ending.startswith(("it beats", "it clearly beats", "it finds"))


def trial(process: Callable[[Random], Draw], seed: int) -> tuple[float, float, bool]:
    """The claimed error, the error on fresh rows, and whether the verdict claims skill."""
    table, fresh = process(np.random.default_rng(seed))
    run = bpviz.train(table)
    score, answers, actual = run.scores["test"], run.predict(fresh), fresh["target"].to_numpy()
    if "accuracy" in score:
        return 1 - score["accuracy"], np.mean(answers != actual), claims_skill(run.verdict)
    return score["rmse"], np.sqrt(np.mean((answers - actual) ** 2)), claims_skill(run.verdict)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--only", default="", help="a word in the names of the processes to run")
    options, failed = parser.parse_args(), False
    print_header("Process", "Claimed", "On fresh rows", "Too hopeful by", "Claims skill")
    for name, (process, has_signal) in PROCESSES.items():
        if options.only.lower() not in name.lower():
            continue
        trials = [trial(process, seed) for seed in range(options.seeds)]
        claimed, real, skill = np.array(trials, float).T
        hopeful = 1 - claimed.mean() / real.mean()
        doubt = (real - claimed).std() / len(real) ** 0.5 / real.mean()
        failed |= hopeful > MOST_HOPEFUL or (not has_signal and skill.mean() > MOST_FALSE_CLAIMS)
        errors = f"{claimed.mean():.3f}", f"{real.mean():.3f}"
        print_row([name, *errors, f"{hopeful:+.1%} ± {doubt:.1%}", f"{skill.mean():.1%}"])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
