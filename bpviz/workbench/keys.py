"""Keys are written as a PC has them, and turned into a Mac's here."""

import re
import sys

ON_A_MAC = sys.platform == "darwin"
KEYS = re.compile(r"\b(?:(?:Ctrl|Alt|Shift)\+)+(?:\w+|\S)|\bF11\b")

# macOS keeps F11 to show the desktop, and ⌘M to minimise a window.
_MOVED = {"F11": "Ctrl+Shift+F", "Ctrl+M": "Ctrl+Shift+M"}
_MODIFIERS = {"Alt": "⌥", "Shift": "⇧", "Ctrl": "⌘"}  # in a Mac's order. Qt's Ctrl is Command
_NAMES = {"Return": "↩", "Left": "←", "Right": "→", "click": "-click", "drag": "-drag"}


def bound(keys: str) -> str:
    """What to bind in their place, in Qt's spelling."""
    return _MOVED.get(keys, keys) if ON_A_MAC else keys


def with_keys(text: str) -> str:
    """Any words of the window's own that name a key go through this. Users' text does not, as
    "Ctrl+A" may be one of their classes."""
    return KEYS.sub(_as_on_a_mac, text) if ON_A_MAC else text


def _as_on_a_mac(found: re.Match[str]) -> str:
    *held, key = re.split(r"\+(?=.)", bound(found[0]))
    return "".join(sign for name, sign in _MODIFIERS.items() if name in held) + _NAMES.get(key, key)
