"""`.mat` files as SciPy and Octave write them."""

import gzip
import io
import shutil
import struct
import subprocess
import time
import zlib

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

import bpviz
from bpviz.data.reading import read_table
from bpviz.errors import InputError
from bpviz.jobs.changing import with_new_dataset
from bpviz.jobs.opening import new_project
from bpviz.settings import make_settings

X = np.random.default_rng(0).uniform(size=(40, 3)).round(3)
Y = (X[:, :1] * X[:, 1:2] + X[:, 2:]).round(4)
BOTH = np.hstack([X, Y])
KINDS = np.array(["low", "mid", "höch"], object)[X.argmax(axis=1)]


@pytest.fixture
def mat(tmp_path):
    def write(variables, name="data.mat", **options):
        savemat(tmp_path / name, variables, **options)
        return tmp_path / name

    return write


def read(path, **settings):
    return read_table(path, make_settings(**settings))


def values(table):
    return np.column_stack([column.values for column in table.columns])


def texts(column):
    return [column.text(row) for row in range(len(column.values))]


def cells(*items):
    array = np.empty(len(items), object)
    array[:] = items
    return array


PAIRS = {
    "P and T": ({"P": X.T, "T": Y.T}, "T"),
    "targets first, among scalars": ({"lr": 0.1, "t": Y.T, "note": "hi", "p": X.T}, "t"),
    "rows": ({"X": X, "y": Y}, "y"),
    "one each way": ({"input": X.T, "output": Y}, "output"),
    "a toolbox sample": ({"houseTargets": Y.T, "houseInputs": X.T}, "houseTargets"),
    "data and labels": ({"data": X, "labels": Y}, "labels"),
    "no telling names": ({"octane": Y, "NIR": X, "mu": X.mean(axis=0)}, "octane"),
    "a workspace": ({"P": X.T, "T": Y.T, "Y": Y.T + 1, "W": np.ones((90, 9)), "Pn": X.T * 2}, "T"),
    "a struct": ({"s": {"inner": {"P": X.T, "T": Y.T}, "about": "text"}}, "T"),
    "sparse": ({"fea": sparse.csc_matrix(X), "gnd": Y}, "gnd"),
    "a sequence": ({"P": cells(*X[:, :, None]), "T": cells(*Y)}, "T"),
    "test rows first": ({"XTest": X[:9], "YTest": Y[:9], "XTrain": X, "YTrain": Y}, "Y"),
}


@pytest.mark.parametrize("name", PAIRS)
def test_inputs_and_targets_are_found(name, mat):
    variables, target = PAIRS[name]
    table = read(mat(variables, do_compression=len(name) % 2))
    assert np.array_equal(values(table), BOTH) and table.dialect.targets == (target,)


def test_one_matrix_has_its_cases_along_its_longer_side(mat):
    for matrix in BOTH, BOTH.T:
        assert np.array_equal(values(read(mat({"data": matrix}, format="4"))), BOTH)
    table = read(mat({"data": BOTH.T}), transpose=False)
    assert np.array_equal(values(table), BOTH.T) and "set transpose to yes" in table.notices[0]
    with pytest.raises(InputError, match=r"square.*set transpose"):
        read(mat({"data": BOTH[:4]}))


def test_targets_show_which_way_wide_or_square_inputs_lie(mat):
    for inputs in X.T, X[:3]:
        targets = np.arange(3.0)[:, None] / 7
        for variables in {"X": inputs, "y": targets}, {"P": inputs.T, "T": targets.T}:
            assert np.array_equal(values(read(mat(variables))), np.hstack([inputs, targets]))


def test_vectors_records_and_cells_keep_their_names(mat):
    frame = pd.DataFrame(BOTH, columns=["x", "y", "speed", "wear"])
    raw = np.vstack([frame.columns, BOTH.astype(object)])
    for variables in (
        dict(frame.items()),
        {"runs": frame.to_records(index=False)},
        {"raw": raw},
        {"imported": {"data": BOTH, "colheaders": cells(*frame)}},
    ):
        table = read(mat({k: v.values if hasattr(v, "iloc") else v for k, v in variables.items()}))
        assert table.header and table.names == tuple(frame) and np.array_equal(values(table), BOTH)


