import datetime
import json
import re
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.export import export_model

CALLER = """
import json, sys
sys.modules["bpviz"] = None
import model
rows = json.load(sys.stdin)
classes = model.predict(rows).tolist() if hasattr(model, "CLASSES") else None
answers = (model.probabilities if classes else model.predict)(rows)
print(json.dumps([answers.reshape(len(rows), -1).tolist(), classes and [*map(str, classes)]]))
"""


@pytest.fixture
def mixed(cases, tmp_path):
    export_model(cases["mixed"].model, tmp_path / "model.py")
    return runpy.run_path(tmp_path / "model.py")["predict"]


def test_a_large_layer_is_read_from_text_to_the_last_bit(tmp_path):
    run = bpviz.train("example:iris", hidden="120,100", epochs=1)
    run.export(path := tmp_path / "model.py")
    assert path.read_text().count("np.fromstring") == 1
    np.testing.assert_array_equal(runpy.run_path(path)["W2"], run.weights[1], strict=True)


def test_a_process_without_bpviz_answers_as_the_app_does(dense_case, tmp_path):
    export_model(dense_case.model, tmp_path / "model.py")
    said = subprocess.check_output(
        [sys.executable, "-W", "error", "-c", CALLER],
        input=json.dumps(dense_case.rows).encode(),
        cwd=tmp_path,
    )
    dense_case.check(*json.loads(said))
    interval = runpy.run_path(tmp_path / "model.py").get("interval")
    dense_case.check_ends(interval and np.array(interval(dense_case.rows)))


def test_the_threshold_can_be_edited(cases, tmp_path):
    export_model(cases["threshold"].model, path := tmp_path / "model.py")
    path.write_text(
        re.sub(r"(?m)^THRESHOLD = .*", "THRESHOLD = 0", path.read_text("utf-8")), "utf-8"
    )
    assert set(runpy.run_path(path)["predict"](cases["threshold"].rows)) == {"yes"}


def test_no_member_passes_for_the_committee(cases, tmp_path):
    export_model(cases["committee_log_first"].model, tmp_path / "model.py")
    assert not {"LAYERS", "W1"} & runpy.run_path(tmp_path / "model.py").keys()


def test_rows_may_take_any_usual_form(mixed):
    row = {"colour": "blue", "a": 1.0, "when": 19723.0, "empty": None, "b": np.nan}
    expected = mixed([list(row.values())])
    frame = pd.DataFrame([row | {"when": pd.Timestamp("2024-01-01"), "extra": 1}]).iloc[:, ::-1]
    forms = [
        *(row, [row], list(row.values()), frame, frame.convert_dtypes(), frame.iloc[0]),
        [" BLUE ", "1", "2024-01-01", "", "n/a"],
        ["blue", 1, datetime.date(2024, 1, 1), np.nan, None],
    ]
    for form in forms:
        assert mixed(form) == pytest.approx(expected, rel=1e-12)
    assert mixed([]).shape == (0, 3)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["blue", "5 kg", 19723, "", 2], "'a' must be a number"),
        (["blue", 1, "03/04/2024", "", 2], "'when' must be a date"),
        (["blue", 1, "20240403", "", 2], "'when' must be a date"),
        (["blue", 1], "needs 5 values"),
    ],
)
def test_bad_rows_are_named(mixed, row, message):
    with pytest.raises(ValueError, match=message):
        mixed([row])


@pytest.mark.parametrize("name", ["activations", "softmax"])
def test_the_manuals_lines_load_the_weights_into_pytorch(
    name, cases, manual, tmp_path, monkeypatch
):
    pytest.importorskip("torch")
    case = cases[name]
    export_model(case.model, tmp_path / "model.py")
    monkeypatch.syspath_prepend(tmp_path)
    names = {"rows": case.rows}
    try:
        exec(manual("PyTorch"), names)
    finally:
        sys.modules.pop("model", None)
    expected = case.model.network.outputs(case.model.encoder.encode(case.table))
    assert names["outputs"].detach().numpy() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("rows", "meant"),
    [
        ([["2.500", "0,5", "03/10/23"], ["1.50", "0,2", "04/10/23"]], [2500, 0.5, "2023-10-03"]),
        ([["2.500", "0.5", "03/10/23"], ["1.50", "0.2", "04/10/23"]], [2.5, 0.5, "2023-10-03"]),
        ([["2.500", "1", "03/10/23"], ["3.000", "0.5", "04/10/23"]], None),
        ([["7", "1", "03/10/23"], ["7", "1", "04/10/23"], ["7", "1", "06/13/23"]], None),
        ([["7", "1", "03/10/23"], ["7", "1", "06/13/23"]], [7, 1, "2023-03-10"]),
    ],
)
def test_one_odd_cell_does_not_change_how_the_others_are_read(rows, meant, tmp_path):
    lines = [
        f"{1 + n % 4}.{n:03};0,{n % 9 + 1};{n % 28 + 1}/{n % 11 + 1}/23;{n}" for n in range(60)
    ]
    (tmp_path / "d.csv").write_text("\n".join(["p;z;day;y", *lines]))
    run = bpviz.train(tmp_path / "d.csv", epochs=0, target="y", use="day", non_negative=False)
    run.export(tmp_path / "model.py")
    for predict in run.predict, runpy.run_path(tmp_path / "model.py")["predict"]:
        if meant:
            assert predict(rows)[0] == pytest.approx(predict([meant])[0])
        else:
            with pytest.raises((ValueError, bpviz.InputError), match="than the training file"):
                predict(rows)
