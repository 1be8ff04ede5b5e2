"""Inputs and targets in separate files or on separate sheets."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import bpviz
from bpviz.cli.program import run as command
from bpviz.errors import InputError
from bpviz.jobs.changing import with_new_dataset
from bpviz.jobs.opening import opened_together, read_rows
from bpviz.settings import make_settings

X = pd.DataFrame(np.random.default_rng(0).uniform(size=(50, 3)).round(3), columns=[*"abc"])
Y = (X.a * X.b + X.c).round(4).rename("wear")
BOTH = np.column_stack([X, Y])
KINDS = X.idxmax(axis=1).map({"a": "low", "b": "mid", "c": "high"}).rename("kind")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X.to_csv("X.csv", index=False)
    Y.to_csv("y.csv", index=False)
    return tmp_path


def read(data=("X.csv", "y.csv"), **settings):
    return read_rows(data, make_settings(**settings))


def values(table):
    return np.column_stack([column.values for column in table.columns])


def test_files_of_any_form_join(folder):
    np.savetxt("rows.txt", X)
    np.savetxt("P.txt", X.T)
    np.savetxt("column.txt", Y)
    np.savetxt("T.txt", [Y])
    savemat("P.mat", {"P": X.T.values})
    savemat("T.mat", {"T": Y.values})
    for inputs in "X.csv", "rows.txt", "P.txt", "P.mat":
        for targets in "y.csv", "column.txt", "T.txt", folder / "T.mat":
            table = read((inputs, targets))
            assert np.array_equal(values(table), BOTH), (inputs, targets)
            assert table.dialect.targets == table.names[-1:]


@pytest.mark.parametrize("header", [True, False])
def test_labels_join_with_or_without_a_header(header):
    for labels in KINDS, pd.get_dummies(KINDS, dtype=int) if header else KINDS:
        labels.to_csv("y.csv", index=False, header=header)
        assert [read().columns[3].text(row) for row in range(50)] == list(KINDS)


@pytest.mark.parametrize("key", ["id", None])
def test_a_shared_first_column_pairs_the_rows(key):
    X.to_csv("X.csv", index_label=key)
    Y.sample(frac=1, random_state=0).to_csv("y.csv", index_label=key)
    assert np.array_equal(values(read())[:, 1:], BOTH)
    Y.set_axis(range(1, 51)).to_csv("y.csv", index_label=key)
    with pytest.raises(InputError, match="do not pair off"):
        read()


@pytest.mark.parametrize("index", [True, False])
def test_arrays_saved_through_pandas_join(index):
    pd.DataFrame(X.values).to_csv("X.csv", index=index)
    pd.DataFrame(Y.values).to_csv("y.csv", index=index)
    assert np.array_equal(values(read())[:, index:], BOTH)


def test_blank_targets_keep_their_rows_and_trailing_separators_add_nothing(folder):
    gappy = Y.mask(Y.index.isin([0, 17]))
    gappy.to_csv("y.csv", index=False)
    X.to_csv("X.csv", index=False, lineterminator=",\n")
    assert np.array_equal(values(read()), np.column_stack([X, gappy]), equal_nan=True)


def test_rows_that_may_not_line_up_are_refused(folder):
    Y[1:].to_csv("y.csv", index=False)
    with pytest.raises(InputError, match="50 rows of inputs but 49 of targets"):
        read()
    for name, frame, gap in ("X.csv", X, 9), ("y.csv", Y, 30):
        lines = frame.to_csv(index=False).splitlines()
        (folder / name).write_text("\n".join([*lines[:gap], "", *lines[gap + 1 :]]))
    with pytest.raises(InputError, match="leave out different rows"):
        read()
    with pytest.raises(InputError, match=r"no file 'z\.csv'"):
        read(("X.csv", "z.csv"))


def workbook(**sheets):
    with pd.ExcelWriter("book.xlsx", engine="xlsxwriter") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return "book.xlsx"


def test_sheets_join_by_their_names_or_as_asked():
    for sheets in {"Inputs": X, "Targets": Y}, {"T": Y, "P": X}:
        assert np.array_equal(values(read(workbook(**sheets))), BOTH)
    assert read("book.xlsx", targets_from="none").names == (*"abc",)
    assert read(workbook(mix=X, lab=Y)).names == (*"abc",)
    assert np.array_equal(values(read("book.xlsx", targets_from=2)), BOTH)
    assert "Did not take" in read(workbook(Inputs=X, Outputs=Y[:9])).notices[-1]


def test_test_rows_bring_their_own_targets():
    parts = {"X_train": X[:40], "y_train": Y[:40], "X_test": X[40:], "y_test": Y[40:]}
    for name, frame in parts.items():
        frame.to_csv(f"{name}.csv", index=False)
    files = bpviz.train(("X_train.csv", "y_train.csv"), test="X_test.csv", epochs=1)
    for run in files, bpviz.train(workbook(**parts), epochs=1):
        assert np.array_equal(run.project.current.dataset.actual("test")[:, 0], Y[40:])
    assert {file.name for file in files.data_files()} == {f"{name}.csv" for name in parts}
    flags = ["--targets-from", "y_train.csv", "--test", "X_test.csv", "--epochs", "1"]
    assert command(["train", "X_train.csv", *flags, "--out-of-fold", "y_test.csv", "--force"]) == 2
    assert pd.read_csv("y_test.csv").wear.tolist() == list(Y[40:])


def test_a_project_keeps_both_files_and_finds_them_again(folder, monkeypatch, capsys):
    flags = ["--targets-from", "y.csv", "--epochs", "1"]
    assert command(["train", "X.csv", *flags, "-o", "run.bpviz", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)
    for words in (
        ["train", "X.csv", *flags, "--out-of-fold"],
        ["predict", "run.bpviz", "X.csv", "-o"],
        ["export", "run.bpviz"],
    ):
        assert command([*words, "y.csv", "--force"]) == 2
        assert "would replace the input y.csv" in capsys.readouterr().err
    (folder / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    (Y + 1).to_csv("y.csv", index=False)
    project = bpviz.load(folder / "run.bpviz").project
    asked = project.current.asked.changed(missing="-1")
    _, again = with_new_dataset(project.current, project.source, asked, lambda _: None)
    assert np.array_equal(values(again.table), BOTH) and again.files == project.source.files


def test_inputs_alone_point_to_their_targets():
    assert "y.csv" in read("X.csv").notices[-1]


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        ("y X", {"data": "X", "targets_from": "y"}),
        ("labels data", {"data": "data", "targets_from": "labels"}),
        ("test train", {"data": "train", "test": "test"}),
        (
            "ytest Xtest ytrain Xtrain",
            {"data": "Xtrain", "targets_from": "ytrain", "test": "Xtest"},
        ),
        ("a b c", None),
    ],
)
def test_files_chosen_together_are_told_apart_by_name(names, wanted, folder):
    paths = [folder / f"{name}.txt" for name in names.split()]
    for path in paths:
        path.write_text("1")
    if wanted:
        data, asked, is_sure = opened_together(paths)
        assert is_sure
        assert {"data": str(data), **asked.given()} == {
            role: str(folder / f"{name}.txt") for role, name in wanted.items()
        }
    else:
        with pytest.raises(InputError, match="one of inputs with one of targets"):
            opened_together(paths)


@pytest.mark.parametrize(("series", "name"), [(Y, "wear"), (KINDS, "kind"), (Y.rename(None), "0")])
def test_a_series_saved_with_its_index_keeps_its_name(series, name):
    X.to_csv("X.csv")
    series.to_csv("y.csv")
    alone, joined = read("y.csv"), read()
    assert (alone.names[1], len(alone), alone.notices) == (name, 50, ())
    assert list(joined.names) == ["column 1", *"abc", name]


def test_an_index_under_a_blank_header_is_no_input_though_the_target_drifts():
    noise = np.random.default_rng(1).normal(size=300)
    inputs = pd.DataFrame(np.random.default_rng(2).normal(size=(300, 2)), columns=[*"ab"])
    inputs.assign(y=inputs.a + noise + np.linspace(0, 4, 300)).to_csv("log.csv")
    run = bpviz.train("log.csv", epochs=1)
    assert [source.name for source in run.model.encoder.inputs] == ["a", "b"]
