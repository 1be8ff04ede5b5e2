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
    """File dialogs then start beside it, however it was opened."""
    path = Path(path).absolute()
    names = dict.fromkeys([str(path), *recent_files()])
    preferences().setValue("folder", str(path.parent))
    preferences().setValue("recent", "\n".join(list(names)[:_MOST_RECENT]))
