"""Bayesian regularisation on noisy data, with no validation rows to lean on."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import bpviz
from bpviz.training.trainer import Trainer
from tests.training.samples import quantities, start

NOISY = Path(__file__).parents[1] / "cases" / "bayes_noisy.csv"
FRESH_ROWS = 2000


def fitted(signal, rows, inputs, noise, **settings):
    """A run, its answers for fresh rows, and their true values."""
    random = np.random.default_rng(rows + inputs)
    x = random.uniform(-1, 1, (rows + FRESH_ROWS, inputs))
    y = signal(x) + random.normal(0, noise, signal(x).shape)
    run = bpviz.train((x[:rows], y[:rows]), test=0, **settings)
    return run, np.reshape(run.predict(x[rows:]), y[rows:].shape), y[rows:]


def fresh_r2(*problem, **settings):
    _, answers, wanted = fitted(*problem, **settings)
    return 1 - np.mean((answers - wanted) ** 2) / wanted.var(axis=0).mean()


@pytest.mark.parametrize("seed", range(10))
def test_a_noisy_table_scores_as_well_as_with_no_settings(seed):
    usual, bayes = (bpviz.train(NOISY, seed=seed, optimizer=o).scores for o in (None, "bayes"))
    assert "validation" not in bayes
    assert bayes["test"]["r2"] > usual["test"]["r2"] - 0.1


@pytest.mark.parametrize(
    "problem",
    [
        (lambda x: x[:, 0] - x[:, 1], 100, 4, 0.8),
        (lambda x: np.sin(3 * x[:, 0]) + x[:, 1], 150, 8, 0.6),
        (lambda x: np.tanh(2 * x[:, :3]), 60, 8, 0.7),
    ],
    ids=["plane", "wave", "three targets"],
)
def test_other_noisy_quantities_do_too(problem):
    assert fresh_r2(*problem, optimizer="bayes") > fresh_r2(*problem) - 0.05


@pytest.mark.parametrize(("rows", "inputs"), [(40, 12), (200, 8)])
def test_pure_noise_is_not_learnt(rows, inputs):
    assert fresh_r2(lambda x: 0 * x[:, 0], rows, inputs, 1, optimizer="bayes") > -0.1


def test_a_clean_pattern_in_few_rows_is_not_taken_for_noise():
    bump = (lambda x: np.exp(-2 * (x[:, 0] ** 2 + x[:, 1] ** 2)), 50, 6, 0.03)
    assert fresh_r2(*bump, optimizer="bayes") > 0.7


def test_coin_flips_are_not_learnt():
    random = np.random.default_rng(0)
    data = random.normal(size=(150, 10)), random.choice(["heads", "tails"], 150)
    assert bpviz.train(data, optimizer="bayes").scores["train"]["accuracy"] < 0.7


def test_useless_inputs_fade():
    run, *_ = fitted(lambda x: np.sin(3 * x[:, 0]) * x[:, 1], 200, 6, 0.1, optimizer="bayes")
    sizes = np.linalg.norm(run.weights[0], axis=0)
    assert sizes[2:].mean() < 0.4 * sizes[:2].mean()


def test_a_run_saved_with_one_penalty_goes_on_from_it():
    run = start(quantities(), optimizer="bayes", epochs=50)
    run.advance(5 * run.problem.rows)
    saved = replace(run.latest, memory={"mu": 0.1, "penalty": 1e-6, "effective": 20.0})
    trainer = Trainer(run.problem, saved)
    trainer.advance(saved.seen + 1)
    penalties = [value for name, value in trainer.memory.items() if name.startswith("penalty")]
    assert penalties == pytest.approx([1.5e-6] * 4)
