"""What the window remembers between launches: layout, theme, folder and recent files."""

from pathlib import Path

from PySide6.QtCore import QSettings

from bpviz.workbench.storage import home

_MOST_RECENT = 8


def preferences() -> QSettings:
    return QSettings(str(home() / "window.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[str]:
    return [name for name in str(preferences().value("recent", "")).split("\n") if name]


def remember_file(path: str | Path) -> None:
    names = dict.fromkeys([str(Path(path).absolute()), *recent_files()])
    preferences().setValue("recent", "\n".join(list(names)[:_MOST_RECENT]))
