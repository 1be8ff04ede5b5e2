"""Run bpviz from a checkout, in an environment of its own that holds the locked versions.

python start.py [ARGUMENTS]    open the window, or run any bpviz command
python start.py test [...]     run the tests
python start.py check          run ruff, mypy and the import check
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
TOOLS = HOME / ("Scripts" if os.name == "nt" else "bin")


def call(*command: object, folder: Path | None = None) -> None:
    """End with the command's status if it fails. Ctrl+C is the command's to handle."""
    process = subprocess.Popen([str(word) for word in command], cwd=folder)
    while process.returncode is None:
        try:
            process.wait()
        except KeyboardInterrupt:
            continue
    if process.returncode:
        sys.exit(process.returncode)


def make_path_file_relative() -> None:
    """It leads to this folder, and Python 3.11 reads it in the system's code page, not as UTF-8."""
    for site in HOME / "Lib" / "site-packages", *HOME.glob("lib/python*/site-packages"):
        for file in site.glob("*bpviz.pth"):
            if not file.read_bytes().isascii():
                file.write_text(os.path.relpath(ROOT, site) + "\n")


def install(group: str) -> None:
    lock, stamp = ROOT / "requirements" / f"{group}.txt", HOME / f"{group}.installed"
    wanted = f"{ROOT}\n{sys.version}\n{lock.read_text()}"
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        return
    make_path_file_relative()  # one that cannot be read would stop pip
    print(f"Installing into {HOME}. This happens once.", file=sys.stderr)
    try:
        venv.create(HOME, with_pip=True)
    except (subprocess.CalledProcessError, SystemExit):
        sys.exit("Python's venv module is incomplete. Run: sudo apt-get install python3-venv")
    pip = (TOOLS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    call(*pip, "--requirement", lock)
    call(*pip, "--no-deps", "--editable", ROOT)
    make_path_file_relative()
    stamp.write_text(wanted, "utf-8")


def install_system_libraries() -> None:
    """As root, or where sudo asks for no password. Otherwise bpviz prints the command."""
    from bpviz.gui.system import install_command

    if not (command := install_command()) or not shutil.which(command[0]):
        return
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if sudo and not (shutil.which("sudo") and subprocess.call([*sudo, "true"]) == 0):
        print(f"The window needs system libraries. Run: sudo {' '.join(command)}", file=sys.stderr)
        return
    if command[0] == "apt-get":
        subprocess.call([*sudo, "apt-get", "update", "-qq"], stdout=sys.stderr)
    subprocess.call([*sudo, *command], stdout=sys.stderr)


def main(arguments: list[str]) -> None:
    job = arguments[0] if arguments else ""
    install("dev" if job in ("test", "check") else "app")
    install_system_libraries()
    if job == "test":
        os.environ.setdefault("PYTHONUTF8", "1")  # the tests' own files, on Windows too
        call(
            TOOLS / "python",
            "-m",
            "pytest",
            "-n",
            "auto",
            "--maxprocesses",
            "4",
            "--dist",
            "loadfile",
            *arguments[1:],
            folder=ROOT,
        )
    elif job == "check":
        for tool, *words in (
            ["ruff", "check"],
            ["ruff", "format", "--check"],
            ["mypy"],
            ["lint-imports"],
        ):
            call(TOOLS / tool, *words, folder=ROOT)
    else:
        call(TOOLS / "bpviz", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("bpviz needs Python 3.11 or later.")
    main(sys.argv[1:])
