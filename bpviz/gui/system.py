"""What Qt needs from a Linux system. Without it Qt aborts, so this is checked first.

It uses the standard library alone, since `start.py` runs it before anything is installed.
"""

import ctypes
import os
import shutil
import socket
import sys
from pathlib import Path

from bpviz.errors import InputError

# Each library, with its package for apt, dnf and pacman.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
_FOR_X11 = {
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
}
_FOR_WAYLAND = ("libwayland-client.so.0", "libwayland-cursor.so.0")
_INSTALLERS = (
    ("apt-get", "install", "-y"),
    ("dnf", "install", "-y"),
    ("pacman", "-S", "--noconfirm"),
)


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_command(x11: bool = True) -> list[str]:
    """The command that installs what is missing; empty if nothing is."""
    if sys.platform != "linux":
        return []
    missing = [
        names
        for library, names in (_ALWAYS | _FOR_X11 if x11 else _ALWAYS).items()
        if not _loads(library)
    ]
    kind = next((i for i, installer in enumerate(_INSTALLERS) if shutil.which(installer[0])), 0)
    return [*_INSTALLERS[kind], *dict.fromkeys(names[kind] for names in missing)] if missing else []


def _x_server_answers() -> bool:
    if not os.environ.get("DISPLAY"):
        return False
    _need_libraries(x11=True)
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


def _compositor_answers() -> bool:
    if not all(map(_loads, _FOR_WAYLAND)):
        return False
    if os.environ.get("WAYLAND_SOCKET"):  # a connection that is already open
        return True
    name = os.environ.get("WAYLAND_DISPLAY") or "wayland-0"
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(2)
        try:
            connection.connect(str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), name)))
        except OSError:
            return False
    return True


def _need_libraries(x11: bool) -> None:
    if command := install_command(x11):
        raise InputError(f"The window needs some system libraries. Run: sudo {' '.join(command)}")


def display_arguments() -> list[str]:
    """Qt's, for a display that answers. The variables may name one that has gone, as they do in a
    terminal multiplexer that outlives its desktop."""
    if sys.platform != "linux":
        return []
    asked = [name for name in os.environ.get("QT_QPA_PLATFORM", "").split(";") if name]
    on_wayland = os.environ.get("WAYLAND_DISPLAY") or os.getenv("XDG_SESSION_TYPE") == "wayland"
    for name in dict.fromkeys([*asked, *(["wayland"] if on_wayland else []), "xcb"]):
        if name.startswith("xcb"):
            if _x_server_answers():
                return ["-platform", name]
        elif not name.startswith("wayland") or _compositor_answers():
            _need_libraries(x11=False)
            return ["-platform", f"{name};xcb"]  # in case Qt lacks that plugin
    raise InputError(
        "There is no display to open a window on. Run this on a desktop or with ssh -X, or "
        "train without a window: bpviz train FILE -o run.bpviz"
    )
