"""A folder with the licence of everything that the installer carries, and an index to it."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from string import Template
from typing import NamedTuple

from platforms.installer.tools import HERE

_LICENCE_FILE = re.compile(r"(?i)(^|[/_.-])(licen[cs]e|copying|notice|copyright)")
_NOT_TEXT = (".py", ".pyi", ".docx", ".rtf")
_PUBLIC_DOMAIN = ("blessing",)  # SQLite
_QT_LICENCE = "LGPL-3.0-only"


class Part(NamedTuple):
    name: str
    version: str
    licence: str
    texts: dict[str, Path]


def write(folder: Path, python: Path, sites: list[Path]) -> None:
    wheels = [_of_wheel(each) for each in distributions(path=[*map(str, sites)])]
    parts = [*_of_python(python), *(part for part in wheels if part.name != "bpviz")]
    for part in parts:
        if not part.texts and part.licence not in _PUBLIC_DOMAIN:
            raise SystemExit(f"{part.name} has no licence file. Put one in {HERE / 'licences'}.")
        for name, text in part.texts.items():
            (folder / part.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, folder / part.name / _for_notepad(name))
    lines = sorted((f"{p.name:<22}{p.version:<14}{p.licence}" for p in parts), key=str.lower)
    qt = next(part.version for part in parts if part.name.lower() == "shiboken6")
    index = Template((HERE / "licences" / "README.txt").read_text("utf-8"))
    words = index.substitute(parts="\n".join(lines), qt=qt)
    (folder / "README.txt").write_text(words, "utf-8", newline="\r\n")


def _of_python(python: Path) -> Iterator[Part]:
    for record in (python / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text("utf-8"))
        files = Path(package["extracted_package_dir"], "info", "licenses").glob("*")
        texts = {file.name: file for file in files if file.suffix.lower() not in _NOT_TEXT}
        yield Part(package["name"], package["version"], package["license"], texts)


def _of_wheel(wheel: Distribution) -> Part:
    if _QT_LICENCE in (licence := _licence_name(wheel)):  # its wheels have only a commercial one
        texts = {file.name: file for file in (HERE / "licences").glob("*GPL*")}
        return Part(wheel.name, wheel.version, _QT_LICENCE, texts)
    texts = {
        re.sub(r".*\.dist-info/(licenses/)?", "", name).replace("/", "-"): Path(file.locate())
        for file in wheel.files or ()
        if _LICENCE_FILE.search(name := file.as_posix()) and file.suffix.lower() not in _NOT_TEXT
    }
    texts |= {file.name: file for file in (HERE / "licences" / wheel.name.lower()).glob("*")}
    return Part(wheel.name, wheel.version, licence, texts)


def _licence_name(wheel: Distribution) -> str:
    """Older wheels give it as a classifier, or put its whole text where the name belongs."""
    fields = wheel.metadata
    classifiers = [c for c in fields.get_all("Classifier") or () if c.startswith("License ::")]
    names = [
        *(fields.get_all("License-Expression") or ()),
        *(name for name in fields.get_all("License") or () if len(name) < 40),
        *(classifier.rpartition(":: ")[2] for classifier in classifiers),
    ]
    return names[0] if names else "See its folder"


def _for_notepad(name: str) -> str:
    return name if name.lower().endswith(".txt") else f"{name}.txt"
