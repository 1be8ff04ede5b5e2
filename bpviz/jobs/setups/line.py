"""A set-up as one line: `bpviz:spirals?hidden=8,8&at=50&learning_rate=0.1&at=end`.

It reads from left to right. `at` trains to an epoch, and the settings after it change there.
"""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

from bpviz.errors import InputError
from bpviz.jobs.setups.cells import CELLS
from bpviz.jobs.setups.setup import Setup, Sight, validated
from bpviz.project.source import EXAMPLE
from bpviz.settings import NAMES, as_text
from bpviz.settings.flags import is_repeatable

_SCHEME, _FILE = "bpviz:", "file:"
_LONGEST = 1_000_000
_LEFT_AS_IT_IS = ",:"


def is_line(text: Any) -> bool:
    return isinstance(text, str) and _bare(text[:200]).lower().startswith(_SCHEME)


def as_line(setup: Setup) -> str:
    pairs = list(_pairs(setup.settings))
    for change in setup.changes:
        pairs += [("at", as_text(change.at)), *_pairs(change.settings)]
    if setup.at or setup.changes:
        pairs.append(("at", as_text(setup.at)))
    for name in Sight.model_fields:
        value = getattr(setup, name)
        pairs += [(name, item) for item in (value if isinstance(value, tuple) else [value]) if item]
    data = setup.data if setup.data.startswith((EXAMPLE, CELLS)) else _FILE + setup.data
    query = urlencode(pairs, safe=_LEFT_AS_IT_IS)
    return f"{_SCHEME}{quote(data.removeprefix(EXAMPLE), _LEFT_AS_IT_IS)}?{query}".rstrip("?")


def from_line(line: str) -> Setup:
    if len(line) > _LONGEST:
        raise InputError(f"A set-up has at most {_LONGEST:,} characters.")
    place, _, query = _bare(line)[len(_SCHEME) :].partition("?")
    if not (data := unquote(place.strip("/"))):
        raise InputError("This set-up names no data. Copy all of it again.")
    if not data.startswith((_FILE, CELLS, EXAMPLE)):
        data = EXAMPLE + data
    settings: dict[str, Any] = {}
    fields: dict[str, Any] = {"data": data.removeprefix(_FILE), "settings": settings}
    changes: list[dict[str, Any]] = []
    for name, value in parse_qsl(query.replace("&amp;", "&"), keep_blank_values=True):
        own = fields if name in Sight.model_fields else settings
        if name == "at":
            changes.append({"at": value, "settings": (settings := {})})
        elif name in ("show", "choose") or (name in NAMES and is_repeatable(name)):
            own.setdefault(name, []).append(value)
        else:
            own[name] = value
    if changes:
        fields["at"] = changes[-1]["at"]
        fields["changes"] = changes if changes[-1]["settings"] else changes[:-1]
    return validated(Setup, fields, "This set-up")


def _bare(text: str) -> str:
    """A line has no spaces or quotes of its own, but mail and chat wrap it in them, and a
    sentence ends it with a stop."""
    return "".join(text.split()).strip("'\"`<>“”‘’.,;")


def _pairs(settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        value = tuple(value) if isinstance(value, list) else value
        for item in value if is_repeatable(name) else [value]:
            yield name, as_text(item)
