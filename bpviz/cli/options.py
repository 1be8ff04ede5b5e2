"""Flags, made from the declared settings."""

from collections.abc import Callable
from typing import Any

import click

from bpviz.settings import NAMES, Settings, as_text, choices, description, is_switch, place
from bpviz.settings.flags import flag, is_repeatable

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
force_option = click.option(
    "--force", is_flag=True, help="Replace a file that would otherwise be kept, but never the data."
)


def settings_options(*groups: str) -> Callable[[click.Command], click.Command]:
    """Give a command a flag for each setting of these groups or names, or for all."""

    def add(command: click.Command) -> click.Command:
        command.params += [
            _option(n) for n in NAMES if not groups or {n, place(n).group} & {*groups}
        ]
        return command

    return add


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, ())}


def _option(name: str) -> click.Option:
    """Values stay text: the settings parse and check them, as they do for the window."""
    text, default = description(name).replace("`", ""), Settings.model_fields[name].default
    if choices(name):
        text += f" [{' | '.join(choices(name))}]"
    if default not in (None, ()):
        text += f" Default: {as_text(default)}."
    if is_switch(name):
        return click.Option([f"{flag(name)}/{flag('no_' + name)}"], default=None, help=text)
    return click.Option([flag(name)], multiple=is_repeatable(name), metavar="VALUE", help=text)
