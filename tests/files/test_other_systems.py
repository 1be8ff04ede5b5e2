"""What differs on Windows: code pages, pipes, names, and files that another program holds."""

import errno
import os
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import bpviz
from bpviz.cli.program import run
from bpviz.errors import WriteError
from bpviz.files import check_output, write_bytes

windows = pytest.mark.skipif(os.name != "nt", reason="only Windows refuses this")
ROOT = Path(bpviz.__file__).parents[1]
NARROW = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONPATH": str(ROOT)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_redirected_output_is_utf_8_whatever_the_code_page():
    bpviz.train("example:xor", epochs=1).save("r.bpviz")
    command = [sys.executable, "-m", "bpviz", "explain", "r.bpviz"]
    said = subprocess.run(command, env=os.environ | NARROW, capture_output=True).stdout.decode()
    assert "−" in said and "?" not in said


def test_a_command_needs_no_streams():
    """As under pythonw.exe."""
    code = "import sys, bpviz.__main__ as m; sys.stdout = sys.stderr = None; m.main()"
    command = [sys.executable, "-c", code, "--version"]
    assert subprocess.run(command, env=os.environ | NARROW, capture_output=True).returncode == 0


def test_a_forbidden_folder_is_tried_once(tmp_path, monkeypatch):
    tries, usual = [], os.open

    def forbidding(path, *rest, **named):
        if not Path(path).is_relative_to(tmp_path.resolve()):
            return usual(path, *rest, **named)
        tries.append(path)
        assert len(tries) < 10
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(WriteError, match="Permission denied"):
        patch.setattr(os, "open", forbidding)
        check_output("x.csv")


@pytest.mark.parametrize(
    "line", ["predict ~/r.bpviz example:iris -o ~/x.csv", "export ~/r.bpviz ~/x.csv"]
)
def test_a_tilde_needs_no_shell(line, tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(home))
    assert run(["train", "example:iris", "--epochs", "1", "-o", "~/r.bpviz"]) == 0
    assert run(line.split()) == 0
    assert (home / "x.csv").stat().st_size and not Path("~").exists()


@windows
def test_a_file_that_another_program_holds_is_named_before_any_work_and_kept():
    Path("x.csv").write_text("theirs")
    with Path("x.csv").open():
        for write in check_output, lambda name: write_bytes(name, b"ours"):
            with pytest.raises(WriteError, match=r"x\.csv: it is open in another program"):
                write("x.csv")
    assert [path.read_text() for path in Path().iterdir()] == ["theirs"]


@windows
def test_a_file_that_is_held_for_a_moment_is_waited_for():
    Path("x.csv").write_text("old")
    threading.Timer(0.15, Path("x.csv").open().close).start()  # noqa: SIM115
    write_bytes("x.csv", b"new")
    assert Path("x.csv").read_text() == "new"


@windows
@pytest.mark.parametrize("name", ["what?.csv", "run 12:30.csv"])
def test_an_illegal_name_is_refused_before_any_work(name):
    with pytest.raises(WriteError, match="Windows allows none of"):
        check_output(name)


def test_the_checkout_is_found_from_a_folder_with_an_accent(tmp_path):
    checkout = tmp_path / "Ángel"  # whose UTF-8 cannot even be read as cp1252
    site = checkout / ".venv" / "Lib" / "site-packages"
    site.mkdir(parents=True)
    (site / "_editable_impl_bpviz.pth").write_text(str(checkout), "utf-8")
    (checkout / "start.py").write_bytes((Path(__file__).parents[2] / "start.py").read_bytes())
    (checkout / "found.py").touch()
    runpy.run_path(str(checkout / "start.py"))["make_path_file_relative"]()
    assert next(site.glob("*.pth")).read_bytes().isascii()
    code = "import site, sys; site.addsitedir(sys.argv[1]); import found"
    assert subprocess.run([sys.executable, "-c", code, site], capture_output=True).returncode == 0
