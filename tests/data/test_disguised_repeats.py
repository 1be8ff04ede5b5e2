"""Cases and rows that come again under another name, or to other decimals, are not held out."""

import numpy as np
import pandas as pd
import pytest

import bpviz

RANDOM = np.random.default_rng(0)
ROWS = np.arange(200)
TRAITS = RANDOM.normal(size=(200, 6)).round(3)
FLIPS = RANDOM.choice(["ill", "well"], 200)


def frame(x, y, **first):
    return pd.DataFrame({**first, **dict(zip("abcdef", x.T, strict=False)), "status": y})


def test_recordings_of_one_person_stay_together(tmp_path):
    names = [f"p{row // 5:02}_rec{row % 5}.wav" for row in ROWS]
    run = bpviz.train(
        frame(TRAITS[ROWS // 5] + TRAITS / 10, FLIPS[ROWS // 5], file=names), epochs=1
    )
    run.save(tmp_path / "p.bpviz")
    dataset = bpviz.load(tmp_path / "p.bpviz").project.current.dataset
    assert "stem of 'file'" in dataset.division.reason
    assert not set(dataset.rows["train"] // 5) & set(dataset.rows["test"] // 5)


def test_stems_that_are_the_classes_are_no_groups():
    names, kinds = [f"digit{row % 10}_{row}.png" for row in ROWS], ROWS % 10
    data = frame(TRAITS[kinds] + TRAITS / 10, [f"d{kind}" for kind in kinds], file=names)
    assert bpviz.train(data, epochs=1).project.current.dataset.division.method == "stratified"


@pytest.mark.parametrize(("trained", "tested"), [(3, 1), (3, 2), (1, 3)])
def test_a_copy_to_other_decimals_is_refused_as_a_test_file(trained, tested, tmp_path):
    frame(TRAITS.round(tested), FLIPS)[:60].to_csv(path := tmp_path / "t.csv", index=False)
    with pytest.raises(bpviz.InputError, match="overlaps"):
        bpviz.train(frame(TRAITS.round(trained), FLIPS), test=str(path), epochs=1)


@pytest.mark.parametrize("width", [1, 2, 6])
def test_new_rows_with_few_decimals_all_count(width, tmp_path):
    x = TRAITS[:, :width]
    frame(x.round(1), FLIPS)[140:].to_csv(path := tmp_path / "t.csv", index=False)
    run = bpviz.train(frame(x, FLIPS)[:140], test=str(path), epochs=1)
    assert run.scores["test"]["rows"] == 60
