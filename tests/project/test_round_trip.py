from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bpviz
from bpviz.project import load_project, save_project
from tests.project.samples import rich_project
from tests.training.samples import assert_same_run, bits, classes, project, quantities


def assert_same_table(one, other):
    for name in "name", "header", "dialect", "notices":
        assert getattr(one, name) == getattr(other, name)
    for left, right in zip(one.columns, other.columns, strict=True):
        for name, value in vars(left).items():
            assert_array_equal(getattr(right, name), value, strict=True)


def test_everything_comes_back_without_the_original_files(tmp_path):
    saved = rich_project(tmp_path)
    save_project(saved, tmp_path / "all.bpviz")
    for source in tmp_path.glob("*.csv"):
        source.unlink()
    opened = load_project(tmp_path / "all.bpviz")
    assert opened.current.name == saved.current.name
    assert opened.runs[0].dataset is opened.runs[1].dataset
    assert "date" in [column.kind for column in opened.source.table.columns]
    assert_same_table(opened.source.validation, saved.source.validation)
    assert_same_table(opened.source.test, saved.source.test)
    for old, new in zip(saved.runs, opened.runs, strict=True):
        for name in "name", "visible", "asked", "settings", "rewound", "own_updates":
            assert getattr(new, name) == getattr(old, name)
        assert new.history.changes == old.history.changes
        assert (new.dataset.encoder, new.dataset.roles) == (old.dataset.encoder, old.dataset.roles)
        assert_same_table(new.dataset.table, old.dataset.table)
        for split in "train", "validation", "test", "predict":
            assert_array_equal(new.dataset.inputs(split), old.dataset.inputs(split))
        assert_same_run(new, old)
        for seen in range(0, old.latest.seen, 37):
            assert bits(new.at(seen)) == bits(old.at(seen))
        assert_same_run(new.train(), old.train())


@pytest.mark.parametrize(
    ("data", "settings", "trained"),
    [
        (quantities(), {}, False),
        (quantities(), {"hidden": "none", "bias": False, "dtype": "float64"}, True),
        (quantities(), {"optimizer": "sgd", "learning_rate": 1e20, "validation": 0}, True),
        (classes(40, 16), {"image": "4x4", "hidden": "conv2x2,maxpool2"}, True),
        ("example:mazur", {}, True),
    ],
)
def test_unusual_runs(data, settings, trained, tmp_path):
    saved = project(data, epochs=3, **settings)
    if trained:
        saved.current.train()
    save_project(saved, tmp_path / "run.bpviz")
    opened = load_project(tmp_path / "run.bpviz")
    assert opened.current.settings == saved.current.settings
    assert opened.current.outcome() == saved.current.outcome()
    assert_same_run(opened.current.train(), saved.current.train())


def test_a_long_history_is_thinned_in_the_file_and_still_replays(tmp_path, monkeypatch):
    monkeypatch.setattr("bpviz.project.packing._SAVED_HISTORY_BYTES", 7e6)
    saved = project(hidden="400,400", epochs=500, stop="never", learning_rate=1e-4)
    run = saved.current.train()
    save_project(saved, tmp_path / "long.bpviz")
    opened = load_project(tmp_path / "long.bpviz").current
    assert (tmp_path / "long.bpviz").stat().st_size < 9e6 < run.history.nbytes
    assert bits(opened.at(run.latest.seen // 3)) == bits(run.at(run.latest.seen // 3))


def test_a_failed_save_keeps_the_earlier_file(tmp_path, monkeypatch):
    run = bpviz.train(quantities(), epochs=1)
    run.save(tmp_path / "run.bpviz")
    before = (tmp_path / "run.bpviz").read_bytes()

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(bpviz.WriteError, match="No space"):
        run.resume().save(tmp_path / "run.bpviz")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_a_version_1_file_opens_predicts_and_resumes():
    """Never remake this file: it stands for those that users hold. It was made with

    x = np.random.default_rng(0).normal(size=(60, 2)).round(2)
    table = pd.DataFrame({
        "a": x[:, 0], "b": x[:, 1], "site": ["north", "south"] * 30,
        "day": pd.date_range("2024-01-01", periods=60, freq="5D"),
        "side": np.where(x[:, 0] > x[:, 1], "left", "right"),
    })
    run = bpviz.train(table, target="side", hidden=3, epochs=20, learning_rate=0.03)
    run.resume(epochs=5, learning_rate=0.01).save("version1.bpviz")
    """
    run = bpviz.load(Path(__file__).with_name("version1.bpviz"))
    rows = [
        {"a": 1.0, "b": -1.0, "site": "north", "day": "2024-03-01"},
        {"a": 0.0, "b": 0.3, "site": "south", "day": "2024-06-01"},
    ]
    assert run.predict(rows).tolist() == ["left", "right"]
    assert_allclose(run.probabilities(rows)[:, 0], [0.999216, 0.185326], atol=1e-5)
    assert run.resume(epochs=10, stop="never").epochs == 35
    assert run.history["train_error"].iloc[-1] == pytest.approx(0.049078, rel=1e-3)
