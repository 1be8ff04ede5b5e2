"""What Qt needs from a Linux system. Without it Qt aborts, so this is checked first.

It uses the standard library alone, since `start.py` runs it before anything is installed.
"""

import ctypes
import os
import shutil
import sys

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
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


def check_display() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    x11 = platform == "xcb"
    if (not x11 or os.environ.get("DISPLAY")) and (command := install_command(x11)):
        raise InputError(f"The window needs some system libraries. Run: sudo {' '.join(command)}")
    if x11 and not (os.environ.get("DISPLAY") and _x_server_answers()):
        raise InputError(
            "There is no display to open a window on. Run this on a desktop or with ssh -X, or "
            "train without a window: bpviz train FILE -o run.bpviz"
        )
