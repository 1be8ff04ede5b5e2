"""What differs on macOS and on Linux desktops, as far as any system can show it."""

import ast
import re
import socket
import sys
import tempfile
from pathlib import Path

import pytest

import bpviz
from bpviz.errors import InputError
from bpviz.gui import system
from bpviz.workbench import keys

PACKAGE = Path(bpviz.__file__).parent
# ⌘M, ⌘H and their kin, the desktop, full screen, Spotlight, the switchers and screenshots.
THE_SYSTEMS = {"Ctrl+M", "Ctrl+Alt+M", "Ctrl+H", "Ctrl+Alt+H", "F11", "Meta+Ctrl+F", "Ctrl+Space"}
THE_SYSTEMS |= {"Ctrl+Tab", "Ctrl+`", "Ctrl+Shift+Q", *(f"Ctrl+Shift+{n}" for n in (3, 4, 5))}


def test_a_mac_has_keys_of_its_own_and_reads_of_them(start, monkeypatch):
    monkeypatch.setattr(keys, "ON_A_MAC", True)
    app = start()
    used = [k.toString() for each in app.window.commands.named.values() for k in each.shortcuts()]
    assert len(used) == len(set(used)) and not THE_SYSTEMS & set(used)
    app.press("Ctrl+U")
    app.until(lambda: "⌘V opens it" in app.status)
    assert "(⌘↩)" in app.window.status.button.toolTip()
    app.press("Ctrl+Shift+F")
    assert app.window.appearance.presenting
    app.press("Esc")
    said = keys.with_keys("Ctrl+Shift+S, Ctrl+click, F11 or Ctrl+/.")
    assert said == "⇧⌘S, ⌘-click, ⇧⌘F or ⌘/."


def keys_typed_in(source, binds=False):
    """Sentences that name a key and are not given to `with_keys`."""
    nodes, fine = list(ast.walk(ast.parse(source))), set()
    takers = "with_keys", "bound", "QKeySequence"
    for node in nodes:
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in takers:
            fine.update(ast.walk(node))
        elif isinstance(node, ast.Expr):
            fine.add(node.value)  # a docstring
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in fine]
    bindings = r"[\w+/]+(; [\w+/]+)*"
    named = [text for text in texts if isinstance(text, str) and keys.KEYS.search(text)]
    return [text for text in named if not (binds and re.fullmatch(bindings, text))]


def test_words_that_name_a_key_go_through_with_keys():
    sample = (
        'a = f"Press Ctrl+Z for {b}"; with_keys("Or Ctrl+Y"); Command("Redo", c, "Ctrl+Y; F11")'
    )
    assert keys_typed_in(sample, binds=True) == ["Press Ctrl+Z for "]
    typed = {}
    for path in PACKAGE.rglob("*"):
        in_a_terminal = path.relative_to(PACKAGE).parts[0] in ("cli", "api")  # Ctrl+C on a Mac too
        if path.suffix in (".py", ".toml") and not in_a_terminal:
            text = path.read_text("utf-8")
            if found := keys.KEYS.findall(text):
                binds = path.name in ("actions.py", "keys.py")
                typed[path.name] = keys_typed_in(text, binds) if path.suffix == ".py" else found
    assert {name: found for name, found in typed.items() if found} == {}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("asked", "wayland", "x11", "chosen"),
    [
        ("", "gone", True, "xcb"),
        ("wayland", "gone", True, "xcb"),
        ("wayland;xcb", "gone", False, None),
        ("", "gone", False, None),
        ("", "alive", False, "wayland"),
        ("xcb", "alive", False, "wayland"),
        ("xcb", "alive", True, "xcb"),
        ("offscreen", "gone", False, "offscreen"),
    ],
)
def test_a_display_that_has_gone_is_passed_over(asked, wayland, x11, chosen, monkeypatch):
    monkeypatch.setattr(system, "_x_server_answers", lambda: x11)
    monkeypatch.setattr(system, "_loads", lambda library: True)
    monkeypatch.delenv("WAYLAND_SOCKET", raising=False)
    monkeypatch.setenv("QT_QPA_PLATFORM", asked)
    monkeypatch.setenv("WAYLAND_DISPLAY", wayland)
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as compositor:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)  # pytest's own is too long for a socket
        compositor.bind(f"{folder}/alive")
        compositor.listen()
        with socket.socket(socket.AF_UNIX) as dead:
            dead.bind(f"{folder}/gone")
        if chosen:
            assert system.display_arguments()[1].split(";")[0] == chosen
        else:
            with pytest.raises(InputError, match="no display"):
                system.display_arguments()
