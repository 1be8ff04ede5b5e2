"""What the checks share."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


class Failure(Exception):
    """A check found a fault, or could not be made."""


def program(name: str, install: str) -> str:
    """On the path, or beside this Python."""
    if found := shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent):
        return found
    raise Failure(f"This check needs {name}. Install it with: {install}")


def uv() -> str:
    return program("uv", f"{sys.executable} -m pip install uv")


def run(
    *command: object, variables: Mapping[str, str] = {}, given: str = "", seconds: float = 1800
) -> str:
    """All that a command prints. It must succeed."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words,
            input=given,
            env={**os.environ, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{' '.join(words)} had not ended after {seconds:.0f} s") from None
    if done.returncode:
        raise Failure(f"{' '.join(words)} ended with {done.returncode}:\n{done.stdout[-3000:]}")
    return done.stdout


def install_into(site: Path, requirements: str, *options: str) -> Path:
    """Without Qt, and only if the folder does not hold just these already."""
    lines = [line for line in requirements.splitlines() if not line.startswith(("pyside", "shib"))]
    stamp, wanted = site / "installed.txt", "\n".join([*lines, f"# {options}"])
    if not (stamp.exists() and stamp.read_text("utf-8") == wanted):
        shutil.rmtree(site, ignore_errors=True)
        flags = "--only-binary", ":all:", "--no-deps", "--python", sys.executable, "--target", site
        run(uv(), "pip", "install", *flags, *options, "--requirement", "-", given=wanted)
        stamp.write_text(wanted, "utf-8")
    return site
