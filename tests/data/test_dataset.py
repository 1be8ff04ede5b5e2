import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpviz.data.dataset import folds, prepare
from bpviz.errors import InputError
from bpviz.settings import make_settings
from tests.data.made_up import headerless, noise, prepared, table

A, B, C = (noise(seed) for seed in range(3))
LABELS = np.repeat(["a", "b", "c"], [120, 60, 20])
DATA = table(a=A, b=B, label=LABELS)
SCORED = ("train", "validation", "test")


def sizes(dataset):
    return [len(dataset.rows[split]) for split in SCORED]


def apart(keys, parts):
    sets = [set(keys[rows]) for rows in parts]
    return sum(map(len, sets)) == len(set().union(*sets))


def test_the_default_split_is_stratified_and_seeded():
    dataset = prepared(DATA)
    assert sizes(dataset) == [140, 30, 30]
    assert np.bincount(dataset.actual("test")).tolist() == [18, 9, 3]
    assert np.array_equal(prepared(DATA, validation=0.3).rows["test"], dataset.rows["test"])
    assert not np.array_equal(prepared(DATA, seed=1).rows["test"], dataset.rows["test"])
    assert sizes(prepared(DATA, optimizer="bayes")) == [170, 0, 30]
    held = prepared(table(a=A, y=C)).actual("test")
    assert abs(np.count_nonzero(held > np.median(C)) - 15) <= 1


def test_a_split_in_order_holds_out_the_end():
    dataset = prepared(DATA, split="order", validation=0.1, test=0.2)
    assert np.concatenate([dataset.rows[split] for split in SCORED]).tolist() == list(range(200))
    assert sizes(dataset) == [140, 20, 40]
    assert "No training row is 'c'" in dataset.notices[-1]


@given(st.integers(0, 999), st.integers(3, 150), st.sampled_from(["stratified", "random"]))
def test_repeats_stay_together_and_every_class_is_trained_on(seed, distinct, split):
    picks = np.random.default_rng(seed).integers(0, distinct, 200)
    labels = np.append(LABELS[1:], "lonely")
    dataset = prepared(table(a=A[picks], b=B[picks], label=labels), seed=seed, split=split)
    parts = [dataset.rows[split] for split in SCORED]
    assert sorted(np.concatenate(parts)) == list(range(200))
    assert apart(picks, parts)
    assert set(labels[parts[0]]) == set(labels)


def test_groups_and_their_repeats_stay_together_in_splits_and_folds():
    site, a = np.arange(200) % 20, np.append(A[:-1], A[0])
    settings = make_settings(group="site")
    dataset = prepare(table(site=site, a=a, label=LABELS), settings)
    assert dataset.roles.inputs == (1,) and min(sizes(dataset)) >= 20
    for rows in (dataset.rows, *folds(dataset, 4, settings)):
        parts = [rows[split] for split in SCORED]
        assert apart(site, parts) and apart(a, parts)


def test_folds_hold_out_each_row_once():
    dataset, settings = prepared(DATA), make_settings()
    splits = folds(dataset, 5, settings)
    held = np.concatenate([rows["validation"] for rows in splits])
    assert sorted([*held, *dataset.rows["test"]]) == list(range(200))
    for fold in (dataset.with_rows(rows, settings) for rows in splits):
        assert np.abs(np.bincount(fold.actual("validation")) - [20.4, 10.2, 3.4]).max() <= 1
        assert fold.inputs("train").mean(axis=0) == pytest.approx(0)
    with pytest.raises(InputError, match="500 folds"):
        folds(dataset, 500, settings)


def test_nothing_fitted_sees_held_out_rows():
    def encoder(a, colour, y):
        return prepared(table(a=a, colour=colour, y=y), split="random").encoder

    held = ~np.isin(np.arange(200), prepared(table(a=A, y=C), split="random").rows["train"])
    changed = np.where(held, B * 9, A), np.where(held, "new", LABELS), np.where(held, C + 5, C)
    assert encoder(*changed) == encoder(A, LABELS, C)


def test_a_tiny_file_trains_on_every_row_unless_told_otherwise():
    tiny = table(a=A[:12], y=C[:12])
    assert sizes(prepared(tiny)) == [12, 0, 0]
    assert "no held-out score" in prepared(tiny).notices[-1]
    assert sizes(prepared(tiny, test=0.25)) == [9, 0, 3]
    with pytest.raises(InputError, match="no rows for training"):
        prepared(tiny, test=0.5, validation=0.5)


def test_blank_and_coded_targets_are_rows_to_predict():
    y = np.concatenate([[np.nan, -9999, -9999], C[3:]])
    dataset = prepared(table(a=A, y=y))
    assert dataset.rows["predict"].tolist() == [0, 1, 2]
    assert sum(sizes(dataset)) == 197


def test_a_separate_test_file_is_matched_and_appended():
    other = table(label=["C", "new"], b=[1, 2], a=[3, 4])
    dataset = prepare(DATA, make_settings(test="other.csv", scaling="none"), test=other)
    assert sizes(dataset) == [170, 30, 2]
    assert dataset.inputs("test").tolist() == [[3, 1], [4, 2]]
    assert [dataset.encoder.classes[code] for code in dataset.actual("test")] == ["c", "new"]
    with pytest.raises(InputError, match="lacks the column 'label'"):
        prepare(DATA, make_settings(), test=table(a=A, b=B))


def test_a_given_encoder_is_kept():
    encoder = prepared(DATA).encoder
    for data in (table(label=LABELS, extra=C, B=B, a=A), headerless(A, B, LABELS)):
        dataset = prepare(data, make_settings(seed=4), encoder=encoder)
        assert dataset.encoder is encoder
        assert np.array_equal(dataset.inputs("test"), encoder.encode(DATA)[dataset.rows["test"]])
    with pytest.raises(InputError, match="not one of this network's"):
        prepare(table(a=A, b=B, label=np.char.add(LABELS, "x")), make_settings(), encoder=encoder)
