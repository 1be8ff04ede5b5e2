import ctypes
import os
import re
import subprocess

import numpy as np
import pytest

from bpviz.errors import InputError
from bpviz.export import FORMATS, export_model
from platforms import avr
from tests.export.conftest import make_case, numbers, quantities

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


@pytest.fixture
def build(program, tmp_path):
    def run(compiler, *arguments):
        subprocess.run([program(compiler), *STRICT, *arguments], cwd=tmp_path, check=True)

    return run


def test_gcc_answers_as_the_app_does(dense_case, build, tmp_path):
    encoder = dense_case.model.encoder
    export_model(dense_case.model, tmp_path / "net.c")
    flags = "-std=c99", "-O2", "-DNET_INTERVAL=1", "-shared", "-fPIC"
    build("gcc", *flags, "net.c", "-o", "net.so", "-lm")
    library = ctypes.CDLL(str(tmp_path / "net.so"))
    if any(source.labels for source in encoder.inputs):
        library.net_category.restype = ctypes.c_double
    names = encoder.classes or encoder.targets
    stored = (ctypes.c_char_p * len(names)).in_dll(library, "net_names")
    assert tuple(name.decode() for name in stored) == names
    answers, classes, ends = [], [], []
    for row in dense_case.rows:
        cells = [
            cell if isinstance(cell, float) else library.net_category(i, cell and cell.encode())
            for i, cell in enumerate(row)
        ]
        output = (ctypes.c_double * len(names))()
        best = library.net_predict(given := (ctypes.c_double * len(cells))(*cells), output)
        if hasattr(library, "net_interval"):
            library.net_interval(given, low := type(output)(), high := type(output)())
            ends.append([list(low), list(high)])
        answers.append(list(output))
        classes += [names[best]] if encoder.classes else []
    dense_case.check(np.array(answers), classes or None)
    dense_case.check_ends(np.swapaxes(ends, 0, 1) if ends else None)


def test_it_compiles_as_cpp_and_passes_its_self_test(dense_case, build, tmp_path):
    export_model(dense_case.model, tmp_path / "net.c")
    build("g++", "-std=c++11", "-x", "c++", "-DBPVIZ_SELF_TEST", "net.c", "-o", "check")
    assert subprocess.call(tmp_path / "check") == 0


@pytest.mark.parametrize(
    ("name", "pattern", "wrong"),
    [
        ("softmax", r"(weights2\[\d+\] = \{\s+)[^,]+", r"\g<1>2.0f"),
        ("committee_log_first", r"(member3_biases2\[\d+\] = \{\s+)[^,]+", r"\g<1>2.0f"),
        ("committee_log_first", r"(width_biases3\[\d+\] = \{\s+)[^,]+", r"\g<1>2.0f"),
        ("logarithm", r"- 1\.5;", "- 1.499;"),
        ("threshold", r"> NET_THRESHOLD", "< NET_THRESHOLD"),
    ],
)
def test_the_self_test_notices_a_wrong_part(name, pattern, wrong, cases, build, tmp_path):
    path, statuses = tmp_path / "net.c", []
    export_model(cases[name].model, path)
    sound = path.read_text("utf-8")
    for text in sound, re.sub(pattern, wrong, sound):
        path.write_text(text, "utf-8")
        build("gcc", "-std=c99", "-DBPVIZ_SELF_TEST", "net.c", "-o", "check", "-lm")
        statuses.append(subprocess.call(tmp_path / "check"))
    assert statuses[0] == 0 and statuses[1] > 0


def test_intervals_cost_nothing_unless_they_are_built_in(cases, build, tmp_path):
    objects = []
    for name in "counts", "counts_with_bars":
        said = export_model(cases[name].model, tmp_path / "net.c")
        build("gcc", "-std=c99", "-c", "net.c")
        objects.append((tmp_path / "net.o").read_bytes())
    assert objects[0] == objects[1]
    assert f"add {199 * 8:,} and {28 * 8 + 16} bytes" in said


