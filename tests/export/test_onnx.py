import json

import numpy as np
import onnx

from bpviz.export import export_model
from tests.export.runtime import onnx_session


def test_onnxruntime_answers_as_the_app_does(case, tmp_path):
    path, encoder = tmp_path / "m.onnx", case.model.encoder
    export_model(case.model, path)
    onnx.checker.check_model(path, full_check=True)
    session = onnx_session(path)
    names = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    columns = dict(zip(case.table.names, zip(*case.rows, strict=True), strict=True))
    feeds = {
        f"category:{name}": np.array([cell or "" for cell in columns[name]], object)
        for name in names["categories"]
    }
    if names["input_names"]:
        feeds["input"] = np.column_stack([columns[name] for name in names["input_names"]])
    answers, *classes = session.run(None, feeds)
    case.check(answers, classes[0].tolist() if classes else None)
    assert (names["classes"], names["targets"]) == ([*encoder.classes], [*encoder.targets])
    assert len(session.run(None, {name: cells[:1] for name, cells in feeds.items()})[0]) == 1
    ends = None
    if (companion := tmp_path / "m.interval.onnx").exists():
        onnx.checker.check_model(companion, full_check=True)
        values, *ends = onnx_session(companion).run(None, feeds)
        case.check(values, None)
    case.check_ends(ends)


def test_numbers_enter_as_one_float64_table_at_pinned_versions(cases, tmp_path):
    export_model(cases["softmax"].model, tmp_path / "m.onnx")
    model = onnx.load(tmp_path / "m.onnx")
    assert (model.ir_version, [opset.version for opset in model.opset_import]) == (8, [17])
    [table] = onnx_session(tmp_path / "m.onnx").get_inputs()
    assert (table.type, table.shape) == ("tensor(double)", ["rows", 3])
