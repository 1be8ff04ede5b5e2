"""What Python and the wheels bring that bpviz never loads. `trial.py` works the rest."""

import shutil
from pathlib import Path

_ANYWHERE = (
    "__pycache__", "tests", "*.pyi", "*.pxd", "*.pyx", "*.h", "*.c", "*.cc", "*.cpp", "*.a",
    "*.lib", "*.pdb", "*.proto",
)  # fmt: skip
_OF_PYTHON = (
    "libssl*", "vcamp*", "vccorlib*", "zlib1.dll", "DLLs/*.ico", "DLLs/*test*",
    "DLLs/_ssl.pyd", "DLLs/_tkinter.pyd", "DLLs/xxlimited*", "Lib/ensurepip", "Lib/idlelib",
    "Lib/pydoc_data", "Lib/test", "Lib/tkinter", "Lib/turtle*",
    "Lib/venv",
)  # fmt: skip
_OF_WHEELS = (
    "bin", "Scripts", "share", ".lock", "*.dist-info/sboms", "*.dist-info/direct_url.json",
    "*.dist-info/uv_*.json", "matplotlib/mpl-data/sample_data", "onnx/backend",
    "PIL/_avif*", "PIL/_imagingtk*", "pyqtgraph/examples", "pyqtgraph/opengl",
)  # fmt: skip

# Most of Qt goes, so what stays is named. pyqtgraph imports the last three.
_QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets", "Test")
_KEPT_OF_QT = (
    "*.py", "support/*.py", "pyside6.abi3.dll", "msvcp*", "vcruntime*",
    *(f"Qt{module}.pyd" for module in _QT_MODULES), *(f"Qt6{module}.dll" for module in _QT_MODULES),
    "plugins/platforms/qwindows.dll", "plugins/platforms/qoffscreen.dll", "plugins/styles/*",
    "plugins/iconengines/*", "plugins/imageformats/qgif.dll", "plugins/imageformats/qjpeg.dll",
    "plugins/imageformats/qsvg.dll",
)  # fmt: skip


def remove(runtime: Path) -> None:
    site = runtime / "Lib" / "site-packages"
    qt, own = site / "PySide6", site / "bpviz"
    unused = _matching(runtime, _OF_PYTHON) | _matching(site, _OF_WHEELS)
    unused |= {
        path
        for path in _matching(runtime, tuple(f"**/{name}" for name in _ANYWHERE))
        if own not in path.parents
    }
    unused |= {path for path in qt.rglob("*") if path.is_file()} - _matching(qt, _KEPT_OF_QT)
    for path in unused:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    for path in sorted(runtime.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def _matching(folder: Path, patterns: tuple[str, ...]) -> set[Path]:
    return {path for pattern in patterns for path in folder.glob(pattern)}
