"""The menus: their ids, their keys and the manual."""

from PySide6.QtGui import QKeySequence

from bpviz.gui.dialogs.help_pages import ManualDialog
from bpviz.gui.panels import PANELS
from bpviz.workbench.keys import with_keys


def test_commands_and_panels_have_ids_of_their_own(start):
    window = start().window

    def commands(menu):
        for each in menu.actions():
            if each.menu() and each.menu().actions():
                yield from commands(each.menu())
            elif each.text() and (each.isEnabled() or menu is not window.commands.examples):
                yield each

    entries = set(commands(window.menuBar()))
    assert entries == set(window.commands.named.values())  # a repeated id would displace an entry
    assert len({kind.id for kind in PANELS}) == len(PANELS)
    assert ("Open…", with_keys("Ctrl+O")) in window.commands.shortcuts()


def test_menu_entries_have_access_keys_of_their_own(start):
    bar = start().window.menuBar()
    for title in bar.actions():
        texts = [each.text() for each in title.menu().actions() if each.text()]
        keys = [key for text in texts if (key := QKeySequence.mnemonic(text).toString())]
        assert len(set(keys)) == len(keys) >= len(texts) - 2


def test_the_tutorial_fits_the_manual(start):
    app = start()
    app.press("F1")
    manual = app.dialog(ManualDialog)
    app.settle()
    assert manual.contents.item(1).text() == "The window"
    assert manual.text.horizontalScrollBar().maximum() == 0
