import itertools

import numpy as np

from tests.data.made_up import headerless, noise, prepared, table


def test_a_complete_truth_table_trains_on_every_row():
    bits = np.array(list(itertools.product([0, 1], repeat=6))).T
    dataset = prepared(headerless(*bits, bits.sum(axis=0) % 2))
    assert len(dataset.rows["train"]) == 64
    assert "no held-out score" in dataset.notices[-1]


def test_coarse_inputs_with_differing_answers_are_not_repeats():
    town = np.array([f"t{n % 40}" for n in range(800)])
    dataset = prepared(table(town=town, y=noise(0, 800)))
    assert len(dataset.rows["test"]) == 120
    assert len(set(town[dataset.rows["train"]])) == 40


def test_replicates_of_measured_inputs_stay_together():
    x = np.repeat(noise(0, 50), 8)
    dataset = prepared(table(x=x, y=noise(1, 400)))
    assert dataset.rows["test"].size
    assert not set(x[dataset.rows["train"]]) & set(x[dataset.rows["test"]])
