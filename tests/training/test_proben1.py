"""Prechelt's stop rule, and the preset that uses it."""

import numpy as np
import pytest

import bpviz
from tests.training.samples import start


def test_an_overshoot_before_the_first_check_does_not_end_a_run():
    random = np.random.default_rng(0)
    x = random.uniform(size=(600, 8))
    y = np.where(x[:, 0] + random.normal(0, 0.2, 600) > 0.65, "ill", "well")
    runs = [
        start((x, y), preset="proben1", hidden=32, epochs=60, seed=s).train() for s in range(10)
    ]
    curves = [run.curves()["validation_error"] for run in runs]
    assert any(errors[5] > 1.05 * errors[:5].min() for errors in curves)
    assert all(errors.min() < 0.8 * errors[:6].min() for errors in curves)


@pytest.mark.parametrize(
    ("name", "hidden", "limit"),
    [("cancer1", (4, 2), 1.38 + 0.49), ("glass1", (16, 8), 32.7 + 5.3), ("diabetes1", 32, 26)],
)
def test_the_published_test_error_is_met(shared, name, hidden, limit):
    train, validation, test = (
        shared / f"published/proben1/{name}_{part}.csv" for part in ("train", "validation", "test")
    )
    settings = {"preset": "proben1", "hidden": hidden, "validation": validation, "test": test}
    runs = [bpviz.train(train, seed=seed, **settings) for seed in range(10)]
    assert min(run.project.current.cursor.epoch for run in runs) > 10
    assert 100 * (1 - np.mean([run.scores["test"]["accuracy"] for run in runs])) <= limit
