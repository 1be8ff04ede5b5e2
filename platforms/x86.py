"""Trains with the code that older x64 processors get, and with the compiler that Intel Macs get."""

import sys
from pathlib import Path

from platforms import setups, support
from platforms.tools import install_into

_PROCESSORS = {"haswell": ("+avx,+avx2,+fma", 256), "x86-64": ("+sse2", 128)}
_COMPILER = ("numba=", "llvmlite=", "numpy=")


def check(work: Path) -> None:
    ours = setups.results(work)
    print(f"Against {ours['about']}", flush=True)

    def compare(processor: str, about: str = "", **variables: str) -> None:
        features, bits = _PROCESSORS[processor]
        variables |= {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features}
        theirs = setups.results(work, (), BPVIZ_CACHE=str(work / "cache"), **variables)
        setups.compare(ours, theirs, f"{bits}-bit vectors{about}")

    for processor in _PROCESSORS:
        compare(processor)
    mac = support.Machine("macOS", "x64", [13, 0], sys.version_info.minor)
    if not support.is_supported(mac):
        print(f"Not tried: Intel Macs' Numba, which Python 3.{mac.python} cannot run.")
        return
    pins = [pin for pin in support.requirements("app", mac).split() if pin.startswith(_COMPILER)]
    site = install_into(work / "intel-mac", "\n".join(pins))
    version = next(pin for pin in pins if pin.startswith("numba")).partition("==")[2]
    compare("haswell", f", Numba {version}", PYTHONPATH=str(site))
