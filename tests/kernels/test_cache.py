import os
import subprocess
import sys
from pathlib import Path

import pytest

import bpviz
from bpviz.kernels.machine import cache, store

# One small entry point, so that compiling again is quick.
SCRIPT = """
from bpviz.kernels.machine import jit

@jit.entry_point
def double(x):
    return 2 * x

print(double(21), len(double.stats.cache_hits))
"""


def spoilt(data):
    middle = len(data) // 2
    return data[:middle] + bytes(len(data) - middle)


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], spoilt])
def test_a_damaged_cache_heals(damage, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    root = str(Path(bpviz.__file__).parents[1])
    environment = os.environ | {"BPVIZ_CACHE": str(tmp_path / "cache"), "PYTHONPATH": root}

    def answer_and_hits():
        command = [sys.executable, tmp_path / "script.py"]
        return subprocess.check_output(command, env=environment, text=True).split()

    assert answer_and_hits() == ["42", "0"]
    for path in (tmp_path / "cache").rglob("*.nb?"):
        path.write_bytes(damage(path.read_bytes()))
    assert [answer_and_hits(), answer_and_hits()] == [["42", "0"], ["42", "1"]]


def test_a_damaged_cache_is_not_warm(tmp_path, monkeypatch):
    """Or the window would compile in its own process, and freeze."""
    monkeypatch.setattr(cache, "folder", lambda: tmp_path)
    store.write(code := store.place(tmp_path, "train"), b"code")
    (tmp_path / "float32.ready").touch()
    assert cache.is_warm("float32")
    code.write_bytes(code.read_bytes()[:-1])
    assert not cache.is_warm("float32")
