"""Question sheets as Moodle XML: each is a question with embedded numerical answers."""

import base64
from collections.abc import Iterable, Sequence
from functools import lru_cache
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bpviz.report.latex import printable
from bpviz.report.markup import Markup, tag
from bpviz.teaching.walkthrough.document import Formula
from bpviz.teaching.walkthrough.markup import Node, on_one_line, parsed
from bpviz.teaching.worksheets.blocks import Answer, Blanks, Drawing, Grid, Piece, Prose, Sheet
from bpviz.teaching.worksheets.printing.png import as_png

_PICTURE = "network.png"
_CELL = "display: inline-block; min-width: 8em; margin: 0.2em 0.5em 0.2em 0"


def as_moodle(sheets: Iterable[Sheet], category: str, decimals: int) -> bytes:
    """They share a category, from which a quiz can draw one at random for each student."""
    quiz = Element("quiz")
    path = "$course$/top/" + printable(category).replace("/", "//")  # one slash would part two
    _text(SubElement(quiz, "question", type="category"), "category", path)
    for sheet in sheets:
        question = SubElement(quiz, "question", type="cloze")
        _text(question, "name", printable(f"{sheet.title}: {sheet.corner}"))
        html = "\n".join(_piece(piece, decimals) for piece in sheet.problem)
        body = _text(question, "questiontext", html, format="html")
        drawing = next(piece for piece in sheet.problem if isinstance(piece, Drawing))
        file = SubElement(body, "file", name=_PICTURE, path="/", encoding="base64")
        file.text = base64.b64encode(as_png(drawing)).decode()
        _text(question, "generalfeedback", "", format="html")
    indent(quiz)
    return tostring(quiz, "UTF-8", xml_declaration=True)


def _text(parent: Element, name: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, name, attributes)
    SubElement(element, "text").text = text
    return element


def _piece(piece: Piece, decimals: int) -> str:
    match piece:
        case Prose(mark=mark):
            parts = [_math(part) if math else part for part, math in piece.parts]
            return tag("p", *([tag("b", mark), " "] if mark else []), *parts)
        case Formula(markup):
            return tag("p", _math(markup), style="text-align: center")
        case Grid(groups):
            return "".join(_cells([[_math(cell)] for cell in group]) for group in groups)
        case Blanks(groups):
            return "".join(_cells([_field(each, decimals) for each in group]) for group in groups)
        case Drawing(width):
            source, about = f"@@PLUGINFILE@@/{_PICTURE}", "The network, whose numbers follow"
            image = tag("img", src=source, alt=about, width=int(width * 1.6), class_="img-fluid")
            return tag("p", Markup(image.removesuffix("</img>")))
    raise TypeError(f"A question has no {type(piece).__name__}.")


def _field(answer: Answer, decimals: int) -> list[str]:
    value, tolerance = (f"{number:.{decimals}f}" for number in (answer.value, answer.tolerance))
    return [_math(answer.symbol), f" = {{1:NUMERICAL:={value}:{tolerance}}}"]


def _cells(cells: Sequence[Sequence[str]]) -> str:
    return tag("p", *(tag("span", *cell, "\u2003", style=_CELL) for cell in cells))


@lru_cache(4096)
def _math(markup: str) -> Markup:
    """In plain HTML, which needs none of Moodle's filters."""
    return tag("span", *_nodes(parsed(on_one_line(markup))))


def _nodes(nodes: Sequence[Node]) -> list[str]:
    return [part for node in nodes for part in _node(node)]


def _node(node: Node) -> list[str]:
    first, second = _nodes(node.first), _nodes(node.second)
    if node.kind == "scripts":
        return [tag(name, *own) for name, own in (("sub", first), ("sup", second)) if own]
    if node.kind == "root":
        return ["√(", *first, ")"]
    return [tag("i", node.text) if node.kind == "variable" else node.text.replace(",  ", ",\u2003")]
