"""How near `optimize` comes to the known optimum of generated tables, and how long it takes.

python benchmarks/best_inputs.py
"""

import time

import numpy as np

import bpviz


def _hill(d):
    return 50 - 40 * (d["a"] - 0.3) ** 2 - 60 * (d["b"] - 0.6) ** 2 - 20 * (d["c"] - 0.5) ** 2


def _two_hills(d):
    def bump(a, b, breadth):
        return np.exp(-((d["a"] - a) ** 2 + (d["b"] - b) ** 2) / breadth)

    return 8 * bump(0.25, 0.3, 0.08) + 10 * bump(0.8, 0.75, 0.03)


def _mixed(d):
    best = np.select([d["kind"] == "oak", d["kind"] == "ash"], [0.2, 0.7], 0.5)
    return 30 + 5 * (d["kind"] == "ash") - 30 * (d["a"] - best) ** 2 - 0.5 * (d["n"] - 4.3) ** 2


def uniform(names):
    return lambda random, rows: {name: random.random(rows) for name in names}


def _shares(random, rows):
    return dict(zip("abc", 100 * random.dirichlet([1, 1, 1], rows).T, strict=True))


def _kinds(random, rows):
    kinds = random.choice(["oak", "ash", "elm"], rows)
    return {"a": random.random(rows), "n": random.integers(0, 10, rows), "kind": kinds}


def _levels(random, rows):
    return {"a": random.choice([0.0, 0.25, 0.5, 0.75, 1], rows), **uniform("bc")(random, rows)}


# Each has its inputs, the true function, the question, and the true optimum.
CASES = {
    "A hill": (uniform("abc"), _hill, {"aim": "max"}, 50),
    "Limited and fixed": (
        uniform("abc"), _hill, {"aim": "max", "limits": {"b": (0, 0.4), "c": 0.9}}, 44.4,
    ),
    "A wanted value": (uniform("abc"), _hill, {"aim": 35}, 35),
    "Between levels": (_levels, _hill, {"aim": "max"}, 50),
    "Two hills": (uniform("ab"), _two_hills, {"aim": "max"}, 10.015),
    "A corner of five": (
        uniform("abcde"), lambda d: 10 + 3 * d["a"] - 2 * d["b"] + d["c"] * d["d"] + d["e"],
        {"aim": "max"}, 15,
    ),
    "A bowl of eight": (
        uniform("abcdefgh"), lambda d: 20 + 10 * sum((d[n] - 0.4) ** 2 for n in "abcdefgh"),
        {"aim": "min"}, 20,
    ),
    "A steep target": (uniform("abc"), lambda d: np.exp(_hill(d) / 8), {"aim": "max"}, 518.01),
    "Shares of 100": (
        _shares, lambda d: 80 + d["c"] / 10 - ((d["a"] - 50) ** 2 + (d["b"] - 30) ** 2) / 100,
        {"aim": "max", "sums": {"a+b+c": 100}}, 82.5,
    ),
    "A category and a count": (_kinds, _mixed, {"aim": "max"}, 34.955),
}  # fmt: skip


def table_for(name, rows=1000, seed=0):
    """With noise of 2% of the target's standard deviation."""
    inputs, function = CASES[name][:2]
    random = np.random.default_rng(seed)
    values = function(data := inputs(random, rows))
    return data | {"y": values + 0.02 * values.std() * random.normal(size=rows)}


def misses(name, run):
    """Of the true value at the best answer, and of its prediction, as shares of the optimum."""
    _, function, question, optimum = CASES[name]
    best = run.optimize(**question)[0]
    true = function({key: np.array(value) for key, value in best["inputs"].items()})
    return abs(true / optimum - 1), abs(best["predicted"] / optimum - 1)


def main():
    print("Worst of three seeds: the true value's miss, the prediction's miss, and seconds.")
    for name in CASES:
        cells = []
        for make in bpviz.train, lambda data, **more: bpviz.fit(data, effort="quick", **more):
            found = []
            for seed in range(3):
                run = make(table_for(name, seed=seed), target="y", seed=seed)
                assert run.model.error_bars
                started = time.perf_counter()
                found.append((*misses(name, run), time.perf_counter() - started))
            cells.append("{:.2%} | {:.2%} | {:.1f}".format(*np.max(found, axis=0)))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