def test_the_threshold_can_be_set(cases, build, tmp_path):
    export_model(cases["threshold"].model, tmp_path / "net.c")
    main = "int main(void) { double x[] = {1, 2, 3}, y[2]; return net_predict(x, y); }"
    (tmp_path / "main.c").write_text(f'#include "net.h"\n{main}\n')
    for level in 0, 1:
        build("gcc", f"-DNET_THRESHOLD={level}", "main.c", "net.c", "-o", "main", "-lm")
        assert subprocess.call(tmp_path / "main") == 1 - level


def test_models_link_together_and_their_usage_lines_compile(cases, build, tmp_path):
    includes, bodies = [], []
    files = {"2 way-net.c": "softmax", "温度.c": "mixed", "湿度.c": "hostile"}
    files |= {"many.c": "committee_log_first", "votes.c": "committee_threshold"}
    for name, kind in files.items():
        export_model(cases[kind].model, tmp_path / name)
        include, body = FORMATS[".c"].usage(cases[kind].model, name).split("\n", 1)
        includes.append(include)
        bodies += [f"{{\n{body}\n{'(void)answer;' * ('answer' in body)}}}"]
    (tmp_path / "main.cpp").write_text(
        "\n".join([*includes, "int main() {", *bodies, "}"]), encoding="utf-8"
    )
    build("gcc", "-std=c99", "-c", *files)
    build("g++", "main.cpp", *(name.replace(".c", ".o") for name in files), "-o", "both")
    assert subprocess.call(tmp_path / "both") == 0


def test_flash_and_ram_are_reported(cases, tmp_path):
    said = export_model(cases["softmax"].model, tmp_path / "net.c")
    assert f"{38 * 4 + 9 * 8} bytes of flash" in said and f"{11 * 4 + 6 * 8} bytes of RAM" in said
    header = (tmp_path / "net.h").read_text("utf-8").replace("\n *", "")
    assert said.split("; it ")[1] in header and "fits an Arduino Uno" in said


def layer_of(weights):
    hidden = [str(weights // 20)]
    return make_case(
        numbers(*"abcdefghijklmnopqrst"), hidden, ["relu", "linear"], **quantities("y")
    )


def test_a_large_layer_is_held_in_arrays_that_any_compiler_takes(build, tmp_path):
    export_model(layer_of(10_000).model, tmp_path / "net.c")
    build("gcc", "-Wlarger-than=32767", "-DBPVIZ_SELF_TEST", "net.c", "-o", "check", "-lm")
    assert subprocess.call(tmp_path / "check") == 0


def test_what_an_arduino_cannot_hold_is_said(cases, tmp_path):
    assert "too few for north and e" in export_model(cases["map"].model, tmp_path / "net.c")
    assert "more than a Mega 2560" in export_model(layer_of(64_000).model, tmp_path / "net.c")


def test_a_float64_layer_of_10000_weights_runs_on_an_avr(program, tmp_path):
    program("avr-gcc"), program("simavr")
    assert avr.try_model(layer_of(10_000).model, tmp_path).startswith("passes on atmega2560")


def test_a_header_of_the_users_own_is_never_replaced(cases, tmp_path):
    (tmp_path / "sensor.h").write_text("int read_sensor(void);")
    with pytest.raises(InputError, match=r"sensor\.h"):
        export_model(cases["softmax"].model, tmp_path / "sensor.c")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["int read_sensor(void);"]


@pytest.mark.parametrize("name", ['a"b.c', "a\nb.c", "math.c"])
def test_a_name_that_cannot_be_included_is_refused(name, cases, tmp_path):
    if os.name == "nt" and name != "math.c":
        pytest.skip("Windows itself refuses this name")
    with pytest.raises(InputError, match="another name"):
        export_model(cases["softmax"].model, tmp_path / name)
