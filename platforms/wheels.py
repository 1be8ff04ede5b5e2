"""Holds the table of `support.py` against PyPI: what it promises installs, and no more would."""

import functools
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from platforms import support
from platforms.support import SUPPORTED, Machine
from platforms.tools import Failure, run, uv

_CHIPS = {"x64": "x86_64", "ARM64": "aarch64"}


def check(work: Path) -> None:
    faults = []
    for row in SUPPORTED:
        for python in row.pythons:
            machine = Machine(row.system, row.chip, row.oldest, python)
            if obstacle := _obstacle(machine, support.requirements("dev", machine), work):
                faults.append(f"{_named(machine)} is promised, but {obstacle}")
        oldest, newest = row.pythons[0], row.pythons[-1]
        print(f"{_named(machine._replace(python=oldest))} to 3.{newest}", *row.changes)
        faults += _needless_changes(machine._replace(python=oldest), row.changes, work)
    for machine, nearest in _refused():
        if not _obstacle(machine, support.requirements("app", nearest), work):
            faults.append(f"{_named(machine)} is refused, but it has wheels now")
    if faults:
        raise Failure("\n".join(faults))


def _named(machine: Machine) -> str:
    release = ".".join(map(str, machine.release))
    return " ".join(f"{machine.system} {release} {machine.chip}, Python 3.{machine.python}".split())


def _refused() -> Iterator[tuple[Machine, Machine]]:
    """Machines just outside the table, each with its neighbour inside."""
    for row in SUPPORTED:
        first, last = (Machine(*row[:3], python) for python in (row.pythons[0], row.pythons[-1]))
        yield last._replace(python=last.python + 1), last
        if first.python > 11:
            yield first._replace(python=first.python - 1), first
        if row.oldest:
            major, minor = row.oldest
            earlier = [major - 1, 0] if row.system == "macOS" else [major, minor - 1]
            for release in [earlier, []] if row.system == "Linux" else [earlier]:
                if not support.is_supported(outside := first._replace(release=release)):
                    yield outside, first


def _needless_changes(machine: Machine, changes: dict[str, str], work: Path) -> Iterator[str]:
    lock = (support.LOCKS / "dev.txt").read_text("utf-8")
    if changes and not _obstacle(machine, lock, work):
        yield f"{_named(machine)} needs no changes to the lock now"


def _obstacle(machine: Machine, requirements: str, work: Path) -> str:
    """Why these versions, and only these, cannot be installed there."""
    release = ".".join(map(str, machine.release))
    done = subprocess.run(
        [
            *(uv(), "pip", "install", "--dry-run", "--only-binary", ":all:", "--requirement", "-"),
            *("--python", sys.executable, "--target", work / "nothing"),
            *("--python-platform", _target(machine), "--python-version", f"3.{machine.python}"),
        ],
        input=requirements,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": release},
        capture_output=True,
        text=True,
    )
    if done.returncode and "No solution found" not in done.stderr:
        raise Failure(f"uv could not tell what {_named(machine)} can install:\n{done.stderr}")
    if done.returncode:
        return " ".join(done.stderr.partition("No solution found")[2].split()[3:40])
    taken = [line[3:] for line in done.stderr.splitlines() if line.startswith(" + ")]
    if unlocked := set(taken) - set(requirements.split()):
        return f"it takes {', '.join(unlocked)}, which the lock lacks"
    return _qt_refusal(machine, taken)


def _qt_refusal(machine: Machine, taken: list[str]) -> str:
    """Qt's wheels suit any Python but state a latest one, which pip heeds and uv does not."""
    name, version = next(pin for pin in taken if pin.startswith("pyside6")).split("==")
    return "" if version in _offered(name, machine.python) else f"pip refuses {name} {version}"


@functools.cache
def _offered(name: str, python: int) -> list[str]:
    pip = sys.executable, "-m", "pip", "index", "versions", name, "--python-version", f"3.{python}"
    return run(*pip).replace(",", " ").split()


def _target(machine: Machine) -> str:
    chip = _CHIPS[machine.chip]
    if machine.system != "Linux":
        return f"{chip}-apple-darwin" if machine.system == "macOS" else f"{chip}-pc-windows-msvc"
    if not machine.release:
        return f"{chip}-unknown-linux-musl"
    glibc = machine.release[1]
    return f"{chip}-manylinux_2_{glibc if glibc >= 28 else 17}"  # uv knows none between
