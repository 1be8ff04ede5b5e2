"""No row that the weights were trained on is scored as held out."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.data.splitting.units import fingerprints

TESTS = Path(__file__).parents[1]
FLIPS, MORE = (TESTS / "cases" / name for name in ("coin_flips.csv", "coin_flips_plus20.csv"))


def lines(path, run, *splits):
    text = path.read_text().splitlines()[1:]
    return {text[row] for split in splits for row in run.rows[split]}


@pytest.fixture(scope="module")
def memorised():
    return bpviz.train(FLIPS, validation=0, epochs=300)


@pytest.mark.parametrize("suffix", [".npz", ".json", ".bpviz"])
def test_going_on_with_more_rows_holds_out_none_that_were_trained_on(memorised, suffix, tmp_path):
    path = tmp_path / f"old{suffix}"
    memorised.save(path) if suffix == ".bpviz" else memorised.export(path)
    run = bpviz.train(MORE, start_from=path, seed=3)
    assert not lines(MORE, run, "validation", "test") & lines(FLIPS, memorised, "train")
    assert len(lines(FLIPS, memorised, "test") - lines(MORE, run, "test")) <= 1
    assert np.count_nonzero(run.rows["train"] >= 280) >= 12  # the new rows are learnt from
    assert run.scores["test"]["accuracy"] < 0.7


def test_rows_are_remembered_through_several_generations(memorised, tmp_path):
    frame = pd.read_csv(FLIPS)
    second = bpviz.train(frame.assign(m0=frame.m0 + 1), start_from=memorised, epochs=1)
    assert len(second.rows["test"]) == 42
    second.save(tmp_path / "second.bpviz")
    bpviz.load(tmp_path / "second.bpviz").export(tmp_path / "second.npz")
    shuffled = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    third = bpviz.train(shuffled, start_from=tmp_path / "second.npz", epochs=1)
    assert len(third.rows["test"]) and set(shuffled.index[third.rows["test"]]) <= set(
        memorised.rows["test"]
    )


def test_a_file_of_nothing_but_trained_rows_gets_no_held_out_score(memorised):
    run = bpviz.train(pd.read_csv(FLIPS).iloc[memorised.rows["train"]], start_from=memorised)
    assert list(run.scores) == ["train"] and "says nothing about new data" in run.verdict


def test_a_file_of_nothing_but_earlier_test_rows_is_split_afresh(memorised):
    run = bpviz.train(pd.read_csv(FLIPS).iloc[memorised.rows["test"]], start_from=memorised)
    assert [len(run.rows[split]) for split in ("train", "validation", "test")] == [30, 6, 6]


def test_a_test_file_loses_the_rows_that_were_trained_on_before(memorised):
    other = pd.read_csv(FLIPS).assign(m0=lambda frame: frame.m0 + 1)
    run = bpviz.train(other, start_from=memorised, test=FLIPS, epochs=1)
    assert (run.rows["test"] - 280).tolist() == memorised.rows["test"].tolist()


def test_an_export_that_does_not_say_what_it_met_gets_no_claim(memorised, tmp_path):
    memorised.export(path := tmp_path / "old.json")
    fields = json.loads(path.read_text())
    del fields["details"]["past"], fields["non_negative"]
    path.write_text(json.dumps(fields | {"version": 1}))
    assert list(bpviz.train(MORE, start_from=path, epochs=1).scores) == ["train"]
    verdict = bpviz.train(MORE, start_from=path, epochs=1, test=0.3).verdict
    assert "may have been trained on" in verdict and "beats" not in verdict


def test_an_export_cannot_be_asked_which_rows_it_holds(tmp_path):
    grid = np.indices((60, 60, 60)).reshape(3, -1).T
    x = grid[np.random.default_rng(0).choice(len(grid), 100, replace=False)]
    bpviz.train((x, x.prod(axis=1)), epochs=1).export(tmp_path / "m.npz")
    network = bpviz.load(tmp_path / "m.npz")
    matches = network.model.past.standings(network._table(grid), network.model.encoder) < 3
    assert 200 < matches.sum() < len(grid) / 200


def test_the_hash_that_exports_hold_never_changes():
    hashes = fingerprints([np.array([1.5, np.nan]), np.array([-0.0, 3.0])], 2)
    assert hashes.tolist() == [10692290550326937379, 8149981906010063227]


@pytest.mark.parametrize(
    ("name", "doubt"), [("imported", "may have been trained on"), ("patients", "both sides")]
)
def test_flattering_projects_of_format_1_open_whole_and_say_so(name, doubt, tmp_path):
    """Saved by bpviz 0.1.0: three epochs on the first rows of coin_flips.csv, started from an
    export trained on them; and on those of patients_random_labels.csv."""
    run = bpviz.load(TESTS / "project" / f"version1_{name}.bpviz")
    assert run.epochs == 3 and len(run.rows["test"]) and doubt in run.verdict
    run.save(tmp_path / "again.bpviz")
    again = bpviz.load(tmp_path / "again.bpviz")
    assert (again.scores, again.verdict) == (run.scores, run.verdict)


@pytest.mark.parametrize("digits", ["%.3f", "%.6g", "%.10g"])
def test_rows_are_known_again_after_rounding(digits, tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 9)), columns=list("abcdefghy"))
    first = bpviz.train(frame, epochs=1)
    first.export(tmp_path / "m.npz")
    frame.to_csv(copy := tmp_path / "copy.csv", index=False, float_format=digits)
    run = bpviz.train(copy, start_from=tmp_path / "m.npz", seed=1, epochs=1)
    assert len(run.rows["test"]) and not np.isin(run.rows["test"], first.rows["train"]).any()
    with pytest.raises(bpviz.InputError, match="overlaps"):
        bpviz.train(frame, test=copy)


@pytest.mark.parametrize("width", [1, 2, 8])
def test_fresh_rows_are_not_taken_for_known_ones(width):
    x = np.random.default_rng(0).uniform(size=(2, 3000, width))
    x[:, :, 1:2] = x[:, :, 1:2] > 0.5
    first = bpviz.train((x[0], x[0].sum(axis=1)), epochs=1)
    assert len(bpviz.train((x[1], x[1].sum(axis=1)), start_from=first, epochs=1).rows["test"]) > 440


def test_new_visits_of_known_patients_are_not_held_out(tmp_path):
    old = pd.read_csv(TESTS / "cases" / "patients_random_labels.csv")
    first, visits = bpviz.train(old), old.assign(m0=old.m0 + 0.05)
    run = bpviz.train(visits, start_from=first, seed=3, epochs=1)
    assert run.rows["test"].tolist() == first.rows["test"].tolist()
    first.export(tmp_path / "m.npz")
    assert list(bpviz.train(visits, start_from=tmp_path / "m.npz").scores) == ["train"]
    assert "test" in bpviz.train(old, start_from=tmp_path / "m.npz").scores
