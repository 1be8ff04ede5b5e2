"""Run bpviz from a checkout, in an environment of its own that holds the locked versions.

python start.py [ARGUMENTS]    open the window, or run any bpviz command
python start.py test [...]     run the tests
python start.py check          run ruff, mypy and the import check
python start.py platforms      run bpviz as other machines would

Even Python 3.6 can read this file, and so can find a later one or say what to install.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from platforms import support

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
TOOLS = HOME / ("Scripts" if os.name == "nt" else "bin")


def call(*command: object, folder: "Path | None" = None) -> None:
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


def install(group: str, machine: support.Machine) -> None:
    lock, stamp = HOME / f"{group}.txt", HOME / f"{group}.installed"
    versions = support.requirements(group, machine)
    wanted = f"{ROOT}\n{sys.version}\n{versions}"
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        return
    make_path_file_relative()  # one that cannot be read would stop pip
    print(f"Installing into {HOME}. This happens once.", file=sys.stderr)
    try:
        # An environment keeps the interpreter that first made it, unless it is cleared.
        venv.create(HOME, with_pip=True, clear=support.machine_of(TOOLS / "python") != machine)
    except (subprocess.CalledProcessError, SystemExit):
        sys.exit("Python's venv module is incomplete. Run: sudo apt-get install python3-venv")
    pip = (TOOLS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    lock.write_text(versions, "utf-8")
    call(*pip, "--only-binary", ":all:", "--requirement", lock)
    call(*pip, "--no-deps", "--editable", ROOT)
    make_path_file_relative()
    stamp.write_text(wanted, "utf-8")


def install_system_libraries() -> None:
    """As root, or where sudo asks for no password. Otherwise bpviz prints the command."""
    from bpviz.gui.system import install_command

    command = install_command()
    if not command or not shutil.which(command[0]):
        return
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if sudo and not (shutil.which("sudo") and subprocess.call([*sudo, "true"]) == 0):
        print(f"The window needs system libraries. Run: sudo {' '.join(command)}", file=sys.stderr)
        return
    if command[0] == "apt-get":
        subprocess.call([*sudo, "apt-get", "update", "-qq"], stdout=sys.stderr)
    subprocess.call([*sudo, *command], stdout=sys.stderr)


def hand_over(machine: support.Machine, arguments: "list[str]") -> None:
    """To another Python on this computer, for which there are wheels."""
    for python in support.other_pythons():
        if support.is_supported(support.machine_of(python)):
            call(python, __file__, *arguments)
            return
    sys.exit(support.advice(machine))


def main(arguments: "list[str]") -> None:
    job, machine = arguments[0] if arguments else "", support.this_machine()
    if not support.is_supported(machine):
        hand_over(machine, arguments)
        return
    install("dev" if job in ("test", "check", "platforms") else "app", machine)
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
    elif job == "platforms":
        call(TOOLS / "python", ROOT / "platforms" / "check.py", *arguments[1:])
    else:
        call(TOOLS / "bpviz", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
