"""The programs that a build calls."""

import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PYTHON_VERSION = "3.13"  # as in python.lock


def call(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True)


def program(name: str, remedy: str, *also_in: Path) -> str:
    found = shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), *map(str, also_in)]))
    if not found:
        raise SystemExit(f"{name} is not installed. {remedy}")
    return found


def makensis() -> str:
    if os.name == "nt":
        usual = Path(os.environ["PROGRAMFILES(X86)"], "NSIS")
        return program("makensis", "Run: winget install NSIS.NSIS", usual)
    return program("makensis", "Run: sudo apt-get install nsis")


def conda_packages(folder: Path, *wanted: object, platform: str | None = "win-64") -> None:
    """Make `folder` anew from conda-forge."""
    micromamba = program("micromamba", "See https://mamba.readthedocs.io")
    shutil.rmtree(folder, ignore_errors=True)
    options = ["--override-channels", "--channel", "conda-forge", "--always-copy"]
    options += ["--platform", platform] if platform else []
    call(micromamba, "create", "--yes", "--quiet", "--prefix", folder, *options, *wanted)


def windows_wheels(work: Path, folder: Path, *wanted: object) -> None:
    """Unpack exactly these into `folder`, whatever system this runs on."""
    call(
        _uv(work), "pip", "install", "--quiet", "--no-deps", "--link-mode", "copy",
        "--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON_VERSION,
        "--target", folder, *wanted,
    )  # fmt: skip


def _uv(work: Path) -> str:
    home = work / "uv"
    if not shutil.which("uv") and not home.exists():
        conda_packages(home, "uv", platform=None)
    return program("uv", "Run: pip install uv", home / "bin", home / "Library" / "bin")