def test_classes_come_as_text_or_with_a_row_for_each(mat):
    marks = np.eye(3)[X.argmax(axis=1)].T
    for labels in KINDS, KINDS.astype(str):  # a cell array, and a padded character matrix
        assert texts(read(mat({"meas": X, "species": labels})).columns[-1]) == list(KINDS)
    for coded in marks, marks * 2 - 1, marks.astype(bool):
        table = read(mat({"P": X.T, "T": coded}))
        assert texts(table.columns[3]) == [str(n + 1) for n in X.argmax(axis=1)]
    named = mat({"P": X.T, "T": marks, "classNames": cells("low", "mid", "höch")})
    assert texts(read(named).columns[3]) == list(KINDS)
    assert len(read(named, task="regress").dialect.targets) == 3
    assert len(read(mat({"P": X.T, "T": X.T > 0.5})).dialect.targets) == 3


def test_a_target_that_is_not_chosen_is_no_input(mat):
    path = mat({"P": X.T, "T": np.vstack([Y.T, np.sin(9 * X[:, 0])])})
    encoder = new_project(path, make_settings(target="T2")).current.dataset.encoder
    assert [source.name for source in encoder.inputs] == ["P1", "P2", "P3"]


def test_pictures_become_rows_of_pixels(mat):
    pictures = np.random.default_rng(0).integers(0, 256, (40, 8, 8), np.uint8)
    for stack in pictures, pictures.transpose(1, 2, 0)[:, :, None]:
        table = read(mat({"images": stack, "labels": np.arange(40, dtype=np.int32) % 3}))
        assert np.array_equal(values(table)[:, :-1], pictures.reshape(40, -1))


def test_a_doubtful_choice_is_asked_for_and_can_be_made(mat):
    path = mat({"mix": X, "age": Y + 1, "strength": Y})
    with pytest.raises(InputError, match=r"age \(40×1\) or strength.*set targets_from"):
        read(path)
    assert np.array_equal(values(read(path, targets_from="strength"))[:, -1:], Y)
    table = read(path, variables="mix,age", targets_from="strength")
    assert table.names == ("mix1", "mix2", "mix3", "age", "strength")
    assert len(read(path, targets_from="none").columns) == 3
    with pytest.raises(InputError, match=r"no variable 'Q'; it has mix \(40×3\)"):
        read(path, variables="Q")
    with pytest.raises(InputError, match="same number of cases"):
        read(mat({"P": X.T, "T": Y[1:].T}))


def test_test_variables_are_the_test_rows(mat, tmp_path):
    parts = {"P": X[:30].T, "T": Y[:30].T, "P_test": X[30:].T, "T_test": Y[30:].T}
    run = bpviz.train(path := mat(parts), epochs=1)
    for one in run, bpviz.load(run.save(tmp_path / "run.bpviz")):
        assert np.array_equal(one.project.current.dataset.actual("test"), Y[30:])
        assert "P_test in data.mat" in one.split
    assert not any("Left out" in notice for notice in run.notices)
    assert len(bpviz.train(path, epochs=1, test=0.2).project.current.dataset.table) == 30


def test_any_model_predicts_from_a_mat_file(mat):
    frame = pd.DataFrame(BOTH, columns=[*"abc", "y"])[["y", *"abc"]]  # its target comes first
    for data in mat({"P": X.T, "T": Y.T}, "train.mat"), frame:
        run = bpviz.train(data, epochs=1)
        for count in 1, 2, 40:
            new, wanted = X[:count], run.predict(X[:count])
            for variables in {"new": new}, {"Pn": new.T}, {"P": new.T, "T": Y[:count].T}:
                assert np.array_equal(run.predict(mat(variables)), wanted), (count, variables)


def test_a_later_file_is_read_by_the_variables_that_were_chosen(mat):
    path = mat({"mix": X, "age": Y + 1, "strength": Y, "slump": Y * 2})
    for inputs, rows in ("mix", X), ("mix,age", np.hstack([X, Y + 1])):
        run = bpviz.train(path, variables=inputs, targets_from="strength", use="1-3", epochs=1)
        assert np.array_equal(run.predict(path), run.predict(rows))


