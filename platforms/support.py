"""The machines that have wheels for bpviz, and the versions that each needs in the lock's place.

`start.py` asks this before anything is installed, so it needs only Python 3.6 and its standard
library. `check.py wheels` holds the table against PyPI. Run alone, it describes its interpreter.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

LOCKS = Path(__file__).resolve().parents[1] / "requirements"


class Machine(NamedTuple):
    """As an interpreter sees it: an x64 Python on Windows for ARM sees x64."""

    system: str
    chip: str
    release: "list[int]"  # of macOS or glibc; empty on Windows and with musl
    python: int = 0  # the minor version, or 0 for one with no wheels, such as PyPy or no GIL


class Supported(NamedTuple):
    system: str
    chip: str
    oldest: "list[int]"
    pythons: range
    changes: "dict[str, str]"  # to the locked versions. An empty one leaves the package out


_NO_ONNX_RUNTIME = {"onnxruntime": ""}  # only tests use it, and they skip without it
_QT_6_9 = {"pyside6-essentials": "6.9.3", "shiboken6": "6.9.3"}
_MACOS_13 = {"pyside6-essentials": "6.11.3", "shiboken6": "6.11.3", **_NO_ONNX_RUNTIME}
_MACOS_12 = {"onnx": "1.22.0", **_QT_6_9, **_NO_ONNX_RUNTIME}
_INTEL_MAC = {"numba": "0.62.1", "llvmlite": "0.45.1", "numpy": "2.3.5"}
_PYTHON_3_15 = {"contourpy": "1.4.0", "numpy": "2.5.5", "scipy": "1.18.1", **_NO_ONNX_RUNTIME}

# Later releases first.
SUPPORTED = (
    Supported("Windows", "x64", [], range(11, 16), {}),
    Supported("Windows", "ARM64", [], range(12, 15), {}),
    Supported("macOS", "ARM64", [14, 0], range(11, 16), {}),
    Supported("macOS", "ARM64", [13, 0], range(11, 15), _MACOS_13),
    Supported("macOS", "ARM64", [12, 0], range(11, 14), _MACOS_12),
    Supported("macOS", "x64", [13, 0], range(11, 14), {**_MACOS_13, **_INTEL_MAC}),
    Supported("macOS", "x64", [12, 0], range(11, 14), {**_MACOS_12, **_INTEL_MAC}),
    Supported("Linux", "x64", [2, 34], range(11, 16), {}),
    Supported("Linux", "x64", [2, 28], range(11, 14), _QT_6_9),
    Supported("Linux", "ARM64", [2, 39], range(11, 16), {}),
)
_CHIPS = {"x86_64": "x64", "amd64": "x64", "aarch64": "ARM64", "arm64": "ARM64"}
_NEWER_LINUX = {
    "x64": "Ubuntu 20.04, Debian 10 or RHEL 8",
    "ARM64": "Ubuntu 24.04, Debian 13 or Fedora 40",
}


def this_machine() -> Machine:
    if sys.platform == "win32":
        system, chip, release = "Windows", sysconfig.get_platform().partition("-")[2], ""
    elif sys.platform == "darwin":
        system, chip, release = "macOS", platform.machine(), _macos_release()
    else:
        system, chip, release = platform.system(), platform.machine(), _glibc_release()
    usual = sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
    return Machine(
        system,
        _CHIPS.get(chip, chip) if sys.maxsize > 2**32 else "32-bit",
        [int(part) for part in release.split(".")[:2] if part],
        sys.version_info[1] if usual else 0,
    )


def _macos_release() -> str:
    release = platform.mac_ver()[0]
    if release != "10.16":  # what any later macOS tells a Python that was built for an early one
        return release
    frank = {"SYSTEM_VERSION_COMPAT": "0"}
    return subprocess.check_output(["/usr/bin/sw_vers", "-productVersion"], env=frank).decode()


def _glibc_release() -> str:
    try:
        return (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2]
    except (OSError, ValueError):
        return ""


def machine_of(python: object) -> "Machine | None":
    """None if that interpreter does not run."""
    try:
        said = subprocess.check_output(
            [str(python), "-I", __file__], stderr=subprocess.DEVNULL, timeout=30
        )
        return Machine(*json.loads(said))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def _rows(machine: Machine) -> "list[Supported]":
    return [row for row in SUPPORTED if row[:2] == machine[:2]]


def _row(machine: Machine) -> "Supported | None":
    return next((row for row in _rows(machine) if machine.release >= row.oldest), None)


def is_supported(machine: "Machine | None") -> bool:
    row = machine and _row(machine)
    return bool(machine and row and machine.python in row.pythons)


def requirements(group: str, machine: Machine) -> str:
    """The lock of `app` or `dev`, as a supported machine can install it."""
    row = _row(machine)
    assert row is not None
    changes = {**row.changes, **(_PYTHON_3_15 if machine.python >= 15 else {})}
    lines = []
    for line in (LOCKS / f"{group}.txt").read_text("utf-8").splitlines():
        name = line.partition("==")[0]
        if name not in changes:
            lines.append(line)
        elif changes[name]:
            lines.append(f"{name}=={changes[name]}")
    return "\n".join(lines) + "\n"


def other_pythons() -> "Iterator[str]":
    """Those on the path, and where installers put them. Some may be absent, or not run."""
    minors = sorted({minor for row in SUPPORTED for minor in row.pythons}, reverse=True)
    for minor in minors:
        name = f"python3.{minor}"
        yield from _registered(f"3.{minor}") + _registered(f"3.{minor}-arm64")
        if os.name == "nt":
            continue
        yield shutil.which(name) or name
        yield f"/Library/Frameworks/Python.framework/Versions/3.{minor}/bin/{name}"
        yield f"/opt/homebrew/bin/{name}"
        for folder in ".local/bin", ".pyenv/versions/*/bin":
            yield from map(str, Path.home().glob(f"{folder}/{name}"))


def _registered(tag: str) -> "list[str]":
    """Read from the registry, since `py -3.N` may download a version that is absent."""
    found: list[str] = []
    if sys.platform == "win32":
        import winreg

        name = rf"Software\Python\PythonCore\{tag}\InstallPath"
        access = winreg.KEY_READ | winreg.KEY_WOW64_64KEY
        for hive in winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE:
            with suppress(OSError), winreg.OpenKey(hive, name, 0, access) as key:
                found.append(winreg.QueryValueEx(key, "ExecutablePath")[0])
    return found


def advice(machine: Machine) -> str:
    """What to install, where no interpreter on the machine will do."""
    if machine.system == "Windows" and not _rows(machine):
        machine = machine._replace(chip="x64")
    row, rows = _row(machine), _rows(machine)
    if row:
        return (
            f"On this computer bpviz needs the standard 64-bit build of Python 3.{row.pythons[0]} "
            f"to 3.{row.pythons[-1]}, and found none.\n{_how_to_get_python(row)}\n"
            "Then run this command again."
        )
    if not rows:
        return (
            "bpviz needs 64-bit Windows, macOS or Linux on an x64 or ARM processor, and this is "
            f"{machine.system} ({machine.chip}). Install a 64-bit system and its Python."
        )
    oldest, found = (".".join(map(str, parts)) for parts in (rows[-1].oldest, machine.release))
    if machine.system == "macOS":
        return f"bpviz needs macOS {oldest} or later, and this is {found}. Update macOS."
    return (
        f"bpviz needs glibc {oldest} or later, and this Linux has {found or 'another C library'}. "
        f"Install {_NEWER_LINUX[machine.chip]}, or a later one, or use it in a container."
    )


def _how_to_get_python(row: Supported) -> str:
    version = f"3.{min(row.pythons[-1], 14)}"  # the latest that takes the lock as it is
    if row.system != "Linux":
        return f"Install Python {version} for {row.system} from https://www.python.org/downloads/"
    return (
        f"Install your distribution's python{version}, or else uv (https://docs.astral.sh/uv/) "
        f"and run: uv python install {version}"
    )


if __name__ == "__main__":
    print(json.dumps(this_machine()))
