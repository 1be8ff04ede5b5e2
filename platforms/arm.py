"""Trains on an ARM processor that qemu emulates, with the locked wheels."""

import shutil
from pathlib import Path

from platforms import setups, support
from platforms.tools import Failure, install_into, program, run

_LIBRARIES = Path("/usr/aarch64-linux-gnu")
_INSTALL = "sudo apt-get install qemu-user libc6-arm64-cross libstdc++6-arm64-cross"
_MACHINE = support.Machine("Linux", "ARM64", [2, 39], 12)


def check(work: Path) -> None:
    qemu, version = program("qemu-aarch64", _INSTALL), f"3.{_MACHINE.python}"
    if not (_LIBRARIES / "lib" / "libstdc++.so.6").exists():
        raise Failure(f"This check needs ARM's C and C++ libraries. Run: {_INSTALL}")
    python = _python(work / "python", version)
    target = "--python-platform", "aarch64-manylinux_2_28", "--python-version", version
    site = install_into(work / "site", support.requirements("app", _MACHINE), *target)
    ours = setups.results(work)
    print(f"Against {ours['about']}. After a change to the kernels this takes minutes.", flush=True)
    theirs = setups.results(
        work,
        [qemu, "-cpu", "neoverse-n1", "-L", _LIBRARIES, python],
        PYTHONPATH=str(site),
        BPVIZ_CACHE=str(work / "cache"),
    )
    setups.compare(ours, theirs, "aarch64")


def _python(folder: Path, version: str) -> Path:
    python = folder / "bin" / f"python{version}"
    if not python.exists():
        shutil.rmtree(folder, ignore_errors=True)
        run(
            program("micromamba", "the steps at https://mamba.readthedocs.io"),
            *("create", "--yes", "--prefix", folder, "--platform", "linux-aarch64"),
            *("--override-channels", "--channel", "conda-forge", f"python={version}"),
            variables={"CONDA_OVERRIDE_GLIBC": "2.28"},
        )
    return python
