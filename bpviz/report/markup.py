"""HTML elements. Any text that is not already `Markup` is escaped."""

import re
from collections.abc import Collection, Sequence
from html import escape

_OF_A_FILE = re.compile(r' xmlns(:\w+)?="[^"<>]*"(?=[^<>]*>)|(?<=<g) id="[^"]*"')


class Markup(str):
    """Text that `tag` made."""


def tag(name: str, *children: str, **attributes: object) -> Markup:
    """An attribute's name loses a last `_`, and an empty attribute is left out."""
    pairs = ((key.rstrip("_"), value) for key, value in attributes.items() if value)
    listed = "".join(f' {key}="{escape(str(value))}"' for key, value in pairs)
    inner = "".join(child if isinstance(child, Markup) else escape(child) for child in children)
    return Markup(f"<{name}{listed}>{inner}</{name}>")


def table(rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> Markup:
    """The first row is the heading. Columns other than `left` are aligned to the right."""

    def line(cells: Sequence[str], kind: str) -> Markup:
        aligned = (tag(kind, c, class_="" if at in left else "n") for at, c in enumerate(cells))
        return tag("tr", *aligned)

    return tag("div", tag("table", line(rows[0], "th"), *(line(r, "td") for r in rows[1:])))


def figure(caption: str, svg: bytes) -> Markup:
    """From a file that Matplotlib wrote, less what only a file of its own needs."""
    picture = _OF_A_FILE.sub("", svg[svg.index(b"<svg") :].decode())
    picture = picture.replace("<svg", f'<svg role="img" aria-label="{escape(caption)}"', 1)
    return tag("figure", Markup(picture), tag("figcaption", caption))
