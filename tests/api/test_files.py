"""What a script's files and their cells may and may not lead to."""

import runpy

import numpy as np
import pytest

import bpviz
from bpviz.errors import InputError
from bpviz.jobs.predicting import with_predictions
from bpviz.workbench.typed import typed_row


@pytest.fixture
def data(tmp_path):
    random = np.random.default_rng(0)
    rows = [
        f"{a:.3f},2024-03-{1 + n % 28:02},{a * a + random.normal():.3f}"
        for n, a in enumerate(random.normal(size=60))
    ]
    path = tmp_path / "data.csv"
    path.write_text("\n".join(["a,day,y", *rows]))
    return path


def test_an_export_never_replaces_the_data(data):
    run, before = bpviz.train(data, epochs=1), data.read_bytes()
    with pytest.raises(InputError, match="would replace the input"):
        run.export(data)
    assert data.read_bytes() == before


def test_a_project_is_saved_under_home_as_it_is_loaded(data, tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    bpviz.train(data, epochs=1).save("~/run.bpviz")
    assert bpviz.load("~/run.bpviz").stopped == "Finished 1 epoch."


def test_a_project_refuses_other_first_weights(data):
    run = bpviz.train(data, epochs=1)
    run.save(project := data.with_suffix(".bpviz"))
    with pytest.raises(InputError, match="its own weights"):
        bpviz.train(project, start_from=run)


def test_exports_know_the_markers_of_a_missing_cell(data):
    run = bpviz.train(data, epochs=3, missing="-200")
    wanted = run.predict([[None, "2024-03-05"]])
    for suffix in ".json", ".py":
        run.export(data.with_suffix(suffix))
    module = runpy.run_path(str(data.with_suffix(".py")))
    for predict in run.predict, bpviz.load(data.with_suffix(".json")).predict, module["predict"]:
        assert predict([[-200, "2024-03-05"]]) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize("share", [20, "1", -0.1, "150%"])
def test_a_share_out_of_range_is_not_taken_for_a_file(data, share):
    with pytest.raises(InputError, match=r"Test cannot be .* a fraction"):
        bpviz.train(data, test=share)


def test_a_typed_date_must_be_certain(data):
    dataset = bpviz.train(data, epochs=0).project.current.dataset

    def day(text):
        return typed_row(dataset, {"a": "1", "day": text}, False).columns[1].text(0)

    for text in "2024-03-31", "2024-03-31 18:00:00", "":
        assert day(text) == text
    for text in "12", "20240331", "soon", "31/02/2024":
        with pytest.raises(InputError, match="Write day as"):
            day(text)


def test_predicting_a_prediction_file_keeps_both_answers():
    run = bpviz.train("example:sine", epochs=1)
    once = with_predictions(run.model, run.project.source.table)
    added = ("predicted y", "low y", "high y")
    assert with_predictions(run.model, once).names[2:] == (*(f"earlier {n}" for n in added), *added)