def test_other_variables_bring_their_own_test_rows(mat):
    parts = {"P": X[:30], "T": Y[:30], "P_test": X[30:], "T_test": Y[30:], "other": BOTH}
    project = new_project(mat(parts), make_settings())
    run, source = project.current, project.source
    for change, kept in (
        ({"seed": 1}, True),
        ({"missing": "9"}, True),
        ({"variables": "other"}, False),
    ):
        _, again = with_new_dataset(run, source, run.asked.changed(**change), lambda _: None)
        assert (again.test is not None) == kept


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="octave is not installed")
def test_what_octave_saves(tmp_path):
    np.savetxt(tmp_path / "both.txt", BOTH)
    readable, refused = ["v4", "v6", "v7"], ["text", "binary", "hdf5"]
    script = "d = load('both.txt'); P = d(:, 1:3)'; T = d(:, 4)';"
    script += "".join(f"save -{form} {form}.mat P T;" for form in readable + refused)
    script += """save -text one.mat d; save -ascii -double ascii.mat d;
        s.inputs = sparse(P); s.targets = T; s.empty = {}; save -v7 struct.mat s;
        X = int16(1000 * P'); y = repmat({'sí'; 'no'}, 20, 1); save -v7 labels.mat X y"""
    subprocess.run(["octave-cli", "--norc", "-H", "--eval", script], cwd=tmp_path, check=True)
    (tmp_path / "packed.mat").write_bytes(gzip.compress((tmp_path / "v6.mat").read_bytes()))
    for name in *readable, "one", "ascii", "struct", "packed":
        assert np.array_equal(values(read(tmp_path / f"{name}.mat")), BOTH), name
    table = read(tmp_path / "labels.mat")
    assert np.array_equal(values(table)[:, :3], (1000 * X).round())
    assert texts(table.columns[3]) == ["sí", "no"] * 20
    for name in refused:
        with pytest.raises(InputError, match=r"Octave's own.*'-v7'"):
            read(tmp_path / f"{name}.mat")


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def saved(variables):
    savemat(file := io.BytesIO(), variables)
    return file.getvalue()


def an_object(name, kind):
    """As MATLAB writes one: three names, and then a reference to where its contents are kept."""
    names = b"".join(element(1, word.encode()) for word in (name, "MCOS", kind))
    reference = saved({"r": np.uint32([[0xDD000000], [2], [1], [1], [1], [1]])})[128:]
    return element(14, element(6, struct.pack("<II", 17, 0)) + names + reference)


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(384) + b"\x89HDF", "'-v7'"),
        (saved({"ids": Y}) + an_object("cars", "table"), r"writetable\(cars, 'data.csv'\)"),
        (saved({"X": X}) + an_object("Y", "categorical"), r"Y = cellstr\(Y\)"),
        (saved({"P": X * 1j}), "complex"),
        (saved({"rate": 0.1}), "no matrix"),
        (saved({"P": X, "T": Y})[:-9], "cut short"),
        (saved({"P": X}).replace(b"\t\0\0\0", b"\x63\0\0\0", 1), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_has_its_remedy(content, remedy, tmp_path):
    (tmp_path / "data.mat").write_bytes(content)
    with pytest.raises(InputError, match=remedy):
        read(tmp_path / "data.mat")


def test_an_object_does_not_hide_the_data_beside_it(tmp_path):
    (tmp_path / "d.mat").write_bytes(saved({"P": X.T, "T": Y.T}) + an_object("cars", "table"))
    assert np.array_equal(values(read(tmp_path / "d.mat")), BOTH)


def test_sizes_past_the_limits_are_refused_before_unpacking(mat, tmp_path):
    def claiming(variables, size, shape=None):
        whole = saved(variables)
        body = bytearray(whole[128:])
        body[4:8] = struct.pack("<I", size)
        body[32:40] = struct.pack("<ii", *shape) if shape else body[32:40]
        packed = zlib.compress(body)
        path = tmp_path / f"{size}.mat"
        path.write_bytes(whole[:128] + struct.pack("<II", 15, len(packed)) + packed)
        return path

    paths = [
        claiming({"P": X}, 4 * 10**9, (50_000, 10_000)),
        claiming({"s": {"P": X}}, 3 * 10**9),
        mat({"P": sparse.csc_matrix((9_000_000, 900))}),
        mat({"s": {"P": sparse.csc_matrix((9_000_000, 900))}}, "inner.mat"),
    ]
    started = time.process_time()
    for path in paths:
        with pytest.raises(InputError, match="over the limit"):
            read(path)
    assert time.process_time() - started < 2
