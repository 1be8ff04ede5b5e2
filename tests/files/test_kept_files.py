"""Which files an output may replace, through the command line and Python."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import bpviz
from bpviz.cli.program import run

ENDLESS = "--stop never --epochs 100000000"
ROWS = "a,b,y\n" + "".join(
    f"{n * 7 % 41},{n * n % 13},{n * 7 % 41 * 2.5 + n % 3}\n" for n in range(60)
)


@pytest.fixture(autouse=True)
def trained(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    Path("d.csv").write_text(ROWS)
    made = bpviz.train("d.csv", epochs=1)
    made.save("r.bpviz")
    return made


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "name", "mode", "words"),
    [
        ("export r.bpviz main.c", "main.c", 0o644, "source code"),
        ("export r.bpviz main.c", "main.h", 0o644, "source code"),
        ("export r.bpviz analysis.py", "analysis.py", 0o644, "source code"),
        ("predict r.bpviz d.csv -o analysis.py", "analysis.py", 0o644, "source code"),
        ("export r.bpviz net.csv", "net.scaling.csv", 0o644, "did not write it"),
        ("export r.bpviz net.npz", "net.npz", 0o444, "read-only"),
        ("report r.bpviz r.html", "r.html", 0o444, "read-only"),
        ("predict r.bpviz d.csv -o p.csv", "p.csv", 0o444, "read-only"),
        ("train d.csv --epochs 1 -o old.bpviz", "old.bpviz", 0o444, "read-only"),
        ("sweep d.csv --vary epochs=1 --seeds 1 -o old.bpviz", "old.bpviz", 0o444, "read-only"),
    ],
)
def test_a_file_is_kept_unless_forced(line, name, mode, words, tmp_path, capsys):
    Path(name).write_text("# uses the network exported by bpviz\n")
    Path(name).chmod(mode)
    before = everything(tmp_path)
    assert run(line.split()) == 2
    said = capsys.readouterr().err
    assert name in said and words in said and "--force" in said
    assert everything(tmp_path) == before
    assert run([*line.split(), "--force"]) == 0
    assert not Path(name).read_bytes().startswith(b"# uses")


@pytest.mark.parametrize("line", ["train r.bpviz", "train d.csv -o r.bpviz"])
def test_a_read_only_project_is_refused_before_training(line, capsys):
    Path("r.bpviz").chmod(0o444)
    assert run(f"{line} {ENDLESS}".split()) == 2
    assert "read-only" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["net.c", "net.py", "net.csv", "net.xlsx"])
def test_an_earlier_export_is_replaced(name, trained):
    trained.export(name)
    before = Path(name).read_bytes()
    trained.resume(epochs=3, stop="never").export(name)
    assert Path(name).read_bytes() != before


def test_an_export_is_converted_twice(trained):
    trained.export("a.json")
    shutil.copy("a.json", "b.json")
    assert [run(["export", "a.json", name]) for name in ("b.json", "a.json")] == [0, 2]


def test_what_the_first_release_exported_is_replaced():
    beginnings = {
        "n.c": "/* A neural network exported by bpviz. The header lists its inputs and outputs.\n",
        "n.h": "/* Exported by bpviz. Exporting again replaces this file.\n",
        "n.py": '"""A neural network exported by bpviz. It needs only NumPy.\n',
        "n.scaling.csv": "\ufeffpart,name,column,function,argument,fill,offset,scale\n",
    }
    for name, text in beginnings.items():
        Path(name).write_text(text, "utf-8")
    assert [run(["export", "r.bpviz", name]) for name in ("n.c", "n.py", "n.csv")] == [0, 0, 0]


def test_not_even_force_lets_a_companion_replace_the_data():
    Path("net.scaling.csv").write_text(ROWS)
    with pytest.raises(bpviz.InputError, match="replace the input"):
        bpviz.train("net.scaling.csv", epochs=1).export("net.csv", force=True)
    assert Path("net.scaling.csv").read_text() == ROWS
    assert not Path("net.csv").exists()


def test_the_data_is_known_after_a_change_of_folder(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for each in trained, bpviz.load("work/r.bpviz"):
        for write in each.export, each.save, each.report:
            with pytest.raises(bpviz.InputError, match="replace the input"):
                write("work/d.csv")
    Path("d.csv").write_text("an earlier result of the same name")
    assert run(["predict", "work/r.bpviz", "work/d.csv", "-o", "d.csv"]) == 0


def test_the_data_is_known_once_renamed_or_copied_with_its_project(tmp_path):
    shutil.copytree(".", tmp_path / "copy")
    (tmp_path / "copy" / "d.csv").write_text(ROWS.replace("\n0,0", "\n1,1"))
    Path("d.csv").rename("renamed.csv")
    before = everything(tmp_path)
    assert run(["export", "r.bpviz", "renamed.csv"]) == 2
    assert everything(tmp_path) == before
    Path("d.csv").write_text(ROWS)
    assert run(["export", "../copy/r.bpviz", "../copy/d.csv"]) == 2


def test_a_network_that_knows_no_data_file_keeps_any_table(trained):
    trained.export("net.npz")
    for each in bpviz.load("net.npz"), bpviz.train(pd.read_csv("d.csv"), epochs=1):
        with pytest.raises(bpviz.InputError, match="is kept"):
            each.export("d.csv")
    assert Path("d.csv").read_text() == ROWS


@pytest.mark.parametrize(("out", "name"), [("m.py", "m.py"), ("m.c", "m.c"), ("m.c", "m.h")])
def test_an_export_is_replaced_until_it_is_edited(out, name):
    line = ["export", "r.bpviz", out]
    assert run(line) == 0
    Path(name).write_bytes(Path(name).read_bytes().replace(b"\n", b"\r\n"))
    assert run(line) == 0
    Path(name).write_bytes(edited := Path(name).read_bytes() + b"# mine\n")
    assert run(line) == 2 and Path(name).read_bytes() == edited
    assert run([*line, "--force"]) == 0 and Path(name).read_bytes() != edited


def test_predicting_from_an_export_replaces_only_predictions(trained):
    trained.export("m.npz")
    Path("new.csv").write_text("a,b\n1,2\n")
    assert run(["predict", "m.npz", "new.csv", "-o", "d.csv"]) == 2
    assert Path("d.csv").read_text() == ROWS
    assert [run(["predict", "m.npz", "new.csv", "-o", "p.csv"]) for _ in range(2)] == [0, 0]
