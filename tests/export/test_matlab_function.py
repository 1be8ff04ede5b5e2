import numpy as np
import pytest

from bpviz.errors import InputError
from bpviz.export import FORMATS, export_model
from bpviz.gui.dialogs.base import suggested_name
from tests.export import octave
from tests.export.conftest import DENSE, WHOLE


@pytest.fixture(scope="module")
def answered(cases, program, tmp_path_factory):
    """Every case goes through one Octave, which is slow to start."""
    folder, script = tmp_path_factory.mktemp("octave"), ""
    for name in *DENSE, *WHOLE:
        case, function = cases[name], f"net_{name}"
        export_model(case.model, folder / f"{function}.m")
        script += octave.parsed_strictly(function)
        script += f"x = {octave.cell_array(case.rows)}; o = cell(1, nargout('{function}'));\n"
        if all(column.kind != "category" for column in case.table.columns):
            script += "x = cell2mat(x);\n"
        script += f"[o{{:}}] = {function}(x);\n"
        if case.classes and not case.model.encoder.numeric_classes:
            script += "o{2} = cellfun(@double, o{2}, 'UniformOutput', false);\n"
        script += f"out.{name} = o; out.none_{name} = {function}([]);\n"
    return octave.run(program("octave-cli"), folder, script)


@pytest.mark.parametrize("name", [*DENSE, *WHOLE])
def test_octave_answers_as_the_app_does(name, cases, answered):
    case, (answers, *rest) = cases[name], answered[name].ravel()
    assert answered[f"none_{name}"].shape == (0, answers.shape[1])
    if not case.classes:
        case.check(answers, None)
        case.check_ends(np.array(rest) if rest else None)
    elif case.model.encoder.numeric_classes:
        case.check(answers, [f"{label:g}" for label in rest[0].ravel()])
    else:
        case.check(answers, octave.texts(rest[0]))


def test_rows_take_any_usual_form_and_wrong_ones_are_refused(cases, program, tmp_path):
    for name in "softmax", "mixed", "one_input":
        export_model(cases[name].model, tmp_path / f"{name}_net.m")
    alike = {
        "softmax_net([1 2 3])": ["int8([1 2 3])", "[1; 2; 3]", "sparse([1 2 3])", "{1, 2, 3}"],
        "one_input_net([1; 2])": ["[1 2]"],
        "mixed_net({'007', 1, 19723.5, [], NaN})": [
            "{7, 1, datenum(2024, 1, 1, 12, 0, 0), '', 'NA'}",
            "{'7', 1, '2024-01-01 12:00', 'x', []}",
            "[7, 1, 19723.5, NaN, Inf]",
        ],
    }
    refused = {
        "softmax_net(ones(3, 5))": "transpose",
        "softmax_net('abc')": "matrix",
        "softmax_net({1, [1 2], 3})": "b must hold one number",
        "mixed_net({'red', 1, '2024-02-30', [], 1})": "when must be a date",
    }
    script = "out.gaps = []; out.said = {};\n"
    for plain, others in alike.items():
        for other in others:
            script += f"out.gaps(end + 1) = norm({plain} - {plain.split('(')[0]}({other}));\n"
    for call in refused:
        script += f"try, {call}; catch e, out.said{{end + 1}} = double(e.message); end\n"
    for name in "softmax", "mixed":
        usage = FORMATS[".m"].usage(cases[name].model, f"{name}_net.m")
        script += f"{usage}\n"
    out = octave.run(program("octave-cli"), tmp_path, script)
    assert out["gaps"].size == 8 and out["gaps"].max() < 1e-9
    for words, said in zip(refused.values(), octave.texts(out["said"]), strict=True):
        assert words in said


@pytest.mark.parametrize("name", ["my net", "2nd", "wine-red", "if", "tanh", "raw_values"])
def test_a_name_that_cannot_be_called_is_refused_with_one_that_can(name, cases, tmp_path):
    model = cases["softmax"].model
    with pytest.raises(InputError, match="name it") as refusal:
        export_model(model, tmp_path / f"{name}.m")
    assert not list(tmp_path.iterdir())
    export_model(model, tmp_path / str(refusal.value).split()[-1].rstrip("."))


@pytest.mark.parametrize("data", ["2024 wine-red.csv", "西瓜.csv", "x" * 80])
def test_the_window_suggests_a_name_that_can_be_called(data, cases, tmp_path):
    export_model(cases["softmax"].model, tmp_path / suggested_name(data, "_network.m"))


def test_a_function_may_share_its_name_with_its_variables(cases, program, tmp_path):
    names, case = ["f", "x", "y", "inputs"], cases["counts"]
    for name in names:
        export_model(case.model, tmp_path / f"{name}.m")
    script = "".join(f"out.{name} = {name}({octave.cell_array(case.rows)});" for name in names)
    for answers in octave.run(program("octave-cli"), tmp_path, script).values():
        case.check(answers, None)


def test_an_export_is_replaced_until_it_is_edited(cases, tmp_path):
    for name in "softmax", "threshold":
        export_model(cases[name].model, path := tmp_path / "model.m")
    path.write_text(path.read_text("utf-8").replace("threshold = ", "threshold = 2 * "), "utf-8")
    with pytest.raises(InputError, match="edited"):
        export_model(cases["softmax"].model, path)
