import os
import platform
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import llvmlite
import pytest
from llvmlite import binding

import bpviz
from bpviz.files import writing
from bpviz.kernels.machine import cache, store, tenancy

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


@pytest.fixture
def restart(tmp_path, monkeypatch):
    """The folder that a new process would choose."""
    monkeypatch.setenv("BPVIZ_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "folder", cache.folder.__wrapped__)
    monkeypatch.setattr(cache, "_needed", set())
    return cache.folder


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"cut")])
def test_a_cache_that_lacks_any_part_is_not_warm(harm, restart):
    """Or the window would compile in its own process, and freeze."""
    for name in "measure", "train":
        store.write(code := cache.place(name), b"code")
    assert not cache.is_warm("float32")
    cache.mark_warm("float32")
    assert cache.is_warm("float32") and not cache.is_warm("float64")
    harm(code)
    assert not cache.is_warm("float32")


def test_the_folder_follows_the_processor_and_not_the_host(restart, monkeypatch):
    folders = [restart()]
    monkeypatch.setattr(platform, "node", lambda: "renamed")
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert restart() == folders[0]
    with monkeypatch.context() as other:
        for name in "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_DISABLE_JIT":
            other.setenv(name, "1")
            folders.append(restart())
        for name, answer in [
            ("get_host_cpu_name", str),
            ("get_host_cpu_features", binding.FeatureMap),
            ("get_process_triple", str),
        ]:
            other.setattr(binding, name, answer)
            folders.append(restart())
        other.setattr(llvmlite, "__version__", "0")
        folders.append(restart())
    assert len(set(folders)) == len(folders)


def test_the_folder_follows_what_the_sources_say(restart, monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "_PACKAGE", tmp_path / "package")
    (source := tmp_path / "package" / "kernels" / "dense.py").parent.mkdir(parents=True)
    folders = []
    for text in "a + b", "a - b", "a + b":
        source.write_text(text)
        folders.append(restart())
    assert folders[0] == folders[2] != folders[1]


def test_a_forbidden_folder_is_tried_once_and_left(restart, monkeypatch, tmp_path):
    """As on Windows, where `tempfile` takes the refusal for a name that is in use."""
    tries, really_open = [], os.open

    def refusing(path, *how, **more):
        if Path(path).is_relative_to(tmp_path):
            tries.append(path)
            assert len(tries) < 10
            raise PermissionError(13, "Access is denied")
        return really_open(path, *how, **more)

    if sys.platform != "win32":
        monkeypatch.setattr(writing, "sys", SimpleNamespace(platform="win32"))
        for flag in "O_BINARY", "O_TEMPORARY":
            monkeypatch.setattr(os, flag, 0, raising=False)
    monkeypatch.setattr(os, "open", refusing)
    assert restart().is_dir() and cache.is_temporary() and len(tries) == 1


def test_only_caches_that_nobody_uses_are_removed(tmp_path, monkeypatch):
    root = tmp_path / "cache"

    def cache_of(name, days, installed=None, file="train.nbc", running=False):
        folder = root / name
        folder.mkdir(parents=True)
        if installed:
            (tmp_path / installed).mkdir(exist_ok=True)
            with monkeypatch.context() as ended:
                if not running:
                    ended.setattr(tenancy, "_hold", Path.touch)
                tenancy.move_in(folder, tmp_path / installed)
        (folder / file).touch()
        ages[folder] = time.time() - days * 24 * 3600
        return folder

    def name(software, processor="0"):
        return f"{software * 12}-{processor * 12}"

    ages = {}
    gone = [cache_of(name("1"), 2, "upgraded"), cache_of(name("2"), 2, "uninstalled")]
    gone.append(cache_of("a" * 16, 31))
    kept = [
        cache_of(name("3"), 2, "upgraded", running=True),
        cache_of(name("4"), 0.5, "upgraded"),
        cache_of(name("5"), 400, "upgraded"),
        cache_of(name("5", processor="1"), 400),
        cache_of("b" * 16, 29),
        cache_of("c" * 16, 400, file="thesis.tex"),
        cache_of("photos", 400),
    ]
    for folder, then in ages.items():
        for path in folder.iterdir():
            os.utime(path, (then, then))
    (tmp_path / "uninstalled").rmdir()
    tenancy.move_in(root / name("6"), tmp_path)
    assert [folder for folder in gone + kept if folder.exists()] == kept
