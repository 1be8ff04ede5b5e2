import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import bpviz
from bpviz.cli.program import run
from bpviz.training.run import Run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (f"{n * 7 % 41},5;{n * n % 13};{'hi' if n * 7 % 41 > 20 else 'lo'}" for n in range(80))
    Path("d.csv").write_text("\n".join(["[/bold]a;b;class", *rows]))


def test_json_is_alone_on_standard_output_and_a_project_resumes_in_place(capsys):
    assert run(["train", "d.csv", "--epochs", "3", "-o", "r.bpviz", "--json"]) == 0
    assert set(json.loads(capsys.readouterr().out)["scores"]) == {"train", "validation", "test"}
    assert run(["train", "r.bpviz", "--epochs", "2"]) == 0
    assert bpviz.load("r.bpviz").epochs == 5


def test_names_are_not_markup_and_predictions_keep_the_dialect(capsys):
    assert run(["inspect", "d.csv"]) == 0
    assert "[/bold]a" in capsys.readouterr().out
    bpviz.train("d.csv", epochs=1).save("r.bpviz")
    assert run(["predict", "r.bpviz", "d.csv"]) == 0
    head, first, *rest = capsys.readouterr().out.splitlines()
    assert head.startswith("[/bold]a;b;class;predicted class;p(")
    assert ("." in first, len(rest)) == (False, 79)


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("train absent.csv", 2, "absent.csv"),
        ("train d.csv --epochs many", 2, "Epochs"),
        ("train d.csv --epoch 3", 2, "--epochs"),
        ("trian d.csv", 2, "bpviz train"),
        ("train d.csv -o d.csv", 2, "replace the input"),
        ("predict r.bpviz d.csv -o ./d.csv", 2, "replace the input"),
        ("export r.bpviz d.csv", 2, "replace the input"),
        ("train d.csv -o absent/r.bpviz --stop never --epochs 1000000000", 1, "Could not write"),
        ("train example:sine --optimizer sgd --learning-rate 50 --json", 1, "diverged"),
        ("sweep d.csv --vary hidden=wide", 2, "not a layer"),
    ],
)
def test_failures_have_a_status_and_a_sentence_and_lose_nothing(line, status, words, capsys):
    bpviz.train("d.csv", epochs=1).save("r.bpviz")
    before = Path("d.csv").read_bytes()
    assert run(line.split()) == status
    assert words in capsys.readouterr().err
    assert Path("d.csv").read_bytes() == before


def test_ctrl_c_saves_the_run_under_a_new_name(monkeypatch, capsys):
    advance = Run.advance

    def pressed(*arguments):
        advance(*arguments)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Run, "advance", pressed)
    Path("d.bpviz").write_text("earlier")
    assert run(["train", "d.csv", "--stop", "never", "--epochs", "1000000000"]) == 130
    assert "d-2.bpviz" in capsys.readouterr().err
    assert bpviz.load("d-2.bpviz").updates > 0
    assert Path("d.bpviz").read_text() == "earlier"


def test_a_closed_pipe_is_quiet_and_qt_is_not_loaded():
    command = [sys.executable, "-X", "importtime", "-m", "bpviz", "inspect", "example:iris"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        said = process.stderr.read()
    assert process.returncode == 0
    assert not any(word in said for word in (b"Traceback", b"Broken", b"PySide6"))


def test_rows_with_a_blank_target_are_predicted_from_the_project_alone(capsys):
    Path("d.csv").write_text(Path("d.csv").read_text() + "\n39,5;1;\n2,5;4;\n")
    assert run(["train", "d.csv", "-o", "r.bpviz"]) == 0
    capsys.readouterr()
    assert run(["predict", "r.bpviz", "--json"]) == 0
    assert [row["predicted class"] for row in json.loads(capsys.readouterr().out)] == ["hi", "lo"]
