"""Where a project's data file is now."""

from pathlib import Path, PureWindowsPath

from bpviz.files import real_path
from bpviz.project import Project

_DEEPEST = 3  # folders of the file's old path that may have moved with the project


def places_of_data(project: Project) -> list[Path]:
    """The files that may be it, the last written first: where it was, and by the project."""
    source = project.source
    folders = [file.parent for file in list(project.stamps)]
    parts = PureWindowsPath(source.path).parts[1:] or (source.path,)  # of any system
    tails = [Path(*parts[-count:]) for count in range(1, _DEEPEST + 1)]
    places = [Path(source.path)] if Path(source.path).is_absolute() else []
    for folder in folders:
        places += [folder / source.location, *(folder / tail for tail in tails)]
        places += [folder.parent / tail for tail in tails[1:]]
    # A project from elsewhere must not make this computer call on a server of its choosing.
    shares = {"", *(_share(folder) for folder in folders)}
    near = (place for place in places if _share(place) in shares)
    written = {real_path(place): at for place in near if (at := _written(place)) is not None}
    return sorted(written, key=written.__getitem__, reverse=True)


def _share(path: Path) -> str:
    drive = PureWindowsPath(path).drive
    return drive if drive.startswith("\\\\") else ""


def _written(path: Path) -> float | None:
    try:
        return path.stat().st_mtime if path.is_file() else None
    except (OSError, ValueError):
        return None
