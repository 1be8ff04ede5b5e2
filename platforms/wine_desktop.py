"""A Windows 10 desktop to try things on: a Wine prefix, on a virtual screen of its own."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE
from typing import Any, TypeVar

from platforms.installer.tools import call, conda_packages

T = TypeVar("T")

_BINUTILS = "x86_64-w64-mingw32-"
_PACKAGES = {
    "wine": "wine wine64", f"{_BINUTILS}ld": "binutils-mingw-w64-x86-64", "makensis": "nsis",
    "Xvfb": "xvfb", "openbox": "openbox", "xdotool": "xdotool", "import": "imagemagick",
}  # fmt: skip
_DISPLAY = ":65"
_ICU = "78"
_LONGEST_SECONDS = 1800
_SETTLING_SECONDS = 1.5
_NOWHERE = subprocess.DEVNULL
# No offers of Mono, Gecko or a debugger, no menus on the host, and no WMI, in which Wine 8 aborts.
_OVERRIDES = "mscoree,mshtml,winedbg.exe,winemenubuilder.exe,_wmi.pyd=;ucrtbase,mscms=n,b"


def require_packages() -> None:
    if missing := [names for program, names in _PACKAGES.items() if not shutil.which(program)]:
        raise SystemExit(f"Run: sudo apt-get install --no-install-recommends {' '.join(missing)}")


def windows_name(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def wait_for(what: str, find: Callable[[], T], seconds: float = 120) -> T:
    deadline = time.perf_counter() + seconds
    while not (found := find()):
        if time.perf_counter() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.05)
    return found


class Desktop:
    def __init__(self, work: Path) -> None:
        self.work, self.drive = work, work / "prefix" / "drive_c"
        theirs = ("PYTHON", "QT_", "BPVIZ_", "XDG_", "WAYLAND_")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(theirs)} | {
            "WINEPREFIX": str(self.drive.parent),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": _OVERRIDES,
            "DISPLAY": _DISPLAY,
            "USER": "Zoë Ruiz",  # so that every folder of the user's has an accent and a space
            "LC_ALL": "C.UTF-8",
        }

    @property
    def user(self) -> Path:
        return next(path for path in (self.drive / "users").iterdir() if path.name != "Public")

    def on_c(self, path: Path) -> str:
        return "C:\\" + str(path.relative_to(self.drive)).replace("/", "\\")

    @contextmanager
    def switched_on(self) -> Iterator[None]:
        screen = ["Xvfb", _DISPLAY, "-screen", "0", "1280x720x24", "-noreset", "-displayfd", "1"]
        with subprocess.Popen(screen, stdout=PIPE, stderr=_NOWHERE) as server:
            if not (server.stdout and server.stdout.readline()):
                raise SystemExit(f"Xvfb could not start. Is display {_DISPLAY} in use?")
            with subprocess.Popen(
                "openbox", env=self.environment, stdout=_NOWHERE, stderr=_NOWHERE
            ) as frames:
                try:
                    yield
                finally:
                    self.host("wineserver", "--kill")  # of this prefix alone
                    frames.terminate()
                    server.terminate()

    def set_up(self, qt: Path) -> None:
        """A new prefix, with what Windows 10 has, Wine 8 lacks, and NumPy or this Qt needs."""
        shutil.rmtree(self.drive.parent, ignore_errors=True)
        self.drive.parent.mkdir(parents=True)
        self._boot()
        self.run("winecfg", "-v", "win10")
        self.host("wineserver", "--kill")
        self.host("wineserver", "--wait")
        for link in [path for path in self.user.iterdir() if path.is_symlink()]:
            link.unlink()  # Documents and the like, which lead to the host's own
            link.mkdir()
        system, parts = self.drive / "windows" / "system32", self.work / "system"
        conda_packages(parts, f"icu={_ICU}", "ucrt")
        for name in "ucrtbase.dll", f"icuuc{_ICU}.dll", f"icudt{_ICU}.dll":
            shutil.copy(parts / "Library" / "bin" / name, system)
        unicode = _imported(qt / "Qt6Core.dll", "icuuc.dll")
        colours = _imported(qt / "plugins" / "platforms" / "qwindows.dll", "mscms.dll")
        _make_library(system / "icuuc.dll", {n: f"icuuc{_ICU}.{n}_{_ICU}" for n in unicode})
        _make_library(system / "mscms.dll", dict.fromkeys(colours, "fail"))
        _make_library(
            system / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"}
        )
        self._boot()

    def _boot(self) -> None:
        """Wine's services stay up, and do not hold the pipes of the first program to need them."""
        for command in ["wineserver", "--persistent"], ["wine", "wineboot"]:
            subprocess.run(command, env=self.environment, stdout=_NOWHERE, stderr=_NOWHERE)

    @contextmanager
    def started(self, *command: object) -> Iterator["subprocess.Popen[bytes]"]:
        """A program that is worked with the keys, and must then end."""
        words = ["wine", *map(str, command)]
        pipes: dict[str, Any] = {"stdin": PIPE, "stdout": PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(words, env=self.environment, cwd=self.drive, **pipes) as process:
            try:
                yield process
                process.communicate(timeout=120)
            except BaseException:
                self.photograph("failure")
                process.kill()
                raise

    def run(
        self, *command: object, status: int = 0, folder: Path | None = None, **variables: str
    ) -> str:
        """What it printed. Under Wine, Python can print to a pipe but not to a file of the host."""
        done = subprocess.run(
            ["wine", *map(str, command)], env=self.environment | variables, input=b"",
            cwd=folder or self.drive, stdout=PIPE, stderr=subprocess.STDOUT,
            timeout=_LONGEST_SECONDS,
        )  # fmt: skip
        said = done.stdout.decode(errors="replace").replace("\r\n", "\n")
        if done.returncode != status:
            raise AssertionError(f"{command} ended with {done.returncode}:\n{said}")
        return said

    def host(self, *command: object) -> str:
        words = [str(word) for word in command]
        return subprocess.run(words, env=self.environment, capture_output=True, text=True).stdout

    def window(self, title: str) -> str:
        """Wait for a window whose title matches, and bring it forward."""
        search = "xdotool", "search", "--onlyvisible", "--name", title
        found = wait_for(f"the window {title}", lambda: self.host(*search).split())[-1]
        self.host("xdotool", "windowactivate", found)
        time.sleep(_SETTLING_SECONDS)
        return found

    def is_running(self, program: str) -> bool:
        listed = self.run("wmic", "process", "get", "name")
        return program in listed.replace("\0", "")  # it writes UTF-16

    def press(self, *keys: str) -> None:
        self.host("xdotool", "key", "--delay", 300, *keys)

    def write(self, text: str) -> None:
        self.host("xdotool", "type", "--delay", 30, text)

    def photograph(self, name: str) -> None:
        time.sleep(_SETTLING_SECONDS)
        (self.work / "pictures").mkdir(exist_ok=True)
        self.host("import", "-window", "root", self.work / "pictures" / f"{name}.png")


def _imported(library: Path, source: str) -> list[str]:
    headers = subprocess.check_output([f"{_BINUTILS}objdump", "-p", library], text=True)
    table = headers.partition(f"DLL Name: {source}")[2].partition("\n\n")[0]
    return re.findall(r"^\s+[0-9a-f]+\s.*\s(\w+)$", table, re.M)


def _make_library(library: Path, exports: dict[str, str]) -> None:
    """Each export stands for one in another library, or for `fail`, which returns 0."""
    with tempfile.TemporaryDirectory() as folder:
        source, code, names = (Path(folder, f"library.{kind}") for kind in ("s", "o", "def"))
        source.write_text(".globl fail\nfail:\n  movl $0, %eax\n  ret\n")
        names.write_text("EXPORTS\n" + "".join(f"{a} = {b}\n" for a, b in exports.items()))
        call(f"{_BINUTILS}as", source, "-o", code)
        library.unlink(missing_ok=True)
        call(f"{_BINUTILS}ld", "--dll", "--entry", 0, code, names, "-o", library)
