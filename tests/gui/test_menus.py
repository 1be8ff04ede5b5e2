"""The menus: their ids, their keys and the manual."""

from bpviz.gui.panels import PANELS


def test_commands_and_panels_have_ids_of_their_own(start):
    window = start().window
    examples = window.commands.examples
    entries = {each for title in window.menuBar().actions() for each in title.menu().actions()}
    entries = {each for each in entries if each.text()} - {examples.menuAction()}
    entries |= {each for each in examples.actions() if each.text() and each.isEnabled()}
    assert entries == set(window.commands.named.values())  # a repeated id would displace an entry
    assert len({kind.id for kind in PANELS}) == len(PANELS)
    assert ("Open…", "Ctrl+O") in window.commands.shortcuts()
