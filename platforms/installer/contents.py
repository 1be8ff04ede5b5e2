"""The folder that is installed: Python, the locked wheels, bpviz, and the two ways to start it."""

import io
import shutil
import zipfile
from pathlib import Path

from platforms.installer import licences, unused
from platforms.installer.tools import HERE, PYTHON_VERSION, ROOT, conda_packages, windows_wheels

_LAUNCHER = "distlib==0.4.4"  # the one that pip gives to commands


def gather(work: Path) -> Path:
    python, stage = work / "python", work / "stage"
    runtime = stage / "runtime"
    site = runtime / "Lib" / "site-packages"
    shutil.rmtree(stage, ignore_errors=True)
    conda_packages(python, "--file", HERE / "python.lock")
    _copy_python(python, runtime)
    windows_wheels(work, site, "--only-binary", ":all:", "-r", ROOT / "requirements" / "app.txt")
    windows_wheels(work, site, "--reinstall-package", "bpviz", ROOT)
    windows_wheels(work, work / "launcher", _LAUNCHER)
    licences.write(stage / "Licences", python, [site, work / "launcher"])
    unused.remove(runtime)
    _write_command(work / "launcher" / "distlib" / "t64.exe", stage / "bin" / "bpviz.exe")
    for file in *(HERE / "carried").glob("*.py"), HERE / "bpviz.ico":
        shutil.copy(file, runtime)
    return stage


def _copy_python(python: Path, runtime: Path) -> None:
    for folder in "Lib", "DLLs":
        shutil.copytree(python / folder, runtime / folder)
    # Beside python.exe, its libraries are found whatever PATH holds.
    for pattern in "python*.exe", "*.dll", "Library/bin/*.dll":
        for file in python.glob(pattern):
            shutil.copy(file, runtime)
    # With this file Python ignores PYTHONHOME, PYTHONPATH and the packages of any other Python.
    paths = runtime / f"python{PYTHON_VERSION.replace('.', '')}._pth"
    paths.write_text("DLLs\nLib\nLib\\site-packages\n")


def _write_command(launcher: Path, command: Path) -> None:
    """The launcher runs the archive at its own end, with the Python named just before that."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as script:
        script.writestr(zipfile.ZipInfo("__main__.py"), "from bpviz.__main__ import main\nmain()\n")
    python = b"#!<launcher_dir>\\..\\runtime\\python.exe -I\n"
    command.parent.mkdir()
    command.write_bytes(launcher.read_bytes() + python + archive.getvalue())
