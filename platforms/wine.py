"""Under Wine: build the Windows installer, install, work, upgrade, uninstall, and run tests."""

import re
import shutil
import time
from pathlib import Path

from platforms.installer.__main__ import pack
from platforms.installer.contents import gather
from platforms.installer.tools import HERE, ROOT, windows_wheels
from platforms.wine_desktop import Desktop, require_packages, wait_for, windows_name

_ENTRY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\bpviz"
_KINDS = r"HKCU\Software\Classes\.bpviz", r"HKCU\Software\Classes\bpviz.project"
_OTHERS_PATH = ";".join(
    rf"%USERPROFILE%\tools\{n}" for n in range(60)
)  # longer than NSIS's strings
_STALE = "runtime/Lib/site-packages/bpviz/withdrawn/module.py"
_USERS_OWN = "notes.txt", "runtime/Lib/site-packages/bpviz/teaching/lessons/mine.txt"
# Those that meet the system: files, processes, clocks and fonts.
_TESTS = (
    "files", "cli", "project", "workbench", "api/test_files.py", "kernels/test_cache.py",
    "data/test_reading_files.py", "data/test_writing.py", "jobs/test_setups.py",
    "report/test_folder.py", "export/test_weights_files.py", "gui/test_main_job.py",
    "gui/test_keeping.py", "gui/test_process.py", "gui/test_room.py",
)  # fmt: skip


def check(work: Path) -> None:
    require_packages()
    work = work.resolve()
    stage = gather(work / "installer")
    earlier, installer = _pack_twice(stage, work)
    desktop = Desktop(work)
    with desktop.switched_on():
        desktop.set_up(stage / "runtime/Lib/site-packages/PySide6")
        user = User(desktop)
        user.install(earlier)
        user.train_export_and_save()
        user.double_click_the_project(installer)
        user.upgrade(installer, stage)
        print(desktop.run(user.python, windows_name(HERE / "trial.py"), r"C:\trial"), end="")
        user.uninstall()
        run_tests(desktop, stage)
    print(f"Screenshots are in {work / 'pictures'}.")


def _pack_twice(stage: Path, work: Path) -> tuple[Path, Path]:
    """The first stands for an earlier version: it has a module that the second lacks."""
    (stale := stage / _STALE).parent.mkdir()
    stale.touch()
    earlier = pack(stage, work / "earlier", quick=True)
    shutil.rmtree(stale.parent)
    installer = pack(stage, work / "later")
    print(f"Built {installer}: {installer.stat().st_size / 1e6:.0f} MB.")
    return earlier, installer


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


