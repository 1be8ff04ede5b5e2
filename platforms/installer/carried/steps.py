"""The steps of installing and uninstalling that need Python: `python.exe steps.py STEP`."""

import ctypes
import importlib
import os
import pkgutil
import shutil
import sys
import winreg
from pathlib import Path

_COMMANDS = str(Path(__file__).parents[1] / "bin")
_LATE_IMPORTS = (
    "numba", "onnx", "pandas", "python_calamine", "rich.progress", "rich.table", "scipy.io",
    "scipy.ndimage", "scipy.optimize", "scipy.spatial",
)  # fmt: skip
_ALL_WINDOWS, _SETTING_CHANGED, _SKIP_IF_HUNG = 0xFFFF, 0x1A, 2


def prepare() -> None:
    """Compile the kernels for this processor, and meanwhile the Python that bpviz imports."""
    import bpviz
    from bpviz.kernels.machine import cache

    compilers = [cache.start_compiling(dtype) for dtype in ("float32", "float64")]
    own = [module.name for module in pkgutil.walk_packages(bpviz.__path__, "bpviz.")]
    for name in *own, *_LATE_IMPORTS:
        if not name.startswith("bpviz.sklearn"):  # scikit-learn is not carried
            importlib.import_module(name)
    sys.exit(max(abs(compiler.wait()) for compiler in compilers))


def forget_kernels() -> None:
    from bpviz.kernels.machine import cache

    shutil.rmtree(cache.folder(), ignore_errors=True)  # a file that is held open stays


def join_path() -> None:
    _set_on_path(True)


def leave_path() -> None:
    _set_on_path(False)


def _set_on_path(wanted: bool) -> None:
    """NSIS would cut a long PATH short. Every other entry stays exactly as it is."""
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            before, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            before, kind = "", winreg.REG_EXPAND_SZ
        entries = before.split(";") if before else []
        others = [each for each in entries if os.path.normcase(each) != os.path.normcase(_COMMANDS)]
        if wanted == (others != entries):
            return
        winreg.SetValueEx(key, "Path", 0, kind, ";".join(others + [_COMMANDS] * wanted))
    ctypes.windll.user32.SendMessageTimeoutW(
        _ALL_WINDOWS, _SETTING_CHANGED, None, "Environment", _SKIP_IF_HUNG, 2000, None
    )


if __name__ == "__main__":
    steps = prepare, forget_kernels, join_path, leave_path
    {step.__name__: step for step in steps}[sys.argv[1]]()
