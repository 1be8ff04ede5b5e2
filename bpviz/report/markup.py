"""HTML and SVG elements. Any text that is not already `Markup` is escaped."""

from collections.abc import Collection, Sequence
from html import escape


class Markup(str):
    """Text that `tag` made."""


def tag(name: str, *children: str, **attributes: object) -> Markup:
    """In an attribute's name, `_` stands for `-`, and a last `_` is dropped."""
    pairs = (
        (key.rstrip("_").replace("_", "-"), f"{value:.2f}" if isinstance(value, float) else value)
        for key, value in attributes.items()
    )
    listed = "".join(f' {key}="{escape(str(value))}"' for key, value in pairs)
    inner = "".join(child if isinstance(child, Markup) else escape(child) for child in children)
    return Markup(f"<{name}{listed}>{inner}</{name}>")


def table(rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> Markup:
    """The first row is the heading. Columns other than `left` are aligned to the right."""

    def line(cells: Sequence[str], kind: str) -> Markup:
        aligned = (tag(kind, c, class_="" if at in left else "n") for at, c in enumerate(cells))
        return tag("tr", *aligned)

    return tag("div", tag("table", line(rows[0], "th"), *(line(r, "td") for r in rows[1:])))


def figure(caption: str, width: int, height: int, *shapes: Markup) -> Markup:
    picture = tag("svg", *shapes, viewBox=f"0 0 {width} {height}", role="img", aria_label=caption)
    return tag("figure", picture, tag("figcaption", caption))


def text(words: str, x: float, y: float, anchor: str = "middle", **style: object) -> Markup:
    short = words if len(words) <= 26 else f"{words[:25]}…"
    return tag("text", short, x=float(x), y=float(y), text_anchor=anchor, **style)