class User:
    """Works the installer and the window with the keyboard."""

    def __init__(self, desktop: Desktop) -> None:
        self.desktop, local = desktop, desktop.user / "AppData" / "Local"
        self.installed, self.state = local / "Programs" / "bpviz", local / "bpviz"
        self.python = self.installed / "runtime" / "python.exe"
        self.folder = desktop.drive / "my work"  # xdotool types only ASCII
        self.project = self.folder / "my run.bpviz"

    def shortcuts(self) -> list[Path]:
        return [*(self.desktop.user / "AppData" / "Roaming").rglob("bpviz.lnk")]

    def path_variable(self) -> str:
        self.desktop.run("reg", "export", r"HKCU\Environment", "variables.reg", "/y")
        text = (self.desktop.drive / "variables.reg").read_text("utf-16").replace("\\\n", "")
        (digits,) = re.findall(r'"Path"=hex\(2\):(.*)', text)  # 2: its %NAMES% are expanded
        return bytes.fromhex(digits.replace(",", "")).decode("utf-16-le").rstrip("\0")

    def install(self, installer: Path) -> None:
        desktop = self.desktop
        variable = "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", _OTHERS_PATH
        desktop.run("reg", "add", r"HKCU\Environment", *variable, "/f")
        with desktop.started(installer) as setup:
            desktop.window("Setup")
            for page in "welcome", "folder":
                desktop.photograph(page)
                desktop.press("Return")
            started = time.perf_counter()
            wait_for("the files", self.shortcuts, 600)
            desktop.photograph("compiling")
            wait_for("the kernels", lambda: len([*self.state.rglob("*.ready")]) == 2, 600)
            wait_for("the last page", lambda: not desktop.is_running("python.exe"), 600)
            print(f"Installed in {time.perf_counter() - started:.0f} s.")
            desktop.photograph("finished")
            desktop.press("Return")  # which opens bpviz through its shortcut
            self._quit("– bpviz")
        assert setup.returncode == 0
        assert self.path_variable() == f"{_OTHERS_PATH};{desktop.on_c(self.installed / 'bin')}"

    def train_export_and_save(self) -> None:
        desktop, data = self.desktop, self.folder / "flowers.csv"
        self.folder.mkdir(exist_ok=True)
        shutil.copy(ROOT / "bpviz/data/examples/iris.csv", data)
        with desktop.started("start", desktop.on_c(self.shortcuts()[0])):
            desktop.window("– bpviz")
            desktop.press("ctrl+o")
            self._give_path("Open", data)
            desktop.window("flowers.csv – bpviz")
            desktop.press("space")
            wait_for("an autosave", lambda: [*self.state.rglob("*.autosave")])
            time.sleep(5)
            desktop.photograph("trained")
            desktop.press("ctrl+s")
            self._give_path("Save the project", self.project)
            wait_for("the project", self.project.exists)
            desktop.window("my run.bpviz – bpviz")
            desktop.press("ctrl+e")
            desktop.window("Export the network")
            desktop.photograph("export")
            desktop.press("Return")
            self._give_path("Export the network", self.folder / "network")
            (export,) = wait_for("the export", lambda: [*self.folder.glob("network.*")])
            self._quit("my run.bpviz – bpviz")
        said = desktop.run(
            self.installed / "bin" / "bpviz.exe",
            "score",
            export.name,
            data.name,
            folder=self.folder,
        )
        print(f"Opened a CSV, trained, saved and exported. The export's score:\n{said}")

    def double_click_the_project(self, installer: Path) -> None:
        for key in _KINDS:  # Windows joins the user's kinds of file to the machine's; Wine does not
            self.desktop.run("reg", "copy", key, key.replace("HKCU", "HKLM"), "/s", "/f")
        project = Path(shutil.copy(self.project, self.folder / "Zoë's 实验.bpviz"))
        with self.desktop.started("start", self.desktop.on_c(project)):
            self.desktop.window(f"{project.name} – bpviz")
            self.desktop.photograph("double click")
            before = _files(self.installed)
            self.desktop.run(installer, "/S", status=2)
            assert before <= _files(self.installed)
            self.desktop.press("ctrl+r", "space")  # unsaved work, for the autosave to keep
            time.sleep(2)
            self._quit(project.name)
        print("A double click opened the project. While it was open, an upgrade changed nothing.")

    def upgrade(self, installer: Path, stage: Path) -> None:
        for name in _USERS_OWN:
            (self.installed / name).write_text("mine")
        work = self._work()
        assert (self.installed / _STALE).exists()
        self.desktop.run(installer, "/S")
        found = {name for name in _files(self.installed) if not name.endswith(".pyc")}
        added = {"uninstall.exe", "runtime/installed.txt", *_USERS_OWN}
        assert found == _files(stage) | added, found ^ (_files(stage) | added)
        assert not (self.installed / _STALE).parent.exists()
        assert self._work() == work and self.path_variable().count("bpviz") == 1
        size = sum(path.stat().st_size for path in self.installed.rglob("*")) / 1e6
        print(f"Upgraded, with no stale file and the work kept. It takes {size:.0f} MB.")

    def uninstall(self) -> None:
        desktop, work = self.desktop, self._work()
        with desktop.started(self.installed / "uninstall.exe"):
            desktop.window("Uninstall")
            desktop.photograph("uninstall")
            desktop.press("Return")
            wait_for("the uninstaller", lambda: not self.shortcuts(), 300)
            desktop.photograph("uninstalled")
            desktop.press("Return")
        assert _files(self.installed) == set(_USERS_OWN), _files(self.installed)
        assert self._work() == work and self.path_variable() == _OTHERS_PATH
        assert not [*self.state.rglob("*.nbc")]
        for key in _ENTRY, *_KINDS:
            desktop.run("reg", "query", key, status=1)
        print(f"Uninstalled. All {len(work)} files of the user's are as they were.")

    def _work(self) -> dict[Path, bytes]:
        autosaves = [*self.state.rglob("*.autosave")]
        assert autosaves
        own = [self.installed / name for name in _USERS_OWN]
        files = *autosaves, *self.state.rglob("*.ini"), *self.folder.iterdir(), *own
        return {file: file.read_bytes() for file in files}

    def _give_path(self, title: str, path: Path) -> None:
        self.desktop.window(title)
        self.desktop.press("Home", "shift+End")
        self.desktop.write(self.desktop.on_c(path))
        self.desktop.photograph(title.lower())
        self.desktop.press("Return")

    def _quit(self, title: str) -> None:
        self.desktop.window(title)
        self.desktop.press("ctrl+q")
        wait_for("the window to close", lambda: not self.desktop.is_running("pythonw.exe"))


def run_tests(desktop: Desktop, stage: Path) -> None:
    """The checkout's, on what the installer carries."""
    runtime = desktop.work / "testing"
    site, extra = runtime / "Lib" / "site-packages", runtime / "requirements.txt"
    shutil.rmtree(runtime, ignore_errors=True)
    shutil.copytree(stage / "runtime", runtime, ignore=shutil.ignore_patterns("*._pth", "bpviz"))
    shutil.copytree(stage.with_name("python") / "Lib" / "venv", runtime / "Lib" / "venv")
    # Tests copy folders, for which Python would use a call that Wine 8 lacks.
    (site / "sitecustomize.py").write_text("import _winapi\ndel _winapi.CopyFile2\n")
    app, dev = (
        set((ROOT / "requirements" / name).read_text().splitlines())
        for name in ("app.txt", "dev.txt")
    )
    extra.write_text("\n".join(dev - app))
    windows_wheels(desktop.work / "installer", site, "-r", extra)
    said = desktop.run(
        runtime / "python.exe", "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider",
        *(f"tests/{name}" for name in _TESTS),
        folder=ROOT, PYTHONUTF8="1", PYTHONPATH=windows_name(ROOT),
    )  # fmt: skip
    print(f"Tests: {said.splitlines()[-1]}")
