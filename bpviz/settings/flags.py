"""Settings as they are typed on the command line."""

import shlex
from collections.abc import Mapping
from typing import Any

from bpviz.settings import Settings, as_text, is_switch


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def is_repeatable(name: str) -> bool:
    """Whether each use of the flag adds one item, which may itself hold a comma."""
    return Settings.model_fields[name].default == ()


def as_flags(values: Mapping[str, Any]) -> str:
    """Quoted for a POSIX shell. Automatic values have no flag."""
    words = []
    for name, value in values.items():
        if value is None:
            continue
        if is_switch(name):
            words.append(flag(name if value else f"no_{name}"))
        else:
            for item in value if is_repeatable(name) else [value]:
                words += [flag(name), as_text(item)]
    return shlex.join(words)
