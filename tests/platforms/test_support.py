import ast
import inspect
import json
import sys

import numpy as np
import pytest

import start
from platforms import setups, support
from platforms.support import Machine
from platforms.tools import Failure


@pytest.fixture
def started(monkeypatch, tmp_path):
    """What `start.py` runs on a machine, in place of running it."""

    def on(machine, *arguments, pythons=()):
        calls = []
        monkeypatch.setattr(support, "this_machine", lambda: machine)
        monkeypatch.setattr(support, "other_pythons", lambda: pythons)
        monkeypatch.setattr(start, "HOME", tmp_path)
        monkeypatch.setattr(start, "TOOLS", tmp_path / "bin")
        monkeypatch.setattr(start, "call", lambda *words, **_: calls.append(words))
        monkeypatch.setattr(start.venv, "create", lambda *_, **how: calls.append(how))
        monkeypatch.setattr(start, "install_system_libraries", lambda: None)
        start.main(list(arguments))
        return calls

    return on


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        (Machine("macOS", "ARM64", [15, 1], 9), "Install Python 3.14 for macOS"),
        (Machine("macOS", "x64", [14, 2], 14), "Install Python 3.13 for macOS"),
        (Machine("macOS", "x64", [11, 7], 12), "macOS 12.0 or later, and this is 11.7"),
        (Machine("Windows", "32-bit", [], 12), "64-bit build of Python 3.11 to 3.15"),
        (Machine("Windows", "ARM64", [], 11), "Python 3.12 to 3.14"),
        (Machine("Linux", "x64", [2, 39], 16), "uv python install 3.14"),
        (Machine("Linux", "x64", [2, 17], 12), "glibc 2.28 or later, and this Linux has 2.17"),
        (Machine("Linux", "x64", [], 12), "another C library"),
        (Machine("Linux", "ARM64", [2, 36], 11), "Debian 13"),
        (Machine("FreeBSD", "x64", [], 12), "this is FreeBSD"),
    ],
)
def test_a_machine_without_wheels_is_told_what_to_install(machine, words, started, tmp_path):
    with pytest.raises(SystemExit, match=words):
        started(machine, "test")
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_another_python_on_the_machine_takes_over(started, tmp_path):
    early = tmp_path / "python3.9"
    early.write_text(f"#!/bin/sh\necho '{json.dumps(['Linux', 'x64', [2, 36], 9])}'")
    early.chmod(0o755)
    pythons = [tmp_path / "absent", early, sys.executable]
    calls = started(Machine("Linux", "x64", [2, 36], 16), "test", "-x", pythons=pythons)
    assert calls == [(sys.executable, start.__file__, "test", "-x")]


def test_a_machine_gets_the_versions_that_it_has_wheels_for(started, tmp_path):
    def installed(machine):
        how, pip, *_ = started(machine, "test")
        assert how["clear"] and "--only-binary" in pip
        return set(pip[-1].read_text().splitlines())

    lock = set((support.LOCKS / "dev.txt").read_text().splitlines())
    assert installed(Machine("macOS", "ARM64", [26, 0], 14)) == lock
    on_intel = installed(Machine("macOS", "x64", [15, 0], 13))
    assert "numba==0.62.1" in on_intel and not any("onnxruntime" in pin for pin in on_intel)
    changed = installed(Machine("Windows", "x64", [], 15)) - lock
    assert {pin.partition("=")[0] for pin in changed} == {"contourpy", "numpy", "scipy"}


@pytest.mark.parametrize("module", [start, support])
def test_an_early_python_can_read_them(module):
    tree = ast.parse(inspect.getsource(module), feature_version=(3, 6))
    nodes = [n for n in ast.walk(tree) if not (isinstance(n, ast.AnnAssign) and n.value)]
    hints = [getattr(n, part, None) for n in nodes for part in ("annotation", "returns")]
    assert not [ast.unparse(hint) for hint in hints if isinstance(hint, ast.Subscript | ast.BinOp)]


@pytest.mark.parametrize(
    "theirs",
    [
        {"gelu/float32/weights": np.array([1, 2.01])},
        {"gelu/float32/weights": np.array([1, np.nan])},
        {"about": "x86_64"},
    ],
)
def test_the_comparison_of_two_machines_can_fail(theirs):
    ours = {"about": "aarch64", "gelu/float32/weights": np.array([1.0, 2.0])}
    setups.compare(ours, ours, "aarch64")
    with pytest.raises(Failure):
        setups.compare(ours, ours | theirs, "aarch64")
