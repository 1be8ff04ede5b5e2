from typing import Any

import click

from bpviz.cli.options import given, settings_options
from bpviz.settings import make_settings


@settings_options()
@click.command("open")
@click.argument("file", required=False)
def command(file: str | None, **flags: Any) -> int:
    """Open the window on a data file, a project, a set-up, example:NAME or lesson:NAME.

    The word `open` may be left out.
    """
    settings = make_settings(**given(flags))
    from bpviz.gui.app import launch

    return launch(file, settings)
